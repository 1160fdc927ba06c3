#include "FieldArray.h"

#include <vtkCellData.h>
#include <vtkPointData.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "Refusals.h"
#include "vtkMorseSmaleAlgorithm.h"

namespace thalweg {
namespace {

vtkAbstractArray* OnlyScalars(vtkDataSetAttributes* arrays) {
  std::vector<vtkDataArray*> scalars;
  for (int n = 0; n < arrays->GetNumberOfArrays(); ++n) {
    vtkDataArray* array = arrays->GetArray(n);
    if (array && array->GetNumberOfComponents() == 1 && array != arrays->GetGhostArray()) scalars.push_back(array);
  }
  return scalars.size() == 1 ? scalars[0] : nullptr;
}

std::string NamesOf(vtkDataSetAttributes* arrays) {
  std::string names;
  for (int n = 0; n < arrays->GetNumberOfArrays(); ++n)
    names += (n ? ", " : "") + Quoted(NameOf(arrays->GetAbstractArray(n)));
  return names;
}

vtkSmartPointer<vtkDataArray> NewScalars(int type, const std::string& name, vtkIdType count) {
  auto array = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type == VTK_BIT ? VTK_UNSIGNED_CHAR : type));
  array->SetName(name.c_str());
  if (!array->SetNumberOfValues(count)) throw std::bad_alloc();
  return array;
}

vtkSmartPointer<vtkDataArray> MagnitudeOf(vtkDataArray* array) {
  const auto lengths = NewScalars(VTK_DOUBLE, NameOf(array) + "_Magnitude", array->GetNumberOfTuples());
  std::vector<double> tuple(array->GetNumberOfComponents());
  for (vtkIdType n = 0; n < array->GetNumberOfTuples(); ++n) {
    array->GetTuple(n, tuple.data());
    double squares = 0;
    for (const double part : tuple) squares += part * part;
    double length = std::sqrt(squares);
    // Squares overflow and underflow long before lengths do.
    if (!std::isnormal(squares) && !std::isnan(squares))
      length = std::accumulate(tuple.begin(), tuple.end(), 0.0, [](double a, double b) { return std::hypot(a, b); });
    lengths->SetComponent(n, 0, length);
  }
  return lengths;
}

}  // namespace

FoundArray FindArray(vtkDataSet* data, const ArrayChoice& choice) {
  const auto find = [&](vtkDataSetAttributes* arrays) {
    if (!choice.Name.empty()) return arrays->GetAbstractArray(choice.Name.c_str());
    vtkAbstractArray* active = arrays->GetAbstractAttribute(choice.Attribute);
    return active ? active : OnlyScalars(arrays);
  };
  if (vtkAbstractArray* array = choice.WantsCells ? nullptr : find(data->GetPointData())) return {array, false};
  return {find(data->GetCellData()), true};
}

std::string DescribeMissing(vtkDataSet* data, const ArrayChoice& choice) {
  const std::string points = NamesOf(data->GetPointData()), cells = NamesOf(data->GetCellData());
  const std::string place = choice.WantsCells ? "cell" : "point";
  return (choice.Name.empty() ? "no scalar field is chosen, and no Vector Field"
                              : "the input has no " + place + " array " + Quoted(choice.Name)) +
         "; its point arrays are: " + (points.empty() ? "none" : points) +
         (cells.empty() ? "" : "; its cell arrays are: " + cells);
}

vtkSmartPointer<vtkDataArray> PlainScalars(vtkAbstractArray* selected, int component) {
  auto* array = vtkDataArray::SafeDownCast(selected);
  if (!array) Refuse("array " + Quoted(NameOf(selected)) + " does not hold numbers");
  const int components = array->GetNumberOfComponents();
  if (components == 1) {
    if (array->HasStandardMemoryLayout() && array->GetDataType() != VTK_BIT) return array;
    component = 0;
  }
  if (component == vtkMorseSmaleAlgorithm::MAGNITUDE) return MagnitudeOf(array);
  if (component < 0 || component >= components) {
    Refuse("array " + Quoted(NameOf(array)) + " has " + std::to_string(components) +
           " components, and a scalar field has one; set Component to one of them or to Magnitude");
  }
  const std::string suffix =
      components == 1 ? "" : "_" + (components <= 3 ? std::string(1, "XYZ"[component]) : std::to_string(component));
  const auto copy = NewScalars(array->GetDataType(), NameOf(array) + suffix, array->GetNumberOfTuples());
  copy->CopyComponent(0, array, component);
  return copy;
}

std::string TypeName(vtkDataArray* array) {
  const bool isFloat = array->GetDataType() == VTK_FLOAT || array->GetDataType() == VTK_DOUBLE;
  return (isFloat                       ? "Float"
          : array->GetDataTypeMin() < 0 ? "Int"
                                        : "UInt") +
         std::to_string(8 * array->GetDataTypeSize());
}

}  // namespace thalweg
