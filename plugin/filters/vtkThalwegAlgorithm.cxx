#include "vtkThalwegAlgorithm.h"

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
