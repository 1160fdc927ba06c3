// Finds the image and the array in a filter's input, and describes them to Rust.
#pragma once

#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkSmartPointer.h>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

class ImageInput {
public:
  // `selection` is the filter's input array information. Throws, with the cause, if the input is of no use.
  ImageInput(vtkInformation* input, vtkInformation* selection);

  // Valid while this object lives.
  Image Describe() const;

  // Makes `output` a shallow copy of the input, and returns the image in it, to which arrays may be added.
  vtkImageData* CopyTo(vtkDataObject* output) const;

private:
  vtkDataObject* Data;
  vtkImageData* Grid;
  // The input's array, or a plain copy if it has another memory layout.
  vtkSmartPointer<vtkDataArray> Values;
};

}  // namespace thalweg
