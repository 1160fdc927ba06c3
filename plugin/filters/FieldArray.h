// Finds the chosen array in a data set, and makes it one plain number for each point or cell.
#pragma once

#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkSmartPointer.h>

#include <string>

namespace thalweg {

struct ArrayChoice {
  // If it is empty, the attribute is taken; or failing that, the only array with one component.
  std::string Name;
  int Attribute;
  bool WantsCells;
  // As in vtkMorseSmaleAlgorithm.
  int Component;
};

struct FoundArray {
  // Null if the data set has no such array.
  vtkAbstractArray* Array = nullptr;
  bool IsOnCells = false;
};

FoundArray FindArray(vtkDataSet* data, const ArrayChoice& choice);

// Says what was looked for in vain, and what there is.
std::string DescribeMissing(vtkDataSet* data, const ArrayChoice& choice);

// The array itself if it has one component in the usual layout, and otherwise a copy. Throws if it has no such
// `component`.
vtkSmartPointer<vtkDataArray> PlainScalars(vtkAbstractArray* array, int component);

// As in VTK's XML files, such as UInt8.
std::string TypeName(vtkDataArray* array);

}  // namespace thalweg
