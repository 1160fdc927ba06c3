// The blocks of a topology filter's input that have the chosen array. A plain data set is one block.
#pragma once

#include <functional>

#include "FieldBlock.h"

namespace thalweg {

class FieldInput {
public:
  // Throws, with the cause, if the input is of no use; if it is no grid or mesh at all, with `advice` too.
  FieldInput(vtkInformation* input, const ArrayChoice& choice, const std::string& advice);

  using Job = std::function<rust::Box<Results>(size_t block, const Scalars& field)>;

  // Runs `job` on each block. The output at `labelledPort` becomes the input with its labels, and each other one gets
  // the results of all blocks. Returns the status.
  std::string Run(const Job& job, int labelledPort, const std::vector<vtkDataObject*>& outputs) const;

  // When each block's array was last changed. No other array has the same time.
  const std::vector<vtkMTimeType>& GetArrayTimes() const { return this->ArrayTimes; }

private:
  struct Place {
    // Among the data sets of the input.
    size_t Number;
    unsigned FlatIndex;
  };

  // A shallow copy, which a filter further down may use after the pipeline has released the input.
  vtkSmartPointer<vtkDataObject> Data;
  std::vector<FieldBlock> Blocks;
  std::vector<Place> Places;
  std::vector<vtkMTimeType> ArrayTimes;
};

}  // namespace thalweg
