// What a C++ caller gives a run. All of it is called on the caller's thread.
#pragma once

#include <cstdint>
#include <new>

#include "rust/cxx.h"
#include "thalweg.h"

namespace thalweg {

// As the user is told it.
inline const char* CauseOf(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) ? "out of host memory" : error.what();
}

// Reaches the other processes of a job. See Ranks in src/team/mod.rs.
class Controller {
public:
  virtual ~Controller() = default;
  virtual size_t Rank() const = 0;
  virtual size_t Count() const = 0;
  virtual void AllGather(rust::Slice<const uint64_t> own, rust::Slice<uint64_t> all) const = 0;
  virtual void Send(size_t to, rust::Slice<const uint64_t> words) const = 0;
  virtual void Receive(size_t from, rust::Slice<uint64_t> words) const = 0;
};

// Hears of a job, and gives it its input. The last three are those of ThalwegInput. Only they may throw.
class Host {
public:
  virtual ~Host() = default;
  virtual bool Proceed(double fraction, rust::Str stage) const = 0;
  virtual void Tell(bool isWarning, rust::Str message) const = 0;
  virtual rust::Slice<const ThalwegDataSet> Read(size_t connection, size_t step) const = 0;
  virtual rust::Slice<const uint8_t> Values(size_t dataSet, size_t column) const = 0;
  virtual rust::Slice<const int64_t> Cut(size_t dataSet, size_t cell) const = 0;
};

}  // namespace thalweg

namespace rust::behavior {

// cxx calls this, in place of its own, to turn what a callback throws into the error of the job.
template <typename Try, typename Fail>
static void trycatch(Try&& callback, Fail&& fail) noexcept try {
  callback();
} catch (const std::exception& error) {
  fail(thalweg::CauseOf(error));
}

}  // namespace rust::behavior
