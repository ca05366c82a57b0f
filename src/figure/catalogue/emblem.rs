//! The picture on a result's thumbnail.

use super::{evaluation, policy, sweep, values};
use crate::Report;
use crate::experiment::results::Body;
use crate::figure::Panel;

/// The one panel that best stands for a result.
pub fn emblem(report: &Report) -> Panel {
    let panel = match &report.body {
        Body::Learned(learned) => Some(values::panel(report, learned, &learned.traced)),
        Body::Swept(swept) => Some(sweep::outline(swept)),
        Body::Evaluated(evaluated) => Some(evaluation::runs::panel(&evaluated.policies[0], 0)),
        Body::Solved(_) => policy::emblem(report),
        Body::Begun(_) => None,
    };
    panel.unwrap_or_else(Panel::diagram)
}
