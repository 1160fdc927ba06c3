#include "vtkThalwegAlgorithm.h"

#include <vtkAlgorithmOutput.h>
#include <vtkDataObject.h>
#include <vtkErrorCode.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkLogger.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <algorithm>
#include <tuple>

#include "Ranks.h"
#include "Request.h"

bool thalweg::Request::Proceed(double fraction, rust::Str stage) const try {
  // A stage may ask thousands of times, and each progress event repaints the GUI.
  if (stage != this->Stage || fraction >= this->Filter->GetProgress() + 0.01) {
    this->Stage = std::string(stage);
    this->Filter->SetProgressText(this->Stage.c_str());
    this->Filter->UpdateProgress(fraction);
  }
  // CheckAbort also tells the executive to run the filter again at the next update.
  return !this->Filter->CheckAbort();
} catch (const std::exception&) {
  this->Fault = std::current_exception();
  return !this->Filter->CheckAbort();
}

void thalweg::Request::Tell(bool isWarning, rust::Str message) const try {
  if (isWarning) vtkWarningWithObjectMacro(this->Filter, << std::string(message));
  vtkLogIf(INFO, !isWarning, << this->Filter->GetClassName() << ": " << std::string(message));
} catch (const std::exception&) {
  this->Fault = std::current_exception();
}

namespace {

// What a run is asked for: the state of the pipeline, a time and a number of pieces.
using Demand = std::tuple<vtkMTimeType, double, int>;

Demand DemandOn(vtkAlgorithm* filter) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  const vtkMTimeType state = Pipeline::SafeDownCast(filter->GetExecutive())->GetPipelineMTime();
  if (filter->GetNumberOfInputPorts() == 0) return {state, 0, 1};
  vtkInformation* input = filter->GetInputInformation();
  return {state, input->Get(Pipeline::UPDATE_TIME_STEP()), Pipeline::GetUpdateNumberOfPieces(input)};
}

}  // namespace

struct vtkThalwegAlgorithm::Internals {
  rust::Box<thalweg::Filter> Filter;
  std::vector<std::string> Types;
  std::optional<Demand> LastFailure;
};

vtkThalwegAlgorithm::vtkThalwegAlgorithm(const char* name, const std::vector<const char*>& types)
    : Core(new Internals{thalweg::new_filter(name), {types.begin(), types.end()}, {}}) {
  this->SetNumberOfOutputPorts(int(types.size()));
}

vtkThalwegAlgorithm::~vtkThalwegAlgorithm() = default;

thalweg::Filter& vtkThalwegAlgorithm::GetCore() { return *this->Core->Filter; }

int vtkThalwegAlgorithm::GetLabelledPort() const {
  const auto& types = this->Core->Types;
  return int(std::find(types.begin(), types.end(), "vtkDataObject") - types.begin());
}

// Any data is let in, or the executive would run the partitions of a composite one by one.
int vtkThalwegAlgorithm::FillInputPortInformation(int, vtkInformation* info) {
  info->Set(vtkAlgorithm::INPUT_REQUIRED_DATA_TYPE(), "vtkDataObject");
  return 1;
}

int vtkThalwegAlgorithm::FillOutputPortInformation(int port, vtkInformation* info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), this->Core->Types[port]);
  return 1;
}

// The executive skips a filter whose input has failed. If that happened on some ranks only, the others would wait for
// them. So the inputs are updated here first, and all ranks fail alike.
int vtkThalwegAlgorithm::ModifyRequest(vtkInformation* request, int when) {
  if (when != vtkExecutive::BeforeForward || !request->Has(vtkDemandDrivenPipeline::REQUEST_DATA())) return 1;
  const Demand demand = DemandOn(this);
  const size_t pieces = std::get<2>(demand);
  if (pieces != thalweg::Processes()->Count() || demand == this->Core->LastFailure) return 1;
  if (!this->GetCore().needs_others(pieces)) return 1;

  bool hasFailed = false;
  const int asking = request->Get(vtkExecutive::FROM_OUTPUT_PORT());
  for (int n = 0; n < this->GetNumberOfInputConnections(0); ++n) {
    vtkExecutive* producer = this->GetInputExecutive(0, n);
    request->Set(vtkExecutive::FROM_OUTPUT_PORT(), this->GetInputConnection(0, n)->GetIndex());
    hasFailed |= !producer->ProcessRequest(request, producer->GetInputInformation(), producer->GetOutputInformation());
  }
  request->Set(vtkExecutive::FROM_OUTPUT_PORT(), asking);
  try {
    thalweg::agree_on_inputs(hasFailed, thalweg::Processes());
    return 1;
  } catch (const std::exception& error) {
    this->Status = "Failed: " + std::string(thalweg::CauseOf(error));
    return 0;
  }
}

// Failure returns 1 as well. On 0 the executive adds an error of its own, and ParaView runs again for every port.
int vtkThalwegAlgorithm::RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) {
  // An empty image never covers the extent that was asked for, so the executive asks again after a failure.
  const Demand demand = DemandOn(this);
  if (demand == this->Core->LastFailure) return 1;
  this->Core->LastFailure.reset();
  this->ErrorCode = vtkErrorCode::NoError;
  const int pieces = std::get<2>(demand);
  try {
    thalweg::Request request(this);
    this->Configure(this->GetCore());
    this->Prepare(request, pieces);
    const auto results = this->GetCore().run(request.Pipeline(), request, pieces, thalweg::Processes());
    this->Fill(request, *results, outputs);
    if (request.Fault) std::rethrow_exception(request.Fault);
    this->Status = std::string(results->status());
  } catch (const std::exception& error) {
    for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port)
      vtkDataObject::GetData(outputs, port)->Initialize();
    const std::string cause = thalweg::CauseOf(error);
    // All ranks have the core's errors, but only this one has the adapter's.
    const bool isShared = dynamic_cast<const rust::Error*>(&error);
    this->SetAbortOutput(this->GetAbortOutput() || (isShared && this->GetCore().was_cancelled()));
    this->Status = this->GetAbortOutput() ? "Aborted" : "Failed: " + cause;
    if (!this->GetAbortOutput()) {
      this->ErrorCode = this->GetNumberOfInputPorts() > 0 ? vtkErrorCode::UserError : vtkErrorCode::FileFormatError;
      this->Core->LastFailure = demand;
      if (!isShared || pieces < 2 || thalweg::Processes()->Rank() == 0) vtkErrorMacro(<< cause);
    }
  }
  this->SetProgressText(nullptr);
  return 1;
}

void vtkThalwegAlgorithm::PrintSelf(ostream& os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Device: " << this->Device << "\n" << indent << "Status: " << this->Status << "\n";
}
