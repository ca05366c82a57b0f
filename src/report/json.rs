//! Building JSON objects.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::statistics::{Basis, Estimate};

pub type Object = Map<String, Value>;

/// Adds entries to an object, as `put!(object, "key": value, …)`.
macro_rules! put {
    ($object:expr, $($key:literal: $value:expr),+ $(,)?) => {{
        $($object.insert($key.into(), serde_json::Value::from($value));)+
    }};
}
pub(super) use put;

/// A value whose fields' names are the keys.
pub fn plain(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// A list, or its only item by itself.
pub fn one_or_many<T: Into<Value>>(mut items: Vec<T>) -> Value {
    match items.len() {
        0 => Value::Null,
        1 => items.remove(0).into(),
        _ => items.into(),
    }
}

pub fn named(names: &[String], values: impl Iterator<Item = f64>) -> Object {
    names.iter().cloned().zip(values.map(Value::from)).collect()
}

/// Adds the average of each report and its error, by the reports' names.
pub fn put_reports(object: &mut Object, names: &[String], averages: &[Estimate]) {
    put!(object,
        "reports": named(names, averages.iter().map(|average| average.value)),
        "report_errors": named(names, averages.iter().map(|average| average.error)),
    );
}

pub fn basis_name(basis: Basis) -> &'static str {
    match basis {
        Basis::Exact => "exact",
        Basis::Integration => "integration",
        Basis::Grids => "grids",
        Basis::Simulation => "simulation",
    }
}
