/**
 * @class vtkGPUMorseSmaleComplex
 * @brief The exact Morse-Smale complex of a scalar field on a 1D, 2D or 3D image.
 *
 * vtkMorseSmaleAlgorithm has the properties and ports, and docs/morse-smale.md the arrays.
 */
#ifndef vtkGPUMorseSmaleComplex_h
#define vtkGPUMorseSmaleComplex_h

#include "vtkMorseSmaleAlgorithm.h"

class VTKTHALWEGFILTERS_EXPORT vtkGPUMorseSmaleComplex : public vtkMorseSmaleAlgorithm {
public:
  static vtkGPUMorseSmaleComplex* New();
  vtkTypeMacro(vtkGPUMorseSmaleComplex, vtkMorseSmaleAlgorithm);

protected:
  vtkGPUMorseSmaleComplex() = default;
  ~vtkGPUMorseSmaleComplex() override = default;

#ifndef __VTK_WRAP__
  void Run(vtkInformationVector** inputs, vtkInformationVector* outputs, thalweg::Observer& observer) override;
#endif

private:
  vtkGPUMorseSmaleComplex(const vtkGPUMorseSmaleComplex&) = delete;
  void operator=(const vtkGPUMorseSmaleComplex&) = delete;
};

#endif
