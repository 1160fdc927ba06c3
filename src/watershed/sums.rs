//! Sums that many threads add to, with the same bytes in any order. A first pass finds the largest term of each sum. The
//! second adds the terms in a fixed point that suits it, which has 50 bits or more below that term.

use super::kernels::{HAS_INFINITY, HAS_MINUS_INFINITY, HAS_NAN, SUM_WORDS, SumsView};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Device, bits_below};

impl SumsView<'_> {
    /// The same pass, for one launch of several.
    pub(super) fn again(&mut self) -> SumsView<'_> {
        SumsView { words: self.words.again(), ..*self }
    }
}

/// So many sums, each of at most so many terms, which `launch` gives in both passes.
pub(super) fn add_up(
    device: &Device,
    (count, most_terms): (usize, usize),
    mut launch: impl FnMut(SumsView) -> Result<()>,
) -> Result<Vec<f64>> {
    let (mut words, bits) = (device.zeros(SUM_WORDS as usize * count)?, 62 - bits_below(most_terms as u64));
    for is_second_pass in [false, true] {
        launch(SumsView { words: words.write(), bits, is_second_pass })?;
    }
    let total = |&[exponent, flags, whole, fraction]: &[u64; SUM_WORDS as usize]| {
        let special = [(HAS_INFINITY, f64::INFINITY), (HAS_MINUS_INFINITY, f64::NEG_INFINITY)];
        let units = (i128::from(whole as i64) << bits) + i128::from(fraction as i64);
        match special.iter().find(|(flag, _)| flags == *flag) {
            Some(&(_, infinity)) => infinity,
            None if flags & (HAS_NAN | HAS_INFINITY) != 0 => f64::NAN,
            None => units as f64 / (1u128 << (2 * bits - 1)) as f64 * f64::from_bits(exponent << 52),
        }
    };
    Ok(device.fetch(words)?.as_chunks().0.iter().map(total).listed())
}
