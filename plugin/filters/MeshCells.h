// The cells of any data set, as the three flat arrays that the core cuts into simplices.
#pragma once

#include <vtkAOSDataArrayTemplate.h>
#include <vtkCellArray.h>
#include <vtkDataSet.h>
#include <vtkSmartPointer.h>

#include <vector>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

// Whether a ghost array hides a cell.
bool IsHiddenCell(vtkUnsignedCharArray* ghosts, vtkIdType cell);

class MeshCells {
public:
  // Hidden cells become empty ones.
  explicit MeshCells(vtkDataSet* data);

  // Valid while this object lives.
  void Describe(Scalars& field) const;

private:
  using Ids = vtkAOSDataArrayTemplate<vtkTypeInt64>;

  vtkCellArray* PlainCells(vtkDataSet* data);
  vtkSmartPointer<vtkCellArray> ListedCells(vtkDataSet* data);

  std::vector<uint8_t> Types;
  vtkSmartPointer<Ids> Offsets, Connectivity;
};

}  // namespace thalweg
