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

// The distance between two values, as a Gap; see src/domain/scalar.rs.
THALWEG_FN u64 gap_between(u64 first, u64 second, Format format) {
  const bool rises = key_of(first, format) < key_of(second, format);
  const u64 high = rises ? second : first, low = rises ? first : second;
  const u64 steps = key_of(high, format) - key_of(low, format);
  if (format.encoding != Encoding::Float || steps == 0) return steps;
  return same_bits<u64>(float_value(high, format) - float_value(low, format));
}

THALWEG_FN double gap_as_double(u64 gap, Format format) {
  return format.encoding == Encoding::Float ? same_bits<double>(gap) : double(gap);
}

THALWEG_FN double value_as_double(u64 bits, Format format) {
  if (format.encoding == Encoding::Float) return float_value(bits, format);
  return format.encoding == Encoding::Signed ? double(i64(key_of(bits, format) - key_of(0, format))) : double(bits);
}

// A vertex's value, plus a constant of its type.
template <class T>
THALWEG_FN double level_at(const FieldView& field, u64 vertex) {
  const T bits = load_as<T>(field.bytes[vertex * sizeof(T)]);
  if constexpr (sizeof(T) < 4) return i32(key_of_bits(bits, field.format.encoding));
  return value_as_double(bits, Format{sizeof(T), field.format.encoding});
}

THALWEG_FN double level_at(const FieldView& field, u64 vertex) {
  return with_width(field.format, [&](auto narrow) { return level_at<decltype(narrow)>(field, vertex); });
}

// From one vertex's value to another's. Unlike that of their levels, it is not lost between large integers.
template <class T>
THALWEG_FN double rise_between(const FieldView& field, u64 from, u64 to) {
  if (sizeof(T) < 8 || field.format.encoding == Encoding::Float)
    return level_at<T>(field, to) - level_at<T>(field, from);
  const T start = key_at<T>(field, from), end = key_at<T>(field, to);
  return start <= end ? double(end - start) : -double(start - end);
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

THALWEG_FN bool is_hole(const In<u8>& holes, u64 vertex) { return holes.len > 0 && holes[vertex]; }

// The key of infinity. That of its negative is 0 minus this, and NaN lies beyond both.
template <class Key>
THALWEG_FN constexpr Key infinite_key() {
  return Key(sizeof(Key) == 4 ? 0xFF800000 : sizeof(Key) == 8 ? 0xFFF0000000000000 : 1);
}

THALWEG_FN void run(const ScanValues& a, u64 chunk) {
  with_width(a.field.format, [&](auto zero) {
    using Key = decltype(zero);
    const bool is_float = sizeof(Key) >= 4 && a.field.format.encoding == Encoding::Float;
    const Key top = infinite_key<Key>(), bottom = Key(0 - top);
    const u64 end = lesser((chunk + 1) * a.chunk, a.field.bytes.len / sizeof(Key));
    Key low = Key(~zero), high = 0, highest = 0;
    bool has_any = false;
    const auto scan = [&](u64 vertex) {
      const Key key = key_at<Key>(a.field, vertex);
      highest = greater(highest, key);
      has_any = true;
      if (is_float && (key <= bottom || key >= top)) {
        if (key != bottom && key != top) lower_to(a.least[0], vertex);
        return;
      }
      low = lesser(low, key);
      high = greater(high, key);
    };
    // The plain loop is vectorised.
    if (a.holes.len == 0) {
      for (u64 vertex = chunk * a.chunk; vertex < end; ++vertex) scan(vertex);
    } else {
      for (u64 vertex = chunk * a.chunk; vertex < end; ++vertex) a.holes[vertex] ? void() : scan(vertex);
    }
    lower_to(a.least[1], u64(low));
    lower_to(a.least[2], ~u64(high));
    lower_to(a.least[3], ~u64(highest));
    if (has_any) lower_to(a.least[4], u64(0));
  });
}

THALWEG_FN void run(const MarkHoles& a, u64 vertex) {
  const Format format = a.field.format;
  const double value = format.encoding == Encoding::Float ? float_value(bits_at(a.field, vertex), format) : 0;
  if (value != value || is_hole(a.hidden, vertex)) a.holes[vertex] = 1;
}

}  // namespace thalweg
