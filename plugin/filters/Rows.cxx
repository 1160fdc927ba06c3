#include "Rows.h"

#include <vtkDataArray.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <new>
#include <set>
#include <tuple>

#include "Outputs.h"
#include "Refusals.h"

namespace thalweg {
namespace {

bool IsFloating(int type) { return type == VTK_FLOAT || type == VTK_DOUBLE; }

Column NewLike(vtkAbstractArray* model, int type, vtkIdType count) {
  auto column = vtk::TakeSmartPointer(vtkAbstractArray::CreateArray(type));
  column->SetName(model->GetName());
  column->SetNumberOfComponents(model->GetNumberOfComponents());
  column->CopyComponentNames(model);
  if (!column->SetNumberOfValues(count * model->GetNumberOfComponents())) throw std::bad_alloc();
  return column;
}

}  // namespace

Column Take(vtkAbstractArray* column, const int32_t* rows, vtkIdType count) {
  const bool isPlain =
      count > 0 && column->IsNumeric() && column->HasStandardMemoryLayout() && column->GetDataType() != VTK_BIT;
  const Column taken = NewLike(column, column->GetDataType(), isPlain ? 0 : count);
  if (isPlain) {
    const size_t size = size_t(column->GetDataTypeSize()) * column->GetNumberOfComponents();
    const auto* bytes = static_cast<const uint8_t*>(column->GetVoidPointer(0));
    Adopt(taken, lend_rows({bytes, size * column->GetNumberOfTuples()}, size, {rows, size_t(count)}), count);
  } else {
    for (vtkIdType n = 0; n < count; ++n) taken->SetTuple(n, rows[n], column);
  }
  return taken;
}

Rows Join(const std::vector<Rows>& parts) {
  if (parts.size() == 1) return parts[0];
  // Numbers of different types join as doubles. Other arrays that share no more than a name stay apart.
  using Kind = std::tuple<std::string, int, int>;
  using Stretch = std::pair<vtkIdType, vtkAbstractArray*>;
  std::map<Kind, size_t> places;
  std::vector<std::vector<Stretch>> stretches;
  Rows whole;
  for (const Rows& part : parts) {
    for (const Column& column : part.Columns) {
      const Kind kind = {NameOf(column), column->GetNumberOfComponents(),
                         column->IsNumeric() ? 0 : column->GetDataType()};
      const size_t place = places.emplace(kind, places.size()).first->second;
      stretches.resize(places.size());
      stretches[place].emplace_back(whole.Count, column);
    }
    whole.Count += part.Count;
  }
  for (const auto& some : stretches) {
    int type = some[0].second->GetDataType();
    for (const auto& [start, part] : some) type = part->GetDataType() == type ? type : VTK_DOUBLE;
    const Column column = whole.Columns.emplace_back(NewLike(some[0].second, type, whole.Count));
    auto* numbers = vtkDataArray::SafeDownCast(column);
    if (numbers && some.size() < parts.size()) numbers->Fill(IsFloating(type) ? NAN : 0);
    for (const auto& [start, part] : some) column->InsertTuples(start, part->GetNumberOfTuples(), 0, part);
  }
  return whole;
}

void NameApart(std::vector<Column>& columns, const std::vector<std::string>& taken) {
  std::set<std::string> used(taken.begin(), taken.end()), given;
  for (const Column& column : columns) given.insert(NameOf(column));
  for (Column& column : columns) {
    if (!NameOf(column).empty() && used.insert(NameOf(column)).second) continue;
    std::string name = NameOf(column) + "_Input";
    for (int number = 2; !given.insert(name).second; ++number)
      name = NameOf(column) + "_Input" + std::to_string(number);
    const Column renamed = NewLike(column, column->GetDataType(), 0);
    renamed->DeepCopy(column);
    renamed->SetName(name.c_str());
    column = renamed;
  }
}

}  // namespace thalweg
