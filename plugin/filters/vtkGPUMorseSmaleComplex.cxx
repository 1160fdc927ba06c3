#include "vtkGPUMorseSmaleComplex.h"

#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

#include "ImageInput.h"

vtkStandardNewMacro(vtkGPUMorseSmaleComplex);

void vtkGPUMorseSmaleComplex::Run(vtkInformationVector** inputs, vtkInformationVector* outputs,
                                  thalweg::Observer& observer) {
  const thalweg::ImageInput input(inputs[0]->GetInformationObject(0), this->GetInputArrayInformation(0));
  this->SetOutputs(*this->GetSession().complex(input.Describe(), this->GetComplexSettings(), observer), input, outputs);
}
