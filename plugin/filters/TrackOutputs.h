// The tracker's three outputs: the input's rows with the results beside them, by track, by frame and as they came.
#pragma once

#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkTable.h>

#include "ParticleInput.h"

namespace thalweg {

class TrackOutputs {
public:
  TrackOutputs(const ParticleInput& input, const Results& results);

  std::vector<int32_t> RowsOfFrame(size_t frame) const;

  // A vertex for each of the rows.
  vtkSmartPointer<vtkPolyData> ParticlesAt(const std::vector<int32_t>& rows) const;

  vtkSmartPointer<vtkPolyData> Trajectories;
  vtkNew<vtkTable> Table;

private:
  vtkSmartPointer<vtkPolyData> PointsAt(const int32_t* rows, vtkIdType count) const;

  Column Points;
  std::vector<Column> Columns;
  // Has a cell of rows for each frame.
  vtkNew<vtkPolyData> Frames;
};

}  // namespace thalweg
