// The filters in plain VTK pipelines. Usage: pipeline_test cpu|gpu

#include <vtkBitArray.h>
#include <vtkErrorCode.h>
#include <vtkExecutive.h>
#include <vtkGPUMorseSmaleComplex.h>
#include <vtkInformation.h>
#include <vtkLogger.h>
#include <vtkPersistenceSimplify.h>
#include <vtkSOMParticleTracker.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <thread>

#include "checks.h"
#include "layouts.h"
#include "scarcity.h"

namespace {

using Complex = vtkGPUMorseSmaleComplex;

std::string DeviceName;

vtkSmartPointer<Complex> ComplexOf(vtkDataSet* data, const std::string& device = DeviceName) {
  auto filter = vtkSmartPointer<Complex>::New();
  filter->SetDevice(device == "gpu" ? Complex::DEVICE_GPU : Complex::DEVICE_CPU);
  filter->SetInputData(data);
  return filter;
}

std::string FreshBytes(vtkDataSet* data) {
  const auto filter = ComplexOf(data, "cpu");
  filter->Update();
  return BytesOf(filter);
}

// Two periods of three cosines, from trough to trough: 3 minima and 2 maxima along each axis.
void CosinesHaveTheKnownComplex() {
  const auto wave = [](int n) { return -std::round(1000 * std::cos(n * M_PI / 4)); };
  const auto filter = ComplexOf(MakeImage(17, [&](int x, int y, int z) { return wave(x) + wave(y) + wave(z); }));
  filter->Update();
  CHECK(CountsByIndex(filter->GetOutput()) == std::vector<int>({27, 54, 36, 8}));
  CHECK(filter->GetOutput(Complex::ARCS)->GetNumberOfLines() == 2 * 54 + 4 * 36 + 6 * 8);
  CHECK(filter->GetOutput(Complex::SEPARATRICES_1)->GetNumberOfLines() == 2 * 54 + 4 * 36 + 6 * 8);
  for (int port = 0; port <= Complex::ARCS; ++port) CHECK(DeviceOf(filter->GetOutputDataObject(port)) == DeviceName);
  CHECK(std::string(filter->GetStatus()).find(DeviceName == "gpu" ? "the GPU" : "the CPU") != std::string::npos);
}

void AGridOfOneCellTypeIsLikeAnyOther() {
  const auto listed = ComplexOf(MakeTriangles(12, false)), implicit = ComplexOf(MakeTriangles(12, true));
  for (const auto& filter : {listed, implicit}) filter->Update();
  const auto counts = CountsByIndex(implicit->GetOutput());
  CHECK(counts[0] - counts[1] + counts[2] == 1 && counts[2] > 5);
  // The labelled output has the input's own array, whose layout BytesOf cannot read.
  for (const auto& filter : {listed, implicit})
    filter->GetOutputDataObject(Complex::SEGMENTATION)->GetAttributes(vtkDataObject::POINT)->RemoveArray("f");
  CHECK(BytesOf(implicit) == BytesOf(listed));
}

void OutputsOutliveTheFilter() {
  const auto image = MakeNoise(48, 1);
  auto filter = ComplexOf(image);
  filter->Update();
  const vtkSmartPointer<vtkPolyData> arcs = filter->GetOutput(Complex::ARCS);
  const auto counts = CountsByIndex(arcs);
  // Port 0 shares these arrays. Another run would reuse their memory if they had been given back.
  filter = ComplexOf(MakeNoise(48, 2));
  filter->Update();
  CHECK(CountsByIndex(arcs) == counts && CountsByIndex(filter->GetOutput()) != counts);
  // Growing a lent array moves it to VTK's own memory.
  arcs->GetPointData()->GetArray("CellDimension")->InsertNextTuple1(0);
  CHECK(CountsByIndex(arcs) == counts);
  CHECK(image->GetPointData()->GetNumberOfArrays() == 1 && image->GetFieldData()->GetNumberOfArrays() == 0);
}

void AbortsHalfWayAndRunsAgain() {
  const auto image = MakeNoise(24, 3);
  const auto filter = ComplexOf(image);
  bool aborts = true;
  int errors = 0;
  std::vector<double> progress;
  Observe(filter, vtkCommand::ErrorEvent, [&](void*) { ++errors; });
  Observe(filter, vtkCommand::ProgressEvent, [&](void* fraction) {
    progress.push_back(*static_cast<double*>(fraction));
    if (aborts && progress.back() >= 0.5) filter->SetAbortExecute(true);
  });
  filter->Update();
  CHECK(filter->GetOutput()->GetNumberOfPoints() == 0 && std::string(filter->GetStatus()) == "Aborted");
  aborts = false;
  progress.clear();
  filter->SetAbortExecute(false);
  filter->Update();
  CHECK(errors == 0 && BytesOf(filter) == FreshBytes(image));
  CHECK(progress.size() > 8 && std::is_sorted(progress.begin(), progress.end()) && progress.back() == 1);
}

void FailureIsOneErrorAndCanBeMended() {
  const auto image = MakeNoise(8, 4);
  const auto filter = ComplexOf(image);
  std::vector<std::string> errors;
  Observe(filter, vtkCommand::ErrorEvent, [&](void* text) { errors.emplace_back(static_cast<char*>(text)); });
  filter->Update();
  filter->SetGradient(7);
  filter->Update();
  CHECK(errors.size() == 1 && errors[0].find("Gradient is 7") != std::string::npos);
  CHECK(filter->GetErrorCode() != vtkErrorCode::NoError && BytesOf(filter).empty());
  filter->SetGradient(Complex::STEERED);
  filter->Update();
  CHECK(filter->GetErrorCode() == vtkErrorCode::NoError && BytesOf(filter) == FreshBytes(image));
}

void MemoryReturns() {
  const auto image = MakeNoise(40, 5);
  const std::string expected = FreshBytes(image);
  long settled = 0;
  for (int round = 0; round < 50; ++round) {
    if (round == 10) settled = ResidentMebibytes();
    const auto filter = ComplexOf(image);
    filter->Update();
    CHECK(BytesOf(filter) == expected);
  }
  // Forty leaked results would be several hundred MiB.
  CHECK(expected.size() > (10 << 20) && ResidentMebibytes() < settled + 40);
}

void TwoFiltersRunOnTwoThreads() {
  bool isRight[2] = {};
  const auto work = [&](int number) {
    const auto image = MakeNoise(32, 6 + number);
    const std::string expected = FreshBytes(image);
    const auto filter = ComplexOf(image);
    isRight[number] = true;
    for (int round = 0; round < 10; ++round) {
      image->Modified();
      filter->Update();
      isRight[number] &= BytesOf(filter) == expected;
    }
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  CHECK(isRight[0] && isRight[1]);
}

vtkSmartPointer<vtkPersistenceSimplify> SimplifyOf(vtkAlgorithmOutput* input, int device) {
  auto filter = vtkSmartPointer<vtkPersistenceSimplify>::New();
  filter->SetInputConnection(input);
  filter->SetDevice(device);
  filter->SetThreshold(0.3);
  return filter;
}

void SimplifyFollowsTheComplexUnlessToldOtherwise() {
  const auto complex = ComplexOf(MakeNoise(24, 8));
  const auto following = SimplifyOf(complex->GetOutputPort(Complex::ARCS), Complex::DEVICE_AUTO);
  const auto onCpu = SimplifyOf(complex->GetOutputPort(), Complex::DEVICE_CPU);
  const auto bare = SimplifyOf(complex->GetInputConnection(0, 0), complex->GetDevice());
  for (const auto& filter : {following, onCpu, bare}) filter->Update();
  CHECK(DeviceOf(following->GetOutput()) == DeviceName && DeviceOf(onCpu->GetOutput()) == "cpu");
  CHECK(BytesOf(following) == BytesOf(onCpu) && BytesOf(following) == BytesOf(bare));
  CHECK(following->GetOutput()->GetNumberOfPoints() > 1);
  CHECK(following->GetOutput()->GetNumberOfPoints() < complex->GetOutput()->GetNumberOfPoints());
}

void AnAbortedSimplificationIsNeverCached() {
  const auto complex = ComplexOf(MakeNoise(16, 9));
  const auto fresh = SimplifyOf(complex->GetInputConnection(0, 0), complex->GetDevice());
  fresh->Update();
  for (const std::string stage : {"gradient", "saddle pairs", "saddle arcs", "detours", "simplified field"}) {
    const auto filter = SimplifyOf(complex->GetInputConnection(0, 0), complex->GetDevice());
    Observe(filter, vtkCommand::ProgressEvent, [&](void*) {
      if (filter->GetProgressText() && filter->GetProgressText() == stage) filter->SetAbortExecute(true);
    });
    filter->Update();
    CHECK(std::string(filter->GetStatus()) == "Aborted" && BytesOf(filter).empty());
    filter->RemoveAllObservers();
    filter->SetAbortExecute(false);
    filter->Update();
    CHECK(BytesOf(filter) == BytesOf(fresh));
  }
}

// Frames of 500 points, which move along x by three spacings.
vtkSmartPointer<vtkSOMParticleTracker> TrackerOfDrift(int frames) {
  auto filter = vtkSmartPointer<vtkSOMParticleTracker>::New();
  filter->SetDevice(DeviceName == "gpu" ? Complex::DEVICE_GPU : Complex::DEVICE_CPU);
  for (int frame = 0; frame < frames; ++frame) {
    std::mt19937 random(1);
    vtkNew<vtkPolyData> cloud;
    cloud->SetPoints(vtkNew<vtkPoints>());
    for (int n = 0; n < 500; ++n)
      cloud->GetPoints()->InsertNextPoint(random() % 10000 + 700 * frame, random() % 10000, 0);
    filter->AddInputData(cloud);
  }
  return filter;
}

void TheTrackerAbortsAndThenFollowsADrift() {
  const auto filter = TrackerOfDrift(4);
  Observe(filter, vtkCommand::ProgressEvent, [&](void* fraction) {
    if (*static_cast<double*>(fraction) > 0.5) filter->SetAbortExecute(true);
  });
  filter->Update();
  CHECK(std::string(filter->GetStatus()) == "Aborted" && BytesOf(filter).empty());
  filter->RemoveAllObservers();
  filter->SetAbortExecute(false);
  filter->UpdateTimeStep(2);
  vtkPolyData *lines = filter->GetOutput(), *particles = filter->GetOutput(vtkSOMParticleTracker::PARTICLES);
  const double* speeds = lines->GetPointData()->GetArray("Velocity")->GetRange(-1);
  CHECK(lines->GetNumberOfLines() == 500 && lines->GetNumberOfPoints() == 2000 && speeds[0] == 700 && speeds[1] == 700);
  CHECK(particles->GetNumberOfPoints() == 500 && particles->GetPointData()->GetArray("Frame")->GetTuple1(0) == 2);
  CHECK(DeviceOf(lines) == DeviceName);
}

void TheTrackerRefusesPieces() {
  const auto filter = TrackerOfDrift(2);
  std::string errors;
  Observe(filter, vtkCommand::ErrorEvent, [&](void* text) { errors += static_cast<char*>(text); });
  filter->UpdatePiece(0, 2, 0);
  CHECK(errors.find("2 MPI ranks") != std::string::npos && BytesOf(filter).empty());
}

// Updates `filter`, which must fail with one error and empty outputs.
void CheckRunsOutOfMemory(vtkThalwegAlgorithm* filter, double time = 0) {
  std::vector<std::string> errors;
  Observe(filter, vtkCommand::ErrorEvent, [&](void* text) { errors.emplace_back(static_cast<char*>(text)); });
  filter->UpdateTimeStep(time);
  filter->RemoveAllObservers();
  CHECK(errors.size() == 1 && errors[0].find("out of host memory") != std::string::npos);
  CHECK(std::string(filter->GetStatus()) == "Failed: out of host memory");
  CHECK(filter->GetErrorCode() != vtkErrorCode::NoError && BytesOf(filter).empty());
}

// The core asks for bits as bytes, and for points as doubles. Neither array is ever touched, so they cost nothing.
void AnInputThatCannotBeCopiedIsAnError() {
  const auto image = MakeNoise(2, 0);
  const auto mesh = MakeTriangles(3, false);
  vtkNew<vtkBitArray> bits;
  bits->SetNumberOfValues(640 * 640 * 640);
  image->SetDimensions(640, 640, 640);
  image->GetPointData()->SetScalars(bits);
  mesh->GetPoints()->SetNumberOfPoints(10 << 20);
  for (const auto& filter : {ComplexOf(image, "cpu"), ComplexOf(mesh, "cpu")}) {
    {
      const AddressLimit limit(100);
      CheckRunsOutOfMemory(filter);
    }
    filter->SetInputData(MakeNoise(8, 4));
    filter->Update();
    CHECK(BytesOf(filter) == FreshBytes(MakeNoise(8, 4)));
  }
}

void AnObserverThatRunsOutOfMemoryIsAnError() {
  for (const auto event : {vtkCommand::ProgressEvent, vtkCommand::WarningEvent}) {
    const auto filter = ComplexOf(MakeNoise(8, 4));
    filter->SetMaximumGeometrySize(5);
    Observe(filter, vtkCommand::WarningEvent, [](void*) {});
    // The executive's own progress events have no text.
    Observe(filter, event, [&](void*) {
      if (filter->GetProgressText()) throw std::bad_alloc();
    });
    CheckRunsOutOfMemory(filter);
  }
}

void TheTrackerNeverShowsPartOfAResult() {
  const auto filter = TrackerOfDrift(3);
  const auto lines = ScarcePolyData::Make();
  filter->GetExecutive()->SetOutputData(0, lines);
  CheckRunsOutOfMemory(filter);
  lines->IsScarce = false;
  // A series holds another step after a run than before it, so a new time does not count as the same request.
  filter->GetInputDataObject(0, 0)->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(), 2);
  CheckRunsOutOfMemory(filter, 1);
  filter->Modified();
  filter->UpdateTimeStep(1);
  CHECK(filter->GetOutput()->GetNumberOfLines() == 500);
}

}  // namespace

#define TEST(name) {#name, name}

int main(int argc, char** argv) {
  DeviceName = argc == 2 ? argv[1] : "";
  if (DeviceName != "cpu" && DeviceName != "gpu") {
    std::cerr << "usage: pipeline_test cpu|gpu\n";
    return 2;
  }
  vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_WARNING);
  const std::pair<const char*, void (*)()> tests[] = {
      TEST(CosinesHaveTheKnownComplex),
      TEST(AGridOfOneCellTypeIsLikeAnyOther),
      TEST(OutputsOutliveTheFilter),
      TEST(AbortsHalfWayAndRunsAgain),
      TEST(FailureIsOneErrorAndCanBeMended),
      TEST(MemoryReturns),
      TEST(TwoFiltersRunOnTwoThreads),
      TEST(SimplifyFollowsTheComplexUnlessToldOtherwise),
      TEST(AnAbortedSimplificationIsNeverCached),
      TEST(TheTrackerAbortsAndThenFollowsADrift),
      TEST(TheTrackerRefusesPieces),
      TEST(AnInputThatCannotBeCopiedIsAnError),
      TEST(AnObserverThatRunsOutOfMemoryIsAnError),
      TEST(TheTrackerNeverShowsPartOfAResult),
  };
  int failures = 0;
  for (const auto& [name, test] : tests) {
    try {
      test();
      std::cout << name << " on the " << DeviceName << " ... ok\n";
    } catch (const std::exception& error) {
      std::cout << name << " on the " << DeviceName << " ... FAILED, " << error.what() << "\n";
      ++failures;
    }
  }
  return failures > 0;
}
