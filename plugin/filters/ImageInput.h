// Finds the image and the array in a filter's input, and describes them to Rust. A rectilinear or curvilinear grid
// counts as an image.
#pragma once

#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkSmartPointer.h>

#include <vector>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

class ImageInput {
public:
  // `selection` is the filter's input array information. Throws, with the cause, if the input is of no use; if it is
  // no image at all, with `advice` too.
  ImageInput(vtkInformation* input, vtkInformation* selection, const std::string& advice);

  // Valid while this object lives.
  Image Describe() const;

  // Makes `output` a shallow copy of the input, and returns the image in it, to which arrays may be added.
  vtkDataSet* CopyTo(vtkDataObject* output) const;

  // When the chosen array was last changed. No other array has the same time.
  vtkMTimeType GetArrayTime() const { return this->ArrayTime; }

private:
  // A shallow copy, which a filter further down may use after the pipeline has released the input.
  vtkSmartPointer<vtkDataObject> Data;
  vtkMTimeType ArrayTime;
  vtkDataSet* Grid;
  // The input's array, or a plain copy if it has another memory layout.
  vtkSmartPointer<vtkDataArray> Values;
  // Empty for a vtkImageData.
  std::vector<double> Coordinates;
};

}  // namespace thalweg
