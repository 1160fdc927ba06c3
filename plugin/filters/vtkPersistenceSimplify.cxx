#include "vtkPersistenceSimplify.h"

#include <vtkCompositeDataSet.h>
#include <vtkInformation.h>
#include <vtkInformationDoubleVectorKey.h>
#include <vtkInformationIntegerVectorKey.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <stdexcept>

#include "FieldInput.h"

vtkStandardNewMacro(vtkPersistenceSimplify);

namespace {

// The filter whose input is the true source of `filter`'s. ParaView puts a vtkPVPostFilter after every port.
vtkAlgorithm* FirstConsumer(vtkAlgorithm* filter) {
  vtkAlgorithm* producer = filter->GetInputAlgorithm();
  return producer && producer->IsA("vtkPVPostFilter") ? producer : filter;
}

// Only the connection can vouch for a complex. A handle on the data would survive filters that change the values.
vtkMorseSmaleAlgorithm* TopologyProducer(vtkAlgorithm* filter) {
  return vtkMorseSmaleAlgorithm::SafeDownCast(FirstConsumer(filter)->GetInputAlgorithm());
}

}  // namespace

vtkPersistenceSimplify::vtkPersistenceSimplify() { this->SetNumberOfOutputPorts(PERSISTENCE_CURVE + 1); }

int vtkPersistenceSimplify::FillOutputPortInformation(int port, vtkInformation* info) {
  if (port != PERSISTENCE_CURVE) return this->Superclass::FillOutputPortInformation(port, info);
  info->Set(vtkDataObject::DATA_TYPE_NAME(), "vtkTable");
  return 1;
}

vtkInformation* vtkPersistenceSimplify::GetImageInformation() {
  vtkMorseSmaleAlgorithm* producer = TopologyProducer(this);
  return producer ? producer->GetOutputInformation(SEGMENTATION) : this->Superclass::GetImageInformation();
}

int vtkPersistenceSimplify::RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) {
  vtkInformationKey* const keys[] = {vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT(), vtkDataObject::ORIGIN(),
                                     vtkDataObject::SPACING(), vtkDataObject::DIRECTION()};
  for (auto* key : keys) outputs->GetInformationObject(SEGMENTATION)->CopyEntry(this->GetImageInformation(), key);
  return 1;
}

vtkPersistenceSimplify::Origin vtkPersistenceSimplify::Prepare(vtkInformation* input, thalweg::Observer& observer) {
  vtkMorseSmaleAlgorithm* producer = TopologyProducer(this);
  Origin origin;
  std::vector<vtkMTimeType> key;
  if (producer) {
    origin = producer->ComplexOrigin;
    if (!origin.Field) throw std::invalid_argument("the filter before this one failed, so there is no complex");
    key.push_back(origin.Time);
    if (this->MemoryLimit != 0) origin.MemoryLimit = this->MemoryLimit;
    const auto lacksSeam = [&](int axis) { return this->Periodic[axis] && !origin.Periodic[axis]; };
    const std::pair<std::string, bool> unmet[] = {
        {"Gradient", this->Gradient == TWO_PASS && origin.Gradient != TWO_PASS},
        {"Periodic", lacksSeam(0) || lacksSeam(1) || lacksSeam(2)},
        {"BorderMaxima", this->BorderMaxima && !origin.BorderMaxima}};
    for (const auto& [name, isUnmet] : unmet) {
      if (isUnmet) observer.Warn(name + " has no effect here; set it in the filter whose complex this one reuses");
    }
  } else {
    origin = this->GetOwnOrigin(
        input,
        "connect an image or a mesh with an array, or any output of GPU Morse-Smale Complex with no filter in between");
    key = origin.Field->GetArrayTimes();
    // A composite's time is not that of its blocks.
    vtkDataObject* data = FirstConsumer(this)->GetInputDataObject(0, 0);
    for (vtkDataObject* block : vtkCompositeDataSet::GetDataSets<vtkDataObject>(data)) key.push_back(block->GetMTime());
    key.push_back(this->Component);
  }
  for (const bool isPeriodic : origin.Periodic) key.push_back(isPeriodic);
  key.insert(key.end(), {vtkMTimeType(origin.Gradient), origin.BorderMaxima, vtkMTimeType(this->Device),
                         this->GetSession().ranks()});

  if (key != this->CacheKey) {
    this->CacheKey = key;
    this->CacheTime.Modified();
    producer ? this->GetSession().share(producer->GetSession()) : this->GetSession().forget();
  }
  origin.Time = this->CacheTime;
  return origin;
}

void vtkPersistenceSimplify::Run(vtkInformationVector** inputs, vtkInformationVector* outputs,
                                 thalweg::Observer& observer) {
  this->ComplexOrigin = {};
  const Origin origin = this->Prepare(inputs[0]->GetInformationObject(0), observer);

  thalweg::SimplifySettings settings;
  settings.threshold_mode = this->ThresholdMode;
  settings.threshold = this->Threshold;
  settings.count = this->Count;
  settings.method = this->Method;
  settings.slicing = this->Slicing;
  settings.conservative = this->Conservative;
  settings.maximum_arcs = this->MaximumArcs;
  settings.smoothing = this->SeparatrixSmoothing;
  settings.minimum_pairs = this->MinimumPairs;
  settings.saddle_pairs = this->SaddlePairs;
  settings.maximum_pairs = this->MaximumPairs;
  settings.field = this->SimplifiedField;

  const auto job = [&](size_t block, rust::Slice<const thalweg::Scalars> pieces) {
    return this->GetSession().simplify(block, pieces, this->GetComplexSettings(origin), settings, observer);
  };
  this->Status = origin.Field->Run(job, SEGMENTATION, this->GetOutputs(outputs));
  this->ComplexOrigin = origin;
}

void vtkPersistenceSimplify::PrintSelf(ostream& os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  os << indent << "ThresholdMode: " << this->ThresholdMode << "\n"
     << indent << "Threshold: " << this->Threshold << "\n"
     << indent << "Count: " << this->Count << "\n"
     << indent << "Method: " << this->Method << "\n"
     << indent << "Slicing: " << this->Slicing << "\n"
     << indent << "Conservative: " << this->Conservative << "\n"
     << indent << "MaximumArcs: " << this->MaximumArcs << "\n"
     << indent << "MinimumPairs: " << this->MinimumPairs << "\n"
     << indent << "SaddlePairs: " << this->SaddlePairs << "\n"
     << indent << "MaximumPairs: " << this->MaximumPairs << "\n"
     << indent << "SeparatrixSmoothing: " << this->SeparatrixSmoothing << "\n"
     << indent << "SimplifiedField: " << this->SimplifiedField << "\n";
}
