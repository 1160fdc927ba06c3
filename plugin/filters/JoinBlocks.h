// Puts the results of several blocks into one output, one after another.
#pragma once

#include <vtkDataObject.h>
#include <vtkSmartPointer.h>

#include <vector>

namespace thalweg {

struct BlockResult {
  // Of the output's class: a vtkPolyData with one kind of cell, or a vtkTable.
  vtkSmartPointer<vtkDataObject> Data;
  unsigned FlatIndex;
};

// Adds the array BlockId, with each part's flat index.
void JoinBlocks(const std::vector<BlockResult>& parts, vtkDataObject* output);

}  // namespace thalweg
