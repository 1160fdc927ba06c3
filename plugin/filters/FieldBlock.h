// One data set with its field, as the core wants it: values on a grid or on a mesh.
#pragma once

#include <vtkDoubleArray.h>

#include <array>
#include <optional>

#include "FieldArray.h"
#include "MeshCells.h"

namespace thalweg {

class FieldBlock {
public:
  // `data` must outlive this. Throws, with the cause, if it is of no use.
  FieldBlock(vtkDataSet* data, const FoundArray& found, int component);

  // Valid while this object lives.
  Scalars Describe() const;

private:
  bool HasHiddenCorner(vtkIdType cell, vtkIdList* corners) const;
  bool HasCutOutCells() const;
  void MoveToCells();

  vtkDataSet* Data;
  bool IsOnCells;
  vtkSmartPointer<vtkDataArray> Values;
  // Of the grid whose vertices carry the values.
  std::array<int, 6> Extent = {};
  // Null for a vtkImageData that is no mesh.
  vtkSmartPointer<vtkDoubleArray> Coordinates;
  // For each value, or empty.
  std::vector<uint8_t> Hidden;
  std::optional<MeshCells> Cells;
  // The first is of a grid, and the others, which may be empty, of a mesh.
  std::array<size_t, 6> Layers = {};
  std::vector<uint8_t> Ghosts;
  std::vector<int64_t> GlobalIds;
};

}  // namespace thalweg
