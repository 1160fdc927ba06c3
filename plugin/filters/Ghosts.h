// What a piece of a data set holds of the pieces beside it. Filters may have left wrong values there.
#pragma once

#include <vtkDataSet.h>

#include <array>
#include <cstdint>
#include <vector>

namespace thalweg {

// How many layers of a grid's points or cells are ghosts, at each end of its extent.
std::array<size_t, 6> GhostLayers(vtkDataSet* grid, bool ofCells);

// For each point of a mesh, whether only ghost cells have it. Empty if there are no such cells.
std::vector<uint8_t> GhostPoints(vtkDataSet* mesh);

}  // namespace thalweg
