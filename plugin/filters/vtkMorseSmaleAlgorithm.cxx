#include "vtkMorseSmaleAlgorithm.h"

#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkInformationIntegerVectorKey.h>
#include <vtkInformationVector.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <cstring>

#include "FieldInput.h"

using Pipeline = vtkStreamingDemandDrivenPipeline;

vtkMorseSmaleAlgorithm::vtkMorseSmaleAlgorithm() {
  this->SetNumberOfOutputPorts(ARCS + 1);
  this->SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, vtkDataSetAttributes::SCALARS);
}

void vtkMorseSmaleAlgorithm::SetVectorField(int, int, int, int association, const char* name) {
  const std::string chosen = name && std::strcmp(name, "(none)") != 0 ? name : "";
  if (chosen == this->VectorName && association == this->VectorAssociation) return;
  this->VectorName = chosen;
  this->VectorAssociation = association;
  this->Modified();
}

// Any data is let in, for two reasons. FieldInput can say what to do about the wrong kind, and the executive would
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
  if (request->Has(Pipeline::REQUEST_DATA())) {
    const vtkTypeBool outcome = this->Superclass::ProcessRequest(request, inputs, outputs);
    // A rank whose piece seemed too small for the extent would run again, on its own, and wait for the others.
    vtkInformation* labels = outputs->GetInformationObject(SEGMENTATION);
    if (labels->Has(Pipeline::WHOLE_EXTENT()) &&
        Pipeline::GetUpdateNumberOfPieces(inputs[0]->GetInformationObject(0)) > 1) {
      vtkDataObject::GetData(labels)->GetInformation()->Set(vtkDataObject::ALL_PIECES_EXTENT(),
                                                            labels->Get(Pipeline::WHOLE_EXTENT()), 6);
    }
    return outcome;
  }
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

// The topology of a part is not part of the topology, so the whole extent is needed whatever was asked for. A source
// splits it into the pieces of the ranks.
int vtkMorseSmaleAlgorithm::RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs, vtkInformationVector*) {
  vtkInformation* input = inputs[0]->GetInformationObject(0);
  if (input->Has(Pipeline::WHOLE_EXTENT()))
    input->Set(Pipeline::UPDATE_EXTENT(), input->Get(Pipeline::WHOLE_EXTENT()), 6);
  return 1;
}

vtkMorseSmaleAlgorithm::Origin vtkMorseSmaleAlgorithm::GetOwnOrigin(vtkInformation* input, const std::string& advice) {
  vtkInformation* selection = this->GetInputArrayInformation(0);
  const bool isVector = !this->VectorName.empty();
  const char* name = isVector ? this->VectorName.c_str() : selection->Get(vtkDataObject::FIELD_NAME());
  const int association = isVector ? this->VectorAssociation : selection->Get(vtkDataObject::FIELD_ASSOCIATION());
  const thalweg::ArrayChoice choice = {name ? name : "", selection->Get(vtkDataObject::FIELD_ATTRIBUTE_TYPE()),
                                       association == vtkDataObject::FIELD_ASSOCIATION_CELLS,
                                       isVector && this->Component == NO_COMPONENT ? MAGNITUDE : this->Component};
  Origin origin;
  origin.Field = std::make_shared<thalweg::FieldInput>(this->GetSession(), input, choice, advice);
  origin.Gradient = this->Gradient;
  std::copy_n(this->Periodic, 3, origin.Periodic.begin());
  origin.BorderMaxima = this->BorderMaxima;
  origin.MemoryLimit = this->MemoryLimit;
  return origin;
}

thalweg::ComplexSettings vtkMorseSmaleAlgorithm::GetComplexSettings(const Origin& origin) const {
  thalweg::ComplexSettings settings;
  settings.device = this->Device;
  settings.gradient = origin.Gradient;
  settings.periodic = origin.Periodic;
  settings.border_maxima = origin.BorderMaxima;
  settings.ascending_separatrices = this->Ascending1Separatrices;
  settings.descending_separatrices = this->Descending1Separatrices;
  settings.saddle_connectors = this->SaddleConnectors;
  settings.ascending_walls = this->Ascending2Separatrices;
  settings.descending_walls = this->Descending2Separatrices;
  settings.ascending_segmentation = this->AscendingSegmentation;
  settings.descending_segmentation = this->DescendingSegmentation;
  settings.morse_smale_segmentation = this->MorseSmaleComplexSegmentation;
  settings.maximum_geometry_size = this->MaximumGeometrySize;
  settings.memory_limit = origin.MemoryLimit;
  return settings;
}

std::vector<vtkDataObject*> vtkMorseSmaleAlgorithm::GetOutputs(vtkInformationVector* outputs) {
  std::vector<vtkDataObject*> all;
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port)
    all.push_back(vtkDataObject::GetData(outputs, port));
  return all;
}

void vtkMorseSmaleAlgorithm::PrintSelf(ostream& os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  os << indent << "VectorField: " << this->VectorName << "\n"
     << indent << "Component: " << this->Component << "\n"
     << indent << "Periodic: " << this->Periodic[0] << " " << this->Periodic[1] << " " << this->Periodic[2] << "\n"
     << indent << "BorderMaxima: " << this->BorderMaxima << "\n"
     << indent << "Gradient: " << this->Gradient << "\n"
     << indent << "Ascending1Separatrices: " << this->Ascending1Separatrices << "\n"
     << indent << "Descending1Separatrices: " << this->Descending1Separatrices << "\n"
     << indent << "SaddleConnectors: " << this->SaddleConnectors << "\n"
     << indent << "Ascending2Separatrices: " << this->Ascending2Separatrices << "\n"
     << indent << "Descending2Separatrices: " << this->Descending2Separatrices << "\n"
     << indent << "AscendingSegmentation: " << this->AscendingSegmentation << "\n"
     << indent << "DescendingSegmentation: " << this->DescendingSegmentation << "\n"
     << indent << "MorseSmaleComplexSegmentation: " << this->MorseSmaleComplexSegmentation << "\n"
     << indent << "MaximumGeometrySize: " << this->MaximumGeometrySize << "\n"
     << indent << "MemoryLimit: " << this->MemoryLimit << "\n";
}
