// Turns any result into VTK data, without copying its arrays.
#pragma once

#include <vtkCellArray.h>
#include <vtkDataObject.h>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

// Makes `array` hold values that the core has lent.
void Adopt(vtkAbstractArray* array, size_t address, size_t tuples);

vtkSmartPointer<vtkCellArray> NewCells(vtkDataArray* offsets, vtkDataArray* connectivity);

void NameDevice(vtkDataObject* output, const Results& results);

// Adds the arrays of `port`, and the name of the device, to `output`. Those on the input are for one `piece` of it.
void FillOutput(vtkDataObject* output, const Results& results, int port, size_t piece = 0);

}  // namespace thalweg
