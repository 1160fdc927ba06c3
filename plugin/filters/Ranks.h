// The processes of VTK's global controller, or this one alone.
#pragma once

#include <memory>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

std::unique_ptr<Controller> Processes();

}  // namespace thalweg
