/**
 * @class vtkMorseSmaleAlgorithm
 * @brief The input, properties and ports of a filter that gives a Morse-Smale complex.
 *
 * The input is a grid or a mesh, or a composite of them, which is taken block by block. Choose its array with
 * SetInputArrayToProcess; the default is the active scalars.
 */
#ifndef vtkMorseSmaleAlgorithm_h
#define vtkMorseSmaleAlgorithm_h

#include <array>
#include <vector>

#include "vtkThalwegAlgorithm.h"

#ifndef __VTK_WRAP__
namespace thalweg {
class FieldInput;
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
  enum Components { NO_COMPONENT = -2, MAGNITUDE };

  /** An array with several components, which takes the place of the input array unless its name is empty. */
  void SetVectorField(int, int, int, int association, const char* name);

  ///@{
  /**
   * Which number to take from an array that has several: one from 0 up, or MAGNITUDE. By default the vector field gives
   * its magnitude, and the input array an error.
   */
  vtkSetMacro(Component, int);
  vtkGetMacro(Component, int);
  ///@}

  ///@{
  /** For each axis of a grid, whether its last point comes just before its first. Off by default. */
  vtkSetVector3Macro(Periodic, vtkTypeBool);
  vtkGetVector3Macro(Periodic, vtkTypeBool);
  ///@}

  ///@{
  /** Whether a peak on the border, or at a hole, is a maximum with a basin of its own. Off by default. */
  vtkSetMacro(BorderMaxima, bool);
  vtkGetMacro(BorderMaxima, bool);
  vtkBooleanMacro(BorderMaxima, bool);
  ///@}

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
  /** Which walls to draw in a volume: those of the 1-saddles, and those of the 2-saddles. Both are off by default. */
  vtkSetMacro(Ascending2Separatrices, bool);
  vtkGetMacro(Ascending2Separatrices, bool);
  vtkBooleanMacro(Ascending2Separatrices, bool);
  vtkSetMacro(Descending2Separatrices, bool);
  vtkGetMacro(Descending2Separatrices, bool);
  vtkBooleanMacro(Descending2Separatrices, bool);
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
  /** Lines with more steps than this in all, or walls with more polygons, are left out, with a warning. */
  vtkSetClampMacro(MaximumGeometrySize, int, 0, VTK_INT_MAX);
  vtkGetMacro(MaximumGeometrySize, int);
  ///@}

  ///@{
  /**
   * The most device memory to use, in GiB. An image that needs more is taken in bricks, with the same results. With 0,
   * the default, the limit is that of the filter whose complex this one simplifies, or else what the device has free.
   */
  vtkSetMacro(MemoryLimit, double);
  vtkGetMacro(MemoryLimit, double);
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
  /** What a complex is computed from. */
  struct Origin {
    std::shared_ptr<const thalweg::FieldInput> Field;
    int Gradient = LOWER_STAR;
    std::array<bool, 3> Periodic = {};
    bool BorderMaxima = false;
    double MemoryLimit = 0;
    vtkTimeStamp Time;
  };

  /** This filter's input as a bare field, with its own options. `advice` is for an input of the wrong kind. */
  Origin GetOwnOrigin(vtkInformation* input, const std::string& advice);
  thalweg::ComplexSettings GetComplexSettings(const Origin& origin) const;
  std::vector<vtkDataObject*> GetOutputs(vtkInformationVector* outputs);
  void Forget() override { this->ComplexOrigin = {}; }

  /** The pipeline information of the data that SEGMENTATION copies. */
  virtual vtkInformation* GetImageInformation();

  /** That of the session's complex. Field is null after a run that failed. */
  Origin ComplexOrigin;
#endif

  std::string VectorName;
  int VectorAssociation = 0;
  int Component = NO_COMPONENT;
  vtkTypeBool Periodic[3] = {};
  bool BorderMaxima = false;
  int Gradient = LOWER_STAR;
  bool Ascending1Separatrices = true;
  bool Descending1Separatrices = true;
  bool SaddleConnectors = true;
  bool Ascending2Separatrices = false;
  bool Descending2Separatrices = false;
  bool AscendingSegmentation = true;
  bool DescendingSegmentation = true;
  bool MorseSmaleComplexSegmentation = true;
  int MaximumGeometrySize = 250000000;
  double MemoryLimit = 0;

private:
  friend class vtkPersistenceSimplify;

  vtkMorseSmaleAlgorithm(const vtkMorseSmaleAlgorithm&) = delete;
  void operator=(const vtkMorseSmaleAlgorithm&) = delete;
};

#endif
