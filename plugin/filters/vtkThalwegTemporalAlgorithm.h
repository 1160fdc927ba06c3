/**
 * @class vtkThalwegTemporalAlgorithm
 * @brief How a filter that takes all time steps at once, or a reader, takes part in a pipeline.
 *
 * Another time step only changes what the ports that depend on the time hold.
 */
#ifndef vtkThalwegTemporalAlgorithm_h
#define vtkThalwegTemporalAlgorithm_h

#include <vtkSmartPointer.h>

#include <exception>

#include "vtkThalwegAlgorithm.h"

class VTKTHALWEGFILTERS_EXPORT vtkThalwegTemporalAlgorithm : public vtkThalwegAlgorithm {
public:
  vtkAbstractTypeMacro(vtkThalwegTemporalAlgorithm, vtkThalwegAlgorithm);

  ///@{
  /**
   * Promises that all ranks update the filter's information together, as ParaView's do. The frames of an input without
   * time steps are then counted over all pieces. By default each rank reads the whole input for that.
   */
  vtkSetMacro(Collective, bool);
  vtkGetMacro(Collective, bool);
  ///@}

protected:
#ifndef __VTK_WRAP__
  vtkThalwegTemporalAlgorithm(const char* name, const std::vector<const char*>& types, bool hasInput);

  void Prepare(thalweg::Request& request, int pieces) override;
  void Fill(const thalweg::Request& request, const thalweg::Results& results, vtkInformationVector* outputs) override;
#endif

  int FillInputPortInformation(int port, vtkInformation* info) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override;
  int RequestUpdateExtent(vtkInformation* request, vtkInformationVector** inputs, vtkInformationVector*) override;

  bool Collective = false;

private:
  vtkThalwegTemporalAlgorithm(const vtkThalwegTemporalAlgorithm&) = delete;
  void operator=(const vtkThalwegTemporalAlgorithm&) = delete;

  /** What each port was last given. */
  std::vector<vtkSmartPointer<vtkDataObject>> Shown;
  /** Why the time steps or some ports are missing. The core gives them only once, so this holds until a change. */
  std::exception_ptr Fault;
  /** The port whose time counts. */
  int AskingPort = 0;
};

#endif
