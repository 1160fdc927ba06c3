#include "ParticleInput.h"

#include <vtkCompositeDataSet.h>
#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkPointSet.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkTable.h>
#include <vtkUnsignedCharArray.h>
#include <vtkVariant.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "Packing.h"
#include "Ranks.h"
#include "Refusals.h"

namespace thalweg {
namespace {

using Pipeline = vtkStreamingDemandDrivenPipeline;
using Doubles = vtkSmartPointer<vtkDoubleArray>;

std::vector<double> StepsOf(vtkInformation* input) {
  const double* times = input->Get(Pipeline::TIME_STEPS());
  return {times, times + input->Length(Pipeline::TIME_STEPS())};
}

vtkDataObject* Updated(vtkAlgorithm* filter, Session& session, int connection, const double* time) {
  CheckRanks(session);
  int port = 0;
  vtkAlgorithm* producer = filter->GetInputAlgorithm(0, connection, port);
  vtkNew<vtkInformationVector> requests;
  requests->SetNumberOfInformationObjects(producer->GetNumberOfOutputPorts());
  requests->GetInformationObject(port)->Set(Pipeline::UPDATE_PIECE_NUMBER(), int(session.rank()));
  requests->GetInformationObject(port)->Set(Pipeline::UPDATE_NUMBER_OF_PIECES(), int(session.ranks()));
  if (time) requests->GetInformationObject(port)->Set(Pipeline::UPDATE_TIME_STEP(), *time);
  if (const int* whole = filter->GetInputInformation(0, connection)->Get(Pipeline::WHOLE_EXTENT()))
    requests->GetInformationObject(port)->Set(Pipeline::UPDATE_EXTENT(), whole, 6);
  if (!producer->Update(port, requests))
    Refuse("the input failed" + (time ? " at time " + vtkVariant(*time).ToString() : ""));
  return producer->GetOutputDataObject(port);
}

// Text that is no number is refused, unless `isLenient`. An empty cell is NaN.
Doubles AsDoubles(vtkAbstractArray* column, bool isLenient = false) {
  if (auto* doubles = vtkDoubleArray::SafeDownCast(column)) return doubles;
  const auto doubles = Doubles::New();
  if (column->IsNumeric()) {
    doubles->DeepCopy(column);
    return doubles;
  }
  for (vtkIdType row = 0; row < column->GetNumberOfValues(); ++row) {
    const vtkVariant cell = column->GetVariantValue(row);
    bool isNumber = false;
    const double number = cell.ToDouble(&isNumber);
    if (!isNumber && !isLenient && !cell.ToString().empty() && cell.ToString() != "NA") {
      Refuse("row " + std::to_string(row) + ": " + Quoted(cell.ToString().substr(0, 40)) + " in column " +
             Quoted(NameOf(column)) + " is not a number");
    }
    doubles->InsertNextValue(isNumber ? number : NAN);
  }
  return doubles;
}

// The columns with one component, and the places among them of those that mean something.
struct Roles {
  Roles(const std::vector<Column>& columns, const std::string& frameArray, bool needsAxes) {
    rust::Vec<rust::String> names;
    for (const Column& column : columns) {
      if (column->GetNumberOfComponents() != 1) continue;
      this->Scalars.push_back(column);
      names.push_back(rust::String::lossy(NameOf(column)));
    }
    this->Places = find_columns({names.data(), names.size()}, rust::String::lossy(frameArray), needsAxes);
  }

  Doubles At(int place, bool isLenient = false) const {
    return place < 0 ? nullptr : AsDoubles(this->Scalars[place], isLenient);
  }

  std::vector<Column> Scalars;
  ColumnPlaces Places;
};

Doubles NewPoints(vtkIdType count) {
  const auto points = Doubles::New();
  points->SetNumberOfComponents(3);
  if (!points->SetNumberOfValues(3 * count)) throw std::bad_alloc();
  return points;
}

Doubles PointsOf(const Rows& table) {
  const Roles roles(table.Columns, "", true);
  const Doubles points = NewPoints(table.Count);
  for (int axis = 0; axis < 3; ++axis) {
    const Doubles along = roles.At(roles.Places.axes[axis]);
    for (vtkIdType row = 0; row < table.Count; ++row)
      points->SetValue(3 * row + axis, along ? along->GetValue(row) : 0);
  }
  return points;
}

rust::Slice<const double> SliceOf(vtkDoubleArray* values) {
  if (!values || values->GetNumberOfValues() == 0) return {};
  return {values->GetPointer(0), size_t(values->GetNumberOfValues())};
}

}  // namespace

std::vector<double> ParticleInput::SeriesOf(vtkAlgorithm* filter) {
  if (filter->GetNumberOfInputConnections(0) != 1) return {};
  const std::vector<double> steps = StepsOf(filter->GetInputInformation());
  return steps.size() > 1 ? steps : std::vector<double>();
}

ParticleInput::ParticleInput(vtkAlgorithm* filter, Session& session, const Reader& reader) {
  const std::vector<double> series = SeriesOf(filter);
  for (size_t step = 0; step < series.size(); ++step) {
    reader.Proceed(double(step) / series.size());
    this->AddStep(Updated(filter, session, 0, &series[step]), series[step], true, session, reader);
  }
  std::vector<double> ownTimes;
  for (int connection = 0; series.empty() && connection < filter->GetNumberOfInputConnections(0); ++connection) {
    reader.Proceed(double(connection) / filter->GetNumberOfInputConnections(0));
    const std::vector<double> steps = StepsOf(filter->GetInputInformation(0, connection));
    if (steps.size() > 1) {
      Refuse("input " + std::to_string(connection) + " has " + std::to_string(steps.size()) +
             " time steps, but each of several inputs is one frame; connect it alone, or apply Extract Time Steps");
    }
    this->AddStep(Updated(filter, session, connection, steps.empty() ? nullptr : steps.data()), connection, false,
                  session, reader);
    ownTimes.insert(ownTimes.end(), steps.begin(), steps.end());
  }
  const bool rise = std::adjacent_find(ownTimes.begin(), ownTimes.end(), std::greater_equal<>()) == ownTimes.end();
  if (rise && ownTimes.size() == this->StepTimes.size()) this->StepTimes = ownTimes;
  if (this->Images > 0 && this->StepSizes.size() == 1)
    Refuse(
        "the input is one image, and one frame cannot be tracked; give a time series, or an input for each frame; for "
        "a series of files, turn off the reader's Read As Image Stack");
  this->DetectHanded(reader);
  if (session.ranks() > 1) this->GatherParts(session);
  this->JoinParts();
  if (session.rank() > 0) return;
  if (this->Count == 0 && this->StepSizes.size() == 1)
    Refuse(
        "the input has no particles; if it is a table that another program wrote, open it with Particle Table Reader");
  this->ColumnsRule = this->StepSizes.size() == 1 || !reader.FrameArray.empty();
  if (this->Count == 0) return;
  this->FindClock(reader.FrameArray);
  this->FindKinds(reader.KindArray);
}

void ParticleInput::AddStep(vtkDataObject* data, double time, bool mayChange, Session& session, const Reader& reader) {
  const size_t step = this->StepSizes.size();
  this->StepSizes.push_back(0);
  this->StepTimes.push_back(time);
  std::vector<vtkImageData*> images;
  for (vtkDataObject* block : vtkCompositeDataSet::GetDataSets<vtkDataObject>(data)) {
    auto* image = vtkImageData::SafeDownCast(block);
    if (!image) this->AddBlock(block, step, mayChange);
    if (image && image->GetNumberOfPoints() > 0) images.push_back(image);
  }
  if (images.size() > 1) {
    Refuse(
        "a frame is split into " + std::to_string(images.size()) +
        " images, whose seams would cut particles; join them with Resample To Image, or take one with Extract Block");
  }
  const size_t own = images.size();
  if (session.sum({&own, 1})[0] == 0) return;
  const size_t turn = this->Images++ % session.ranks();
  if (!reader.Detect) return;
  const Exposure exposure(images.empty() ? nullptr : images[0], reader.ImageArray);
  if (session.ranks() == 1) return this->AddBlock(reader.Detect(exposure), step, true);
  // The ranks take turns to get an image, and then all detect at once.
  session.hand_image(exposure.Pieces(), turn);
  if (turn == session.rank()) this->HandedStep = step;
  if (turn + 1 == session.ranks()) this->DetectHanded(reader);
}

void ParticleInput::DetectHanded(const Reader& reader) {
  if (const auto step = std::exchange(this->HandedStep, {})) this->AddBlock(reader.Detect({nullptr, ""}), *step, true);
}

void ParticleInput::GatherParts(Session& session) {
  Packer own;
  for (const Part& part : std::exchange(this->Parts, {}))
    own << part.Step << part.IsTable << part.Arrays << part.Points;
  const auto parcels = session.gather(own.Bytes());
  for (const Parcel& parcel : parcels) {
    // A source that knows nothing of pieces gives all of its particles to every rank.
    const auto& first = parcels[0].bytes;
    const bool isCopy = &parcel != &parcels[0] && parcel.bytes.size() == first.size();
    if (isCopy && std::equal(first.data(), first.data() + first.size(), parcel.bytes.data())) continue;
    for (Unpacker from(parcel.bytes); !from.IsDone();)
      this->Parts.push_back({from.Number(), from.Number() == 1, from.SomeRows(), from.SomeRows()});
  }
  std::stable_sort(this->Parts.begin(), this->Parts.end(), [](auto& a, auto& b) { return a.Step < b.Step; });
}

void ParticleInput::JoinParts() {
  std::vector<Rows> arrays, points;
  this->Count = 0;
  for (const Part& part : std::exchange(this->Parts, {})) {
    this->IsTable = part.IsTable && (this->IsTable || arrays.empty());
    this->StepSizes[part.Step] += part.Arrays.Count;
    this->CountRows(part.Arrays.Count);
    arrays.push_back(part.Arrays);
    points.push_back(part.Points);
  }
  this->Columns = Join(std::exchange(arrays, {})).Columns;
  this->Points = this->Count ? AsDoubles(Join(points).Columns[0]) : NewPoints(0);
}

void ParticleInput::CountRows(vtkIdType count) {
  this->Count += count;
  if (this->Count > INT32_MAX) Refuse("there are more than 2147483647 detections, which is the limit");
}

// A producer may write its next time step over this one.
void ParticleInput::AddBlock(vtkDataObject* block, size_t step, bool mayChange) {
  auto* cloud = vtkPointSet::SafeDownCast(block);
  if (!cloud && !block->IsA("vtkTable")) {
    Refuse(std::string("the input is a ") + block->GetClassName() +
           ", but particles come as a point set or a table, or in an image");
  }
  this->HasGrids |= block->IsA("vtkStructuredGrid");
  const int association = cloud ? vtkDataObject::POINT : vtkDataObject::ROW;
  Rows part = {block->GetNumberOfElements(association), {}};
  if (part.Count == 0) return;
  this->CountRows(part.Count);
  vtkDataSetAttributes* arrays = block->GetAttributes(association);
  for (int n = 0; n < arrays->GetNumberOfArrays(); ++n) {
    vtkAbstractArray* array = arrays->GetAbstractArray(n);
    if (array->GetNumberOfTuples() != part.Count) {
      Refuse("array " + Quoted(NameOf(array)) + " has " + std::to_string(array->GetNumberOfTuples()) + " tuples for " +
             std::to_string(part.Count) + " particles");
    }
    if (array != arrays->GetGhostArray()) part.Columns.emplace_back(array);
  }
  // The points of blocks are joined whatever their arrays are called.
  const Doubles points = NewPoints(0);
  points->ShallowCopy(cloud ? AsDoubles(cloud->GetPoints()->GetData()) : PointsOf(part));
  points->SetName("Points");
  Rows pointPart = {part.Count, {points}};

  if (vtkUnsignedCharArray* ghosts = arrays->GetGhostArray(); ghosts || mayChange) {
    const int absent = vtkDataSetAttributes::DUPLICATEPOINT | vtkDataSetAttributes::HIDDENPOINT;
    std::vector<int32_t> rows;
    for (int32_t row = 0; row < part.Count; ++row) {
      if (!ghosts || !(ghosts->GetValue(row) & absent)) rows.push_back(row);
    }
    for (Rows* some : {&part, &pointPart}) {
      some->Count = rows.size();
      for (Column& column : some->Columns) column = Take(column, rows.data(), some->Count);
    }
  }
  this->Parts.push_back({step, !cloud, part, pointPart});
}

void ParticleInput::FindClock(const std::string& frameArray) {
  const Roles roles(this->Columns, frameArray, false);
  this->Frames = roles.At(roles.Places.frame, !this->ColumnsRule);
  // Beside frame numbers, a time may be text, such as a date.
  this->Times = roles.At(roles.Places.time, this->Frames || !this->ColumnsRule);
  if (this->ColumnsRule && !this->Frames && !this->Times) {
    Refuse(
        "the input is one frame, and one frame cannot be tracked; give a time series, an input for each frame, or "
        "an array of frame numbers as Frame Array");
  }
}

void ParticleInput::FindKinds(const std::string& kindArray) {
  const std::string name = kindArray.empty() ? "CellDimension" : kindArray;
  for (const Column& column : this->Columns) {
    if (NameOf(column) == name && column->GetNumberOfComponents() == 1) this->Kinds = AsDoubles(column);
  }
  if (!this->Kinds && !kindArray.empty()) Refuse("there is no array " + Quoted(name) + " to take kinds from");
}

Particles ParticleInput::Describe() const {
  return {SliceOf(this->Points),
          {this->StepSizes.data(), this->StepSizes.size()},
          {this->StepTimes.data(), this->StepTimes.size()},
          SliceOf(this->Frames),
          SliceOf(this->Times),
          this->ColumnsRule,
          SliceOf(this->Kinds)};
}

std::vector<int32_t> ParticleInput::RowsOfStep(size_t step) const {
  std::vector<int32_t> rows(this->StepSizes.at(step));
  std::iota(rows.begin(), rows.end(),
            std::accumulate(this->StepSizes.begin(), this->StepSizes.begin() + step, size_t(0)));
  return rows;
}

}  // namespace thalweg
