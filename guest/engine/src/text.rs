//! Text on its way in from a file, and on its way out to a person.

use std::borrow::Cow;

/// A file's text, without its byte-order mark, which may also say that it is UTF-16.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let utf16 = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = units.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| "it is not valid UTF-16".to_owned())
    };
    match bytes.as_slice() {
        [0xFF, 0xFE, units @ ..] => utf16(units, u16::from_le_bytes),
        [0xFE, 0xFF, units @ ..] => utf16(units, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => decode(rest.to_vec()),
        _ => String::from_utf8(bytes).map_err(|error| {
            format!("line {} is not valid UTF-8", line_at(error.as_bytes(), error.utf8_error().valid_up_to()))
        }),
    }
}

/// The line, from 1, that holds byte `offset`.
pub fn line_at(text: &[u8], offset: usize) -> u32 {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() as u32
}

/// Whether `c` is invisible, or changes how the text around it is shown.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with control characters written as escapes.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_control(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

/// At most `limit` bytes of `text`, and `…` if there was more.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(format!("{}…", &text[..text.floor_char_boundary(limit)]))
    }
}

/// `text` without the differences that some file systems ignore: letter case and Unicode normalisation.
pub fn fold(text: &str) -> Cow<'_, str> {
    use unicode_normalization::UnicodeNormalization;
    if !text.is_ascii() {
        // HFS+ skips these when it compares names.
        let counts = |c: &char| !matches!(c, '\u{200C}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{206A}'..='\u{206F}' | '\u{FEFF}');
        Cow::Owned(text.nfd().filter(counts).flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect())
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        Cow::Owned(text.to_ascii_lowercase())
    } else {
        Cow::Borrowed(text)
    }
}
