#include "vtkGPUMorseSmaleComplex.h"

#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

#include "ImageInput.h"

vtkStandardNewMacro(vtkGPUMorseSmaleComplex);

void vtkGPUMorseSmaleComplex::Run(vtkInformationVector** inputs, vtkInformationVector* outputs,
                                  thalweg::Observer& observer) {
  this->ComplexOrigin = {};
  const auto field = std::make_shared<thalweg::ImageInput>(
      inputs[0]->GetInformationObject(0), this->GetInputArrayInformation(0), "apply Resample To Image first");
  this->SetOutputs(*this->GetSession().complex(field->Describe(), this->GetComplexSettings(), observer), *field,
                   outputs);
  this->ComplexOrigin = {field, this->Gradient, {}};
  this->ComplexOrigin.Time.Modified();
}
