// The domains in a data object. Blocks are domains of their own, but partitions are the pieces of one.
#pragma once

#include <vtkDataSet.h>

#include <vector>

namespace thalweg {

struct Domain {
  // Of its first piece, if it has one.
  unsigned FlatIndex;
  // Those on this rank that have points.
  std::vector<vtkDataSet*> Pieces;
};

// Empty ones too, so that each has the same place on all ranks.
std::vector<Domain> DomainsOf(vtkDataObject* data);

}  // namespace thalweg
