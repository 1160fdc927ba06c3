// A balanced k-d tree without pointers; see src/tracking/space/tree.rs.
#pragma once

#include "device/index_set.h"
#include "tracking/numbers.h"

namespace thalweg {

struct Stretch {
  u32 begin, end;
};

// The root is node 1, and node n has the children 2n and 2n + 1.
THALWEG_FN Stretch stretch_of(u32 node, u32 count) {
  const u32 level = highest_bit(node);
  const u64 place = node - (1u << level);
  return {u32(place * count >> level), u32((place + 1) * count >> level)};
}

// The place, within its level, of the node that holds a point.
THALWEG_FN u32 place_in_level(u32 point, u32 level, u32 count) {
  return u32((((u64(point) + 1) << level) - 1) / count);
}

template <int D>
struct Bounds {
  Place<D> low, high;

  THALWEG_FN void include(const Bounds& other) {
    THALWEG_EACH(axis, D) {
      low.at[axis] = lesser(low.at[axis], other.low.at[axis]);
      high.at[axis] = greater(high.at[axis], other.high.at[axis]);
    }
  }

  // The squared distance, which is never more than that of a point inside.
  THALWEG_FN float gap_to(const Place<D>& place) const {
    Vec<D> gap = low - place;
    const Vec<D> beyond = place - high;
    THALWEG_EACH(axis, D) gap[axis] = greater(greater(gap[axis], beyond[axis]), 0.f);
    return squared(gap);
  }
};

template <int D>
THALWEG_FN Place<D> place_of(const TreeView& tree, u32 point) {
  return get<Place<D>>(tree.places, point);
}

// Visits the leaves under `root` that come within reach of a place, nearer child first. It keeps no stack.
template <int D>
class Walk {
public:
  THALWEG_FN Walk(const TreeView& tree, const Place<D>& centre, u32 root = 1)
      : Tree(tree), Centre(centre), Node(root) {}

  // Moves to the next leaf whose squared distance is below `reach`, which may shrink between calls. A node whose
  // squared diagonal is below `fine` counts as a leaf.
  THALWEG_FN bool next(float reach, float fine = 0) {
    for (;;) {
      if (Started) {
        if (!Pending) return false;
        const u32 up = lowest_bit(Pending);
        Node = (Node >> up) ^ 1;
        Pending = (Pending >> up) ^ 1;
        if (bounds().gap_to(Centre) >= reach) continue;
      }
      Started = true;
      if (descend(reach, fine)) return true;
    }
  }

  THALWEG_FN Stretch points() const { return stretch_of(Node, Tree.count); }
  THALWEG_FN Bounds<D> bounds() const { return get<Bounds<D>>(Tree.bounds, Node); }
  THALWEG_FN bool is_at_leaf() const { return Node >> Tree.depth; }

private:
  THALWEG_FN bool descend(float reach, float fine) {
    while (!is_at_leaf() && !(fine > 0 && squared(bounds().high - bounds().low) < fine)) {
      const float left = get<Bounds<D>>(Tree.bounds, 2 * Node).gap_to(Centre);
      const float right = get<Bounds<D>>(Tree.bounds, 2 * Node + 1).gap_to(Centre);
      if (lesser(left, right) >= reach) return false;
      Node = 2 * Node + (right < left);
      Pending = 2 * Pending + (greater(left, right) < reach);
    }
    return true;
  }

  const TreeView& Tree;
  const Place<D> Centre;
  u32 Node;
  // A bit for each ancestor, nearest lowest, whose sibling is still to be seen.
  u32 Pending = 0;
  bool Started = false;
};

// How many points a search may look at, if it expects this many within reach. Leaves on its rim hold many that are not.
THALWEG_FN u32 most_seen(u32 expected) {
  constexpr u32 FOR_EACH = 8, ON_THE_RIM = 200;
  return FOR_EACH * expected + ON_THE_RIM;
}

// The `nearest_key` of the nearest point under `root` whose squared distance is at most `reach`, or all ones.
template <int D>
THALWEG_FN u64 nearest_point(const TreeView& tree, const Place<D>& centre, float reach, u32 root = 1) {
  u64 best = nearest_key(reach, NOBODY);
  for (Walk<D> walk(tree, centre, root); walk.next(distance_in(best) * 1.000001f);) {
    const Stretch leaf = walk.points();
    for (u32 point = leaf.begin; point < leaf.end; ++point) {
      best = lesser(best, nearest_key(squared(place_of<D>(tree, point) - centre), point));
    }
  }
  return u32(best) == NOBODY ? ~u64(0) : best;
}

// Visits the points whose squared distance is below `reach`, with that distance. Next to a dense cluster there may be
// far more than `expected`, so it ends after the nearest leaves.
template <int D, class Visit>
THALWEG_FN void for_points_within(const TreeView& tree, const Place<D>& centre, float reach, u32 expected,
                                  Visit visit) {
  u32 seen = 0;
  for (Walk<D> walk(tree, centre); seen < most_seen(expected) && walk.next(reach);) {
    const Stretch leaf = walk.points();
    seen += leaf.end - leaf.begin;
    for (u32 point = leaf.begin; point < leaf.end; ++point) {
      const float distance = squared(place_of<D>(tree, point) - centre);
      if (distance < reach) visit(point, distance);
    }
  }
}

// The few points nearest to a place, nearest first, with their squared distances.
struct Few {
  u32 points[CANDIDATES];
  float distances[CANDIDATES];
};

template <int D>
THALWEG_FN Few nearest_few(const TreeView& tree, const Place<D>& centre, float reach) {
  Few few;
  THALWEG_EACH(n, int(CANDIDATES)) few.points[n] = NOBODY, few.distances[n] = reach;
  for (Walk<D> walk(tree, centre); walk.next(few.distances[CANDIDATES - 1]);) {
    const Stretch leaf = walk.points();
    for (u32 point = leaf.begin; point < leaf.end; ++point) {
      float distance = squared(place_of<D>(tree, point) - centre);
      if (distance >= few.distances[CANDIDATES - 1]) continue;
      u32 carried = point;
      THALWEG_EACH(n, int(CANDIDATES)) {
        const bool is_nearer = distance < few.distances[n];
        const u32 there = few.points[n];
        few.points[n] = is_nearer ? carried : there;
        carried = is_nearer ? there : carried;
        const float farther = greater(distance, few.distances[n]);
        few.distances[n] = lesser(distance, few.distances[n]);
        distance = farther;
      }
    }
  }
  return few;
}

// A sample of a node's points shows its longest side well enough.
template <int D>
THALWEG_FN void run_in(const ChooseCuts& a, u64 place) {
  const Stretch node = stretch_of((1u << a.level) + u32(place), u32(a.order.len));
  constexpr u32 SAMPLES = 24;
  const u32 stride = (node.end - node.begin + SAMPLES - 1) / SAMPLES;
  const Place<D> first = get<Place<D>>(a.places, a.order[node.begin]);
  Bounds<D> bounds = {first, first};
  for (u32 point = node.begin; point < node.end; point += stride) {
    const Place<D> sample = get<Place<D>>(a.places, a.order[point]);
    bounds.include({sample, sample});
  }
  const Vec<D> size = bounds.high - bounds.low;
  float longest = size[0];
  Cut cut = {a.order[(node.begin + node.end) / 2], 0};
  THALWEG_EACH(axis, D) if (size[axis] > longest) longest = size[axis], cut.axis = axis;
  a.cuts[place] = cut;
}
THALWEG_BY_DIMENSION(ChooseCuts, a.dimension)

// Distance from a member, as a float, tells points apart at any scale, so an outlier does no harm.
THALWEG_FN void run(const KeyByCut& a, u64 point) {
  const u32 place = place_in_level(u32(point), a.level, u32(a.order.len));
  const Cut cut = a.cuts[place];
  const auto along = [&](u64 index) { return a.places[index * a.dimension + cut.axis]; };
  const u32 bits = same_bits<u32>(float(along(a.order[point]) - along(cut.member)));
  a.keys[point] = u64(place) << CUT_BITS | (bits >> 31 ? ~bits : bits | 1u << 31) >> (32 - CUT_BITS);
}

THALWEG_FN void run(const GatherPlaces& a, u64 point) {
  for (u32 axis = 0; axis < a.dimension; ++axis) {
    a.gathered[point * a.dimension + axis] = a.places[u64(a.order[point]) * a.dimension + axis];
  }
}

template <int D>
THALWEG_FN void run_in(const Enclose& a, u64 index) {
  const u32 node = a.first_node + u32(index), below = a.known_level - highest_bit(node);
  const Stretch parts = a.known_level ? Stretch{node << below, (node + 1) << below} : stretch_of(node, a.count);
  const auto part = [&](u32 n) {
    return a.known_level ? get<Bounds<D>>(a.bounds, n)
                         : Bounds<D>{get<Place<D>>(a.places, n), get<Place<D>>(a.places, n)};
  };
  Bounds<D> bounds = part(parts.begin);
  for (u32 n = parts.begin + 1; n < parts.end; ++n) bounds.include(part(n));
  put(a.bounds, node, bounds);
}
THALWEG_BY_DIMENSION(Enclose, a.dimension)

// Points at one place take the same walk, and so meet the same one of them first.
template <int D>
THALWEG_FN void run_in(const FindOriginals& a, u64 index) {
  constexpr float NEXT_TO_NOTHING = 1e-37f;
  const Place<D> centre = place_of<D>(a.tree, u32(index));
  for (Walk<D> walk(a.tree, centre); walk.next(NEXT_TO_NOTHING);) {
    const Stretch leaf = walk.points();
    for (u32 point = leaf.begin; point < leaf.end; ++point) {
      if (squared(place_of<D>(a.tree, point) - centre) >= NEXT_TO_NOTHING) continue;
      a.originals[a.ids[index]] = a.ids[point];
      if (point != index) atomic_add(a.has_copies[0], 1u);
      return;
    }
  }
}
THALWEG_BY_DIMENSION(FindOriginals, a.tree.dimension)

THALWEG_FN void run(const ChooseFree& a, u64 word) {
  a.words[word] = word_where(word, a.marks.len, [&](u64 index) { return a.marks[index] == a.free; });
}

}  // namespace thalweg
