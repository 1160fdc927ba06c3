/**
 * @class vtkPersistenceSimplify
 * @brief Simplifies a Morse-Smale complex and its field by persistence.
 *
 * Connected straight to any port of vtkGPUMorseSmaleComplex or of another vtkPersistenceSimplify, it reuses that
 * filter's field, gradient and unsimplified complex. Any other input is a bare scalar field. A new threshold recomputes
 * neither the gradient nor the pairs. docs/simplify.md has the arrays.
 */
#ifndef vtkPersistenceSimplify_h
#define vtkPersistenceSimplify_h

#include <vector>

#include "vtkMorseSmaleAlgorithm.h"

class VTKTHALWEGFILTERS_EXPORT vtkPersistenceSimplify : public vtkMorseSmaleAlgorithm {
public:
  static vtkPersistenceSimplify* New();
  vtkTypeMacro(vtkPersistenceSimplify, vtkMorseSmaleAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  /** PERSISTENCE_CURVE is a vtkTable. */
  enum PersistencePorts { PERSISTENCE_DIAGRAM = ARCS + 1, PERSISTENCE_CURVE };
  enum ThresholdModes { FRACTION_OF_RANGE, ABSOLUTE_VALUE, KEEP_MAXIMA, KEEP_MINIMA };
  enum Methods { EXACT, CANCELLATION };
  enum Slicings { XX_YY_ZZ, XYZ_XYZ, SERIAL };

  ///@{
  /** How far to simplify. Pairs at or below Threshold go; the KEEP modes use Count instead. */
  vtkSetMacro(ThresholdMode, int);
  vtkGetMacro(ThresholdMode, int);
  vtkSetMacro(Threshold, double);
  vtkGetMacro(Threshold, double);
  vtkSetClampMacro(Count, int, 0, VTK_INT_MAX);
  vtkGetMacro(Count, int);
  ///@}

  ///@{
  /** EXACT, the default, or the gMSC paper's CANCELLATION. */
  vtkSetMacro(Method, int);
  vtkGetMacro(Method, int);
  ///@}

  ///@{
  /** For CANCELLATION: how slabs are cut, how they treat blocked arcs, and how many arcs are too many. */
  vtkSetMacro(Slicing, int);
  vtkGetMacro(Slicing, int);
  vtkSetMacro(Conservative, bool);
  vtkGetMacro(Conservative, bool);
  vtkBooleanMacro(Conservative, bool);
  vtkSetClampMacro(MaximumArcs, int, 0, VTK_INT_MAX);
  vtkGetMacro(MaximumArcs, int);
  ///@}

  ///@{
  /** Which kinds of pair may go. All are on by default. */
  vtkSetMacro(MinimumPairs, bool);
  vtkGetMacro(MinimumPairs, bool);
  vtkBooleanMacro(MinimumPairs, bool);
  vtkSetMacro(SaddlePairs, bool);
  vtkGetMacro(SaddlePairs, bool);
  vtkBooleanMacro(SaddlePairs, bool);
  vtkSetMacro(MaximumPairs, bool);
  vtkGetMacro(MaximumPairs, bool);
  vtkBooleanMacro(MaximumPairs, bool);
  ///@}

  ///@{
  /** Rounds of smoothing for the separatrices, whose ends stay fixed. */
  vtkSetClampMacro(SeparatrixSmoothing, int, 0, VTK_INT_MAX);
  vtkGetMacro(SeparatrixSmoothing, int);
  ///@}

  ///@{
  /** Whether SEGMENTATION gets the simplified scalar field. On by default. */
  vtkSetMacro(SimplifiedField, bool);
  vtkGetMacro(SimplifiedField, bool);
  vtkBooleanMacro(SimplifiedField, bool);
  ///@}

protected:
  vtkPersistenceSimplify();
  ~vtkPersistenceSimplify() override = default;

  int FillOutputPortInformation(int port, vtkInformation* info) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override;

#ifndef __VTK_WRAP__
  vtkInformation* GetImageInformation() override;
  void Run(vtkInformationVector** inputs, vtkInformationVector* outputs, thalweg::Observer& observer) override;
#endif

  int ThresholdMode = FRACTION_OF_RANGE;
  double Threshold = 0.05;
  int Count = 10;
  int Method = EXACT;
  int Slicing = XX_YY_ZZ;
  bool Conservative = false;
  int MaximumArcs = 100000000;
  bool MinimumPairs = true;
  bool SaddlePairs = true;
  bool MaximumPairs = true;
  int SeparatrixSmoothing = 0;
  bool SimplifiedField = true;

private:
  vtkPersistenceSimplify(const vtkPersistenceSimplify&) = delete;
  void operator=(const vtkPersistenceSimplify&) = delete;

#ifndef __VTK_WRAP__
  /** Finds the field, and leaves the session with a complex only if it is that field's. */
  Origin Prepare(vtkInformation* input, thalweg::Observer& observer);
#endif

  /** All that the session's complex depends on. */
  std::vector<vtkMTimeType> CacheKey;
  vtkTimeStamp CacheTime;
};

#endif
