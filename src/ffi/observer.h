// What a C++ caller gives each job, to hear of its progress and messages. Called on the caller's thread only.
#pragma once

#include "rust/cxx.h"

namespace thalweg {

class Observer {
public:
  virtual ~Observer() = default;
  // Returns whether to go on.
  virtual bool Proceed(double fraction, rust::Str stage) = 0;
  virtual void Inform(rust::Str message) = 0;
  virtual void Warn(rust::Str message) = 0;
};

}  // namespace thalweg
