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
#include <vector>

#include "vtkThalwegFiltersModule.h"

#ifndef __VTK_WRAP__
namespace thalweg {
class Request;
struct Filter;
struct Results;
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
  ~vtkThalwegAlgorithm() override;

  int FillInputPortInformation(int port, vtkInformation* info) override;
  int FillOutputPortInformation(int port, vtkInformation* info) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs, vtkInformationVector* outputs) override;

#ifndef __VTK_WRAP__
  /** `name` is that of a table in the core. `types` has the class of each output. */
  vtkThalwegAlgorithm(const char* name, const std::vector<const char*>& types);

  /** Hands the properties to the core. */
  virtual void Configure(thalweg::Filter& core) = 0;
  /** Describes the input, of which this rank is to have one of so many pieces. */
  virtual void Prepare(thalweg::Request& request, int pieces) = 0;
  virtual void Fill(const thalweg::Request& request, const thalweg::Results& results,
                    vtkInformationVector* outputs) = 0;

  /** The port that holds the input, or else the number of ports. */
  int GetLabelledPort() const;
  thalweg::Filter& GetCore();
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
