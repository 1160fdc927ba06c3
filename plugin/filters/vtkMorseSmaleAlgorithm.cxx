#include "vtkMorseSmaleAlgorithm.h"

#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include "ImageInput.h"
#include "Outputs.h"

using Pipeline = vtkStreamingDemandDrivenPipeline;

vtkMorseSmaleAlgorithm::vtkMorseSmaleAlgorithm() {
  this->SetNumberOfOutputPorts(ARCS + 1);
  this->SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, vtkDataSetAttributes::SCALARS);
}

// Any data is let in, for two reasons. ImageInput can say what to do about the wrong kind, and the executive would
// run the partitions of a composite one by one, with false boundaries at their seams.
int vtkMorseSmaleAlgorithm::FillInputPortInformation(int, vtkInformation* info) {
  info->Set(vtkAlgorithm::INPUT_REQUIRED_DATA_TYPE(), "vtkDataObject");
  return 1;
}

int vtkMorseSmaleAlgorithm::FillOutputPortInformation(int port, vtkInformation* info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), port == SEGMENTATION ? "vtkDataObject" : "vtkPolyData");
  return 1;
}

vtkTypeBool vtkMorseSmaleAlgorithm::ProcessRequest(vtkInformation* request, vtkInformationVector** inputs,
                                                   vtkInformationVector* outputs) {
  if (!request->Has(Pipeline::REQUEST_DATA_OBJECT())) return this->Superclass::ProcessRequest(request, inputs, outputs);
  vtkDataObject* input = vtkDataObject::GetData(this->GetImageInformation());
  vtkDataObject* segmentation = vtkDataObject::GetData(outputs, SEGMENTATION);
  if (input && (!segmentation || segmentation->GetDataObjectType() != input->GetDataObjectType())) {
    outputs->GetInformationObject(SEGMENTATION)
        ->Set(vtkDataObject::DATA_OBJECT(), vtk::TakeSmartPointer(input->NewInstance()));
  }
  return input != nullptr;
}

vtkInformation* vtkMorseSmaleAlgorithm::GetImageInformation() { return this->GetInputInformation(); }

// The topology of a part is not part of the topology, so the whole extent is needed whatever was asked for.
int vtkMorseSmaleAlgorithm::RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs, vtkInformationVector*) {
  vtkInformation* input = inputs[0]->GetInformationObject(0);
  if (input->Has(Pipeline::WHOLE_EXTENT()))
    input->Set(Pipeline::UPDATE_EXTENT(), input->Get(Pipeline::WHOLE_EXTENT()), 6);
  return 1;
}

thalweg::ComplexSettings vtkMorseSmaleAlgorithm::GetComplexSettings() const {
  thalweg::ComplexSettings settings;
  settings.device = this->Device;
  settings.gradient = this->Gradient;
  settings.ascending_separatrices = this->Ascending1Separatrices;
  settings.descending_separatrices = this->Descending1Separatrices;
  settings.saddle_connectors = this->SaddleConnectors;
  settings.ascending_segmentation = this->AscendingSegmentation;
  settings.descending_segmentation = this->DescendingSegmentation;
  settings.morse_smale_segmentation = this->MorseSmaleComplexSegmentation;
  settings.maximum_geometry_size = this->MaximumGeometrySize;
  return settings;
}

void vtkMorseSmaleAlgorithm::SetOutputs(const thalweg::Results& results, const thalweg::ImageInput& input,
                                        vtkInformationVector* outputs) {
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port) {
    vtkDataObject* output = vtkDataObject::GetData(outputs, port);
    if (port == SEGMENTATION) {
      vtkDataSet* image = input.CopyTo(output);
      if (image != output) thalweg::FillOutput(image, results, port);
    }
    thalweg::FillOutput(output, results, port);
  }
  this->Status = std::string(results.status());
}

void vtkMorseSmaleAlgorithm::PrintSelf(ostream& os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Gradient: " << this->Gradient << "\n"
     << indent << "Ascending1Separatrices: " << this->Ascending1Separatrices << "\n"
     << indent << "Descending1Separatrices: " << this->Descending1Separatrices << "\n"
     << indent << "SaddleConnectors: " << this->SaddleConnectors << "\n"
     << indent << "AscendingSegmentation: " << this->AscendingSegmentation << "\n"
     << indent << "DescendingSegmentation: " << this->DescendingSegmentation << "\n"
     << indent << "MorseSmaleComplexSegmentation: " << this->MorseSmaleComplexSegmentation << "\n"
     << indent << "MaximumGeometrySize: " << this->MaximumGeometrySize << "\n";
}
