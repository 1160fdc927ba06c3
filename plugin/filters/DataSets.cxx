#include "DataSets.h"

#include <vtkCellArray.h>
#include <vtkDataObjectTree.h>
#include <vtkDataObjectTreeIterator.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkMatrix3x3.h>
#include <vtkPolyData.h>
#include <vtkPolygon.h>
#include <vtkRectilinearGrid.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>

#include "Allocation.h"

namespace thalweg {
namespace {

// As thalweg.h lists them.
constexpr const char* BaseClasses[] = {"vtkPartitionedDataSet", "vtkDataObjectTree",  "vtkCompositeDataSet",
                                       "vtkImageData",          "vtkRectilinearGrid", "vtkStructuredGrid",
                                       "vtkPointSet",           "vtkTable",           "vtkDataObject"};

void Collect(vtkDataObject* data, std::vector<std::pair<vtkDataObject*, size_t>>& nodes) {
  const size_t own = nodes.size();
  nodes.emplace_back(data, 0);
  auto* composite = vtkCompositeDataSet::SafeDownCast(data);
  if (!composite) return;
  const auto at = vtk::TakeSmartPointer(composite->NewIterator());
  if (auto* tree = vtkDataObjectTreeIterator::SafeDownCast(at)) {
    tree->VisitOnlyLeavesOff();
    tree->TraverseSubTreeOff();
    tree->SkipEmptyNodesOff();
  }
  for (at->InitTraversal(); !at->IsDoneWithTraversal(); at->GoToNextItem(), ++nodes[own].second)
    Collect(at->GetCurrentDataObject(), nodes);
}

// Bits go as bytes.
int PlainType(vtkAbstractArray* array) {
  return array->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR : array->GetDataType();
}

const char* TypeName(vtkAbstractArray* array) {
  auto* numbers = vtkDataArray::SafeDownCast(array);
  if (!numbers) return "String";
  const int type = PlainType(array), size = vtkAbstractArray::GetDataTypeSize(type);
  if (type == VTK_FLOAT || type == VTK_DOUBLE) return size == 4 ? "Float32" : "Float64";
  const char* name = size == 1 ? "UInt8" : size == 2 ? "UInt16" : size == 4 ? "UInt32" : "UInt64";
  return numbers->GetDataTypeMin() < 0 ? name + 1 : name;
}

}  // namespace

std::vector<std::pair<vtkDataObject*, size_t>> NodesOf(vtkDataObject* data) {
  std::vector<std::pair<vtkDataObject*, size_t>> nodes;
  Collect(data, nodes);
  return nodes;
}

DataSets::DataSets(vtkDataObject* data, bool hasCells, int attribute) : Data(data) {
  for (const auto& [object, children] : NodesOf(data)) {
    Node& node = this->Nodes.emplace_back();
    ThalwegDataSet& set = this->Sets.emplace_back();
    if (!(node.Object = object)) continue;
    set.base_class = *std::find_if(BaseClasses, std::end(BaseClasses), [&](auto* it) { return node.Object->IsA(it); });
    set.class_name = object->GetClassName();
    set.children = children;
    if (object->IsA("vtkCompositeDataSet")) continue;
    set.size = object->GetNumberOfElements(object->IsA("vtkTable") ? vtkDataObject::ROW : vtkDataObject::POINT);
    this->DescribeArrays(node, attribute);
    set.columns = node.Columns.data();
    set.column_count = node.Columns.size();

    const bool isGrid = object->GetExtentType() == VTK_3D_EXTENT && !object->IsA("vtkExplicitStructuredGrid");
    if (isGrid) object->GetInformation()->Get(vtkDataObject::DATA_EXTENT(), set.extent);
    if (auto* image = vtkImageData::SafeDownCast(object)) {
      image->GetOrigin(set.origin);
      image->GetSpacing(set.spacing);
      std::copy_n(image->GetDirectionMatrix()->GetData(), 9, set.direction);
    } else if (auto* grid = vtkRectilinearGrid::SafeDownCast(object)) {
      for (vtkDataArray* axis : {grid->GetXCoordinates(), grid->GetYCoordinates(), grid->GetZCoordinates()}) {
        for (vtkIdType n = 0; axis && n < axis->GetNumberOfTuples(); ++n) node.Axes.push_back(axis->GetComponent(n, 0));
      }
      set.coordinates = node.Axes.data();
      set.coordinate_count = node.Axes.size();
    } else if (auto* listed = vtkPointSet::SafeDownCast(object); listed && listed->GetPoints()) {
      set.coordinates = static_cast<const double*>(this->Plain(listed->GetPoints()->GetData(), VTK_DOUBLE));
      set.coordinate_count = 3 * listed->GetPoints()->GetNumberOfPoints();
      if (hasCells && !isGrid && listed->GetNumberOfCells() > 0) this->DescribeCells(listed, node, set);
    }
  }
}

void DataSets::DescribeArrays(Node& node, int attribute) {
  for (const auto& [association, place] : {std::pair{vtkDataObject::POINT, "PointData"},
                                           {vtkDataObject::CELL, "CellData"},
                                           {vtkDataObject::ROW, "RowData"}}) {
    vtkDataSetAttributes* arrays = node.Object->GetAttributes(association);
    for (int n = 0; arrays && n < arrays->GetNumberOfArrays(); ++n) {
      vtkAbstractArray* array = node.Arrays.emplace_back(arrays->GetAbstractArray(n));
      ThalwegColumn& column = node.Columns.emplace_back();
      column.place = place;
      column.name = array->GetName();
      column.type = TypeName(array);
      column.components = array->GetNumberOfComponents();
      column.tuples = array->GetNumberOfTuples();
      column.vtk_type = array->GetDataType();
      column.is_scalars = array == arrays->GetAbstractAttribute(attribute);
      column.is_global_ids = array == arrays->GetGlobalIds();
      if (!array->HasAComponentName()) continue;
      auto& names = node.ComponentNames.emplace_back();
      for (size_t component = 0; component < column.components; ++component)
        names.push_back(array->GetComponentName(component));
      column.component_names = names.data();
    }
  }
}

void DataSets::DescribeCells(vtkDataSet* mesh, Node& node, ThalwegDataSet& set) {
  const vtkIdType count = mesh->GetNumberOfCells();
  auto* surface = vtkPolyData::SafeDownCast(mesh);
  auto* grid = vtkUnstructuredGrid::SafeDownCast(mesh);
  const bool hasOnlyPolygons = surface && surface->GetNumberOfPolys() == count;
  // A grid may have no array of types, and each version of VTK has another way to ask for it.
  node.Types.assign(count, VTK_POLYGON);
  for (vtkIdType cell = 0; cell < count && !hasOnlyPolygons; ++cell) node.Types[cell] = mesh->GetCellType(cell);
  set.cell_count = count;
  set.cell_types = node.Types.data();

  if (vtkCellArray* cells = grid ? grid->GetCells() : hasOnlyPolygons ? surface->GetPolys() : nullptr) {
    set.offsets = static_cast<const int64_t*>(this->Plain(cells->GetOffsetsArray(), VTK_TYPE_INT64));
    set.connectivity = static_cast<const int64_t*>(this->Plain(cells->GetConnectivityArray(), VTK_TYPE_INT64));
    set.connectivity_count = cells->GetNumberOfConnectivityIds();
    return;
  }
  vtkNew<vtkIdList> corners;
  node.Offsets.reserve(count + 1);
  node.Offsets.push_back(0);
  for (vtkIdType cell = 0; cell < count; ++cell) {
    mesh->GetCellPoints(cell, corners);
    node.Connectivity.insert(node.Connectivity.end(), corners->begin(), corners->end());
    node.Offsets.push_back(node.Connectivity.size());
  }
  set.offsets = node.Offsets.data();
  set.connectivity = node.Connectivity.data();
  set.connectivity_count = node.Connectivity.size();
}

const void* DataSets::Plain(vtkDataArray* array, int type) {
  const bool isInt64 = type == VTK_TYPE_INT64 && array->GetDataTypeSize() == 8 && array->GetDataType() != VTK_DOUBLE;
  if (array->HasStandardMemoryLayout() && (array->GetDataType() == type || isInt64)) return array->GetVoidPointer(0);
  vtkSmartPointer<vtkDataArray>& kept = this->Copies[{array, type}];
  if (!kept) {
    // DeepCopy would go on after a failed allocation.
    const auto copy = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type));
    copy->SetNumberOfComponents(array->GetNumberOfComponents());
    SetValueCount(copy, array->GetNumberOfValues());
    copy->DeepCopy(array);
    kept = copy;
  }
  return kept->GetVoidPointer(0);
}

rust::Slice<const uint8_t> DataSets::Values(size_t set, size_t column) {
  vtkAbstractArray* array = this->Nodes.at(set).Arrays.at(column);
  const size_t count = array->GetNumberOfTuples() * array->GetNumberOfComponents();
  if (count == 0) return {};
  if (auto* numbers = vtkDataArray::SafeDownCast(array)) {
    const int type = PlainType(array);
    return {static_cast<const uint8_t*>(this->Plain(numbers, type)), count * vtkAbstractArray::GetDataTypeSize(type)};
  }
  std::string& texts = this->Texts.emplace_back();
  // A variant's number keeps all of its digits.
  for (size_t n = 0; n < count; ++n)
    texts.append(array->GetVariantValue(n).ToString(vtkVariant::DEFAULT_FORMATTING, 17).c_str()).push_back(0);
  return {reinterpret_cast<const uint8_t*>(texts.data()), texts.size()};
}

rust::Slice<const int64_t> DataSets::Cut(size_t set, size_t number) {
  vtkGenericCell* cell = this->Cell;
  vtkNew<vtkIdList> corners;
  vtkDataSet::SafeDownCast(this->Nodes.at(set).Object)->GetCell(number, cell);
  const bool isConvex = cell->IsLinear() && cell->GetNumberOfPoints() == 4 && vtkPolygon::IsConvex(cell->GetPoints());
  if (isConvex || !cell->Triangulate(0, corners, vtkNew<vtkPoints>())) return {};
  this->Pieces.assign(corners->begin(), corners->end());
  return {this->Pieces.data(), this->Pieces.size()};
}

}  // namespace thalweg
