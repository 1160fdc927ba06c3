// Finding the critical cells, and putting them in order: by index, then by cell id.
#pragma once

#include "device/index_set.h"
#include "morse/arrows.h"

namespace thalweg {

THALWEG_FN void run(const MarkCritical& a, u64 word) {
  a.words[word] =
      slots_where(a.gradient, word, [](u64 bytes) { return bytes & ~(bytes >> 1 | bytes >> 2) & EACH_BYTE; });
}

THALWEG_FN void run(const KeyCritical& a, u64 index) {
  const Cell cell = a.cells[index];
  with_domain(a.domain,
              [&](auto domain) { a.cells[index] = u64(domain.dimension(cell)) << a.id_bits | domain.id(cell); });
}

THALWEG_FN void run(const FindIndexStarts& a, u64 index) {
  a.starts[index] = u32(partition_point(0, a.keys.len, [&](u64 n) { return a.keys[n] >> a.id_bits < index; }));
}

THALWEG_FN void run(const DescribeCritical& a, u64 point) {
  Cell cell;
  const u64 vertex = with_domain(a.domain, [&](auto domain) {
    cell = domain.cell_with_id(a.cells[point] & ((u64(1) << a.id_bits) - 1));
    return highest_vertex(domain, a.field, cell).vertex;
  });
  a.cells[point] = cell;
  a.vertices[point] = vertex;
  a.values[point] = bits_at(a.field, vertex);
  a.point_of[rank_in(a.set, cell)] = u32(point);
}

}  // namespace thalweg
