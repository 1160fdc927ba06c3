// Describes VTK's data objects to the core, as they are. The core decides what to make of them.
#pragma once

#include <vtkAbstractArray.h>
#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkGenericCell.h>
#include <vtkNew.h>
#include <vtkSmartPointer.h>

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

// An object and, if it is a composite, all below it, by flat index. Each comes with its number of children. Gaps are
// null.
std::vector<std::pair<vtkDataObject*, size_t>> NodesOf(vtkDataObject* data);

// All that it returns is valid while it lives.
class DataSets {
public:
  // `attribute` says which arrays count as the active scalars.
  DataSets(vtkDataObject* data, bool hasCells, int attribute);

  rust::Slice<const ThalwegDataSet> Described() const { return {this->Sets.data(), this->Sets.size()}; }
  rust::Slice<const uint8_t> Values(size_t set, size_t column);
  rust::Slice<const int64_t> Cut(size_t set, size_t cell);

  vtkSmartPointer<vtkDataObject> Data;

private:
  struct Node {
    vtkDataObject* Object;
    std::vector<vtkAbstractArray*> Arrays;
    std::vector<ThalwegColumn> Columns;
    std::deque<std::vector<const char*>> ComponentNames;
    std::vector<double> Axes;
    std::vector<uint8_t> Types;
    // Empty if VTK has the cells in one list.
    std::vector<int64_t> Offsets, Connectivity;
  };

  void DescribeArrays(Node& node, int attribute);
  void DescribeCells(vtkDataSet* mesh, Node& node, ThalwegDataSet& set);
  // The values one after another, in a copy if they are of another type or layout.
  const void* Plain(vtkDataArray* array, int type);

  std::deque<Node> Nodes;
  std::vector<ThalwegDataSet> Sets;
  std::map<std::pair<vtkDataArray*, int>, vtkSmartPointer<vtkDataArray>> Copies;
  std::deque<std::string> Texts;
  vtkNew<vtkGenericCell> Cell;
  std::vector<int64_t> Pieces;
};

}  // namespace thalweg
