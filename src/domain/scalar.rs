//! The ten types that values may have.

use bytemuck::Pod;

use super::kernels::{Encoding, Format};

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

            /// Appends the number that `text` spells. Returns whether it spells one of this type.
            pub(crate) fn parse_into(self, text: &str, bytes: &mut Vec<u8>) -> bool {
                match self {
                    $(Self::$variant => text.parse::<$type>().map(|value| bytes.extend(value.to_ne_bytes())).is_ok(),)*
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
