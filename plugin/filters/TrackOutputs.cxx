#include "TrackOutputs.h"

#include <vtkCellArray.h>
#include <vtkPointData.h>
#include <vtkTypeInt32Array.h>

#include <algorithm>
#include <cmath>

#include "Outputs.h"
#include "Refusals.h"

namespace thalweg {
namespace {

vtkSmartPointer<vtkTypeInt32Array> Counting(vtkIdType count) {
  auto numbers = vtkSmartPointer<vtkTypeInt32Array>::New();
  if (count > 0) Adopt(numbers, lend_counting(count), count);
  return numbers;
}

}  // namespace

TrackOutputs::TrackOutputs(const ParticleInput& input, const Results& results)
    : Points(input.Points), Columns(input.Columns) {
  vtkNew<vtkPolyData> tracks;
  vtkNew<vtkTable> found;
  FillOutput(tracks, results, 0);
  FillOutput(this->Frames, results, 1);
  FillOutput(found, results, 2);

  std::vector<std::string> ours;
  if (!input.IsTable) ours.push_back(NameOf(this->Points));
  for (vtkIdType n = 0; n < found->GetNumberOfColumns(); ++n) ours.push_back(found->GetColumnName(n));
  NameApart(this->Columns, ours);
  for (vtkIdType n = 0; n < found->GetNumberOfColumns(); ++n) this->Columns.emplace_back(found->GetColumn(n));
  if (!input.IsTable) this->Table->AddColumn(this->Points);
  for (const Column& column : this->Columns) this->Table->AddColumn(column);
  this->Table->GetFieldData()->ShallowCopy(found->GetFieldData());

  // Only rank 0 has results.
  if (found->GetNumberOfColumns() == 0) {
    this->Table->Initialize();
    this->Trajectories = this->PointsAt(nullptr, 0);
    return;
  }
  vtkTypeInt32Array* rows = tracks->GetLines()->GetConnectivityArray32();
  this->Trajectories = this->PointsAt(rows->GetPointer(0), rows->GetNumberOfValues());
  this->Trajectories->SetLines(NewCells(tracks->GetLines()->GetOffsetsArray(), Counting(rows->GetNumberOfValues())));
}

std::vector<int32_t> TrackOutputs::RowsOfFrame(size_t frame) const {
  if (vtkIdType(frame) >= this->Frames->GetNumberOfVerts()) return {};
  const int32_t* offsets = this->Frames->GetVerts()->GetOffsetsArray32()->GetPointer(frame);
  const int32_t* rows = this->Frames->GetVerts()->GetConnectivityArray32()->GetPointer(0);
  return {rows + offsets[0], rows + offsets[1]};
}

vtkSmartPointer<vtkPolyData> TrackOutputs::ParticlesAt(const std::vector<int32_t>& rows) const {
  const auto particles = this->PointsAt(rows.data(), rows.size());
  // Bounds pass over NaN, but not over an infinity.
  auto* coordinates = vtkDoubleArray::SafeDownCast(particles->GetPoints()->GetData());
  std::replace_if(coordinates->Begin(), coordinates->End(), [](double x) { return std::isinf(x); }, NAN);
  particles->SetVerts(NewCells(Counting(rows.size() + 1), Counting(rows.size())));
  return particles;
}

vtkSmartPointer<vtkPolyData> TrackOutputs::PointsAt(const int32_t* rows, vtkIdType count) const {
  auto cloud = vtkSmartPointer<vtkPolyData>::New();
  cloud->SetPoints(vtkNew<vtkPoints>());
  cloud->GetPoints()->SetData(vtkDataArray::SafeDownCast(Take(this->Points, rows, count)));
  for (const Column& column : this->Columns) cloud->GetPointData()->AddArray(Take(column, rows, count));
  // ParaView then colours by speed, and Glyph points along the motion.
  cloud->GetPointData()->SetActiveScalars("Velocity");
  cloud->GetPointData()->SetActiveVectors("Velocity");
  cloud->GetFieldData()->ShallowCopy(this->Table->GetFieldData());
  return cloud;
}

}  // namespace thalweg
