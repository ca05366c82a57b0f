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

/// The digits of an ordinary number, and of one that is exact but for rounding.
const USUAL_DIGITS: usize = 6;
const EXACT_DIGITS: usize = 8;

/// So many digits tell any two numbers apart.
const ALL_DIGITS: f64 = 17.0;

/// The decimals that a large number keeps.
const KEPT_DECIMALS: f64 = 2.0;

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
    significant(value, USUAL_DIGITS)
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

/// The significant digits of a value down to the second digit of its error. An error of 0 tells nothing of that.
pub fn digits_to(value: f64, error: f64) -> usize {
    if error == 0.0 {
        return digits_with_decimals(value, error, EXACT_DIGITS);
    }
    // For a value that is not a number this is NaN, which `max` passes over.
    (magnitude(value) - magnitude(error) + 2.0).clamp(1.0, ALL_DIGITS).max(1.0) as usize
}

/// At least so many digits. A large value gets more, to keep those of its first decimals that its error leaves sure.
pub fn digits_with_decimals(value: f64, error: f64, least: usize) -> usize {
    let last_place = (magnitude(error) + 1.0).max(-KEPT_DECIMALS);
    least.max((magnitude(value) - last_place + 1.0).clamp(0.0, ALL_DIGITS) as usize)
}

/// A number whose error is that of rounding.
pub fn exact(value: f64, error: f64) -> String {
    significant(value, digits_with_decimals(value, error, EXACT_DIGITS))
}

/// `0.3256268 ± 8e-7`: an estimate with the digits that its error supports.
pub fn estimate(value: f64, error: f64) -> String {
    format!("{} ± {}", significant(value, digits_to(value, error)), significant(error, 2))
}

/// A [`number`] whose error is shown elsewhere, with more digits if it takes them to reach that error.
pub fn number_within(value: f64, error: f64) -> String {
    significant(value, digits_to(value, error).max(USUAL_DIGITS))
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
        assert_eq!(estimate(1e9 + 0.5, 0.0011), "1000000000.5 ± 0.0011");
        assert_eq!(estimate(-1e12 - 0.25, 0.03), "-1000000000000.25 ± 0.03");
        assert_eq!(estimate(1.0 / 3.0, 2e-11), "0.333333333333 ± 2e-11");
        assert_eq!(estimate(1e9 + 0.5, 0.0), "1000000000.5 ± 0");
    }

    #[test]
    fn a_large_exact_number_keeps_the_decimals_that_are_sure() {
        assert_eq!(exact(1.0 / 3.0, 1e-15), "0.33333333");
        assert_eq!(exact(1e9 + 1.0 / 3.0, 1e-6), "1000000000.33");
        assert_eq!(exact(1e12 + 1.0 / 3.0, 0.02), "1000000000000.3");
    }
}
