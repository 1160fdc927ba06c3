// Hands an image to the core, and gets its particles as points.
#pragma once

#include <vtkImageData.h>
#include <vtkPolyData.h>
#include <vtkSmartPointer.h>

#include <string>
#include <vector>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

// An image, or one piece of it, as the core wants it.
class Exposure {
public:
  // An empty name takes the active scalars, or else the first array. Without an image, this has no piece.
  Exposure(vtkImageData* image, const std::string& arrayName);

  // Valid while this object lives.
  rust::Slice<const Scalars> Pieces() const { return {this->Described.data(), this->Described.size()}; }

private:
  vtkSmartPointer<vtkDataArray> Pixels;
  std::vector<uint8_t> Hidden;
  std::vector<Scalars> Described;
};

// Of the image that the session was handed, if `image` has no piece.
vtkSmartPointer<vtkPolyData> DetectedParticles(const Exposure& image, Session& session, const DetectSettings& settings,
                                               Observer& observer);

}  // namespace thalweg
