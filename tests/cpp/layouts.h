// Data sets in the layouts that VTK's readers and newer versions make.
#pragma once

#include <vtkCellType.h>
#include <vtkSOADataArrayTemplate.h>
#include <vtkTypeInt32Array.h>
#include <vtkUnstructuredGrid.h>
#include <vtkVersionMacros.h>

#include "checks.h"

// The triangles of a square, with noise on their points. If `isImplicit`, they are given by one type and one size. From
// VTK 9.6 on, the grid then stores neither types nor offsets.
inline vtkSmartPointer<vtkUnstructuredGrid> MakeTriangles(int side, bool isImplicit) {
  auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
  grid->SetPoints(vtkNew<vtkPoints>());
  vtkSmartPointer<vtkDataArray> values = vtkSmartPointer<vtkFloatArray>::New();
  if (isImplicit) values = vtkSmartPointer<vtkSOADataArrayTemplate<float>>::New();
  values->SetName("f");
  values->SetNumberOfComponents(1);
  values->SetNumberOfTuples(side * side);
  grid->GetPointData()->SetScalars(values);
  std::mt19937 random(1);
  vtkNew<vtkTypeInt32Array> corners;
  for (int n = 0; n < side * side; ++n) {
    grid->GetPoints()->InsertNextPoint(n % side, n / side, 0);
    values->SetTuple1(n, random() % 1000);
    if (n % side == 0 || n < side) continue;
    for (int back : {0, 1, side, 1, side + 1, side}) corners->InsertNextValue(n - back);
  }
  if (isImplicit) {
    vtkNew<vtkCellArray> cells;
    cells->SetData(3, corners);
    grid->SetCells(VTK_TRIANGLE, cells);
#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 6, 0)
    CHECK(!grid->GetCellTypes()->HasStandardMemoryLayout() && !cells->GetOffsetsArray()->HasStandardMemoryLayout());
#endif
    return grid;
  }
  for (vtkIdType n = 0; n < corners->GetNumberOfValues(); n += 3) {
    const vtkIdType ids[] = {corners->GetValue(n), corners->GetValue(n + 1), corners->GetValue(n + 2)};
    grid->InsertNextCell(VTK_TRIANGLE, 3, ids);
  }
  return grid;
}
