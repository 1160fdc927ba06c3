//! The ten types that values may have.

use std::io::{self, Write};

use bytemuck::Pod;

use super::kernels::{Encoding, Format};
use crate::device::lists::*;

/// A Rust type that arrays can hold.
pub trait Scalar: Pod {
    /// Its run-time name.
    const TYPE: ScalarType;
}

macro_rules! scalar_types {
    ($($variant:ident: $type:ty, $encoding:ident;)*) => {
        /// The type of an array's values. The variants are spelt as in VTK's XML files.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum ScalarType {
            $($variant,)*
        }

        impl ScalarType {
            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The variant's name, such as `UInt8`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant),)*
                }
            }

            pub(crate) fn format(self) -> Format {
                match self {
                    $(Self::$variant => Format { width: size_of::<$type>() as u32, encoding: Encoding::$encoding },)*
                }
            }

            /// The value with this index among `bytes`, rounded if need be.
            pub(crate) fn double_at(self, bytes: &[u8], index: usize) -> f64 {
                match self {
                    $(Self::$variant => <$type>::from_ne_bytes(bytes.as_chunks().0[index]) as f64,)*
                }
            }

            /// The same as an integer. Distinct integers stay distinct.
            pub(crate) fn integer_at(self, bytes: &[u8], index: usize) -> i64 {
                match self {
                    $(Self::$variant => <$type>::from_ne_bytes(bytes.as_chunks().0[index]) as i64,)*
                }
            }

            /// Writes it with just the digits that give it back.
            pub(crate) fn write_at(self, bytes: &[u8], index: usize, text: &mut impl Write) -> io::Result<()> {
                match self {
                    $(Self::$variant => write!(text, "{:?}", <$type>::from_ne_bytes(bytes.as_chunks().0[index])),)*
                }
            }

            /// Appends the number that `text` spells. Returns whether it spells one of this type.
            pub(crate) fn parse_into(self, text: &str, bytes: &mut Vec<u8>) -> bool {
                match self {
                    $(Self::$variant => text.parse::<$type>().map(|value| bytes.add_copy(&value.to_ne_bytes())).is_ok(),)*
                }
            }
        }

        $(impl Scalar for $type {
            const TYPE: ScalarType = ScalarType::$variant;
        })*
    };
}

scalar_types! {
    Int8: i8, Signed;
    UInt8: u8, Unsigned;
    Int16: i16, Signed;
    UInt16: u16, Unsigned;
    Int32: i32, Signed;
    UInt32: u32, Unsigned;
    Int64: i64, Signed;
    UInt64: u64, Unsigned;
    Float32: f32, Float;
    Float64: f64, Float;
}

impl ScalarType {
    /// The type with this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|scalar| scalar.name().eq_ignore_ascii_case(name))
    }

    /// Bytes in one value.
    pub fn width(self) -> usize {
        self.format().width as usize
    }

    /// Whether this is a floating-point type.
    pub fn is_float(self) -> bool {
        self.format().encoding == Encoding::Float
    }
}

/// The distance between two values: exact for integers, and the bits of a double for floats. Either way, gaps compare as
/// integers. Equal infinities differ by 0.
pub(crate) type Gap = u64;

/// Host twins of `kernels/domain/field.h`, on values given by their bits.
impl ScalarType {
    fn sign(self) -> u64 {
        1 << (8 * self.width() - 1)
    }

    pub(crate) fn bits_of_key(self, key: u64) -> u64 {
        match self.format().encoding {
            Encoding::Unsigned => key,
            Encoding::Float if key < self.sign() => self.sign() | (self.sign() - key),
            _ => key ^ self.sign(),
        }
    }

    pub(crate) fn key_of_bits(self, bits: u64) -> u64 {
        match self.format().encoding {
            Encoding::Unsigned => bits,
            Encoding::Float if bits & self.sign() != 0 => self.sign() - (bits ^ self.sign()),
            _ => bits ^ self.sign(),
        }
    }

    pub(crate) fn double_of(self, bits: u64) -> f64 {
        self.double_at(self.bytes_of(&bits), 0)
    }

    pub(crate) fn bytes_of(self, bits: &u64) -> &[u8] {
        let skipped = if cfg!(target_endian = "big") { 8 - self.width() } else { 0 };
        &bytemuck::bytes_of(bits)[skipped..][..self.width()]
    }

    /// A number as a user means it, who compares values with it: 0.1 is the same as the nearest float.
    pub(crate) fn rounded(self, number: f64) -> f64 {
        if self == Self::Float32 { (number as f32).into() } else { number }
    }

    pub(crate) fn gap_between(self, first: u64, second: u64) -> Gap {
        let [first, second] = match (self, self.format().encoding) {
            (Self::Float32, _) => [first, second].map(|bits| f32::from_bits(bits as u32).into()),
            (Self::Float64, _) => [first, second].map(f64::from_bits),
            (_, Encoding::Signed) => return (first ^ self.sign()).abs_diff(second ^ self.sign()),
            _ => return first.abs_diff(second),
        };
        if first == second { 0 } else { (first - second).abs().to_bits() }
    }

    /// The widest gap that is at most `size`, which must not be negative.
    pub(crate) fn gap_within(self, size: f64) -> Gap {
        if self.is_float() { size.abs().to_bits() } else { size as u64 }
    }

    pub(crate) fn gap_as_double(self, gap: Gap) -> f64 {
        if self.is_float() { f64::from_bits(gap) } else { gap as f64 }
    }

    /// The type that holds gaps as they are.
    pub(crate) fn gap_type(self) -> Self {
        if self.is_float() { Self::Float64 } else { Self::UInt64 }
    }
}
