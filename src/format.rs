//! Numbers and text as people read them.
//!
//! Text for terminals, files and messages has hyphens and `e`, which programs can read back. Labels on figures and
//! pages are the same digits, typeset.

/// Below this, every whole number is exact and is written in full.
pub const LARGEST_PLAIN: f64 = 1e15;

/// Anything smaller is written with an exponent.
const SMALLEST_PLAIN: f64 = 1e-4;

/// A number this little below a power of ten, on a logarithmic scale, is a rounding of it.
const ROUNDING: f64 = 1e-12;

/// The most digits of an estimate, however small its error.
const MOST_ESTIMATED_DIGITS: f64 = 8.0;

/// The most characters of a model's title that are shown.
pub const LONGEST_TITLE: usize = 200;

/// The power of ten of the leading digit.
fn magnitude(value: f64) -> f64 {
    libm::log10(value.abs()).floor()
}

/// The same for a label or a tick, whose value may fall short of a power of ten by rounding.
pub fn label_magnitude(value: f64) -> f64 {
    (libm::log10(value.abs()) + ROUNDING).floor()
}

/// The unit of the last of so many significant digits: 0.01 for 3.14159 and three.
pub fn last_place(value: f64, digits: usize) -> f64 {
    libm::exp10(magnitude(value) - (digits - 1) as f64)
}

/// The nearest number with so many significant decimal digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits.max(1) - 1).parse().unwrap_or(value)
}

fn is_whole(value: f64) -> bool {
    value.fract() == 0.0 && value.abs() < LARGEST_PLAIN
}

/// A number to six significant digits, without trailing zeros.
pub fn number(value: f64) -> String {
    significant(value, 6)
}

/// A number to so many significant digits, without trailing zeros. Integers are written in full.
pub fn significant(value: f64, digits: usize) -> String {
    if is_whole(value) {
        return format!("{}", value + 0.0);
    }
    let rounded = rounded(value, digits);
    if (SMALLEST_PLAIN..LARGEST_PLAIN).contains(&rounded.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

/// A number that reads back as exactly itself.
pub fn all_digits(value: f64) -> String {
    if is_whole(value) { number(value) } else { format!("{value:?}") }
}

/// `0.3256268 ± 8e-7`: an estimate with no more digits than its error supports.
pub fn estimate(value: f64, error: f64) -> String {
    let supported = magnitude(value) - magnitude(error) + 2.0;
    // With both at 0 that is NaN, which `max` passes over.
    let digits = supported.clamp(1.0, MOST_ESTIMATED_DIGITS).max(1.0) as usize;
    format!("{} ± {}", significant(value, digits), significant(error, 2))
}

/// A share as a percentage, with its sign.
pub fn percent(share: f64, digits: usize) -> String {
    significant(100.0 * share, digits) + "%"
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

/// A label with so many significant digits, though whole digits are never dropped: 0.3256, 12345, 1.8×10⁻⁵.
pub fn label(value: f64, digits: usize) -> String {
    match label_magnitude(value) {
        power if (-4.0..9.0).contains(&power) => {
            typeset(&significant(value, digits.max((power + 1.0) as usize)))
        }
        _ => scientific_label(value, digits),
    }
}

/// A label with so many decimals.
pub fn fixed_label(value: f64, decimals: usize) -> String {
    if value.is_nan() {
        return "undefined".into();
    }
    format!("{:.decimals$}", value + 0.0).replace('-', "−").replace("inf", "∞")
}

/// 1.8×10⁻⁵, or just 10⁻⁵.
pub fn scientific_label(value: f64, digits: usize) -> String {
    let text = format!("{:e}", rounded(value, digits));
    let Some((mantissa, exponent)) = text.split_once('e').filter(|_| value != 0.0) else {
        return fixed_label(value, 0);
    };
    let raise =
        |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    let power: String = exponent.chars().map(raise).collect();
    if mantissa == "1" { format!("10{power}") } else { format!("{}×10{power}", typeset(mantissa)) }
}

/// 500, 2.5k, 1M.
pub fn compact_label(value: f64) -> String {
    match label_magnitude(value) {
        3.0..6.0 => label(value / 1e3, 4) + "k",
        6.0..9.0 => label(value / 1e6, 4) + "M",
        9.0..12.0 => label(value / 1e9, 4) + "G",
        _ => label(value, 4),
    }
}

/// The start of a stranger's text, on one line and without characters that would command a terminal.
pub fn excerpt(text: &str, most: usize) -> String {
    let start = text.chars().take(most).map(|c| if c.is_control() { ' ' } else { c });
    start.chain(text.chars().nth(most).map(|_| '…')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_labels_have_the_same_digits() {
        let values = [0.325_626_8, -1500.0, 1.8e-5, 1e-7, -0.0, 0.999_99, 123_456.7];
        assert_eq!(
            values.map(|value| significant(value, 4)),
            ["0.3256", "-1500", "1.8e-5", "1e-7", "0", "1", "123500"]
        );
        assert_eq!(
            values.map(|value| label(value, 4)),
            ["0.3256", "−1500", "1.8×10⁻⁵", "10⁻⁷", "0", "1", "123457"]
        );
        assert_eq!([f64::NAN, f64::NEG_INFINITY].map(|value| label(value, 4)), ["undefined", "−∞"]);
        assert_eq!([500.0, 2500.0, 1e6, 1e15].map(compact_label), ["500", "2.5k", "1M", "10¹⁵"]);
    }

    #[test]
    fn an_estimate_has_the_digits_that_its_error_supports() {
        assert_eq!(estimate(0.325_626_84, 8e-5), "0.325627 ± 8e-5");
        assert_eq!(estimate(0.0, 0.0), "0 ± 0");
        assert_eq!(estimate(0.325_626_84, 1e-3 - 1e-16), "0.32563 ± 0.001");
    }
}
