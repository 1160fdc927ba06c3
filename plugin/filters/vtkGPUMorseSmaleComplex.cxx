#include "vtkGPUMorseSmaleComplex.h"

#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

#include "FieldInput.h"

vtkStandardNewMacro(vtkGPUMorseSmaleComplex);

void vtkGPUMorseSmaleComplex::Run(vtkInformationVector** inputs, vtkInformationVector* outputs,
                                  thalweg::Observer& observer) {
  this->ComplexOrigin = {};
  this->GetSession().forget();
  const Origin origin = this->GetOwnOrigin(inputs[0]->GetInformationObject(0),
                                           "make cells with Delaunay 2D or Delaunay 3D, or apply Resample To Image");
  const auto job = [&](size_t block, rust::Slice<const thalweg::Scalars> pieces) {
    return this->GetSession().complex(block, pieces, this->GetComplexSettings(origin), observer);
  };
  this->Status = origin.Field->Run(job, SEGMENTATION, this->GetOutputs(outputs));
  this->ComplexOrigin = origin;
  this->ComplexOrigin.Time.Modified();
}
