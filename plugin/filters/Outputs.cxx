#include "Outputs.h"

#include <vtkCellData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStringArray.h>
#include <vtkTypeInt32Array.h>

#include <map>
#include <stdexcept>

namespace thalweg {
namespace {

vtkSmartPointer<vtkDataArray> NewArray(const std::string& type) {
  // vtkCellArray adopts this class as it is, and would make a copy of its base.
  if (type == "Int32") return vtkSmartPointer<vtkTypeInt32Array>::New();
  static const std::map<std::string, int> types = {
      {"Int8", VTK_TYPE_INT8},     {"UInt8", VTK_TYPE_UINT8},     {"Int16", VTK_TYPE_INT16},
      {"UInt16", VTK_TYPE_UINT16}, {"UInt32", VTK_TYPE_UINT32},   {"Int64", VTK_TYPE_INT64},
      {"UInt64", VTK_TYPE_UINT64}, {"Float32", VTK_TYPE_FLOAT32}, {"Float64", VTK_TYPE_FLOAT64}};
  return vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(types.at(type)));
}

vtkSmartPointer<vtkDataArray> Borrow(const Results& results, size_t index, const ArrayInfo& info) {
  auto array = NewArray(std::string(info.scalar_type));
  array->SetName(std::string(info.name).c_str());
  array->SetNumberOfComponents(int(info.components));
  if (const size_t address = results.lend(index)) Adopt(array, address, info.tuples);
  return array;
}

// The first array becomes the active scalars, by which ParaView colours.
void AddArray(vtkDataObject* output, int association, vtkDataArray* array) {
  vtkDataSetAttributes* arrays = output->GetAttributes(association);
  if (arrays->AddArray(array) == 0) arrays->SetActiveAttribute(0, vtkDataSetAttributes::SCALARS);
}

}  // namespace

void Adopt(vtkAbstractArray* array, size_t address, size_t tuples) {
  array->SetVoidArray(reinterpret_cast<void*>(address), vtkIdType(tuples) * array->GetNumberOfComponents(), 0,
                      vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
  array->SetArrayFreeFunction([](void* values) { take_back(reinterpret_cast<size_t>(values)); });
}

vtkSmartPointer<vtkCellArray> NewCells(vtkDataArray* offsets, vtkDataArray* connectivity) {
  auto cells = vtkSmartPointer<vtkCellArray>::New();
  if (!cells->SetData(offsets, connectivity)) throw std::logic_error("internal error: VTK refused the cells");
  return cells;
}

void NameDevice(vtkDataObject* output, const Results& results) {
  vtkNew<vtkStringArray> device;
  device->SetName("Device");
  device->InsertNextValue(std::string(results.device()));
  output->GetFieldData()->AddArray(device);
}

void FillOutput(vtkDataObject* output, const Results& results, int port, size_t piece) {
  NameDevice(output, results);
  auto* polyData = vtkPolyData::SafeDownCast(output);
  vtkSmartPointer<vtkDataArray> offsets;
  const auto infos = results.arrays();
  for (size_t index = 0; index < infos.size(); ++index) {
    if (infos[index].port != size_t(port) || infos[index].piece != piece) continue;
    const auto array = Borrow(results, index, infos[index]);
    switch (infos[index].role) {
      case Role::Points:
        polyData->SetPoints(vtkNew<vtkPoints>());
        polyData->GetPoints()->SetData(array);
        break;
      case Role::Offsets:
        offsets = array;
        break;
      case Role::Vertices:
        polyData->SetVerts(NewCells(offsets, array));
        break;
      case Role::Lines:
        polyData->SetLines(NewCells(offsets, array));
        break;
      case Role::Polygons:
        polyData->SetPolys(NewCells(offsets, array));
        break;
      case Role::PointData:
        AddArray(output, vtkDataObject::POINT, array);
        break;
      case Role::CellData:
        AddArray(output, vtkDataObject::CELL, array);
        break;
      default:
        AddArray(output, vtkDataObject::ROW, array);
        break;
    }
  }
}

}  // namespace thalweg
