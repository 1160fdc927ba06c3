#include "Packing.h"

#include <vtkVariant.h>

#include <algorithm>
#include <utility>

#include "Refusals.h"

namespace thalweg {
namespace {

// The values of other arrays go as text.
bool HasWholeBytes(vtkAbstractArray* column) { return column->IsNumeric() && column->GetDataType() != VTK_BIT; }

size_t SizeOf(vtkAbstractArray* column) { return size_t(column->GetNumberOfValues()) * column->GetDataTypeSize(); }

}  // namespace

void Packer::Put(const void* bytes, size_t size) {
  this->All.insert(this->All.end(), static_cast<const uint8_t*>(bytes), static_cast<const uint8_t*>(bytes) + size);
}

Packer& Packer::operator<<(size_t number) {
  this->Put(&number, sizeof number);
  return *this;
}

Packer& Packer::operator<<(const std::string& text) {
  (*this << text.size()).Put(text.data(), text.size());
  return *this;
}

Packer& Packer::operator<<(const Rows& rows) {
  *this << rows.Count << rows.Columns.size();
  for (const Column& column : rows.Columns) {
    *this << column->GetDataType() << NameOf(column) << column->GetNumberOfComponents();
    for (int n = 0; n < column->GetNumberOfComponents(); ++n)
      *this << std::string(column->GetComponentName(n) ? column->GetComponentName(n) : "");
    if (HasWholeBytes(column)) this->Put(column->GetVoidPointer(0), SizeOf(column));
    for (vtkIdType n = 0; !HasWholeBytes(column) && n < column->GetNumberOfValues(); ++n)
      *this << column->GetVariantValue(n).ToString();
  }
  return *this;
}

void Unpacker::Get(void* bytes, size_t size) {
  std::copy_n(std::exchange(this->Next, this->Next + size), size, static_cast<uint8_t*>(bytes));
}

size_t Unpacker::Number() {
  size_t number = 0;
  this->Get(&number, sizeof number);
  return number;
}

std::string Unpacker::Text() {
  std::string text(this->Number(), ' ');
  this->Get(text.data(), text.size());
  return text;
}

Rows Unpacker::SomeRows() {
  Rows rows = {vtkIdType(this->Number()), std::vector<Column>(this->Number())};
  for (Column& column : rows.Columns) {
    column = vtk::TakeSmartPointer(vtkAbstractArray::CreateArray(int(this->Number())));
    column->SetName(this->Text().c_str());
    column->SetNumberOfComponents(int(this->Number()));
    for (int n = 0; n < column->GetNumberOfComponents(); ++n) {
      if (const std::string name = this->Text(); !name.empty()) column->SetComponentName(n, name.c_str());
    }
    if (!column->SetNumberOfValues(rows.Count * column->GetNumberOfComponents())) throw std::bad_alloc();
    if (HasWholeBytes(column)) this->Get(column->GetVoidPointer(0), SizeOf(column));
    for (vtkIdType n = 0; !HasWholeBytes(column) && n < column->GetNumberOfValues(); ++n)
      column->SetVariantValue(n, vtkVariant(this->Text()));
  }
  return rows;
}

}  // namespace thalweg
