#include "Ranks.h"

#include <vtkMultiProcessController.h>

#include <algorithm>

namespace thalweg {
namespace {

class GlobalController : public Controller {
public:
  size_t Rank() const override { return this->Processes ? this->Processes->GetLocalProcessId() : 0; }
  size_t Count() const override { return this->Processes ? this->Processes->GetNumberOfProcesses() : 1; }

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

std::unique_ptr<Controller> Processes() { return std::make_unique<GlobalController>(); }

}  // namespace thalweg
