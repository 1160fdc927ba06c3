#include "FieldInput.h"

#include <vtkFieldData.h>
#include <vtkInformation.h>
#include <vtkPolyData.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <algorithm>

#include "Domains.h"
#include "JoinBlocks.h"
#include "Outputs.h"
#include "Ranks.h"
#include "Refusals.h"

namespace thalweg {
namespace {

bool IsCloud(vtkDataSet* data) {
  if (auto* polyData = vtkPolyData::SafeDownCast(data)) return polyData->GetNumberOfVerts() == data->GetNumberOfCells();
  return data->IsA("vtkUnstructuredGrid") && data->GetMaxCellSize() < 2;
}

// For each domain, how many of its pieces on all ranks pass a test.
std::vector<size_t> Count(Session& session, const std::vector<Domain>& domains,
                          const std::function<bool(vtkDataSet*)>& test) {
  std::vector<size_t> own;
  for (const Domain& domain : domains) own.push_back(std::count_if(domain.Pieces.begin(), domain.Pieces.end(), test));
  const auto sums = session.sum({own.data(), own.size()});
  return {sums.begin(), sums.end()};
}

// Null unless it is a grid.
const int* ExtentOf(vtkDataSet* piece) {
  return piece->GetExtentType() == VTK_3D_EXTENT ? piece->GetInformation()->Get(vtkDataObject::DATA_EXTENT()) : nullptr;
}

bool IsThick(vtkDataSet* piece, int axis) {
  const int* extent = ExtentOf(piece);
  return !extent || extent[2 * axis] < extent[2 * axis + 1];
}

// A rank may have failed to read its piece, or have been asked for the whole by a filter that cannot give it.
void RefusePart(Session& session, const std::vector<Domain>& domains, const int* whole) {
  for (int end = 0; end < 6; ++end) {
    const auto reaches = [&](vtkDataSet* piece) {
      const int* extent = ExtentOf(piece);
      if (!extent || !whole || whole[0] > whole[1]) return true;
      return end % 2 == 0 ? extent[end] <= whole[end] : extent[end] >= whole[end];
    };
    if (Count(session, domains, reaches)[0] > 0) continue;
    Refuse(session.ranks() > 1
               ? "the pieces of all ranks together do not reach the ends of the input's whole extent"
               : "a filter further down has asked each rank for the whole result, but this one has only a piece of "
                 "the input; save the result and open it, or run on one rank");
  }
}

template <class Work>
void NamingBlock(bool isOneOfMany, unsigned index, Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    if (!isOneOfMany) throw;
    Refuse("block " + std::to_string(index) + ": " + error.what());
  }
}

}  // namespace

FieldInput::FieldInput(Session& session, vtkInformation* input, const ArrayChoice& choice, const std::string& advice) {
  this->Data = vtk::TakeSmartPointer(vtkDataObject::GetData(input)->NewInstance());
  this->Data->ShallowCopy(vtkDataObject::GetData(input));
  if (!this->Data->IsA("vtkDataSet") && !this->Data->IsA("vtkCompositeDataSet"))
    Refuse(std::string("the input is a ") + this->Data->GetClassName() + ", not a grid or a mesh; " + advice);
  std::vector<Domain> domains = DomainsOf(this->Data);
  const auto pieces = Count(session, domains, [](vtkDataSet*) { return true; });
  const auto chosen = Count(session, domains, [&](vtkDataSet* piece) { return FindArray(piece, choice).Array; });
  const auto clouds = Count(session, domains, IsCloud);
  domains.resize(pieces.size());
  const size_t filled = pieces.size() - std::count(pieces.begin(), pieces.end(), 0);
  if (filled == 0) Refuse("the input has no points");
  if (!this->Data->IsA("vtkDataObjectTree") && this->Data->IsA("vtkCompositeDataSet") && pieces[0] > 1)
    Refuse("the input is AMR in " + std::to_string(pieces[0]) + " partitions; join them with Resample To Image");
  if (ProcessCount() > 1 && this->Data->IsA("vtkDataSet"))
    RefusePart(session, domains, input->Get(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT()));
  this->HasOtherBlocks = filled > 1;
  std::vector<size_t> thick[3];
  for (int axis = 0; axis < 3; ++axis)
    thick[axis] = Count(session, domains, [&](vtkDataSet* piece) { return IsThick(piece, axis); });

  for (size_t number = 0; number < domains.size(); ++number) {
    if (chosen[number] == 0) continue;
    Block& block = this->Blocks.emplace_back(Block{number, domains[number].FlatIndex, {}, {}});
    NamingBlock(this->HasOtherBlocks, block.FlatIndex, [&] {
      if (clouds[number] == pieces[number]) Refuse("the input is loose points, not a grid or a mesh; " + advice);
      for (size_t place = 0; place < domains[number].Pieces.size(); ++place) {
        vtkDataSet* piece = domains[number].Pieces[place];
        const FoundArray found = FindArray(piece, choice);
        // Such a piece is a face of another, and has none of the whole's cells.
        const auto isFlatter = [&](int axis) { return thick[axis][number] > 0 && !IsThick(piece, axis); };
        if (found.IsOnCells && (isFlatter(0) || isFlatter(1) || isFlatter(2))) continue;
        block.Places.push_back(place);
        if (!found.Array) Refuse("in one of its pieces, " + DescribeMissing(piece, choice));
        block.Pieces.emplace_back(piece, found, choice.Component);
        this->ArrayTimes.push_back(found.Array->GetMTime());
      }
    });
  }
  for (const Domain& domain : domains) {
    if (this->Blocks.empty() && !domain.Pieces.empty()) Refuse(DescribeMissing(domain.Pieces[0], choice));
  }
  CheckRanks(session);
}

std::string FieldInput::Run(const Job& job, int labelledPort, const std::vector<vtkDataObject*>& outputs) const {
  // A composite's shallow copy has blocks of its own, which share only their arrays.
  outputs[labelledPort]->ShallowCopy(this->Data);
  const std::vector<Domain> labelled = DomainsOf(outputs[labelledPort]);
  const bool areMany = this->Blocks.size() > 1;
  std::vector<std::vector<BlockResult>> parts(outputs.size());
  std::string status;
  for (size_t number = 0; number < this->Blocks.size(); ++number) {
    const Block& block = this->Blocks[number];
    NamingBlock(this->HasOtherBlocks, block.FlatIndex, [&] {
      std::vector<Scalars> pieces;
      for (const FieldBlock& piece : block.Pieces) pieces.push_back(piece.Describe());
      const auto results = job(number, {pieces.data(), pieces.size()});
      for (size_t piece = 0; piece < pieces.size(); ++piece)
        FillOutput(labelled[block.Domain].Pieces[block.Places[piece]], *results, labelledPort, piece);
      for (int port = 0; port < int(outputs.size()); ++port) {
        NameDevice(outputs[port], *results);
        if (port == labelledPort) continue;
        if (areMany) parts[port].push_back({vtk::TakeSmartPointer(outputs[port]->NewInstance()), block.FlatIndex});
        FillOutput(areMany ? parts[port].back().Data.Get() : outputs[port], *results, port);
      }
      status = std::string(results->status());
    });
  }
  for (size_t port = 0; port < outputs.size(); ++port) {
    if (!parts[port].empty()) JoinBlocks(parts[port], outputs[port]);
  }
  return areMany ? "Ran on " + std::to_string(this->Blocks.size()) + " blocks. The last: " + status : status;
}

}  // namespace thalweg
