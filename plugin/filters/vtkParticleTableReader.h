/**
 * @class vtkParticleTableReader
 * @brief Reads tables of particles as points: those of trackpy, TrackMate, ImageJ, OpenPTV, MyPTV and DaVis.
 *
 * Each row is a vertex, and each column a point array. Several files are a time series. The output goes into
 * vtkSOMParticleTracker as it is. A read that fails reports one error, sets the error code and leaves the output empty.
 */
#ifndef vtkParticleTableReader_h
#define vtkParticleTableReader_h

#include <vtkPolyDataAlgorithm.h>

#include <memory>
#include <string>
#include <vector>

#include "vtkThalwegFiltersModule.h"

class VTKTHALWEGFILTERS_EXPORT vtkParticleTableReader : public vtkPolyDataAlgorithm {
public:
  static vtkParticleTableReader* New();
  vtkTypeMacro(vtkParticleTableReader, vtkPolyDataAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  enum DecimalMarks { MARK_AUTO, MARK_POINT, MARK_COMMA };

  ///@{
  /** The files, which are all read at the first update. SetFileName leaves just one. */
  void AddFileName(const char* name);
  void RemoveAllFileNames();
  void SetFileName(const char* name);
  ///@}

  /** Whether the start of the file shows a layout whose x and y are known. */
  int CanReadFile(const char* name);

  ///@{
  /** A column's name, or its number from 1. All but x and y may be "none". Left empty, it is found from the header. */
  vtkSetStdStringFromCharMacro(XColumn);
  vtkGetCharFromStdStringMacro(XColumn);
  vtkSetStdStringFromCharMacro(YColumn);
  vtkGetCharFromStdStringMacro(YColumn);
  vtkSetStdStringFromCharMacro(ZColumn);
  vtkGetCharFromStdStringMacro(ZColumn);
  vtkSetStdStringFromCharMacro(FrameColumn);
  vtkGetCharFromStdStringMacro(FrameColumn);
  vtkSetStdStringFromCharMacro(TimeColumn);
  vtkGetCharFromStdStringMacro(TimeColumn);
  ///@}

  ///@{
  /** Settles numbers like 1,234. With MARK_AUTO, the default, the other numbers must. */
  vtkSetMacro(DecimalMark, int);
  vtkGetMacro(DecimalMark, int);
  ///@}

  /** How many rows were read and which columns were taken, or why the read failed. */
  const char* GetStatus() const { return this->Status.c_str(); }

protected:
  vtkParticleTableReader();
  ~vtkParticleTableReader() override;

  int RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override;

private:
  vtkParticleTableReader(const vtkParticleTableReader&) = delete;
  void operator=(const vtkParticleTableReader&) = delete;

  void Read();

  std::vector<std::string> FileNames;
  std::string XColumn, YColumn, ZColumn, FrameColumn, TimeColumn;
  int DecimalMark = MARK_AUTO;
  std::string Status = "Has not read yet";

  struct Cache;
  std::unique_ptr<Cache> Kept;
};

#endif
