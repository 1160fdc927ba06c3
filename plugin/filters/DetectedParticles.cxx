#include "DetectedParticles.h"

#include <vtkMatrix3x3.h>
#include <vtkPointData.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <vector>

#include "FieldArray.h"
#include "Ghosts.h"
#include "Outputs.h"
#include "Refusals.h"

namespace thalweg {
namespace {

vtkDataArray* PixelsOf(vtkImageData* image, const std::string& name) {
  vtkPointData* arrays = image->GetPointData();
  if (name.empty() && arrays->GetScalars()) return arrays->GetScalars();
  std::string others;
  for (int n = 0; n < arrays->GetNumberOfArrays(); ++n) {
    vtkDataArray* array = arrays->GetArray(n);
    if (!array || array == arrays->GetGhostArray()) continue;
    if (name.empty() || NameOf(array) == name) return array;
    others += (others.empty() ? "; it has " : ", ") + Quoted(NameOf(array));
  }
  Refuse("the image has no point array " + (name.empty() ? "of numbers" : Quoted(name)) +
         (others.empty() ? "; if its pixels are cells, apply Cell Data to Point Data first" : others));
}

// The core reads whole bytes, one pixel after another.
vtkSmartPointer<vtkDataArray> Interleaved(vtkDataArray* pixels) {
  if (pixels->HasStandardMemoryLayout() && pixels->GetDataType() != VTK_BIT) return pixels;
  const auto doubles = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(VTK_DOUBLE));
  doubles->DeepCopy(pixels);
  return doubles;
}

}  // namespace

Exposure::Exposure(vtkImageData* image, const std::string& arrayName) {
  if (!image) return;
  vtkDataArray* pixels = this->Pixels = Interleaved(PixelsOf(image, arrayName));
  if (pixels->GetNumberOfTuples() != image->GetNumberOfPoints()) {
    Refuse("the image's array has " + std::to_string(pixels->GetNumberOfTuples()) + " tuples for " +
           std::to_string(image->GetNumberOfPoints()) + " pixels");
  }
  if (vtkUnsignedCharArray* ghosts = image->GetPointData()->GetGhostArray()) {
    this->Hidden.assign(ghosts->Begin(), ghosts->End());
    for (uint8_t& flags : this->Hidden) flags &= vtkDataSetAttributes::HIDDENPOINT;
  }

  Scalars& exposure = this->Described.emplace_back();
  exposure.name = rust::String::lossy(NameOf(pixels));
  exposure.ghost_layers = GhostLayers(image, false);
  image->GetExtent(exposure.extent.data());
  image->GetOrigin(exposure.origin.data());
  image->GetSpacing(exposure.spacing.data());
  std::copy_n(image->GetDirectionMatrix()->GetData(), 9, exposure.direction.begin());
  exposure.scalar_type = TypeName(pixels);
  exposure.bytes = {static_cast<const uint8_t*>(pixels->GetVoidPointer(0)),
                    size_t(pixels->GetNumberOfValues()) * pixels->GetDataTypeSize()};
  exposure.hidden = {this->Hidden.data(), this->Hidden.size()};
}

vtkSmartPointer<vtkPolyData> DetectedParticles(const Exposure& image, Session& session, const DetectSettings& settings,
                                               Observer& observer) {
  auto particles = vtkSmartPointer<vtkPolyData>::New();
  FillOutput(particles, *session.detect(image.Pieces(), settings, observer), 0);
  return particles;
}

}  // namespace thalweg
