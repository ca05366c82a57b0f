//! Numbers as a reader wants to see them.

use crate::extremes::extremes;

/// The least and greatest of the finite values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let range = extremes(values.into_iter().filter(|value| value.is_finite()));
    (range[0] <= range[1]).then_some(range)
}

/// The power of ten of the leading digit.
pub fn magnitude(value: f64) -> i32 {
    (libm::log10(value.abs()) + 1e-12).floor() as i32
}

/// At most so many significant digits, though whole digits are never dropped: 0.3256, 12345, 1.8×10⁻⁵.
pub fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return fixed(value, 0);
    }
    let exponent = magnitude(value);
    if (-4..9).contains(&exponent) {
        return trimmed(&fixed(value, (digits as i32 - 1 - exponent).max(0) as usize)).into();
    }
    scientific(value, digits)
}

/// So many decimals, with a true minus sign.
pub fn fixed(value: f64, decimals: usize) -> String {
    if value.is_nan() {
        return "undefined".into();
    }
    format!("{:.decimals$}", value + 0.0).replace('-', "−").replace("inf", "∞")
}

/// 1.8×10⁻⁵, or just 10⁻⁵.
pub fn scientific(value: f64, digits: usize) -> String {
    let text = format!("{value:.*e}", digits.max(1) - 1);
    let Some((mantissa, exponent)) = text.split_once('e').filter(|_| value != 0.0) else {
        return fixed(value, 0);
    };
    let raise =
        |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    let power: String = exponent.chars().map(raise).collect();
    match trimmed(mantissa) {
        "1" => format!("10{power}"),
        mantissa => format!("{}×10{power}", mantissa.replace('-', "−")),
    }
}

/// 500, 2.5k, 1M.
pub fn compact(value: f64) -> String {
    let units = [(1e12, None), (1e9, Some("G")), (1e6, Some("M")), (1e3, Some("k"))];
    match units.into_iter().find(|(unit, _)| value.abs() >= unit * (1.0 - 1e-12)) {
        Some((unit, Some(suffix))) => significant(value / unit, 4) + suffix,
        _ => significant(value, 4),
    }
}

fn trimmed(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        let shown =
            [0.325_626_8, -1500.0, 1.8e-5, 1e-7, -0.0, 0.999_99, 123_456.7].map(|v| significant(v, 4));
        assert_eq!(shown, ["0.3256", "−1500", "1.8×10⁻⁵", "10⁻⁷", "0", "1", "123457"]);
        assert_eq!([500.0, 2500.0, 1e6, 1e15].map(compact), ["500", "2.5k", "1M", "10¹⁵"]);
    }
}
