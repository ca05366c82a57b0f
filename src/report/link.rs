//! Whether a link gave its reader what it gave its sender.

use crate::experiment::{ENGINE_VERSION, Link};

/// Whether a result with this fingerprint is the sender's, if the link says what they got.
pub fn reproduction(link: &Link, fingerprint: &str) -> Option<String> {
    let other_engine = link.engine.filter(|engine| *engine != ENGINE_VERSION);
    let made_with = other_engine.map(|engine| {
        format!("The link was made with engine version {engine}, and this is version {ENGINE_VERSION}.")
    });
    match (link.fingerprint.as_deref().map(|sent| sent == fingerprint), made_with) {
        (Some(true), None) => Some("Reproduced exactly.".into()),
        (Some(true), Some(made_with)) => Some(format!("Reproduced exactly. {made_with}")),
        (_, Some(made_with)) => Some(format!("{made_with} The numbers may differ.")),
        (Some(false), None) => {
            Some("These numbers are not the sender's: the link may have been edited or cut short.".into())
        }
        (None, None) => None,
    }
}
