// What a C++ caller gives a session, to reach the other processes of a job. See Ranks in src/team/mod.rs.
#pragma once

#include <cstdint>

#include "rust/cxx.h"

namespace thalweg {

class Controller {
public:
  virtual ~Controller() = default;
  virtual size_t Rank() const = 0;
  virtual size_t Count() const = 0;
  virtual void AllGather(rust::Slice<const uint64_t> own, rust::Slice<uint64_t> all) const = 0;
  virtual void Send(size_t to, rust::Slice<const uint64_t> words) const = 0;
  virtual void Receive(size_t from, rust::Slice<uint64_t> words) const = 0;
};

}  // namespace thalweg
