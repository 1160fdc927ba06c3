#include "vtkSOMParticleTracker.h"

#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <tuple>
#include <utility>

#include "DetectedParticles.h"
#include "ParticleInput.h"
#include "Ranks.h"
#include "TrackOutputs.h"

using Pipeline = vtkStreamingDemandDrivenPipeline;

vtkStandardNewMacro(vtkSOMParticleTracker);

namespace {

const char* ChosenName(const char* name) { return name && std::strcmp(name, "(automatic)") != 0 ? name : ""; }

// Shows the detection in one image as the share of all frames that has been read.
struct ReadingObserver : thalweg::Observer {
  explicit ReadingObserver(thalweg::Observer& whole) : Whole(whole) {}
  bool Proceed(double, rust::Str) override { return this->Whole.Proceed(this->Share, "detecting"); }
  void Inform(rust::Str message) override { this->Whole.Inform(message); }
  void Warn(rust::Str message) override { this->Whole.Warn(message); }

  thalweg::Observer& Whole;
  double Share = 0;
};

}  // namespace

struct vtkSOMParticleTracker::Cache {
  // All that the input depends on: each producer's port and the state of its pipeline, and how it is read.
  using Reading = std::tuple<std::string, std::string, std::string, int, double, double>;
  using Key = std::pair<std::vector<std::pair<vtkAlgorithmOutput*, vtkMTimeType>>, Reading>;

  Key InputKey;
  // How many have read the input together.
  size_t Ranks = 1;
  std::optional<thalweg::ParticleInput> Input;
  std::optional<thalweg::TrackOutputs> Outputs;
  // Those of the animation.
  std::vector<double> Times;
  bool IsSeries = false;
  // The port whose time counts.
  int AskingPort = 0;
};

vtkSOMParticleTracker::vtkSOMParticleTracker() : Kept(std::make_unique<Cache>()) {
  this->SetNumberOfOutputPorts(TABLE + 1);
}

vtkSOMParticleTracker::~vtkSOMParticleTracker() = default;

// These are no input arrays of the algorithm: ParaView would search for those, and crashes on any array without a name.
void vtkSOMParticleTracker::SetFrameArray(int, int, int, int, const char* name) {
  this->SetFrameArray(ChosenName(name));
}

void vtkSOMParticleTracker::SetKindArray(int, int, int, int, const char* name) { this->SetKindArray(ChosenName(name)); }

void vtkSOMParticleTracker::SetImageArray(int, int, int, int, const char* name) {
  this->SetImageArray(ChosenName(name));
}

// Any data is let in, or the executive would track the blocks of a composite one by one.
int vtkSOMParticleTracker::FillInputPortInformation(int, vtkInformation* info) {
  info->Set(vtkAlgorithm::INPUT_REQUIRED_DATA_TYPE(), "vtkDataObject");
  info->Set(vtkAlgorithm::INPUT_IS_REPEATABLE(), 1);
  return 1;
}

int vtkSOMParticleTracker::FillOutputPortInformation(int port, vtkInformation* info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), port == TABLE ? "vtkTable" : "vtkPolyData");
  return 1;
}

// The executive calls this after any change to the filter or to what feeds it, and not for a new time.
int vtkSOMParticleTracker::RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) {
  Cache& kept = *this->Kept;
  Cache::Key key = {{},
                    {this->FrameArray, this->KindArray, this->ImageArray, this->ParticleShade,
                     this->PersistenceThreshold, this->ParticleSize}};
  for (int n = 0; n < this->GetNumberOfInputConnections(0); ++n) {
    auto* producer = vtkDemandDrivenPipeline::SafeDownCast(this->GetInputExecutive(0, n));
    key.first.emplace_back(this->GetInputConnection(0, n), producer->GetPipelineMTime());
  }
  kept.Outputs.reset();
  if (std::exchange(kept.InputKey, key) != key) kept.Input.reset();

  kept.Times = thalweg::ParticleInput::SeriesOf(this);
  kept.IsSeries = !kept.Times.empty();
  if (!kept.IsSeries) this->FindTimes();
  for (int port = 0; port <= TABLE; ++port) {
    vtkInformation* output = outputs->GetInformationObject(port);
    output->Remove(Pipeline::TIME_STEPS());
    output->Remove(Pipeline::TIME_RANGE());
    if (kept.Times.empty()) continue;
    const double range[] = {kept.Times.front(), kept.Times.back()};
    output->Set(Pipeline::TIME_STEPS(), kept.Times.data(), int(kept.Times.size()));
    output->Set(Pipeline::TIME_RANGE(), range, 2);
  }
  return 1;
}

// The time steps are in the data, which is therefore needed now. Run meets any fault again, and reports it.
void vtkSOMParticleTracker::FindTimes() {
  Cache& kept = *this->Kept;
  thalweg::Session& session = this->GetSession();
  std::optional<thalweg::ParticleInput> input = kept.Input;
  const size_t ranks = this->Collective ? thalweg::ProcessCount() : 1;
  const thalweg::Verdict verdict = thalweg::RunOnRanks(this, session, int(ranks), [&] {
    if (!input || kept.Ranks != ranks)
      input.emplace(this, session,
                    thalweg::ParticleInput::Reader{this->FrameArray, this->KindArray, "", [](double) {}, nullptr});
    const auto times = session.frame_times(input->Describe(), this->TimeStep);
    kept.Times.assign(times.begin(), times.end());
  });
  // Detection waits for Run, where it can be watched and aborted.
  if (!verdict.has_failed && input->Images == 0) std::tie(kept.Input, kept.Ranks) = std::tie(input, ranks);
}

// Run fetches the time steps itself. Asking for the one that an input holds already spares its producer a run.
int vtkSOMParticleTracker::RequestUpdateExtent(vtkInformation* request, vtkInformationVector** inputs,
                                               vtkInformationVector*) {
  this->Kept->AskingPort = std::max(0, request->Get(vtkExecutive::FROM_OUTPUT_PORT()));
  for (int n = 0; n < inputs[0]->GetNumberOfInformationObjects(); ++n) {
    vtkInformation* input = inputs[0]->GetInformationObject(n);
    if (const int* whole = input->Get(Pipeline::WHOLE_EXTENT())) input->Set(Pipeline::UPDATE_EXTENT(), whole, 6);
    input->Remove(Pipeline::UPDATE_TIME_STEP());
    if (this->Kept->IsSeries && !this->Kept->Input) {
      input->Set(Pipeline::UPDATE_TIME_STEP(), this->Kept->Times[0]);
    } else if (vtkDataObject* data = vtkDataObject::GetData(input);
               data && data->GetInformation()->Has(vtkDataObject::DATA_TIME_STEP())) {
      input->Set(Pipeline::UPDATE_TIME_STEP(), data->GetInformation()->Get(vtkDataObject::DATA_TIME_STEP()));
    }
  }
  return 1;
}

void vtkSOMParticleTracker::Read(thalweg::Observer& observer) {
  const thalweg::DetectSettings settings = {this->Device, this->ParticleShade, this->PersistenceThreshold,
                                            this->ParticleSize};
  ReadingObserver reading(observer);
  const auto proceed = [&](double share) {
    reading.Share = share;
    if (!observer.Proceed(share, "reading")) throw std::runtime_error("aborted");
  };
  thalweg::Session& session = this->GetSession();
  const auto detect = [&](const thalweg::Exposure& image) {
    return thalweg::DetectedParticles(image, session, settings, reading);
  };
  Cache& kept = *this->Kept;
  kept.Input.emplace(
      this, session,
      thalweg::ParticleInput::Reader{this->FrameArray, this->KindArray, this->ImageArray, proceed, detect});
  kept.Ranks = session.ranks();
  if (kept.Ranks > 1 && !kept.IsSeries) {
    const auto times = session.frame_times(kept.Input->Describe(), this->TimeStep);
    kept.Times.assign(times.begin(), times.end());
  }
}

void vtkSOMParticleTracker::Track(thalweg::Observer& observer) {
  Cache& kept = *this->Kept;
  kept.Outputs.reset();
  const size_t lacks = !kept.Input || kept.Ranks != this->GetSession().ranks();
  if (this->GetSession().sum({&lacks, 1})[0] > 0) this->Read(observer);
  if (kept.Input->HasGrids && this->GetSession().rank() == 0) {
    observer.Warn(
        "the input is a curvilinear grid, so each of its points is tracked as a particle; to detect particles in "
        "images, connect the images themselves, and apply Transform to the tracks");
  }
  thalweg::TrackSettings settings;
  settings.device = this->Device;
  settings.method = this->Method;
  settings.initial_radius = this->InitialRadius;
  settings.final_radius = this->FinalRadius;
  settings.alpha = this->Alpha;
  settings.beta = this->Beta;
  settings.lambda = this->Lambda;
  settings.epsilon = this->Epsilon;
  settings.maximum_displacement = this->MaximumDisplacement;
  settings.maximum_gap = this->MaximumGap;
  settings.minimum_length = this->MinimumLength;
  settings.pairing = this->Pairing;
  settings.time_step = this->TimeStep;
  settings.length_scale = this->LengthScale;
  const auto results = this->GetSession().track(kept.Input->Describe(), settings, observer);
  kept.Outputs.emplace(*kept.Input, *results);
  this->Status = std::string(results->status());
  if (kept.Input->Images > 0 && this->GetSession().rank() == 0) {
    this->Status = "Detected " + std::to_string(kept.Input->Points->GetNumberOfTuples()) + " particles in " +
                   std::to_string(kept.Input->Images) + " images. " + this->Status;
  }
}

bool vtkSOMParticleTracker::HasResultsFor(int pieces) const {
  return this->Kept->Outputs && this->Kept->Ranks == size_t(std::max(1, pieces));
}

void vtkSOMParticleTracker::Forget() { this->Kept->Outputs.reset(); }

void vtkSOMParticleTracker::Run(vtkInformationVector** inputs, vtkInformationVector* outputs,
                                thalweg::Observer& observer) {
  Cache& kept = *this->Kept;
  if (!this->HasResultsFor(Pipeline::GetUpdateNumberOfPieces(inputs[0]->GetInformationObject(0))))
    this->Track(observer);

  size_t step = 0;
  vtkInformation* asked = outputs->GetInformationObject(kept.AskingPort);
  if (asked->Has(Pipeline::UPDATE_TIME_STEP()) && kept.Times.size() > 1) {
    // The last step that has begun, with a margin for a time that was rounded.
    const double time = asked->Get(Pipeline::UPDATE_TIME_STEP());
    step = std::upper_bound(kept.Times.begin() + 1, kept.Times.end(), time) - kept.Times.begin() - 1;
    if (step + 1 < kept.Times.size() && kept.Times[step + 1] - time < 1e-4 * (kept.Times[step + 1] - kept.Times[step]))
      ++step;
  }
  vtkDataObject::GetData(outputs, TRAJECTORIES)->ShallowCopy(kept.Outputs->Trajectories);
  vtkDataObject::GetData(outputs, TABLE)->ShallowCopy(kept.Outputs->Table);
  const auto rows = kept.IsSeries ? kept.Input->RowsOfStep(step) : kept.Outputs->RowsOfFrame(step);
  vtkDataObject::GetData(outputs, PARTICLES)->ShallowCopy(kept.Outputs->ParticlesAt(rows));
}

void vtkSOMParticleTracker::PrintSelf(ostream& os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Method: " << this->Method << "\n"
     << indent << "InitialRadius: " << this->InitialRadius << "\n"
     << indent << "FinalRadius: " << this->FinalRadius << "\n"
     << indent << "Alpha: " << this->Alpha << "\n"
     << indent << "Beta: " << this->Beta << "\n"
     << indent << "Lambda: " << this->Lambda << "\n"
     << indent << "Epsilon: " << this->Epsilon << "\n"
     << indent << "MaximumDisplacement: " << this->MaximumDisplacement << "\n"
     << indent << "MaximumGap: " << this->MaximumGap << "\n"
     << indent << "MinimumLength: " << this->MinimumLength << "\n"
     << indent << "Pairing: " << this->Pairing << "\n"
     << indent << "FrameArray: " << this->FrameArray << "\n"
     << indent << "KindArray: " << this->KindArray << "\n"
     << indent << "ImageArray: " << this->ImageArray << "\n"
     << indent << "ParticleShade: " << this->ParticleShade << "\n"
     << indent << "PersistenceThreshold: " << this->PersistenceThreshold << "\n"
     << indent << "ParticleSize: " << this->ParticleSize << "\n"
     << indent << "TimeStep: " << this->TimeStep << "\n"
     << indent << "LengthScale: " << this->LengthScale << "\n"
     << indent << "Collective: " << this->Collective << "\n";
}
