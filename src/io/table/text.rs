//! From a file's bytes to text. Only UTF-16 is converted, so cells in any other encoding keep their bytes.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::rows::line_ends_in;
use crate::Result;
use crate::device::lists::*;
use crate::error::refuse;

/// The text, without a byte-order mark.
pub(super) fn decoded(file: &[u8]) -> Result<Cow<'_, [u8]>> {
    let (encoding, mark) = Encoding::for_bom(file).unwrap_or(match file {
        [1..=255, 0, 1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, 0, 1..=255, ..] => (UTF_16BE, 0),
        [b'P', b'K', 3, 4, ..] => refuse!("this is a workbook or an archive, and not text; save the table as CSV"),
        _ => (UTF_8, 0),
    });
    // DOS ends a text with Ctrl-Z.
    let mut text = Cow::Borrowed(file[mark..].strip_suffix(b"\x1a").unwrap_or(&file[mark..]));
    if encoding != UTF_8 {
        // The decoder allows three bytes for each two.
        expect_to_take(2 * file.len());
        let (converted, is_damaged) = encoding.decode_without_bom_handling(&file[mark..]);
        if let Some(place) = is_damaged.then(|| converted.find(char::REPLACEMENT_CHARACTER)).flatten() {
            refuse!("line {}: the UTF-16 text is damaged or cut off", 1 + line_ends_in(converted[..place].as_bytes()));
        }
        text = Cow::Owned(converted.into_owned().into_bytes());
    }
    if let Some(place) = memchr::memchr(0, &text) {
        refuse!("line {} holds a zero byte, which is not text", 1 + line_ends_in(&text[..place]));
    }
    Ok(text)
}

/// UTF-8, or else what a western Windows writes.
pub(super) fn legible(cell: &[u8]) -> Cow<'_, str> {
    str::from_utf8(cell).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(cell).0, Cow::Borrowed)
}
