// Gathers every detection that the tracker's connections hold, over all their time steps.
#pragma once

#include <vtkAlgorithm.h>
#include <vtkDoubleArray.h>
#include <vtkImageData.h>
#include <vtkPolyData.h>

#include <functional>
#include <optional>

#include "DetectedParticles.h"
#include "Rows.h"
#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

class ParticleInput {
public:
  struct Reader {
    std::string FrameArray, KindArray, ImageArray;
    // Hears the share that is done, and may throw.
    std::function<void(double)> Proceed;
    // Gives the particles of an image. Without it images count as empty.
    std::function<vtkSmartPointer<vtkPolyData>(const Exposure&)> Detect;
  };

  // Updates the filter's producers, step by step, or throws. No image is kept. Each of the session's ranks reads
  // its piece and detects in some of the images, and rank 0 gets all rows.
  ParticleInput(vtkAlgorithm* filter, Session& session, const Reader& reader);

  // The time steps of a filter's input, if that is one time series.
  static std::vector<double> SeriesOf(vtkAlgorithm* filter);

  // Valid for as long as this is.
  Particles Describe() const;

  // The rows of a time step or a connection.
  std::vector<int32_t> RowsOfStep(size_t step) const;

  // Not finite where the input's are not.
  vtkSmartPointer<vtkDoubleArray> Points;
  std::vector<Column> Columns;
  // Whether the coordinates are among the columns.
  bool IsTable = false;
  // How many of the steps were images.
  size_t Images = 0;
  // Whether any was a curvilinear grid, which is what Transform makes of an image.
  bool HasGrids = false;

private:
  // The rows of one block.
  struct Part {
    size_t Step;
    bool IsTable;
    Rows Arrays, Points;
  };

  void AddStep(vtkDataObject* data, double time, bool mayChange, Session& session, const Reader& reader);
  void AddBlock(vtkDataObject* block, size_t step, bool mayChange);
  void DetectHanded(const Reader& reader);
  void GatherParts(Session& session);
  void JoinParts();
  void CountRows(vtkIdType count);
  void FindClock(const std::string& frameArray);
  void FindKinds(const std::string& kindArray);

  std::vector<Part> Parts;
  // The step of the image that the ranks have handed to this one.
  std::optional<size_t> HandedStep;
  vtkIdType Count = 0;
  std::vector<size_t> StepSizes;
  std::vector<double> StepTimes;
  vtkSmartPointer<vtkDoubleArray> Frames, Times, Kinds;
  bool ColumnsRule = false;
};

}  // namespace thalweg
