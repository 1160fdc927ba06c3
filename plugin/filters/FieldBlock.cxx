#include "FieldBlock.h"

#include <vtkDataSetAttributes.h>
#include <vtkIdList.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkMatrix3x3.h>
#include <vtkPointData.h>
#include <vtkPointSet.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>

#include "Ghosts.h"
#include "Refusals.h"

namespace thalweg {
namespace {

vtkSmartPointer<vtkDoubleArray> NewCoordinates(vtkIdType count) {
  const auto coordinates = vtkSmartPointer<vtkDoubleArray>::New();
  coordinates->SetNumberOfComponents(3);
  if (!coordinates->SetNumberOfValues(3 * count)) throw std::bad_alloc();
  return coordinates;
}

vtkSmartPointer<vtkDoubleArray> PointsOf(vtkDataSet* data) {
  auto* listed = vtkPointSet::SafeDownCast(data);
  vtkDataArray* points = listed ? listed->GetPoints()->GetData() : nullptr;
  if (auto* doubles = vtkDoubleArray::SafeDownCast(points)) return doubles;
  const auto coordinates = NewCoordinates(data->GetNumberOfPoints());
  if (points) coordinates->DeepCopy(points);
  for (vtkIdType n = 0; !points && n < data->GetNumberOfPoints(); ++n)
    data->GetPoint(n, coordinates->GetPointer(3 * n));
  return coordinates;
}

vtkSmartPointer<vtkDoubleArray> CellCentresOf(vtkDataSet* data) {
  const auto centres = NewCoordinates(data->GetNumberOfCells());
  centres->Fill(0);
  vtkNew<vtkIdList> corners;
  for (vtkIdType cell = 0; cell < data->GetNumberOfCells(); ++cell) {
    data->GetCellPoints(cell, corners);
    for (const vtkIdType corner : *corners) {
      const double* point = data->GetPoint(corner);
      for (int axis = 0; axis < 3; ++axis)
        centres->GetPointer(3 * cell)[axis] += point[axis] / corners->GetNumberOfIds();
    }
  }
  return centres;
}

}  // namespace

FieldBlock::FieldBlock(vtkDataSet* data, const FoundArray& found, int component)
    : Data(data), IsOnCells(found.IsOnCells), Values(PlainScalars(found.Array, component)) {
  const bool isImage = data->IsA("vtkImageData");
  const bool isGrid = isImage || data->IsA("vtkRectilinearGrid") || data->IsA("vtkStructuredGrid");
  if (this->IsOnCells && !isGrid)
    Refuse("array " + Quoted(NameOf(found.Array)) + " is on the cells of a mesh; apply Cell Data to Point Data first");
  if (isGrid) data->GetInformation()->Get(vtkDataObject::DATA_EXTENT(), this->Extent.data());
  if (data->IsA("vtkStructuredGrid")) {
    vtkIdType points = 1;
    for (int axis = 0; axis < 3; ++axis) points *= std::max(0, this->Extent[2 * axis + 1] - this->Extent[2 * axis] + 1);
    if (points != data->GetNumberOfPoints()) {
      Refuse("the grid has " + std::to_string(data->GetNumberOfPoints()) + " points, but its size calls for " +
             std::to_string(points));
    }
  }
  if (vtkUnsignedCharArray* ghosts = data->GetPointGhostArray()) {
    this->Hidden.resize(data->GetNumberOfPoints());
    for (vtkIdType n = 0; n < std::min(data->GetNumberOfPoints(), ghosts->GetNumberOfValues()); ++n)
      this->Hidden[n] = ghosts->GetValue(n) & vtkDataSetAttributes::HIDDENPOINT;
  }

  if (this->IsOnCells)
    this->MoveToCells();
  else if (!isGrid || this->HasCutOutCells())
    this->Cells.emplace(data);
  if (!isImage || this->Cells) this->Coordinates = this->IsOnCells ? CellCentresOf(data) : PointsOf(data);
  if (this->Cells) {
    this->Ghosts = GhostPoints(data);
    vtkDataArray* ids = data->GetPointData()->GetGlobalIds();
    for (vtkIdType n = 0; ids && n < ids->GetNumberOfValues(); ++n)
      this->GlobalIds.push_back(ids->GetVariantValue(n).ToTypeInt64());
  } else {
    this->Layers = GhostLayers(data, this->IsOnCells);
  }
  // Without holes, a grid takes the fast way.
  if (std::all_of(this->Hidden.begin(), this->Hidden.end(), std::logical_not<>())) this->Hidden = {};
}

bool FieldBlock::HasHiddenCorner(vtkIdType cell, vtkIdList* corners) const {
  if (this->Hidden.empty()) return false;
  this->Data->GetCellPoints(cell, corners);
  return std::any_of(corners->begin(), corners->end(), [&](vtkIdType point) { return this->Hidden[point]; });
}

// Holes in a grid are at vertices, so one that hides a cell between visible points has to be taken as a mesh.
bool FieldBlock::HasCutOutCells() const {
  vtkUnsignedCharArray* ghosts = this->Data->GetCellGhostArray();
  vtkNew<vtkIdList> corners;
  for (vtkIdType cell = 0, count = ghosts ? this->Data->GetNumberOfCells() : 0; cell < count; ++cell) {
    if (IsHiddenCell(ghosts, cell) && !this->HasHiddenCorner(cell, corners)) return true;
  }
  return false;
}

// The centres of the cells are the vertices of a grid that is one shorter along each axis that is not flat.
void FieldBlock::MoveToCells() {
  for (int axis = 0; axis < 3; ++axis)
    this->Extent[2 * axis + 1] -= this->Extent[2 * axis + 1] > this->Extent[2 * axis];
  vtkUnsignedCharArray* ghosts = this->Data->GetCellGhostArray();
  std::vector<uint8_t> hidden(ghosts || !this->Hidden.empty() ? this->Data->GetNumberOfCells() : 0);
  vtkNew<vtkIdList> corners;
  for (size_t cell = 0; cell < hidden.size(); ++cell)
    hidden[cell] = IsHiddenCell(ghosts, cell) || this->HasHiddenCorner(cell, corners);
  this->Hidden = std::move(hidden);
}

Scalars FieldBlock::Describe() const {
  Scalars field{};
  field.name = rust::String::lossy(NameOf(this->Values));
  field.scalar_type = TypeName(this->Values);
  const size_t size = size_t(this->Values->GetNumberOfValues()) * this->Values->GetDataTypeSize();
  if (size > 0) field.bytes = {static_cast<const uint8_t*>(this->Values->GetVoidPointer(0)), size};
  field.is_on_cells = this->IsOnCells;
  field.hidden = {this->Hidden.data(), this->Hidden.size()};
  field.extent = this->Extent;
  field.ghost_layers = this->Layers;
  field.ghosts = {this->Ghosts.data(), this->Ghosts.size()};
  field.global_ids = {this->GlobalIds.data(), this->GlobalIds.size()};
  if (this->Cells) this->Cells->Describe(field);
  if (this->Coordinates) {
    field.coordinates = {this->Coordinates->GetPointer(0), size_t(this->Coordinates->GetNumberOfValues())};
    return field;
  }
  auto* image = vtkImageData::SafeDownCast(this->Data);
  const auto first = [&](int axis) { return this->IsOnCells && image->GetDimensions()[axis] > 1 ? 0.5 : 0.0; };
  image->GetOrigin(field.origin.data());
  if (this->IsOnCells)
    image->TransformContinuousIndexToPhysicalPoint(first(0), first(1), first(2), field.origin.data());
  image->GetSpacing(field.spacing.data());
  std::copy_n(image->GetDirectionMatrix()->GetData(), 9, field.direction.begin());
  return field;
}

}  // namespace thalweg
