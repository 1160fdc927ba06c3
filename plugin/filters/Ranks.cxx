#include "Ranks.h"

#include <vtkMultiProcessController.h>

#include "Refusals.h"

namespace thalweg {
namespace {

class GlobalController : public Controller {
public:
  size_t Rank() const override { return this->Processes->GetLocalProcessId(); }
  size_t Count() const override { return this->Processes->GetNumberOfProcesses(); }

  void AllGather(rust::Slice<const uint64_t> own, rust::Slice<uint64_t> all) const override {
    this->Processes->AllGather(own.data(), all.data(), own.size());
  }

  void Send(size_t to, rust::Slice<const uint64_t> words) const override {
    for (size_t at = 0; at < words.size(); at += MostWords)
      this->Processes->Send(words.data() + at, std::min(MostWords, words.size() - at), int(to), Tag);
  }

  void Receive(size_t from, rust::Slice<uint64_t> words) const override {
    for (size_t at = 0; at < words.size(); at += MostWords)
      this->Processes->Receive(words.data() + at, std::min(MostWords, words.size() - at), int(from), Tag);
  }

private:
  // MPI counts bytes in 32 bits, and promises no tag above 32767.
  static constexpr size_t MostWords = 1 << 27;
  static constexpr int Tag = 28417;

  vtkMultiProcessController* Processes = vtkMultiProcessController::GetGlobalController();
};

}  // namespace

int ProcessCount() {
  vtkMultiProcessController* processes = vtkMultiProcessController::GetGlobalController();
  return processes ? processes->GetNumberOfProcesses() : 1;
}

Verdict RunOnRanks(vtkAlgorithm* filter, Session& session, int pieces, const std::function<void()>& work) {
  Verdict own{};
  try {
    if (pieces > 1 && pieces != ProcessCount()) {
      Refuse("the input is split over " + std::to_string(pieces) + " MPI ranks or pieces, but the controller has " +
             std::to_string(ProcessCount()) + "; ask for one piece, or for one on each rank");
    }
    if (pieces > 1) session.join(std::make_unique<GlobalController>());
    work();
  } catch (const std::exception& error) {
    own = {true, filter->GetAbortOutput(), rust::String::lossy(error.what())};
  }
  return session.leave(own);
}

}  // namespace thalweg
