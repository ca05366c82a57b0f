//! The certificate in words.

use super::Headline;
use crate::format::significant;
use crate::theory::Certificate;

pub fn headlines(certificate: &Certificate) -> Vec<Headline> {
    let Some([low, high]) = certificate.interval() else { return Vec::new() };
    // Two digits of the width, and as many decimals for the ends.
    let finest = 1e-9 * low.abs().max(high.abs()).max(1e-100);
    let exponent = libm::floor(libm::log10((high - low).max(finest))) - 1.0;
    let unit = libm::exp10(exponent);
    // Rounded outwards, so that what is shown is proven too.
    let (low, high) = ((low / unit - 1e-4).floor(), (high / unit + 1e-4).ceil());
    let show = |units: f64| significant(units * unit, 13);
    vec![
        Headline::new(
            "Certificate",
            format!("[{}, {}]", show(low), show(high)),
            "Proven by interval arithmetic to hold both the optimum and the policy’s average, from every start.",
        ),
        Headline::new(
            "Proven regret",
            format!("at most {}", show(high - low)),
            "The width of the certificate.",
        ),
    ]
}

pub fn note(certificate: &Certificate) -> Option<String> {
    match certificate {
        Certificate::Refused(why) => Some(format!("This model cannot be certified: {why}.")),
        Certificate::Proven(_) => None,
    }
}
