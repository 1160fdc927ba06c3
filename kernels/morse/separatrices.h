// Walking 1-separatrices, cell by cell.
#pragma once

#include "morse/arcs.h"
#include "morse/saddles.h"

namespace thalweg {

THALWEG_FN bool is_connector(const PointsView& points, u32 type) { return points.dimension == 3 && type == 1; }

// From a saddle to the extremum on one side of it, among the cells with `axes`. `visit` is as in `follow`.
template <class Visit>
THALWEG_FN void walk_to_extremum(const GridView& grid, const In<u8>& gradient, Cell saddle, u32 axes, u32 side,
                                 Visit visit) {
  Cell cell = step(grid, saddle, nth_direction(axes_of(saddle) ^ axes, side));
  while (visit(cell)) {
    const u8 byte = gradient[cell];
    if (is_critical(byte)) return;
    cell = step(grid, cell, arrow_of(byte));
    visit(cell);
    cell = step(grid, cell, arrow_of(byte));
  }
}

// Down from a 2-saddle to a 1-saddle, both by rank. Each junction is left by the first way that leads there.
template <class Visit>
THALWEG_FN void walk_connector(const Paths& paths, Cell face, u32 node, u32 target, Visit visit) {
  bool going = true;
  while (true) {
    u32 n = 0, child;
    while ((child = paths.children[4 * u64(node) + n]) == NO_NODE || !row_has(paths.rows, child, target)) ++n;
    const Cell edge = follow(paths.grid, paths.gradient, face, n, [&](Cell cell) { return going = visit(cell); });
    if (!going || is_critical(paths.gradient[edge])) return;
    face = partner_of(paths.grid, paths.gradient, edge);
    visit(face);
    node = child;
  }
}

// Visits every cell of a separatrix, from its saddle; a connector, from its 2-saddle.
template <class Visit>
THALWEG_FN void walk(const Paths& paths, const Lines& lines, u64 line, Visit visit) {
  const u64 arc = lines.ids[line];
  const PointsView& points = lines.points;
  const u32 lower = lines.ends[2 * arc], upper = lines.ends[2 * arc + 1], type = index_of(points, lower);
  const bool is_ascending = type > 0 && !is_connector(points, type);
  const Cell start = points.cells[is_ascending ? lower : upper];
  visit(start);
  if (is_connector(points, type)) {
    walk_connector(paths, start, upper - points.starts[2], lower - points.starts[1], visit);
  } else {
    walk_to_extremum(paths.grid, paths.gradient, start, is_ascending ? paths.grid.top_axes : 0, lines.sides[arc],
                     visit);
  }
}

THALWEG_FN void run(const MarkWantedLines& a, u64 word) {
  a.words[word] = word_where(word, a.types.len, [&](u64 arc) { return bool(a.wanted_types >> a.types[arc] & 1); });
}

// Many long paths that share a stretch could take hours to count, so long walks report their steps as they go, and
// all give up once the sum is past any limit.
THALWEG_FN void run(const MeasureLines& a, u64 line) {
  constexpr u64 REPORT_EVERY = 1024;
  u64 length = 0;
  bool going = peek(a.reported[0]) <= a.give_up_after;
  if (going) {
    walk(a.paths, a.lines, line, [&](Cell cell) {
      insert(a.used_cells, cell);
      if (++length % REPORT_EVERY == 0) going = atomic_add(a.reported[0], REPORT_EVERY) <= a.give_up_after;
      return going;
    });
  }
  a.offsets[line] = length;
}

THALWEG_FN void run(const TraceLines& a, u64 line) {
  const u64 begin = a.offsets[line], end = a.offsets[line + 1];
  a.narrow_offsets[line + 1] = i32(end);
  // A connector is walked from its destination.
  const bool backwards = is_connector(a.lines.points, index_of(a.lines.points, a.lines.ends[2 * a.lines.ids[line]]));
  u64 n = 0;
  walk(a.paths, a.lines, line, [&](Cell cell) {
    a.connectivity[backwards ? end - 1 - n : begin + n] = i32(rank_in(a.used_cells, cell));
    ++n;
    return true;
  });
}

}  // namespace thalweg
