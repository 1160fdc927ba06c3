#include "JoinBlocks.h"

#include <vtkDataSetAttributes.h>
#include <vtkIntArray.h>
#include <vtkPolyData.h>

#include "Rows.h"

namespace thalweg {
namespace {

void JoinArrays(const std::vector<BlockResult>& parts, int association, vtkDataObject* output) {
  std::vector<Rows> all;
  for (const BlockResult& part : parts) {
    Rows& rows = all.emplace_back(Rows{part.Data->GetNumberOfElements(association), {}});
    vtkDataSetAttributes* arrays = part.Data->GetAttributes(association);
    for (int n = 0; n < arrays->GetNumberOfArrays(); ++n) rows.Columns.emplace_back(arrays->GetAbstractArray(n));
    NameApart(rows.Columns, {"BlockId"});
    vtkNew<vtkIntArray> ids;
    ids->SetName("BlockId");
    ids->SetNumberOfValues(rows.Count);
    ids->FillValue(int(part.FlatIndex));
    rows.Columns.emplace_back(ids);
  }
  const std::vector<Column> columns = Join(all).Columns;
  // The blocks' own arrays say what to colour by.
  for (const Column& column : columns) output->GetAttributes(association)->AddArray(column);
  if (columns.size() > 1) output->GetAttributes(association)->SetActiveAttribute(0, vtkDataSetAttributes::SCALARS);
}

void JoinGeometry(const std::vector<BlockResult>& parts, vtkPolyData* output) {
  vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  vtkNew<vtkCellArray> verts, lines, polys;
  for (const BlockResult& part : parts) {
    auto* data = vtkPolyData::SafeDownCast(part.Data);
    if (data->GetNumberOfPoints() == 0) continue;
    const vtkIdType first = points->GetNumberOfPoints();
    points->InsertPoints(first, data->GetNumberOfPoints(), 0, data->GetPoints());
    verts->Append(data->GetVerts(), first);
    lines->Append(data->GetLines(), first);
    polys->Append(data->GetPolys(), first);
  }
  output->SetPoints(points);
  output->SetVerts(verts);
  output->SetLines(lines);
  output->SetPolys(polys);
}

}  // namespace

void JoinBlocks(const std::vector<BlockResult>& parts, vtkDataObject* output) {
  auto* polyData = vtkPolyData::SafeDownCast(output);
  if (!polyData) return JoinArrays(parts, vtkDataObject::ROW, output);
  JoinGeometry(parts, polyData);
  JoinArrays(parts, vtkDataObject::POINT, output);
  JoinArrays(parts, vtkDataObject::CELL, output);
}

}  // namespace thalweg
