//! Remarks on a model's text, in words.

use crate::model::Remark;

pub fn note(remark: &Remark) -> String {
    match remark {
        Remark::UnusedParams(names) => match &names[..] {
            [name] => format!("Nothing uses the param `{name}`, so it has no effect."),
            _ => format!("Nothing uses the params `{}`, so they have no effect.", names.join("`, `")),
        },
        Remark::MatchedByPosition { variables: [one, other], first_labels: [ours, theirs] } => format!(
            "`{one}` and `{other}` have different labels, which are matched by position: `{ours}` counts as `{theirs}`, and so on."
        ),
    }
}
