//! Remarks on a model's text, in words.

use crate::model::Remark;

pub fn note(remark: &Remark) -> String {
    match remark {
        Remark::Sampled => "The dynamics are Rust code, so they are sampled where formulas would be bounded. Errors do not allow for a narrow feature between the samples, or for a point mass.".into(),
 Remark::UnusedParams(names) => match &names[..] {
            [name] => format!("Nothing uses the param `{name}`, so it has no effect."),
            _ => format!("Nothing uses the params `{}`, so they have no effect.", names.join("`, `")),
        },
        Remark::MatchedByPosition { variables: [one, other], first_labels: [ours, theirs] } => format!(
            "`{one}` and `{other}` have different labels, which are matched by position: `{ours}` counts as `{theirs}`, and so on."
        ),
    }
}
