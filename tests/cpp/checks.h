// Helpers for the C++ pipeline test, which must run where there is nothing but VTK's core libraries.
#pragma once

#include <malloc.h>
#include <vtkCallbackCommand.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStringArray.h>

#include <fstream>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#define CHECK(condition) \
  if (!(condition)) throw std::runtime_error("line " + std::to_string(__LINE__) + ": " #condition)

inline vtkSmartPointer<vtkImageData> MakeImage(int size, const std::function<float(int, int, int)>& value) {
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetDimensions(size, size, size);
  vtkNew<vtkFloatArray> values;
  values->SetName("f");
  for (int n = 0; n < size * size * size; ++n)
    values->InsertNextValue(value(n % size, n / size % size, n / size / size));
  image->GetPointData()->SetScalars(values);
  return image;
}

inline vtkSmartPointer<vtkImageData> MakeNoise(int size, unsigned seed) {
  std::mt19937 random(seed);
  return MakeImage(size, [&](int, int, int) { return float(random() % 1000); });
}

// Calls `action` with the call data of each such event.
inline void Observe(vtkObject* object, unsigned long event, std::function<void(void*)> action) {
  using Action = decltype(action);
  vtkNew<vtkCallbackCommand> command;
  command->SetClientData(new Action(std::move(action)));
  command->SetClientDataDeleteCallback([](void* client) { delete static_cast<Action*>(client); });
  command->SetCallback(
      [](vtkObject*, unsigned long, void* client, void* call) { (*static_cast<Action*>(client))(call); });
  object->AddObserver(event, command);
}

// Every byte of every output but its field data.
inline std::string BytesOf(vtkAlgorithm* filter) {
  std::string bytes;
  const auto add = [&](vtkDataArray* array) {
    const size_t size = array->GetNumberOfValues() * array->GetDataTypeSize();
    if (size > 0) bytes.append(static_cast<const char*>(array->GetVoidPointer(0)), size);
  };
  for (int port = 0; port < filter->GetNumberOfOutputPorts(); ++port) {
    vtkDataObject* output = filter->GetOutputDataObject(port);
    for (int kind : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW}) {
      vtkDataSetAttributes* arrays = output->GetAttributes(kind);
      for (int n = 0; arrays && n < arrays->GetNumberOfArrays(); ++n) add(arrays->GetArray(n));
    }
    if (auto* polyData = vtkPolyData::SafeDownCast(output); polyData && polyData->GetPoints()) {
      add(polyData->GetPoints()->GetData());
      add(polyData->GetLines()->GetOffsetsArray());
      add(polyData->GetLines()->GetConnectivityArray());
    }
  }
  return bytes;
}

inline std::string DeviceOf(vtkDataObject* output) {
  auto* names = vtkStringArray::SafeDownCast(output->GetFieldData()->GetAbstractArray("Device"));
  return names ? std::string(names->GetValue(0)) : "";
}

inline std::vector<int> CountsByIndex(vtkPolyData* points) {
  std::vector<int> counts(4);
  vtkDataArray* indices = points->GetPointData()->GetArray("CellDimension");
  for (vtkIdType n = 0; n < points->GetNumberOfPoints(); ++n) ++counts.at(int(indices->GetTuple1(n)));
  return counts;
}

// Without the freed memory that malloc holds on to, which comes and goes by tens of MiB.
inline long ResidentMebibytes() {
  malloc_trim(0);
  long size = 0, pages = 0;
  std::ifstream("/proc/self/statm") >> size >> pages;
  CHECK(pages > 0);
  return pages / 256;
}
