// VTK's arrays fail to allocate in several ways, by version and by class. This makes them one.
#pragma once

#include <vtkAbstractArray.h>
#include <vtkCallbackCommand.h>
#include <vtkNew.h>

#include <new>

namespace thalweg {

// For a new array. Throws std::bad_alloc, with no message of VTK's own.
inline void SetValueCount(vtkAbstractArray* array, vtkIdType count) {
  const auto silencer = array->AddObserver(vtkCommand::ErrorEvent, vtkNew<vtkCallbackCommand>());
  if (!array->SetNumberOfValues(count) || array->GetNumberOfValues() != count) throw std::bad_alloc();
  array->RemoveObserver(silencer);
}

}  // namespace thalweg
