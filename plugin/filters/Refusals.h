// How the converters say no to an input.
#pragma once

#include <vtkAbstractArray.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <stdexcept>
#include <string>

namespace thalweg {

[[noreturn]] inline void Refuse(const std::string& cause) { throw std::invalid_argument(cause); }

inline std::string NameOf(vtkAbstractArray* array) { return array->GetName() ? array->GetName() : ""; }

inline std::string Quoted(const std::string& name) { return "\"" + name + "\""; }

inline void RefusePieces(vtkInformation* port, const std::string& harm) {
  const int pieces = vtkStreamingDemandDrivenPipeline::GetUpdateNumberOfPieces(port);
  if (pieces > 1) {
    Refuse("the input is split over " + std::to_string(pieces) + " MPI ranks or pieces, " + harm + "; run on one rank");
  }
}

}  // namespace thalweg
