#include "FieldInput.h"

#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataObjectTree.h>
#include <vtkDataObjectTreeIterator.h>
#include <vtkFieldData.h>
#include <vtkInformation.h>
#include <vtkPolyData.h>

#include "JoinBlocks.h"
#include "Outputs.h"
#include "Refusals.h"

namespace thalweg {
namespace {

struct Leaf {
  vtkDataSet* Data;
  unsigned FlatIndex;
};

// The data sets that have points.
std::vector<Leaf> LeavesOf(vtkDataObject* data) {
  std::vector<Leaf> leaves;
  const auto add = [&](vtkDataObject* leaf, unsigned index) {
    auto* set = vtkDataSet::SafeDownCast(leaf);
    if (set && set->GetNumberOfPoints() > 0) leaves.push_back({set, index});
  };
  add(data, 0);
  if (auto* composite = vtkCompositeDataSet::SafeDownCast(data)) {
    const auto at = vtk::TakeSmartPointer(composite->NewIterator());
    for (at->InitTraversal(); !at->IsDoneWithTraversal(); at->GoToNextItem())
      add(at->GetCurrentDataObject(), at->GetCurrentFlatIndex());
  }
  return leaves;
}

// Blocks are separate domains, but partitions are parts of one.
void RefusePartitions(vtkDataObject* data) {
  auto* tree = vtkDataObjectTree::SafeDownCast(data);
  if (tree && !tree->IsA("vtkPartitionedDataSet")) {
    const auto at = vtk::TakeSmartPointer(tree->NewTreeIterator());
    at->VisitOnlyLeavesOff();
    at->TraverseSubTreeOff();
    for (at->InitTraversal(); !at->IsDoneWithTraversal(); at->GoToNextItem())
      RefusePartitions(at->GetCurrentDataObject());
  } else if (const size_t count = LeavesOf(data).size(); count > 1) {
    Refuse("the input is split into " + std::to_string(count) +
           " partitions, whose seams would be false boundaries; join them with Merge Blocks or Resample To Image");
  }
}

bool IsCloud(vtkDataSet* data) {
  if (auto* polyData = vtkPolyData::SafeDownCast(data)) return polyData->GetNumberOfVerts() == data->GetNumberOfCells();
  return data->IsA("vtkUnstructuredGrid") && data->GetMaxCellSize() < 2;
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

FieldInput::FieldInput(vtkInformation* input, const ArrayChoice& choice, const std::string& advice) {
  RefusePieces(input, "whose seams would be false boundaries");
  this->Data = vtk::TakeSmartPointer(vtkDataObject::GetData(input)->NewInstance());
  this->Data->ShallowCopy(vtkDataObject::GetData(input));
  if (!this->Data->IsA("vtkDataSet") && !this->Data->IsA("vtkCompositeDataSet"))
    Refuse(std::string("the input is a ") + this->Data->GetClassName() + ", not a grid or a mesh; " + advice);
  RefusePartitions(this->Data);
  const std::vector<Leaf> leaves = LeavesOf(this->Data);
  if (leaves.empty()) Refuse("the input has no points");
  for (size_t number = 0; number < leaves.size(); ++number) {
    const Leaf& leaf = leaves[number];
    const FoundArray found = FindArray(leaf.Data, choice);
    if (!found.Array) continue;
    NamingBlock(leaves.size() > 1, leaf.FlatIndex, [&] {
      if (IsCloud(leaf.Data)) Refuse("the input is loose points, not a grid or a mesh; " + advice);
      this->Blocks.emplace_back(leaf.Data, found, choice.Component);
    });
    this->Places.push_back({number, leaf.FlatIndex});
    this->ArrayTimes.push_back(found.Array->GetMTime());
  }
  if (this->Blocks.empty()) Refuse(DescribeMissing(leaves[0].Data, choice));
}

std::string FieldInput::Run(const Job& job, int labelledPort, const std::vector<vtkDataObject*>& outputs) const {
  // A composite's shallow copy has blocks of its own, which share only their arrays.
  outputs[labelledPort]->ShallowCopy(this->Data);
  const std::vector<Leaf> leaves = LeavesOf(outputs[labelledPort]);
  const bool areMany = this->Blocks.size() > 1;
  std::vector<std::vector<BlockResult>> parts(outputs.size());
  std::string status;
  for (size_t block = 0; block < this->Blocks.size(); ++block) {
    const Place& place = this->Places[block];
    NamingBlock(leaves.size() > 1, place.FlatIndex, [&] {
      const auto results = job(block, this->Blocks[block].Describe());
      for (int port = 0; port < int(outputs.size()); ++port) {
        vtkDataObject* target = port == labelledPort ? leaves[place.Number].Data : outputs[port];
        if (areMany && port != labelledPort) {
          parts[port].push_back({vtk::TakeSmartPointer(target->NewInstance()), place.FlatIndex});
          target = parts[port].back().Data;
        }
        FillOutput(target, *results, port);
        outputs[port]->GetFieldData()->AddArray(target->GetFieldData()->GetAbstractArray("Device"));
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
