/**
 * @class vtkMorseSmaleAlgorithm
 * @brief The input, properties and ports of a filter that gives a Morse-Smale complex.
 *
 * The input is one vtkImageData, vtkRectilinearGrid or vtkStructuredGrid, bare or alone in a composite data set. Choose
 * its point array with SetInputArrayToProcess; the default is the active scalars.
 */
#ifndef vtkMorseSmaleAlgorithm_h
#define vtkMorseSmaleAlgorithm_h

#include "vtkThalwegAlgorithm.h"

#ifndef __VTK_WRAP__
namespace thalweg {
class ImageInput;
struct ComplexSettings;
}  // namespace thalweg
#endif

class VTKTHALWEGFILTERS_EXPORT vtkMorseSmaleAlgorithm : public vtkThalwegAlgorithm {
public:
  vtkAbstractTypeMacro(vtkMorseSmaleAlgorithm, vtkThalwegAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  /** SEGMENTATION has the input's type, so get it with GetOutputDataObject. The others are vtkPolyData. */
  enum Ports { CRITICAL_POINTS, SEPARATRICES_1, SEPARATRICES_2, SEGMENTATION, ARCS };
  enum Gradients { LOWER_STAR, TWO_PASS };

  ///@{
  /** How cells are paired. LOWER_STAR, the default, leaves the fewest critical points. */
  vtkSetMacro(Gradient, int);
  vtkGetMacro(Gradient, int);
  ///@}

  ///@{
  /** Which 1-separatrices to draw. All are on by default. */
  vtkSetMacro(Ascending1Separatrices, bool);
  vtkGetMacro(Ascending1Separatrices, bool);
  vtkBooleanMacro(Ascending1Separatrices, bool);
  vtkSetMacro(Descending1Separatrices, bool);
  vtkGetMacro(Descending1Separatrices, bool);
  vtkBooleanMacro(Descending1Separatrices, bool);
  vtkSetMacro(SaddleConnectors, bool);
  vtkGetMacro(SaddleConnectors, bool);
  vtkBooleanMacro(SaddleConnectors, bool);
  ///@}

  ///@{
  /** Which labels to put on the input's points. All are on by default. */
  vtkSetMacro(AscendingSegmentation, bool);
  vtkGetMacro(AscendingSegmentation, bool);
  vtkBooleanMacro(AscendingSegmentation, bool);
  vtkSetMacro(DescendingSegmentation, bool);
  vtkGetMacro(DescendingSegmentation, bool);
  vtkBooleanMacro(DescendingSegmentation, bool);
  vtkSetMacro(MorseSmaleComplexSegmentation, bool);
  vtkGetMacro(MorseSmaleComplexSegmentation, bool);
  vtkBooleanMacro(MorseSmaleComplexSegmentation, bool);
  ///@}

  ///@{
  /** Separatrices with more steps than this in all are left out, with a warning. */
  vtkSetClampMacro(MaximumGeometrySize, int, 0, VTK_INT_MAX);
  vtkGetMacro(MaximumGeometrySize, int);
  ///@}

  vtkTypeBool ProcessRequest(vtkInformation* request, vtkInformationVector** inputs,
                             vtkInformationVector* outputs) override;

protected:
  vtkMorseSmaleAlgorithm();
  ~vtkMorseSmaleAlgorithm() override = default;

  int FillInputPortInformation(int port, vtkInformation* info) override;
  int FillOutputPortInformation(int port, vtkInformation* info) override;
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs, vtkInformationVector* outputs) override;

#ifndef __VTK_WRAP__
  thalweg::ComplexSettings GetComplexSettings() const;
  void SetOutputs(const thalweg::Results& results, const thalweg::ImageInput& input, vtkInformationVector* outputs);

  /** The pipeline information of the image that SEGMENTATION copies. */
  virtual vtkInformation* GetImageInformation();

  /** What the session's complex was computed from. Field is null after a run that failed. */
  struct Origin {
    std::shared_ptr<const thalweg::ImageInput> Field;
    int Gradient = LOWER_STAR;
    vtkTimeStamp Time;
  } ComplexOrigin;
#endif

  int Gradient = LOWER_STAR;
  bool Ascending1Separatrices = true;
  bool Descending1Separatrices = true;
  bool SaddleConnectors = true;
  bool AscendingSegmentation = true;
  bool DescendingSegmentation = true;
  bool MorseSmaleComplexSegmentation = true;
  int MaximumGeometrySize = 250000000;

private:
  friend class vtkPersistenceSimplify;

  vtkMorseSmaleAlgorithm(const vtkMorseSmaleAlgorithm&) = delete;
  void operator=(const vtkMorseSmaleAlgorithm&) = delete;
};

#endif
