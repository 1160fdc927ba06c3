// Gathers every detection that the tracker's connections hold, over all their time steps.
#pragma once

#include <vtkAlgorithm.h>
#include <vtkDoubleArray.h>

#include <functional>

#include "Rows.h"
#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

class ParticleInput {
public:
  // Updates the filter's producers, step by step, or throws. `proceed` hears the share that is done, and may throw.
  ParticleInput(vtkAlgorithm* filter, const std::string& frameArray, const std::function<void(double)>& proceed);

  // The time steps of a filter's input, if that is one time series.
  static std::vector<double> SeriesOf(vtkAlgorithm* filter);

  // Valid for as long as this is.
  Particles Describe() const;

  // The rows of a time step or a connection.
  std::vector<int32_t> RowsOfStep(size_t step) const;

  // Not finite where the input's are not.
  vtkSmartPointer<vtkDoubleArray> Points;
  std::vector<Column> Columns;
  // Whether the coordinates are among the columns.
  bool IsTable = false;

private:
  void AddStep(vtkDataObject* data, double time, bool mayChange);
  void AddBlock(vtkDataObject* block, bool mayChange);
  void FindClock(const std::string& frameArray);

  std::vector<Rows> Parts, PointParts;
  vtkIdType Count = 0;
  std::vector<size_t> StepSizes;
  std::vector<double> StepTimes;
  vtkSmartPointer<vtkDoubleArray> Frames, Times;
  bool ColumnsRule = false;
};

}  // namespace thalweg
