// The areas of the surfaces between labels; see src/watershed/measures.rs.
//
// The faces between vertices make a staircase. Near a vertex, their vectors add up to that of the true surface, and
// their areas to more. Each face counts by that ratio.
#pragma once

#include "watershed/contacts.h"
#include "watershed/dual.h"
#include "watershed/sums.h"

namespace thalweg {

// The weighted number of faces from one label to another round a vertex, for each direction.
//
// The window has five vertices along each axis. Across a face's axis their weights are 1 2 2 2 1, which is blind to a
// chequerboard, and each of the four faces along it has the weight 2. A row along x is a word of five counters.
THALWEG_FN void count_faces(const GridView& grid, const In<i32>& labels, u64 vertex, const Coordinates& place, i32 own,
                            i32 other, u32 (&counts)[6]) {
  constexpr u32 WIDTH = 12;
  i64 offsets[3][5];
  u32 present = 0;
  THALWEG_AXES(axis) {
    THALWEG_UNROLL
    for (i32 n = 0; n < 5; ++n) {
      const u64 found = step_along(grid, vertex, place.at[axis], axis, n - 2);
      offsets[axis][n] = found == NO_VERTEX ? 0 : i64(found - vertex);
      present |= u32(found != NO_VERTEX) << (5 * axis + n);
    }
  }
  u64 sums[6] = {}, below[5][2] = {}, ones = 0;
  THALWEG_UNROLL
  for (u32 x = 0; x < 5; ++x) ones |= u64(present >> x & 1) << WIDTH * x;
  THALWEG_ROLLED
  for (u32 z = 0; z < 5; ++z) {
    if (!(present >> (10 + z) & 1)) continue;
    u64 before[2] = {};
    THALWEG_UNROLL
    for (u32 y = 0; y < 5; ++y) {
      if (!(present >> (5 + y) & 1)) continue;
      u64 row[2] = {};
      THALWEG_UNROLL
      for (u32 x = 0; x < 5; ++x) {
        const i32 label = labels[vertex + offsets[0][x] + offsets[1][y] + offsets[2][z]];
        row[0] |= u64(label == own) << WIDTH * x, row[1] |= u64(label == other) << WIDTH * x;
      }
      row[0] &= ones, row[1] &= ones;
      const u32 at_y = y % 4 ? 2 : 1, at_z = z % 4 ? 2 : 1;
      THALWEG_UNROLL
      for (u32 forth = 0; forth < 2; ++forth) {
        sums[forth] += (row[1 - forth] & row[forth] >> WIDTH) * (at_y * at_z);
        sums[2 + forth] += (before[1 - forth] & row[forth]) * (2 * at_z);
        sums[4 + forth] += (below[y][1 - forth] & row[forth]) * (2 * at_y);
      }
      below[y][0] = before[0] = row[0], below[y][1] = before[1] = row[1];
    }
  }
  THALWEG_UNROLL
  for (u32 direction = 0; direction < 6; ++direction) {
    counts[direction] = 0;
    THALWEG_UNROLL
    for (u32 x = 0; x < 5; ++x)
      counts[direction] += u32(sums[direction] >> WIDTH * x & ((1 << WIDTH) - 1)) * (direction < 2 || x % 4 ? 2 : 1);
  }
}

// The vector of the face across each axis.
THALWEG_FN Frame<double> faces_at(const SpaceView& space, u64 vertex, const Coordinates& place) {
  const u32 axes = space.domain.grid.top_axes;
  const Frame<double> frame = frame_at(space, vertex, place);
  const Dual dual(frame, axes);
  Frame<double> faces;
  THALWEG_AXES(axis) THALWEG_AXES(row) faces.steps[axis][row] = dual.rows[row][axis];
  return faces * volume_of(frame, axes);
}

// The two sides of a thin object face opposite ways, and must not cancel. Those of a rough contact should.
THALWEG_FN double true_share(const u32 (&counts)[6], const Frame<double>& faces, const Vector<double>& areas,
                             bool is_wall) {
  Vector<double> sum;
  double stairs = 0;
  THALWEG_AXES(axis) {
    const double back = counts[2 * axis], forth = counts[2 * axis + 1];
    sum = sum + faces.steps[axis] * (!is_wall ? forth - back : forth < back ? -back - forth : back + forth);
    stairs += areas[axis] * (back + forth);
  }
  return stairs > 0 ? lesser(length_of(sum) / stairs, 1.0) : 0;
}

// A contact is measured from both sides, and a wall from its region.
THALWEG_FN void add_area(const MeasureAreas& a, i32 own, i32 other, double area, bool is_excess = false) {
  if (other == OUTSIDE) return add_term(a.sums, own, area);
  add_term(a.sums, a.regions + 2 * u64(a.contacts[slot_of_pair(a.pairs, own, other)]) + is_excess, area / 2);
}

// Where two round objects meet in a crease, the layers on both sides of their neck are wider than the neck. If the
// crease is a cone, the excess is half of the lines that pass just two background vertices between the objects:
//
//   a a a . . b b b      such a line
//   a a a a b b b b      a face of the contact
//
// Returns the label at the far end of one, or OUTSIDE. A wall that is flat round the vertex is that of a plate with a
// hole.
THALWEG_FN i32 across_crease(const GridView& grid, const In<i32>& labels, u64 vertex, const Coordinates& place,
                             u32 direction) {
  const auto label_at = [&](u32 towards, i32 steps) {
    const u32 axis = towards / 2;
    const u64 other = step_along(grid, vertex, pick_of_three(place.at, axis), axis, towards % 2 ? steps : -steps);
    return other == NO_VERTEX ? labels[vertex] : labels[other];
  };
  const i32 beyond = label_at(direction, 2) == OUTSIDE ? label_at(direction, 3) : OUTSIDE;
  if (beyond == OUTSIDE || beyond == labels[vertex]) return OUTSIDE;
  THALWEG_ROLLED
  for (u32 sideways = 0; sideways < 6; ++sideways) {
    if (sideways / 2 != direction / 2 && label_at(sideways, 2) == OUTSIDE) return beyond;
  }
  return OUTSIDE;
}

THALWEG_FN void measure_on_grid(const MeasureAreas& a, u64 batch) {
  const SpaceView& space = a.dual.space;
  Frame<double> faces;
  Vector<double> areas;
  bool knows_faces = false;
  for_frontier<true>(space.domain, a.labels, batch, [&](u64 vertex, const Coordinates& place, i32 own) {
    i32 around[6] = {own, own, own, own, own, own};
    for_edges(space.domain, vertex, place, [&](u64 other, u32 direction) { around[direction % 6] = a.labels[other]; });
    if (!knows_faces || is_bent(space)) {
      faces = faces_at(space, vertex, place), knows_faces = true;
      THALWEG_AXES(axis) areas[axis] = length_of(faces.steps[axis]);
    }
    u32 walls = 0;
    THALWEG_UNROLL
    for (u32 direction = 0; direction < 6; ++direction) walls |= u32(around[direction] == OUTSIDE) << direction;
    // First each label round the vertex, and then each crease.
    while (true) {
      i32 other = own;
      double area = 0;
      THALWEG_UNROLL
      for (u32 direction = 0; direction < 6; ++direction) {
        other = other == own ? around[direction] : other;
        if (other != own && around[direction] == other) area += areas[direction / 2], around[direction] = own;
      }
      const bool is_crease = other == own;
      if (is_crease && walls == 0) return;
      if (is_crease) {
        const u32 direction = lowest_bit(walls);
        walls &= walls - 1;
        other = across_crease(space.domain.grid, a.labels, vertex, place, direction);
        if (other == OUTSIDE || slot_of_pair(a.pairs, own, other) == NO_PAIR) continue;
        area = (direction < 2 ? areas[0] : direction < 4 ? areas[1] : areas[2]) / 2;
      }
      if (a.sums.is_second_pass) {
        u32 counts[6];
        count_faces(space.domain.grid, a.labels, vertex, place, own, other, counts);
        area *= true_share(counts, faces, areas, other == OUTSIDE);
      }
      add_area(a, own, other, area, is_crease);
    }
  });
}

// The window is the edges at the neighbours of both ends. The hub of a fan gives only some of its own.
THALWEG_FN void measure_on_mesh(const MeasureAreas& a, u64 vertex) {
  const Simplicial mesh{a.dual.space.domain.mesh};
  const auto for_some_edges = [&](u64 hub, auto visit) {
    constexpr u32 MOST_EDGES = 64;
    for (u32 n = 0; n < lesser(mesh.cofacets(hub), MOST_EDGES); ++n) visit(mesh.cofacet(hub, n));
  };
  const auto face = [&](Cell edge) { return point_in(a.dual.faces, edge_number(mesh.mesh, edge)); };
  const i32 own = a.labels[vertex];
  if (own == OUTSIDE) return;
  mesh.for_cofacets(vertex, [&](Cell edge) {
    const i32 other = a.labels[mesh.other_end(edge, vertex)];
    if (other == own) return;
    Vector<double> sum;
    double stairs = 0;
    for (u32 end = 0; end < 2 && a.sums.is_second_pass; ++end) {
      const u64 centre = mesh.side(edge, false, end);
      for_some_edges(centre, [&](Cell spoke) {
        for_some_edges(mesh.other_end(spoke, centre), [&](Cell near) {
          const i32 from = a.labels[mesh.side(near, false, 0)], to = a.labels[mesh.side(near, false, 1)];
          if (!(from == own && to == other) && !(from == other && to == own)) return;
          sum = sum + face(near) * (from == own ? 1.0 : -1.0), stairs += length_of(face(near));
        });
      });
    }
    add_area(a, own, other, length_of(face(edge)) * (stairs > 0 ? lesser(length_of(sum) / stairs, 1.0) : 1.0));
  });
}

THALWEG_FN void run(const MeasureGridAreas& a, u64 batch) { measure_on_grid(a.areas, batch); }
THALWEG_FN void run(const MeasureMeshAreas& a, u64 vertex) { measure_on_mesh(a.areas, vertex); }

THALWEG_FN void run(const NumberSlots& a, u64 index) { a.numbers[a.slots[index]] = u32(index); }

}  // namespace thalweg
