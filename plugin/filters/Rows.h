// Taking rows from arrays of any type, and joining them.
#pragma once

#include <vtkAbstractArray.h>
#include <vtkSmartPointer.h>

#include <cstdint>
#include <string>
#include <vector>

namespace thalweg {

using Column = vtkSmartPointer<vtkAbstractArray>;

// Arrays with the same number of tuples.
struct Rows {
  vtkIdType Count = 0;
  std::vector<Column> Columns;
};

// The tuples of `column` at `rows`, in that order.
Column Take(vtkAbstractArray* column, const int32_t* rows, vtkIdType count);

// One part after another, with columns matched by name. Where a part lacks one, it holds NaN, 0 or empty text.
Rows Join(const std::vector<Rows>& parts);

// Replaces a column whose name is `taken`, or has come before, by a copy with "_Input" and if need be a number added.
void NameApart(std::vector<Column>& columns, const std::vector<std::string>& taken);

}  // namespace thalweg
