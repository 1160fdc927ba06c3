// Cutting polylines at the seams of a periodic grid; see src/morse/separatrices/polylines.rs.
#pragma once

#include "domain/placement.h"

namespace thalweg {

// The axes whose seams lie between two points of a line, and those of them at whose end the first lies.
THALWEG_FN u32 seams_of_step(const Uncut& lines, u64 from, u64 to, u32& from_end) {
  if (lines.places.len == 0) {
    from_end = u32(lines.cells[from]);
    return seams_between(lines.grid, lines.cells[from], lines.cells[to]);
  }
  const Vector<double> step = point_in(lines.places, to) - point_in(lines.places, from);
  u32 seams = from_end = 0;
  THALWEG_AXES(axis) {
    seams |= u32(2 * magnitude(step[axis]) > lines.grid.size[axis]) << axis;
    from_end |= u32(step[axis] < 0) << axis;
  }
  return seams;
}

// Hands `draw` each point of a line's pieces, the axis of the seam that it is moved across, if any, and whether it
// starts a piece. A step across a seam is drawn at the start of the axis: from a copy of the last cell to the first.
template <class Draw>
THALWEG_FN void pieces_of(const Uncut& lines, u64 line, Draw draw) {
  bool is_open = false;
  for (i32 n = lines.offsets[line]; n + 1 < lines.offsets[line + 1]; ++n) {
    const i32 from = lines.connectivity[n], to = lines.connectivity[n + 1];
    u32 from_end;
    const u32 seam = seams_of_step(lines, from, to, from_end) & lines.periods.open_axes;
    const u32 from_seam = from_end & seam, to_seam = seam ^ from_seam;
    if (!is_open || from_seam) draw(from, from_seam, true);
    draw(to, to_seam, false);
    is_open = !to_seam;
  }
}

THALWEG_FN void run(const CountPieces& a, u64 line) {
  u64 pieces = 0, copies = 0;
  pieces_of(a.lines, line, [&](i32, u32 seam, bool starts) { pieces += starts, copies += seam != 0; });
  a.first_pieces[line] = pieces;
  a.first_copies[line] = copies;
}

THALWEG_FN void run(const CutLines& a, u64 line) {
  u64 piece = a.first_pieces[line], copy = a.first_copy + a.first_copies[line];
  u64 at = a.lines.offsets[line] - line + piece;
  pieces_of(a.lines, line, [&](i32 point, u32 seam, bool starts) {
    if (starts) a.offsets[piece] = i32(at), a.piece_ids[piece++] = a.ids[line];
    a.connectivity[at++] = seam ? i32(copy) : point;
    if (!seam) return;
    double place[3] = {a.points[3 * u64(point)], a.points[3 * u64(point) + 1], a.points[3 * u64(point) + 2]};
    add_periods(a.lines.periods, seam, -1, place);
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) a.points[3 * copy + axis] = place[axis];
    ++copy;
  });
  if (line + 1 == a.ids.len) a.offsets[piece] = i32(at);
}

}  // namespace thalweg
