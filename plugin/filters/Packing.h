// Rows as bytes, for another rank.
#pragma once

#include "Rows.h"
#include "thalweg/src/ffi/bridge.rs.h"

namespace thalweg {

class Packer {
public:
  Packer& operator<<(size_t number);
  Packer& operator<<(const Rows& rows);

  rust::Slice<const uint8_t> Bytes() const { return {this->All.data(), this->All.size()}; }

private:
  Packer& operator<<(const std::string& text);
  void Put(const void* bytes, size_t size);

  std::vector<uint8_t> All;
};

// Reads what a Packer was given, in that order.
class Unpacker {
public:
  explicit Unpacker(const rust::Vec<uint8_t>& bytes) : Next(bytes.data()), End(bytes.data() + bytes.size()) {}

  bool IsDone() const { return this->Next == this->End; }
  size_t Number();
  Rows SomeRows();

private:
  std::string Text();
  void Get(void* bytes, size_t size);

  const uint8_t *Next, *End;
};

}  // namespace thalweg
