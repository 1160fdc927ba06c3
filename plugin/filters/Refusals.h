// How the converters say no to an input.
#pragma once

#include <vtkAbstractArray.h>

#include <stdexcept>
#include <string>

namespace thalweg {

[[noreturn]] inline void Refuse(const std::string& cause) { throw std::invalid_argument(cause); }

inline std::string NameOf(vtkAbstractArray* array) { return array->GetName() ? array->GetName() : ""; }

inline std::string Quoted(const std::string& name) { return "\"" + name + "\""; }

}  // namespace thalweg
