// Reading values of any scalar type, as unsigned keys that keep their order.
#pragma once

#include "arguments.h"

namespace thalweg {

// Calls `work` with a zero of the unsigned type that is as wide as the values.
template <class Work>
THALWEG_FN auto with_width(Format format, Work work) {
  switch (format.width) {
    case 1:
      return work(u8());
    case 2:
      return work(u16());
    case 4:
      return work(u32());
    default:
      return work(u64());
  }
}

// Signed values move up by half the range. A float is a sign and a magnitude, so it goes that far above or below the
// middle, where -0.0 meets 0.0:
//
//   -inf ... -1 ... -0.0 = 0.0 ... 1 ... inf
//                    0x80..0
template <class T>
THALWEG_FN T key_of_bits(T bits, Encoding encoding) {
  const T sign = T(1) << (8 * sizeof(T) - 1);
  if (sizeof(T) >= 4 && encoding == Encoding::Float && (bits & sign)) return T(0 - bits);
  return bits ^ (encoding == Encoding::Unsigned ? T(0) : sign);
}

template <class T>
THALWEG_FN T key_at(const FieldView& field, u64 vertex) {
  return key_of_bits(load_as<T>(field.bytes[vertex * sizeof(T)]), field.format.encoding);
}

THALWEG_FN u64 bits_at(const FieldView& field, u64 vertex) {
  return with_width(field.format, [&](auto t) -> u64 { return load_as<decltype(t)>(field.bytes[vertex * sizeof(t)]); });
}

THALWEG_FN u64 key_of(u64 bits, Format format) {
  return with_width(format, [&](auto t) -> u64 { return key_of_bits(decltype(t)(bits), format.encoding); });
}

THALWEG_FN void store_bits(const Out<u8>& bytes, u64 index, Format format, u64 bits) {
  with_width(format, [&](auto t) { reinterpret_cast<decltype(t)&>(bytes[index * sizeof(t)]) = decltype(t)(bits); });
}

THALWEG_FN double float_value(u64 bits, Format format) {
  return format.width == 4 ? same_bits<float>(u32(bits)) : same_bits<double>(bits);
}

// `high - low`, rounded once. Equal infinities differ by 0.
THALWEG_FN double difference(u64 high, u64 low, Format format) {
  const u64 steps = key_of(high, format) - key_of(low, format);
  if (format.encoding != Encoding::Float || steps == 0) return double(steps);
  return float_value(high, format) - float_value(low, format);
}

// A vertex's place in the total order.
struct Height {
  u64 key;
  u64 vertex;

  THALWEG_FN bool operator<(const Height& other) const {
    return key < other.key || (key == other.key && vertex < other.vertex);
  }
};

THALWEG_FN Height height_of(const FieldView& field, u64 vertex) {
  return {with_width(field.format, [&](auto t) -> u64 { return key_at<decltype(t)>(field, vertex); }), vertex};
}

THALWEG_FN void run(const FindNan& a, u64 vertex) {
  const double value = float_value(bits_at(a.field, vertex), a.field.format);
  if (value != value && vertex < peek(a.first[0])) atomic_min(a.first[0], vertex);
}

}  // namespace thalweg
