// Turns any result into VTK data, without copying its arrays.
#pragma once

#include <vtkCellArray.h>
#include <vtkDataObject.h>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

// Makes `array` hold values that the core has lent.
void Adopt(vtkAbstractArray* array, size_t address, size_t tuples);

vtkSmartPointer<vtkCellArray> NewCells(vtkDataArray* offsets, vtkDataArray* connectivity);

// Adds the arrays of `port`, and the name of the device, to `output`.
void FillOutput(vtkDataObject* output, const Results& results, int port);

}  // namespace thalweg
