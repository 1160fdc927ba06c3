// Prints the median seconds of a filter's Update. main.rs calls it as
//   time_filter auto|cpu REPEAT JOB labels|geometry FILE [NX NY NZ uint8|float32|torus]

#include <vtkDoubleArray.h>
#include <vtkGPUMorseSmaleComplex.h>
#include <vtkImageData.h>
#include <vtkLogger.h>
#include <vtkPersistenceSimplify.h>
#include <vtkPointData.h>
#include <vtkSOMParticleTracker.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <iostream>

namespace {

// As in inputs.rs.
vtkSmartPointer<vtkDataObject> TorusOf(vtkImageData* square) {
  const vtkIdType size = square->GetDimensions()[0];
  auto torus = vtkSmartPointer<vtkPolyData>::New();
  torus->SetPoints(vtkNew<vtkPoints>());
  torus->SetPolys(vtkNew<vtkCellArray>());
  for (vtkIdType n = 0; n < size * size; ++n) {
    const double around = 2 * M_PI * (n % size) / size, over = 2 * M_PI * (n / size) / size, reach = 3 + std::cos(over);
    torus->GetPoints()->InsertNextPoint(reach * std::cos(around), reach * std::sin(around), std::sin(over));
    const auto corner = [&](int bits) { return (n + bits % 2) % size + (n / size + bits / 2) % size * size; };
    torus->GetPolys()->InsertNextCell({corner(0), corner(1), corner(3)});
    torus->GetPolys()->InsertNextCell({corner(0), corner(3), corner(2)});
  }
  torus->GetPointData()->ShallowCopy(square->GetPointData());
  return torus;
}

vtkSmartPointer<vtkDataObject> ReadImage(char** words) {
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetDimensions(std::stoi(words[1]), std::stoi(words[2]), std::stoi(words[3]));
  image->AllocateScalars(std::string(words[4]) == "uint8" ? VTK_UNSIGNED_CHAR : VTK_FLOAT, 1);
  std::ifstream(words[0]).read(static_cast<char*>(image->GetScalarPointer()),
                               image->GetNumberOfPoints() * image->GetScalarSize());
  if (std::string(words[4]) == "torus") return TorusOf(image);
  return image;
}

vtkSmartPointer<vtkDataObject> ReadParticles(const char* path) {
  auto cloud = vtkSmartPointer<vtkPolyData>::New();
  vtkNew<vtkDoubleArray> frames;
  frames->SetName("frame");
  cloud->GetPointData()->AddArray(frames);
  cloud->SetPoints(vtk::TakeSmartPointer(vtkPoints::New(VTK_DOUBLE)));
  std::ifstream file(path);
  for (double row[4]; file.read(reinterpret_cast<char*>(row), sizeof(row));) {
    cloud->GetPoints()->InsertNextPoint(row);
    frames->InsertNextValue(row[3]);
  }
  return cloud;
}

vtkSmartPointer<vtkThalwegAlgorithm> NewFilter(const std::string& job, bool hasGeometry) {
  if (job == "track") return vtkSmartPointer<vtkSOMParticleTracker>::New();
  vtkSmartPointer<vtkMorseSmaleAlgorithm> filter = vtkSmartPointer<vtkGPUMorseSmaleComplex>::New();
  if (job != "complex") {
    const auto simplify = vtkSmartPointer<vtkPersistenceSimplify>::New();
    simplify->SetSimplifiedField(hasGeometry);
    filter = simplify;
  }
  filter->SetAscending1Separatrices(hasGeometry);
  filter->SetDescending1Separatrices(hasGeometry);
  filter->SetSaddleConnectors(hasGeometry);
  filter->SetMorseSmaleComplexSegmentation(hasGeometry);
  return filter;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 6 || argc != (std::string(argv[3]) == "track" ? 6 : 10)) return 2;
  vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_WARNING);
  const std::string job = argv[3];
  const auto input = job == "track" ? ReadParticles(argv[5]) : ReadImage(argv + 5);
  const auto filter = NewFilter(job, std::string(argv[4]) == "geometry");
  filter->SetDevice(std::string(argv[1]) == "cpu" ? vtkThalwegAlgorithm::DEVICE_CPU : vtkThalwegAlgorithm::DEVICE_AUTO);
  filter->SetInputData(input);
  filter->Update();

  std::vector<double> seconds;
  for (int round = 0; round < std::max(1, std::stoi(argv[2])); ++round) {
    if (job == "new threshold") {
      vtkPersistenceSimplify::SafeDownCast(filter)->SetThreshold(round % 2 ? 0.05 : 0.045);
    } else {
      input->Modified();
    }
    const auto start = std::chrono::steady_clock::now();
    filter->Update();
    seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(seconds.begin(), seconds.end());
  std::cout << seconds[seconds.size() / 2] << "\n";
  return filter->GetErrorCode() != 0;
}
