#include "MeshCells.h"

#include <vtkDataSetAttributes.h>
#include <vtkGenericCell.h>
#include <vtkIdList.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolygon.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <array>

namespace thalweg {
namespace {

// Whether the core can cut any cell of this type, wherever its points lie.
bool IsPlain(int type) { return type <= VTK_HEXAGONAL_PRISM && type != VTK_POLYGON && type != VTK_QUAD; }

// Whether VTK should cut a cell that is not plain. A fan would leave a concave polygon, and has flat triangles along a
// side with several points. VTK's pieces of other curved solids than this one do not match those of their neighbours.
bool NeedsCutting(vtkGenericCell* cell) {
  const int type = cell->GetCellType();
  const vtkIdType points = cell->GetNumberOfPoints();
  if (type == VTK_POLYGON || type == VTK_QUAD)
    return points > 4 || (points == 4 && !vtkPolygon::IsConvex(cell->GetPoints()));
  return cell->GetCellDimension() < 3 || type == VTK_QUADRATIC_TETRA;
}

// Fails unless a polygon's triangles are as many as it needs.
bool Cut(vtkGenericCell* cell, vtkIdList* pieces, vtkPoints* unused) {
  if (!cell->Triangulate(0, pieces, unused)) return false;
  return cell->IsLinear() ? pieces->GetNumberOfIds() == 3 * (cell->GetNumberOfPoints() - 2)
                          : pieces->GetNumberOfIds() > 0;
}

}  // namespace

bool IsHiddenCell(vtkUnsignedCharArray* ghosts, vtkIdType cell) {
  return ghosts && cell < ghosts->GetNumberOfValues() &&
         ghosts->GetValue(cell) & (vtkDataSetAttributes::HIDDENCELL | vtkDataSetAttributes::REFINEDCELL);
}

MeshCells::MeshCells(vtkDataSet* data) {
  vtkSmartPointer<vtkCellArray> cells = this->PlainCells(data);
  if (!cells) {
    // A grid would hide each cell at a hidden point whole, and leave its other corners as holes.
    const auto bare = vtk::TakeSmartPointer(data->NewInstance());
    bare->ShallowCopy(data);
    bare->GetPointData()->RemoveArray(vtkDataSetAttributes::GhostArrayName());
    cells = this->ListedCells(bare);
  }
  const auto wide = [](vtkDataArray* array) -> vtkSmartPointer<Ids> {
    if (Ids* same = Ids::FastDownCast(array)) return same;
    const auto copy = vtkSmartPointer<Ids>::New();
    copy->DeepCopy(array);
    return copy;
  };
  this->Offsets = wide(cells->GetOffsetsArray());
  this->Connectivity = wide(cells->GetConnectivityArray());
}

// The data set's own cells, if they can be used as they are.
vtkCellArray* MeshCells::PlainCells(vtkDataSet* data) {
  const vtkIdType count = data->GetNumberOfCells();
  if (count == 0 || data->GetCellGhostArray()) return nullptr;
  if (auto* surface = vtkPolyData::SafeDownCast(data)) {
    if (surface->GetNumberOfPolys() != count || surface->GetPolys()->GetMaxCellSize() > 3) return nullptr;
    this->Types.assign(count, VTK_TRIANGLE);
    return surface->GetPolys();
  }
  auto* grid = vtkUnstructuredGrid::SafeDownCast(data);
  if (!grid) return nullptr;
  const uint8_t* types = grid->GetCellTypesArray()->GetPointer(0);
  if (!std::all_of(types, types + count, IsPlain)) return nullptr;
  this->Types.assign(types, types + count);
  return grid->GetCells();
}

vtkSmartPointer<vtkCellArray> MeshCells::ListedCells(vtkDataSet* data) {
  const auto cells = vtkSmartPointer<vtkCellArray>::New();
  const auto add = [&](int type, vtkIdType count, const vtkIdType* ids) {
    this->Types.push_back(uint8_t(type));
    cells->InsertNextCell(count, ids);
  };
  vtkUnsignedCharArray* ghosts = data->GetCellGhostArray();
  vtkNew<vtkGenericCell> cell;
  vtkNew<vtkIdList> ids, pieces;
  vtkNew<vtkPoints> unused;
  const auto isPoint = [count = data->GetNumberOfPoints()](vtkIdType id) { return id >= 0 && id < count; };
  for (vtkIdType n = 0; n < data->GetNumberOfCells(); ++n) {
    const int type = IsHiddenCell(ghosts, n) ? VTK_EMPTY_CELL : data->GetCellType(n);
    type == VTK_EMPTY_CELL ? ids->Reset() : data->GetCellPoints(n, ids);
    // The core says what is wrong with a cell that VTK could not even fetch.
    const bool isSound = std::all_of(ids->begin(), ids->end(), isPoint);
    if (!IsPlain(type) && isSound) {
      data->GetCell(n, cell);
      if (NeedsCutting(cell) && Cut(cell, pieces, unused)) {
        const int size = cell->GetCellDimension() + 1;
        const int simplex = std::array{VTK_VERTEX, VTK_LINE, VTK_TRIANGLE, VTK_TETRA}[size - 1];
        for (vtkIdType at = 0; at + size <= pieces->GetNumberOfIds(); at += size)
          add(simplex, size, pieces->GetPointer(at));
        continue;
      }
    }
    add(type, ids->GetNumberOfIds(), ids->begin());
  }
  return cells;
}

void MeshCells::Describe(Scalars& field) const {
  const auto slice = [](Ids* ids) -> rust::Slice<const int64_t> {
    if (ids->GetNumberOfValues() == 0) return {};
    return {reinterpret_cast<const int64_t*>(ids->GetPointer(0)), size_t(ids->GetNumberOfValues())};
  };
  field.is_mesh = true;
  field.cell_types = {this->Types.data(), this->Types.size()};
  field.offsets = slice(this->Offsets);
  field.connectivity = slice(this->Connectivity);
}

}  // namespace thalweg
