/**
 * @class vtkThalwegAlgorithm
 * @brief What all Thalweg filters share: the device, progress, abort and errors.
 *
 * A run that fails reports one error, sets the error code and leaves the outputs empty. A run stops early when
 * AbortExecute is set, for instance by an observer of ProgressEvent.
 *
 * When as many pieces are asked for as the global vtkMultiProcessController has processes, these work together, and
 * all must ask. A failure or an abort on one is then that of all, and rank 0 reports it.
 */
#ifndef vtkThalwegAlgorithm_h
#define vtkThalwegAlgorithm_h

#include <vtkPolyDataAlgorithm.h>

#include <memory>
#include <string>

#include "vtkThalwegFiltersModule.h"

#ifndef __VTK_WRAP__
namespace thalweg {
class Observer;
struct Results;
struct Session;
}  // namespace thalweg
#endif

class VTKTHALWEGFILTERS_EXPORT vtkThalwegAlgorithm : public vtkPolyDataAlgorithm {
public:
  vtkAbstractTypeMacro(vtkThalwegAlgorithm, vtkPolyDataAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  enum Devices { DEVICE_AUTO, DEVICE_GPU, DEVICE_CPU };

  ///@{
  /** Where to run. DEVICE_AUTO, the default, takes the GPU if that works, and otherwise the CPU. */
  vtkSetMacro(Device, int);
  vtkGetMacro(Device, int);
  ///@}

  /** Where the last run took place and how long it took, or why it failed. */
  const char* GetStatus() const { return this->Status.c_str(); }

  int ModifyRequest(vtkInformation* request, int when) override;

protected:
  vtkThalwegAlgorithm();
  ~vtkThalwegAlgorithm() override;

  int RequestData(vtkInformation*, vtkInformationVector** inputs, vtkInformationVector* outputs) override;

#ifndef __VTK_WRAP__
  /** Runs the job and fills the outputs, or throws. */
  virtual void Run(vtkInformationVector** inputs, vtkInformationVector* outputs, thalweg::Observer& observer) = 0;

  /** Whether Run can fill the outputs for so many pieces from what it has kept, with no word to other ranks. */
  virtual bool HasResultsFor(int /* pieces */) const { return false; }

  /** Drops the results of a run that has failed, perhaps only on another rank. */
  virtual void Forget() {}

  thalweg::Session& GetSession();
#endif

  int Device = DEVICE_AUTO;
  std::string Status = "Has not run yet";

private:
  vtkThalwegAlgorithm(const vtkThalwegAlgorithm&) = delete;
  void operator=(const vtkThalwegAlgorithm&) = delete;

  struct Internals;
  std::unique_ptr<Internals> Core;
};

#endif
