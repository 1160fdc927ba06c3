#include "Domains.h"

#include <vtkDataObjectTree.h>
#include <vtkDataObjectTreeIterator.h>
#include <vtkSmartPointer.h>

namespace thalweg {
namespace {

// `index` is the node's flat index, and becomes that of the last node below it.
void Collect(vtkDataObject* node, bool isPartition, unsigned& index, std::vector<Domain>& domains) {
  auto* tree = vtkDataObjectTree::SafeDownCast(node);
  const bool hasPartitions = tree && tree->IsA("vtkPartitionedDataSet");
  if (!isPartition && (!tree || hasPartitions)) domains.push_back({index, {}});
  const auto add = [&](vtkDataObject* leaf, unsigned leafIndex) {
    auto* piece = vtkDataSet::SafeDownCast(leaf);
    if (!piece || piece->GetNumberOfPoints() == 0) return;
    if (domains.back().Pieces.empty()) domains.back().FlatIndex = leafIndex;
    domains.back().Pieces.push_back(piece);
  };
  if (tree) {
    const auto at = vtk::TakeSmartPointer(tree->NewTreeIterator());
    at->VisitOnlyLeavesOff();
    at->TraverseSubTreeOff();
    at->SkipEmptyNodesOff();
    for (at->InitTraversal(); !at->IsDoneWithTraversal(); at->GoToNextItem())
      Collect(at->GetCurrentDataObject(), isPartition || hasPartitions, ++index, domains);
  } else {
    for (vtkDataObject* leaf : vtkCompositeDataSet::GetDataSets<vtkDataObject>(node)) add(leaf, index);
  }
}

}  // namespace

std::vector<Domain> DomainsOf(vtkDataObject* data) {
  std::vector<Domain> domains;
  unsigned index = 0;
  Collect(data, false, index, domains);
  return domains;
}

}  // namespace thalweg
