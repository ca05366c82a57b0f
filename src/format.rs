//! Numbers and text as people read them.

/// A number to six significant digits, without trailing zeros.
pub fn number(value: f64) -> String {
    significant(value, 6)
}

/// A number to so many significant digits, without trailing zeros. Integers are written in full.
pub fn significant(value: f64, digits: usize) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return format!("{}", value + 0.0);
    }
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if (1e-4..1e15).contains(&rounded.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
}

/// `0.3256268 ± 8e-7`: an estimate with no more digits than its error supports.
pub fn estimate(value: f64, error: f64) -> String {
    let supported = libm::floor(libm::log10(value.abs())) - libm::floor(libm::log10(error)) + 2.0;
    format!("{} ± {}", significant(value, supported.clamp(1.0, 8.0).max(1.0) as usize), significant(error, 2))
}

/// A count with its thousands set apart: `57,122`.
pub fn count(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1000), count % 1000),
    }
}

/// Text with a true minus sign for each hyphen before a digit.
pub fn typeset(text: &str) -> String {
    let is_minus = |at: usize| text[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    text.char_indices().map(|(at, c)| if c == '-' && is_minus(at) { '−' } else { c }).collect()
}

/// The start of a stranger's text, on one line and without characters that would command a terminal.
pub fn excerpt(text: &str, most: usize) -> String {
    let start = text.chars().take(most).map(|c| if c.is_control() { ' ' } else { c });
    start.chain(text.chars().nth(most).map(|_| '…')).collect()
}
