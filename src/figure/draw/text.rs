//! Measuring and fitting text without a font, so that a layout is the same on a canvas and in a file.

/// Faces that share one set of widths.
pub const FAMILY: &str = "Helvetica, Arial, Liberation Sans, sans-serif";

/// The widths of printable ASCII in those faces, in hundredths of the size.
const WIDTHS: [u8; 95] = [
    28, 28, 35, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56, 56, 56,
    28, 28, 58, 58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72, 78, 67, 78, 72, 67,
    61, 72, 67, 94, 67, 67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28, 56, 56, 22, 22, 50, 22, 83,
    56, 56, 56, 56, 33, 50, 28, 56, 50, 72, 50, 50, 50, 33, 26, 33, 58,
];

/// About how much wider bold text is.
const BOLD_WIDENING: f64 = 1.09;

/// In pixels. Text must fit a width that was computed from its own, whatever the rounding.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    pub size: f64,
    pub bold: bool,
}

impl Font {
    pub const TITLE: Self = Self { size: 13.0, bold: true };
    pub const LABEL: Self = Self { size: 12.0, bold: false };
    pub const TICK: Self = Self { size: 11.0, bold: false };

    pub fn line_height(self) -> f64 {
        self.size + 4.0
    }

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|c| self.advance(c)).sum()
    }

    fn advance(self, c: char) -> f64 {
        let hundredths = match c {
            ' '..='~' => WIDTHS[c as usize - 32],
            '²' | '³' | '¹' | '·' | '⁰'..='ₜ' => 40,
            '\u{80}'..='\u{52f}' | '−' | '–' | '≤' | '≥' | '≈' => 62,
            _ => 105,
        };
        f64::from(hundredths) / 100.0 * self.size * if self.bold { BOLD_WIDENING } else { 1.0 }
    }

    /// The length in bytes of the longest start of `text` that fits.
    fn fitting(self, text: &str, width: f64) -> usize {
        let mut used = 0.0;
        for (index, c) in text.char_indices() {
            used += self.advance(c);
            if used > width + ROUNDING {
                return index;
            }
        }
        text.len()
    }

    /// The text, ended with an ellipsis if it is too wide.
    pub fn shorten(self, text: &str, width: f64) -> String {
        if self.fitting(text, width) == text.len() {
            return text.into();
        }
        format!("{}…", &text[..self.fitting(text, width - self.advance('…'))])
    }

    /// Lines broken between words, or inside a word that is wider than a line.
    pub fn wrap(self, text: &str, width: f64) -> Vec<String> {
        let mut lines = Vec::new();
        let mut rest = text.trim();
        while !rest.is_empty() {
            let mut end = self.fitting(rest, width).max(rest.chars().next().map_or(0, char::len_utf8));
            if end < rest.len() && !rest[end..].starts_with(' ') {
                end = rest[..end].rfind(' ').unwrap_or(end);
            }
            lines.push(rest[..end].trim_end().into());
            rest = rest[end..].trim_start();
        }
        lines
    }
}

/// Splits text at its first symbol with a subscript, such as `L_X`: up to the letter, the subscript, and the rest.
pub fn split_at_subscript(text: &str) -> Option<[&str; 3]> {
    let is_outside = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric() && c != '_');
    text.match_indices('_').find_map(|(at, _)| {
        let (mut before, mut after) = (text[..at].chars().rev(), text[at + 1..].chars());
        let is_symbol = before.next()?.is_ascii_uppercase() && after.next()?.is_ascii_alphabetic();
        (is_symbol && is_outside(before.next()) && is_outside(after.next()))
            .then(|| [&text[..at], &text[at + 1..at + 2], &text[at + 2..]])
    })
}

/// Replaces the characters that XML forbids or that would break a line.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
