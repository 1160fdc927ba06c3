// Runs work on all processes of VTK's global controller, or on this one alone.
#pragma once

#include <vtkAlgorithm.h>

#include <functional>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

// 1 without a controller.
int ProcessCount();

// A request for so many pieces is for all processes, which each have one. Whatever `work` throws on any of them is
// the verdict on all.
Verdict RunOnRanks(vtkAlgorithm* filter, Session& session, int pieces, const std::function<void()>& work);

// Throws if another rank has. Call it before anything else that waits for the other ranks, such as an update.
inline void CheckRanks(Session& session) { session.sum({}); }

}  // namespace thalweg
