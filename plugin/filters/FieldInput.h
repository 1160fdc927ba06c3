// The blocks of a topology filter's input that have the chosen array. A plain data set is one block.
#pragma once

#include <functional>

#include "FieldBlock.h"

namespace thalweg {

class FieldInput {
public:
  // Throws, with the cause, if the input is of no use; if it is no grid or mesh at all, with `advice` too.
  // All of the session's ranks make one, each of its own pieces.
  FieldInput(Session& session, vtkInformation* input, const ArrayChoice& choice, const std::string& advice);

  using Job = std::function<rust::Box<Results>(size_t block, rust::Slice<const Scalars> pieces)>;

  // Runs `job` on each block. The output at `labelledPort` becomes the input with its labels, and each other one gets
  // the results of all blocks. Returns the status.
  std::string Run(const Job& job, int labelledPort, const std::vector<vtkDataObject*>& outputs) const;

  // When each piece's array was last changed. No other array has the same time.
  const std::vector<vtkMTimeType>& GetArrayTimes() const { return this->ArrayTimes; }

private:
  struct Block {
    // Among those of the input.
    size_t Domain;
    unsigned FlatIndex;
    std::vector<FieldBlock> Pieces;
    // Of each among the domain's.
    std::vector<size_t> Places;
  };

  // A shallow copy, which a filter further down may use after the pipeline has released the input.
  vtkSmartPointer<vtkDataObject> Data;
  std::vector<Block> Blocks;
  // Whether more than one has points, with or without the array.
  bool HasOtherBlocks = false;
  std::vector<vtkMTimeType> ArrayTimes;
};

}  // namespace thalweg
