//! A call's text as it is safe to show, with a way from the engine's spans to places in it.

use crate::terminal::is_deceptive;
use std::ops::Range;

pub struct Listing {
    pub text: String,
    /// After each escaped character: the offset in the original, and the offset in `text`.
    anchors: Vec<(usize, usize)>,
}

impl Listing {
    pub fn new(original: &str) -> Self {
        let mut listing = Self { text: String::with_capacity(original.len()), anchors: vec![(0, 0)] };
        for (offset, character) in original.char_indices() {
            if is_deceptive(character) && !matches!(character, '\n' | '\t') {
                listing.text.extend(character.escape_default());
                listing.anchors.push((offset + character.len_utf8(), listing.text.len()));
            } else {
                listing.text.push(character);
            }
        }
        listing
    }

    pub fn locate(&self, (start, end): (usize, usize)) -> Range<usize> {
        self.offset(start)..self.offset(end.max(start))
    }

    fn offset(&self, offset: usize) -> usize {
        let (original, shown) = self.anchors[self.anchors.partition_point(|&(original, _)| original <= offset) - 1];
        self.text.floor_char_boundary(shown + (offset - original))
    }
}

#[cfg(test)]
mod tests {
    use super::Listing;

    #[test]
    fn spans_follow_the_text_past_escapes() {
        let listing = Listing::new("é\x1b[2J\u{202e}; ls");
        assert_eq!(listing.text, r"é\u{1b}[2J\u{202e}; ls");
        assert_eq!(&listing.text[listing.locate((11, 13))], "ls");
        assert_eq!(&listing.text[listing.locate((2, 3))], r"\u{1b}");
        assert_eq!(&listing.text[listing.locate((11, 99))], "ls");
    }
}
