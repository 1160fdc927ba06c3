// Simplifies the complex of VTK's wavelet.

#include <vtkGPUMorseSmaleComplex.h>
#include <vtkNew.h>
#include <vtkPersistenceSimplify.h>
#include <vtkPolyData.h>
#include <vtkRTAnalyticSource.h>

#include <iostream>

int main() {
  vtkNew<vtkRTAnalyticSource> wavelet;
  vtkNew<vtkGPUMorseSmaleComplex> complex;
  complex->SetInputConnection(wavelet->GetOutputPort());
  vtkNew<vtkPersistenceSimplify> simplify;
  simplify->SetInputConnection(complex->GetOutputPort());
  simplify->SetThreshold(0.05);
  simplify->Update();
  std::cout << simplify->GetOutput()->GetNumberOfPoints() << " of " << complex->GetOutput()->GetNumberOfPoints()
            << " critical points stay\n";
  return simplify->GetErrorCode() != 0;
}
