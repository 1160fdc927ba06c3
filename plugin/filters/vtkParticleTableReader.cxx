#include "vtkParticleTableReader.h"

#include <vtkCellArray.h>
#include <vtkDoubleArray.h>
#include <vtkErrorCode.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringArray.h>
#include <vtkTypeInt64Array.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "thalweg/src/ffi/reader.rs.h"

namespace {

using Pipeline = vtkStreamingDemandDrivenPipeline;

// A stretch of rows.
struct Step {
  size_t First, Count;
};

template <typename Array>
vtkSmartPointer<Array> NewArray(size_t tuples, int components = 1) {
  auto array = vtkSmartPointer<Array>::New();
  array->SetNumberOfComponents(components);
  if (!array->SetNumberOfValues(vtkIdType(tuples) * components)) throw std::bad_alloc();
  return array;
}

template <typename Array, typename Value>
vtkSmartPointer<Array> CopyOf(rust::Slice<const Value> values, Step step, int components = 1) {
  auto array = NewArray<Array>(step.Count, components);
  std::copy_n(values.data() + step.First * components, step.Count * components, array->GetPointer(0));
  return array;
}

vtkSmartPointer<vtkAbstractArray> CopyOf(const thalweg::ColumnView& column, Step step) {
  if (column.kind == thalweg::ColumnKind::Integers) return CopyOf<vtkTypeInt64Array>(column.integers, step);
  if (column.kind == thalweg::ColumnKind::Doubles) return CopyOf<vtkDoubleArray>(column.doubles, step);
  const auto texts = NewArray<vtkStringArray>(step.Count);
  for (size_t row = 0; row < step.Count; ++row) texts->SetValue(row, std::string(column.texts[step.First + row]));
  return texts;
}

void Fill(vtkPolyData* cloud, const thalweg::ParticleTable& table, Step step) {
  cloud->SetPoints(vtkNew<vtkPoints>());
  cloud->GetPoints()->SetData(CopyOf<vtkDoubleArray>(table.coordinates(), step, 3));
  const auto counting = NewArray<vtkTypeInt64Array>(step.Count);
  std::iota(counting->Begin(), counting->End(), 0);
  cloud->SetVerts(vtkNew<vtkCellArray>());
  cloud->GetVerts()->SetData(1, counting);
  for (size_t place = 0; place < table.column_count(); ++place) {
    const thalweg::ColumnView column = table.column(place);
    const auto array = CopyOf(column, step);
    array->SetName(std::string(column.name).c_str());
    cloud->GetPointData()->AddArray(array);
  }
}

}  // namespace

vtkStandardNewMacro(vtkParticleTableReader);

struct vtkParticleTableReader::Cache {
  // The state of the properties at the last read.
  vtkMTimeType Time = 0;
  // Or else the reason that there is none.
  std::optional<rust::Box<thalweg::ParticleTable>> Table;
  std::string Failure;
  bool IsReported = false;
};

vtkParticleTableReader::vtkParticleTableReader() : Kept(std::make_unique<Cache>()) { this->SetNumberOfInputPorts(0); }

vtkParticleTableReader::~vtkParticleTableReader() = default;

void vtkParticleTableReader::AddFileName(const char* name) {
  if (name && *name) this->FileNames.emplace_back(name);
  this->Modified();
}

void vtkParticleTableReader::RemoveAllFileNames() {
  this->FileNames.clear();
  this->Modified();
}

void vtkParticleTableReader::SetFileName(const char* name) {
  this->RemoveAllFileNames();
  this->AddFileName(name);
}

int vtkParticleTableReader::CanReadFile(const char* name) { return name && thalweg::is_particle_table(name); }

void vtkParticleTableReader::Read() {
  Cache& kept = *this->Kept;
  if (kept.Time == this->GetMTime()) return;
  kept = {};
  kept.Time = this->GetMTime();
  try {
    const auto lossy = [](const std::string& name) { return rust::String::lossy(name); };
    const thalweg::ReaderSettings settings = {{lossy(this->XColumn), lossy(this->YColumn), lossy(this->ZColumn),
                                               lossy(this->FrameColumn), lossy(this->TimeColumn)},
                                              this->DecimalMark};
    kept.Table = thalweg::read_particle_table(this->FileNames, settings);
    this->Status = std::string((*kept.Table)->status());
  } catch (const std::exception& error) {
    kept.Failure = error.what();
    this->Status = "Failed: " + kept.Failure;
  }
}

// The GUI calls this before Apply, when columns cannot have been chosen yet. So a failure waits for RequestData.
int vtkParticleTableReader::RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) {
  vtkInformation* output = outputs->GetInformationObject(0);
  output->Remove(Pipeline::TIME_STEPS());
  output->Remove(Pipeline::TIME_RANGE());
  if (this->FileNames.size() < 2) return 1;
  this->Read();
  std::vector<double> times(this->Kept->Table ? (*this->Kept->Table)->steps().size() : 0);
  if (times.size() < 2) return 1;
  std::iota(times.begin(), times.end(), 0);
  const double range[] = {times.front(), times.back()};
  output->Set(Pipeline::TIME_STEPS(), times.data(), int(times.size()));
  output->Set(Pipeline::TIME_RANGE(), range, 2);
  return 1;
}

// Failure returns 1 as well, or the executive would add an error of its own.
int vtkParticleTableReader::RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) {
  this->Read();
  Cache& kept = *this->Kept;
  const bool isNews = !std::exchange(kept.IsReported, true);
  this->ErrorCode = kept.Table ? vtkErrorCode::NoError : vtkErrorCode::FileFormatError;
  if (!kept.Table) {
    if (isNews) vtkErrorMacro(<< kept.Failure);
    return 1;
  }
  const thalweg::ParticleTable& table = **kept.Table;
  for (const rust::String& warning : table.warnings()) {
    if (isNews) vtkWarningMacro(<< std::string(warning));
  }

  const auto sizes = table.steps();
  const double time = outputs->GetInformationObject(0)->Get(Pipeline::UPDATE_TIME_STEP());
  // The last step that has begun, with a margin for a time that was rounded.
  const size_t step = time > 0 ? size_t(std::min(time + 1e-4, double(sizes.size() - 1))) : 0;
  vtkPolyData* cloud = vtkPolyData::GetData(outputs);
  try {
    Fill(cloud, table, {std::accumulate(sizes.data(), sizes.data() + step, size_t(0)), sizes[step]});
    if (sizes.size() > 1) cloud->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(), double(step));
  } catch (const std::bad_alloc&) {
    cloud->Initialize();
    this->ErrorCode = vtkErrorCode::UserError;
    vtkErrorMacro("out of host memory");
  }
  return 1;
}

void vtkParticleTableReader::PrintSelf(ostream& os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  for (const std::string& name : this->FileNames) os << indent << "FileName: " << name << "\n";
  os << indent << "Columns: " << this->XColumn << ", " << this->YColumn << ", " << this->ZColumn << ", "
     << this->FrameColumn << ", " << this->TimeColumn << "\n"
     << indent << "DecimalMark: " << this->DecimalMark << "\n"
     << indent << "Status: " << this->Status << "\n";
}
