/**
 * @class vtkSOMParticleTracker
 * @brief Links particles from frame to frame, and gives their trajectories and velocities.
 *
 * The input is a time series of point sets, tables or images; or one point set or table with an array of frame numbers;
 * or several connections, each one frame. All frames are tracked at once, and another time step only changes which of
 * them PARTICLES holds. docs/tracking.md has the arrays and the methods.
 */
#ifndef vtkSOMParticleTracker_h
#define vtkSOMParticleTracker_h

#include "vtkThalwegAlgorithm.h"

class VTKTHALWEGFILTERS_EXPORT vtkSOMParticleTracker : public vtkThalwegAlgorithm {
public:
  static vtkSOMParticleTracker* New();
  vtkTypeMacro(vtkSOMParticleTracker, vtkThalwegAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  /** TABLE is a vtkTable. */
  enum Ports { TRAJECTORIES, PARTICLES, TABLE };
  enum Methods { ADAPTIVE, LABONTE, OHMI, SIGMOID };
  enum Pairings { SEQUENCE, FRAME_PAIRS };
  enum Shades { SHADE_AUTO, SHADE_BRIGHT, SHADE_DARK };

  ///@{
  /** ADAPTIVE, the default, needs no tuning. The others are the paper's. */
  vtkSetMacro(Method, int);
  vtkGetMacro(Method, int);
  ///@}

  ///@{
  /** The schedule of the paper's methods. 0 takes a value from the data, and is the default of all but Beta. */
  vtkSetMacro(InitialRadius, double);
  vtkGetMacro(InitialRadius, double);
  vtkSetMacro(FinalRadius, double);
  vtkGetMacro(FinalRadius, double);
  vtkSetMacro(Alpha, double);
  vtkGetMacro(Alpha, double);
  vtkSetMacro(Beta, double);
  vtkGetMacro(Beta, double);
  vtkSetMacro(Lambda, double);
  vtkGetMacro(Lambda, double);
  vtkSetMacro(Epsilon, double);
  vtkGetMacro(Epsilon, double);
  ///@}

  ///@{
  /** The longest step from one frame to the next. 0, the default, lets the data decide. */
  vtkSetMacro(MaximumDisplacement, double);
  vtkGetMacro(MaximumDisplacement, double);
  ///@}

  ///@{
  /** For how many frames in a row a particle may be missing, and the fewest detections in a track. */
  vtkSetClampMacro(MaximumGap, int, 0, VTK_INT_MAX);
  vtkGetMacro(MaximumGap, int);
  vtkSetClampMacro(MinimumLength, int, 1, VTK_INT_MAX);
  vtkGetMacro(MinimumLength, int);
  ///@}

  ///@{
  /** SEQUENCE links each frame to the next. FRAME_PAIRS links 0 to 1, 2 to 3, and so on. */
  vtkSetMacro(Pairing, int);
  vtkGetMacro(Pairing, int);
  ///@}

  ///@{
  /** The array of frame numbers or times. Without a name, "frame", "time" or "t" is taken. */
  vtkSetStdStringFromCharMacro(FrameArray);
  vtkGetCharFromStdStringMacro(FrameArray);
  ///@}

  ///@{
  /** Only particles with equal values in this array are linked. Without a name, "CellDimension" is taken if it is
   * there. */
  vtkSetStdStringFromCharMacro(KindArray);
  vtkGetCharFromStdStringMacro(KindArray);
  ///@}

  ///@{
  /** The grey or RGB point array of images. Without a name, the active scalars or the first array are taken. */
  vtkSetStdStringFromCharMacro(ImageArray);
  vtkGetCharFromStdStringMacro(ImageArray);
  ///@}

  ///@{
  /** For ParaView's lists of arrays. */
  void SetFrameArray(int, int, int, int, const char* name);
  void SetKindArray(int, int, int, int, const char* name);
  void SetImageArray(int, int, int, int, const char* name);
  ///@}

  ///@{
  /** What counts as a particle in an image. The defaults, SHADE_AUTO and 0, take each from the image. */
  vtkSetMacro(ParticleShade, int);
  vtkGetMacro(ParticleShade, int);
  vtkSetMacro(PersistenceThreshold, double);
  vtkGetMacro(PersistenceThreshold, double);
  vtkSetMacro(ParticleSize, double);
  vtkGetMacro(ParticleSize, double);
  ///@}

  ///@{
  /** TimeStep multiplies frame numbers or times, and LengthScale velocities and accelerations. */
  vtkSetMacro(TimeStep, double);
  vtkGetMacro(TimeStep, double);
  vtkSetMacro(LengthScale, double);
  vtkGetMacro(LengthScale, double);
  ///@}

  ///@{
  /**
   * Promises that all ranks update the filter's information together, as ParaView's do. The frames of an input without
   * time steps are then counted over all pieces. By default each rank reads the whole input for that.
   */
  vtkSetMacro(Collective, bool);
  vtkGetMacro(Collective, bool);
  ///@}

protected:
  vtkSOMParticleTracker();
  ~vtkSOMParticleTracker() override;

  int FillInputPortInformation(int port, vtkInformation* info) override;
  int FillOutputPortInformation(int port, vtkInformation* info) override;
  int RequestInformation(vtkInformation*, vtkInformationVector** inputs, vtkInformationVector* outputs) override;
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs, vtkInformationVector* outputs) override;

#ifndef __VTK_WRAP__
  void Run(vtkInformationVector** inputs, vtkInformationVector* outputs, thalweg::Observer& observer) override;
  bool HasResultsFor(int pieces) const override;
  void Forget() override;
#endif

  int Method = ADAPTIVE;
  double InitialRadius = 0;
  double FinalRadius = 0;
  double Alpha = 0;
  double Beta = 0.9;
  double Lambda = 0;
  double Epsilon = 0;
  double MaximumDisplacement = 0;
  int MaximumGap = 0;
  int MinimumLength = 2;
  int Pairing = SEQUENCE;
  std::string FrameArray;
  std::string KindArray;
  std::string ImageArray;
  int ParticleShade = SHADE_AUTO;
  double PersistenceThreshold = 0;
  double ParticleSize = 0;
  double TimeStep = 1;
  double LengthScale = 1;
  bool Collective = false;

private:
  vtkSOMParticleTracker(const vtkSOMParticleTracker&) = delete;
  void operator=(const vtkSOMParticleTracker&) = delete;

#ifndef __VTK_WRAP__
  void FindTimes();
  void Read(thalweg::Observer& observer);
  void Track(thalweg::Observer& observer);
#endif

  struct Cache;
  std::unique_ptr<Cache> Kept;
};

#endif
