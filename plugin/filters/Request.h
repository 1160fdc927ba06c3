// One call of the core by a filter: what it is told of the pipeline, and what it may ask back.
#pragma once

#include <vtkAlgorithm.h>

#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "DataSets.h"

namespace thalweg {

// Proceed and Tell are defined in vtkThalwegAlgorithm.cxx, the file that their messages name.
class Request : public Host {
public:
  explicit Request(vtkAlgorithm* filter) : Filter(filter) {}

  bool Proceed(double fraction, rust::Str stage) const override;
  void Tell(bool isWarning, rust::Str message) const override;

  rust::Slice<const ThalwegDataSet> Read(size_t connection, size_t step) const override {
    this->Input = nullptr;
    return (this->Input = this->Reader(connection, step))->Described();
  }
  rust::Slice<const uint8_t> Values(size_t set, size_t column) const override {
    return this->Input->Values(set, column);
  }
  rust::Slice<const int64_t> Cut(size_t set, size_t cell) const override { return this->Input->Cut(set, cell); }

  // Valid while this is unchanged.
  ThalwegPipeline Pipeline() const {
    return {this->StepCounts.size(),
            this->StepCounts.data(),
            this->StepTimes.data(),
            this->Stamp.data(),
            this->Stamp.size(),
            this->WholeExtent,
            this->Time ? &*this->Time : nullptr};
  }

  // As in ThalwegPipeline.
  std::vector<size_t> StepCounts;
  std::vector<double> StepTimes;
  std::vector<uint64_t> Stamp;
  const int* WholeExtent = nullptr;
  std::optional<double> Time;

  std::function<std::shared_ptr<DataSets>(size_t connection, size_t step)> Reader;
  // What that gave last.
  mutable std::shared_ptr<DataSets> Input;
  // What Proceed or Tell has thrown. It cannot pass through the core, and other ranks may need this one, so the job
  // goes on and the run fails after it.
  mutable std::exception_ptr Fault;

private:
  vtkAlgorithm* Filter;
  mutable std::string Stage;
};

}  // namespace thalweg
