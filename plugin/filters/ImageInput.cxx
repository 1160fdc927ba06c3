#include "ImageInput.h"

#include <vtkCellData.h>
#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkMatrix3x3.h>
#include <vtkPointData.h>

#include <algorithm>

#include "Refusals.h"

namespace thalweg {
namespace {

vtkDataSet* OnlyImage(vtkDataObject* data, const std::string& advice = "") {
  if (auto* composite = vtkCompositeDataSet::SafeDownCast(data)) {
    auto blocks = vtkCompositeDataSet::GetDataSets<vtkDataSet>(composite);
    const auto isEmpty = [](vtkDataSet* block) { return block->GetNumberOfPoints() == 0; };
    blocks.erase(std::remove_if(blocks.begin(), blocks.end(), isEmpty), blocks.end());
    if (blocks.size() > 1) {
      Refuse("the input is split into " + std::to_string(blocks.size()) +
             " partitions or blocks, whose seams would be false boundaries; join them with Resample To Image, or take "
             "one with Extract Block");
    }
    if (blocks.empty()) Refuse("the input has no points");
    data = blocks[0];
  }
  auto* image = vtkDataSet::SafeDownCast(data);
  if (!data->IsA("vtkImageData") && !data->IsA("vtkRectilinearGrid") && !data->IsA("vtkStructuredGrid"))
    Refuse(std::string("the input is a ") + data->GetClassName() + ", not an image; " + advice);
  if (image->GetNumberOfPoints() == 0) Refuse("the input has no points");
  if (image->HasAnyBlankCells() || image->HasAnyBlankPoints()) {
    Refuse(
        "the image has hidden points or cells, and a domain with holes is not supported; drop its vtkGhostType "
        "arrays with Pass Arrays to use all of it");
  }
  return image;
}

vtkAbstractArray* SelectedArray(vtkDataSet* image, vtkInformation* selection) {
  const char* name = selection->Get(vtkDataObject::FIELD_NAME());
  const bool isNamed = name && *name;
  const auto find = [&](vtkDataSetAttributes* arrays) {
    if (isNamed) return arrays->GetAbstractArray(name);
    return arrays->GetAbstractAttribute(selection->Get(vtkDataObject::FIELD_ATTRIBUTE_TYPE()));
  };
  vtkPointData* points = image->GetPointData();
  const bool wantsCells = selection->Get(vtkDataObject::FIELD_ASSOCIATION()) == vtkDataObject::FIELD_ASSOCIATION_CELLS;
  if (vtkAbstractArray* array = wantsCells ? nullptr : find(points)) return array;
  if (vtkAbstractArray* array = find(image->GetCellData())) {
    Refuse("array " + Quoted(NameOf(array)) + " is on cells; apply Cell Data to Point Data first");
  }
  std::string names;
  for (int n = 0; n < points->GetNumberOfArrays(); ++n) {
    names += (n ? ", " : "") + Quoted(NameOf(points->GetAbstractArray(n)));
  }
  Refuse((isNamed ? "the input has no point array " + Quoted(name) : "no scalar field is chosen") +
         "; its point arrays are: " + (names.empty() ? "none" : names));
}

vtkSmartPointer<vtkDataArray> PlainScalars(vtkAbstractArray* selected) {
  const std::string name = Quoted(NameOf(selected));
  auto* array = vtkDataArray::SafeDownCast(selected);
  if (!array) Refuse("array " + name + " does not hold numbers");
  if (array->GetNumberOfComponents() != 1) {
    Refuse("array " + name + " has " + std::to_string(array->GetNumberOfComponents()) +
           " components, and a scalar field has one; take a component or the magnitude with Calculator");
  }
  const bool isBits = array->GetDataType() == VTK_BIT;
  if (array->HasStandardMemoryLayout() && !isBits) return array;
  auto copy = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(isBits ? VTK_UNSIGNED_CHAR : array->GetDataType()));
  copy->DeepCopy(array);
  copy->SetName(array->GetName());
  return copy;
}

std::string TypeName(vtkDataArray* array) {
  const bool isFloat = array->GetDataType() == VTK_FLOAT || array->GetDataType() == VTK_DOUBLE;
  return (isFloat                       ? "Float"
          : array->GetDataTypeMin() < 0 ? "Int"
                                        : "UInt") +
         std::to_string(8 * array->GetDataTypeSize());
}

}  // namespace

ImageInput::ImageInput(vtkInformation* input, vtkInformation* selection, const std::string& advice) {
  RefusePieces(input, "whose seams would be false boundaries");
  this->Data = vtk::TakeSmartPointer(vtkDataObject::GetData(input)->NewInstance());
  this->Data->ShallowCopy(vtkDataObject::GetData(input));
  this->Grid = OnlyImage(this->Data, advice);
  vtkAbstractArray* selected = SelectedArray(this->Grid, selection);
  this->ArrayTime = selected->GetMTime();
  this->Values = PlainScalars(selected);
  if (this->Grid->IsA("vtkImageData")) return;
  this->Coordinates.resize(3 * this->Grid->GetNumberOfPoints());
  for (vtkIdType n = 0; n < this->Grid->GetNumberOfPoints(); ++n) this->Grid->GetPoint(n, &this->Coordinates[3 * n]);
}

Image ImageInput::Describe() const {
  Image image{};
  image.name = rust::String::lossy(NameOf(this->Values));
  this->Grid->GetInformation()->Get(vtkDataObject::DATA_EXTENT(), image.extent.data());
  if (auto* regular = vtkImageData::SafeDownCast(this->Grid)) {
    regular->GetOrigin(image.origin.data());
    regular->GetSpacing(image.spacing.data());
    std::copy_n(regular->GetDirectionMatrix()->GetData(), 9, image.direction.begin());
  } else {
    image.coordinates = {this->Coordinates.data(), this->Coordinates.size()};
  }
  image.scalar_type = TypeName(this->Values);
  const size_t size = size_t(this->Values->GetNumberOfValues()) * this->Values->GetDataTypeSize();
  if (size > 0) image.bytes = {static_cast<const uint8_t*>(this->Values->GetVoidPointer(0)), size};
  return image;
}

vtkDataSet* ImageInput::CopyTo(vtkDataObject* output) const {
  // A composite's shallow copy has blocks of its own, which share only their arrays.
  output->ShallowCopy(this->Data);
  return OnlyImage(output);
}

}  // namespace thalweg
