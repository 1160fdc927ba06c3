// Turns one image into the particles that the core finds in it.
#pragma once

#include <vtkImageData.h>
#include <vtkPolyData.h>
#include <vtkSmartPointer.h>

#include <string>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

// Without an `arrayName` the active scalars are taken, or else the first point array. Throws, with the cause.
vtkSmartPointer<vtkPolyData> DetectedParticles(vtkImageData* image, const std::string& arrayName, Session& session,
                                               const DetectSettings& settings, Observer& observer);

}  // namespace thalweg
