// A C++ program for release 0.1, with every constant and accessor of its classes.
#undef NDEBUG
#include <vtkDataArray.h>
#include <vtkGPUMorseSmaleComplex.h>
#include <vtkImageData.h>
#include <vtkIntArray.h>
#include <vtkNew.h>
#include <vtkParticleTableReader.h>
#include <vtkPersistenceSimplify.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkSOMParticleTracker.h>
#include <vtkTable.h>

#include <cassert>
#include <iostream>

using Base = vtkMorseSmaleAlgorithm;
using Simplify = vtkPersistenceSimplify;
using Tracker = vtkSOMParticleTracker;
using Reader = vtkParticleTableReader;

// Whether they are of one enum, and count up from `first`.
template <class Enum, class... More>
constexpr bool CountFrom(int first, Enum constant, More... more) {
  const Enum all[] = {constant, more...};
  for (const Enum each : all) {
    if (each != first++) return false;
  }
  return true;
}

static_assert(CountFrom<vtkThalwegAlgorithm::Devices>(0, Base::DEVICE_AUTO, Base::DEVICE_GPU, Base::DEVICE_CPU));
static_assert(CountFrom<Base::Ports>(0, Base::CRITICAL_POINTS, Base::SEPARATRICES_1, Base::SEPARATRICES_2,
                                     Base::SEGMENTATION, Base::ARCS));
static_assert(CountFrom<Base::Gradients>(0, Base::LOWER_STAR, Base::TWO_PASS));
static_assert(CountFrom<Base::Components>(-2, Base::NO_COMPONENT, Base::MAGNITUDE));
static_assert(CountFrom<Simplify::PersistencePorts>(5, Simplify::PERSISTENCE_DIAGRAM, Simplify::PERSISTENCE_CURVE));
static_assert(CountFrom<Simplify::ThresholdModes>(0, Simplify::FRACTION_OF_RANGE, Simplify::ABSOLUTE_VALUE,
                                                  Simplify::KEEP_MAXIMA, Simplify::KEEP_MINIMA));
static_assert(CountFrom<Simplify::Methods>(0, Simplify::EXACT, Simplify::CANCELLATION));
static_assert(CountFrom<Simplify::Slicings>(0, Simplify::XX_YY_ZZ, Simplify::XYZ_XYZ, Simplify::SERIAL));
static_assert(CountFrom<Tracker::Ports>(0, Tracker::TRAJECTORIES, Tracker::PARTICLES, Tracker::TABLE));
static_assert(CountFrom<Tracker::Methods>(0, Tracker::ADAPTIVE, Tracker::LABONTE, Tracker::OHMI, Tracker::SIGMOID));
static_assert(CountFrom<Tracker::Pairings>(0, Tracker::SEQUENCE, Tracker::FRAME_PAIRS));
static_assert(CountFrom<Tracker::Shades>(0, Tracker::SHADE_AUTO, Tracker::SHADE_BRIGHT, Tracker::SHADE_DARK));
static_assert(CountFrom<Reader::DecimalMarks>(0, Reader::MARK_AUTO, Reader::MARK_POINT, Reader::MARK_COMMA));

// Each sets a property of `it`, and reads it back.
#define NUMBER(Name, value) (it->Set##Name(value), assert(it->Get##Name() == value))
#define COUNT(Name, value) \
  (NUMBER(Name, value), assert(it->Get##Name##MinValue() <= 1 && it->Get##Name##MaxValue() > 1))
#define SWITCH(Name, value) (it->Name##On(), it->Name##Off(), assert(!it->Get##Name()), NUMBER(Name, value))
#define TEXT(Name, value) (it->Set##Name(value), assert(std::string(it->Get##Name()) == value))

void SetUp(Base* it) {
  NUMBER(Device, Base::DEVICE_CPU), NUMBER(Component, Base::NO_COMPONENT), NUMBER(Gradient, Base::LOWER_STAR);
  NUMBER(MemoryLimit, 1.5), COUNT(MaximumGeometrySize, 1000), SWITCH(BorderMaxima, false);
  SWITCH(Ascending1Separatrices, true), SWITCH(Descending1Separatrices, true), SWITCH(SaddleConnectors, true);
  SWITCH(Ascending2Separatrices, false), SWITCH(Descending2Separatrices, false), SWITCH(AscendingSegmentation, true);
  SWITCH(DescendingSegmentation, true), SWITCH(MorseSmaleComplexSegmentation, true);
  it->SetVectorField(0, 0, 0, 0, "(none)");
  it->SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, "f");
  it->SetPeriodic(0, 0, 0);
  assert(!it->GetPeriodic()[2]);
}

void SimplifyLine() {
  vtkNew<vtkIntArray> values;
  values->SetName("f");
  for (int value : {1, 5, 0, 4, 2}) values->InsertNextValue(value);
  vtkNew<vtkImageData> line;
  line->SetDimensions(5, 1, 1);
  line->GetPointData()->AddArray(values);
  vtkNew<vtkGPUMorseSmaleComplex> complex;
  vtkNew<Simplify> it;
  SetUp(complex), SetUp(it);
  NUMBER(ThresholdMode, Simplify::KEEP_MINIMA), NUMBER(Threshold, 0.5), COUNT(Count, 2),
      NUMBER(Method, Simplify::EXACT);
  NUMBER(Slicing, Simplify::SERIAL), SWITCH(Conservative, false), COUNT(MaximumArcs, 9), COUNT(SeparatrixSmoothing, 1);
  SWITCH(MinimumPairs, true), SWITCH(SaddlePairs, true), SWITCH(MaximumPairs, true), SWITCH(SimplifiedField, true);
  complex->SetInputData(line);
  it->SetInputConnection(complex->GetOutputPort(Base::ARCS));
  it->Update();
  assert(complex->GetOutput()->GetNumberOfPoints() == 5 && it->GetOutput()->GetNumberOfPoints() == 3);
  vtkImageData* labelled = vtkImageData::SafeDownCast(it->GetOutputDataObject(Base::SEGMENTATION));
  assert(labelled->GetPointData()->GetArray("f_Simplified")->GetTuple1(4) == 4 && !it->GetErrorCode());
  assert(std::string(it->GetStatus()).find("the CPU") != std::string::npos);
}

void SetUp(Reader* it) {
  TEXT(XColumn, "x"), TEXT(YColumn, "2"), TEXT(ZColumn, "none"), TEXT(FrameColumn, "frame"), TEXT(TimeColumn, "");
  NUMBER(DecimalMark, Reader::MARK_POINT);
  it->SetFileName("missing.csv");
  it->RemoveAllFileNames();
  it->AddFileName("spots.csv");
  assert(it->CanReadFile("spots.csv") && std::string(it->GetStatus()) == "Has not read yet");
}

void TrackSpots() {
  vtkNew<Reader> reader;
  vtkNew<Tracker> it;
  SetUp(reader);
  NUMBER(Method, Tracker::ADAPTIVE), NUMBER(InitialRadius, 0), NUMBER(FinalRadius, 0), NUMBER(Alpha, 0),
      NUMBER(Beta, 0.8);
  NUMBER(Lambda, 0), NUMBER(Epsilon, 0), NUMBER(MaximumDisplacement, 5), COUNT(MaximumGap, 1), COUNT(MinimumLength, 2);
  NUMBER(Pairing, Tracker::SEQUENCE), NUMBER(ParticleShade, Tracker::SHADE_AUTO), NUMBER(PersistenceThreshold, 0);
  NUMBER(ParticleSize, 0), NUMBER(TimeStep, 0.5), NUMBER(LengthScale, 3), NUMBER(Collective, false), NUMBER(Device, 0);
  TEXT(FrameArray, ""), TEXT(KindArray, ""), TEXT(ImageArray, "");
  it->SetFrameArray(0, 0, 0, 0, "frame");
  it->SetKindArray(0, 0, 0, 0, "(automatic)");
  it->SetImageArray(0, 0, 0, 0, "(automatic)");
  it->SetInputConnection(reader->GetOutputPort());
  it->Update();
  vtkDataSetAttributes* rows = vtkTable::SafeDownCast(it->GetOutputDataObject(Tracker::TABLE))->GetRowData();
  assert(it->GetOutput()->GetNumberOfLines() == 2 && rows->GetArray("Velocity")->GetComponent(0, 1) == 6);
}

int main() {
  SimplifyLine();
  TrackSpots();
  std::cout << "passed\n";
}
