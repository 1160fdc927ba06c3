#include "Ghosts.h"

#include <vtkDataSetAttributes.h>
#include <vtkIdList.h>
#include <vtkInformation.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>

namespace thalweg {

static_assert(int(vtkDataSetAttributes::DUPLICATECELL) == int(vtkDataSetAttributes::DUPLICATEPOINT));
constexpr int Duplicate = vtkDataSetAttributes::DUPLICATECELL;

std::array<size_t, 6> GhostLayers(vtkDataSet* grid, bool ofCells) {
  vtkUnsignedCharArray* cells = grid->GetCellGhostArray();
  vtkUnsignedCharArray* flags = cells || ofCells ? cells : grid->GetPointGhostArray();
  const int* extent = grid->GetInformation()->Get(vtkDataObject::DATA_EXTENT());
  const auto size = [&](int axis, bool inCells) {
    return size_t(std::max(1, extent[2 * axis + 1] - extent[2 * axis] + !inCells));
  };
  const std::array sizes = {size(0, cells), size(1, cells), size(2, cells)};
  if (!flags || size_t(flags->GetNumberOfValues()) != sizes[0] * sizes[1] * sizes[2]) return {};

  std::array<size_t, 6> layers;
  layers.fill(SIZE_MAX);
  const uint8_t* flag = flags->GetPointer(0);
  for (size_t row = 0; row < sizes[1] * sizes[2]; ++row) {
    for (std::array at = {size_t(0), row % sizes[1], row / sizes[1]}; at[0] < sizes[0]; ++at[0]) {
      if (*flag++ & Duplicate) continue;
      for (int axis = 0; axis < 3; ++axis) {
        layers[2 * axis] = std::min(layers[2 * axis], at[axis]);
        layers[2 * axis + 1] = std::min(layers[2 * axis + 1], sizes[axis] - 1 - at[axis]);
      }
    }
  }
  return layers[0] == SIZE_MAX ? std::array<size_t, 6>{size(0, ofCells)} : layers;
}

std::vector<uint8_t> GhostPoints(vtkDataSet* mesh) {
  vtkUnsignedCharArray* flags = mesh->GetCellGhostArray();
  if (!flags || flags->GetNumberOfValues() != mesh->GetNumberOfCells()) return {};
  std::vector<uint8_t> ghosts(mesh->GetNumberOfPoints(), 1);
  vtkNew<vtkIdList> corners;
  for (vtkIdType cell = 0; cell < mesh->GetNumberOfCells(); ++cell) {
    if (flags->GetValue(cell) & Duplicate) continue;
    mesh->GetCellPoints(cell, corners);
    for (const vtkIdType corner : *corners) {
      if (size_t(corner) < ghosts.size()) ghosts[corner] = 0;
    }
  }
  return ghosts;
}

}  // namespace thalweg
