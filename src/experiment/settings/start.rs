//! The setting `start`, which only a model gives a meaning.

use crate::model::Variable;
use crate::{Error, Result};

/// Reads values in the order of the variables, or by their names.
pub fn read_start(text: &str, variables: &[Variable]) -> Result<Vec<Option<f64>>> {
    let mut values = vec![None; variables.len()];
    let names = || variables.iter().map(|variable| variable.name.as_str());
    for (position, item) in text.split(',').enumerate() {
        let (at, value) = match item.split_once('=') {
            Some((name, value)) => {
                let unknown = || {
                    Error::setting(format!("the model has no state `{}`", name.trim()))
                        .suggest(name.trim(), names())
                };
                (names().position(|known| known == name.trim()).ok_or_else(unknown)?, value)
            }
            None => (position, item),
        };
        let surplus = || {
            Error::setting("there are more values than states")
                .hint("write decimals with a point, as in `0.3`")
        };
        let variable = variables.get(at).ok_or_else(surplus)?;
        variable.check_unambiguous(value.trim())?;
        values[at] = Some(variable.read(value.trim())?);
    }
    Ok(values)
}
