#include "vtkThalwegAlgorithm.h"

#include <vtkAlgorithmOutput.h>
#include <vtkDataObject.h>
#include <vtkErrorCode.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkLogger.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <optional>
#include <tuple>

#include "Ranks.h"

namespace {

class FilterObserver : public thalweg::Observer {
public:
  explicit FilterObserver(vtkAlgorithm* filter) : Filter(filter) {}

  bool Proceed(double fraction, rust::Str stage) override {
    // A stage may ask thousands of times, and each progress event repaints the GUI.
    if (stage != this->Stage || fraction >= this->Filter->GetProgress() + 0.01) {
      this->Stage = std::string(stage);
      this->Filter->SetProgressText(this->Stage.c_str());
      this->Filter->UpdateProgress(fraction);
    }
    // CheckAbort also tells the executive to run the filter again at the next update.
    return !this->Filter->CheckAbort();
  }

  void Inform(rust::Str message) override {
    vtkLog(INFO, << this->Filter->GetClassName() << ": " << std::string(message));
  }

  void Warn(rust::Str message) override { vtkWarningWithObjectMacro(this->Filter, << std::string(message)); }

private:
  vtkAlgorithm* Filter;
  std::string Stage;
};

// What a run is asked for: the state of the pipeline, a time and a number of pieces.
using Request = std::tuple<vtkMTimeType, double, int>;

Request RequestOf(vtkAlgorithm* filter, vtkInformation* input) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  return {Pipeline::SafeDownCast(filter->GetExecutive())->GetPipelineMTime(), input->Get(Pipeline::UPDATE_TIME_STEP()),
          Pipeline::GetUpdateNumberOfPieces(input)};
}

}  // namespace

struct vtkThalwegAlgorithm::Internals {
  rust::Box<thalweg::Session> Session = thalweg::new_session();
  std::optional<Request> LastFailure;
};

vtkThalwegAlgorithm::vtkThalwegAlgorithm() : Core(std::make_unique<Internals>()) {}

vtkThalwegAlgorithm::~vtkThalwegAlgorithm() = default;

thalweg::Session& vtkThalwegAlgorithm::GetSession() { return *this->Core->Session; }

// The executive skips a filter whose input has failed. If that happened on some ranks only, the others would wait for
// them. So the inputs are updated here first, and all ranks fail alike.
int vtkThalwegAlgorithm::ModifyRequest(vtkInformation* request, int when) {
  if (when != vtkExecutive::BeforeForward || !request->Has(vtkDemandDrivenPipeline::REQUEST_DATA())) return 1;
  const int pieces = vtkStreamingDemandDrivenPipeline::GetUpdateNumberOfPieces(this->GetInputInformation());
  if (pieces < 2 || pieces != thalweg::ProcessCount() || this->HasResultsFor(pieces)) return 1;
  if (RequestOf(this, this->GetInputInformation()) == this->Core->LastFailure) return 1;

  bool hasFailed = false;
  const int asking = request->Get(vtkExecutive::FROM_OUTPUT_PORT());
  for (int n = 0; n < this->GetNumberOfInputConnections(0); ++n) {
    vtkExecutive* producer = this->GetInputExecutive(0, n);
    request->Set(vtkExecutive::FROM_OUTPUT_PORT(), this->GetInputConnection(0, n)->GetIndex());
    hasFailed |= !producer->ProcessRequest(request, producer->GetInputInformation(), producer->GetOutputInformation());
  }
  request->Set(vtkExecutive::FROM_OUTPUT_PORT(), asking);
  const thalweg::Verdict verdict = thalweg::RunOnRanks(this, this->GetSession(), pieces, [&] {
    if (hasFailed) throw std::runtime_error("the input failed on rank " + std::to_string(this->GetSession().rank()));
  });
  if (verdict.has_failed) this->Status = "Failed: " + std::string(verdict.cause);
  return !verdict.has_failed;
}

// Failure returns 1 as well. On 0 the executive adds an error of its own, and ParaView runs again for every port.
int vtkThalwegAlgorithm::RequestData(vtkInformation*, vtkInformationVector** inputs, vtkInformationVector* outputs) {
  // An empty image never covers the extent that was asked for, so the executive asks again after a failure.
  const Request request = RequestOf(this, inputs[0]->GetInformationObject(0));
  if (request == this->Core->LastFailure) return 1;
  this->Core->LastFailure.reset();
  this->ErrorCode = vtkErrorCode::NoError;
  FilterObserver observer(this);
  const int pieces = std::get<2>(request);
  bool isFirstRank = true;
  const thalweg::Verdict verdict =
      thalweg::RunOnRanks(this, this->GetSession(), this->HasResultsFor(pieces) ? 1 : pieces, [&] {
        isFirstRank = this->GetSession().rank() == 0;
        this->Run(inputs, outputs, observer);
        this->Status += std::string(this->GetSession().traffic());
      });
  if (verdict.has_failed) {
    for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port) {
      vtkDataObject::GetData(outputs, port)->Initialize();
    }
    this->Forget();
    this->SetAbortOutput(verdict.is_aborted);
    this->Status = verdict.is_aborted ? "Aborted" : "Failed: " + std::string(verdict.cause);
    if (!verdict.is_aborted) {
      this->ErrorCode = vtkErrorCode::UserError;
      this->Core->LastFailure = request;
      if (isFirstRank) vtkErrorMacro(<< std::string(verdict.cause));
    }
  }
  this->SetProgressText(nullptr);
  return 1;
}

void vtkThalwegAlgorithm::PrintSelf(ostream& os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Device: " << this->Device << "\n" << indent << "Status: " << this->Status << "\n";
}
