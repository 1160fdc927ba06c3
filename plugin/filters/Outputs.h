// Turns any result into VTK data, without copying its numbers.
#pragma once

#include <vtkDataObject.h>

#include <functional>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

// Puts each array into the object that `target` gives for its port and its piece.
void FillOutputs(const Results& results, const std::function<vtkDataObject*(size_t, size_t)>& target);

}  // namespace thalweg
