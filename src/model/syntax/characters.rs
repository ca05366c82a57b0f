//! The plain spelling of characters that arrive with text pasted from a PDF or a word processor.

/// Longer spellings come before their prefixes.
#[rustfmt::skip]
pub const SYMBOLS: &[(&str, &str)] = &[
    ("==", "=="), ("!=", "!="), ("<=", "<="), (">=", ">="), ("..", ".."),
    ("+", "+"), ("-", "-"), ("*", "*"), ("/", "/"), ("^", "^"), ("<", "<"), (">", ">"), ("=", "="),
    ("(", "("), (")", ")"), ("[", "["), ("]", "]"), ("{", "{"), ("}", "}"), (",", ","), (":", ":"),
    ("−", "-"), ("–", "-"), ("—", "-"), ("‐", "-"), ("‑", "-"), ("‒", "-"),
    ("×", "*"), ("·", "*"), ("⋅", "*"), ("∙", "*"), ("∗", "*"), ("÷", "/"), ("∕", "/"), ("⁄", "/"), ("ˆ", "^"),
    ("≤", "<="), ("⩽", "<="), ("≥", ">="), ("⩾", ">="), ("≠", "!="), ("…", ".."), ("‥", ".."),
    ("∈", "in"), ("∧", "and"), ("∨", "or"), ("¬", "not"),
];

/// Habits from other languages, each with the way to write it here.
pub const FOREIGN: &[(&str, &str)] = &[
    ("**", "write powers with `^`, as in `x^2`"),
    ("&&", "write `and`"),
    ("&", "write `and`"),
    ("||", "write `or`"),
    ("|", "write `abs(x)` for an absolute value, or `or` between conditions"),
    ("=<", "write `<=`"),
    ("=>", "write `>=`"),
    ("<>", "write `!=`"),
    ("~=", "write `!=`"),
    ("~", "name a draw with `let`, as in `let w = normal(0, 1)`"),
    ("//", "start a comment with `#`; for whole division write `floor(a / b)`"),
    ("%", "write `mod(a, b)` for a remainder, a share as `0.05`, or start a comment with `#`"),
    ("?", "write `if … then … else …`"),
    (";", "put each statement on a line of its own, and separate arguments with commas"),
    ("√", "write `sqrt(x)`"),
];

pub fn is_blank(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}')
}

/// The characters that may close a text which this one opens.
pub fn closing_quotes(opening: char) -> Option<&'static [char]> {
    match opening {
        '"' => Some(&['"']),
        '“' | '”' | '„' | '«' => Some(&['”', '“', '"', '»']),
        '\'' | '‘' => Some(&['\'', '’']),
        _ => None,
    }
}

/// The plain form of a character of a superscript, such as the `²` of `x²`.
pub fn superscript(c: char) -> Option<char> {
    if c.is_ascii() {
        return None;
    }
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".chars().zip("0123456789-".chars()).find(|(raised, _)| *raised == c).map(|(_, plain)| plain)
}

pub fn starts_name(c: char) -> bool {
    (c.is_alphabetic() && c != 'ˆ') || c == '_'
}

pub fn continues_name(c: char) -> bool {
    starts_name(c) || c.is_ascii_digit() || ('₀'..='₉').contains(&c)
}

/// A name with ligatures, subscripts and mathematical italics replaced by the letters they stand for.
pub fn plain_name(written: &str) -> String {
    let shifted = |first: char, by: u32| char::from_u32(first as u32 + by).unwrap_or(first);
    let mut name = String::new();
    for c in written.chars() {
        match c {
            'ﬀ'..='ﬄ' => name.push_str(["ff", "fi", "fl", "ffi", "ffl"][c as usize - 'ﬀ' as usize]),
            '₀'..='₉' => name.push(shifted('0', c as u32 - '₀' as u32)),
            '\u{b5}' => name.push('μ'),
            'ℎ' => name.push('h'),
            '𝐀'..='𝚣' => name.push(match (c as u32 - '𝐀' as u32) % 52 {
                upper @ ..26 => shifted('A', upper),
                lower => shifted('a', lower - 26),
            }),
            '𝚨'..='𝟉' => name.push(match (c as u32 - '𝚨' as u32) % 58 {
                upper @ ..=24 => shifted('Α', upper),
                lower @ 26..=50 => shifted('α', lower - 26),
                _ => c,
            }),
            _ => name.push(c),
        }
    }
    name
}
