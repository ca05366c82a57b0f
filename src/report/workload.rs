//! How long work will take, in words.

use crate::experiment::workload::{LONG, Workload};
use crate::format::{count, last_place};

const TIMES: [(f64, &str); 5] =
    [(1.0, "seconds"), (60.0, "minutes"), (3600.0, "hours"), (86_400.0, "days"), (3.156e7, "years")];
const SIZES: [(f64, &str); 2] = [(1e6, "MB"), (1e9, "GB")];

/// Less memory than this is not worth a mention.
const NOTABLE_BYTES: f64 = LONG.bytes / 4.0;

/// As in `about 3 minutes and 700 MB of memory`.
pub fn describe_workload(workload: Workload) -> String {
    let mut text = format!("about {}", roughly(workload.seconds, &TIMES));
    if workload.bytes > NOTABLE_BYTES {
        text += &format!(" and {} of memory", roughly(workload.bytes, &SIZES));
    }
    text
}

/// To one significant digit, in the largest unit of which there are at least two.
fn roughly(amount: f64, units: &[(f64, &str)]) -> String {
    let (size, name) = units.iter().rfind(|(size, _)| amount >= 2.0 * size).unwrap_or(&units[0]);
    let amount = (amount / size).max(2.0);
    let place = last_place(amount, 1);
    format!("{} {name}", count(((amount / place).round() * place).round() as u64))
}
