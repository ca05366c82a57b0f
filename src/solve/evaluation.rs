//! The result of evaluating a policy: averages g and relative values h with g = P·g and g + h = c + P·h.

use super::double_double::DoubleDouble;

/// Every vector has an entry for each node of the [`RunTree`](super::tree::RunTree).
pub struct PolicyEvaluation {
    /// Classes whose averages cannot be told apart are given the same one.
    pub averages: Vec<DoubleDouble>,
    /// Bounds on the errors of the averages.
    pub errors: Vec<f64>,
    /// The part of those errors that comes from mixing different classes' averages. It is 0 where none are.
    pub mixture_errors: Vec<f64>,
    pub values: Vec<DoubleDouble>,
    /// Whether some part of the chain is left too rarely for floating point to say how rarely.
    pub underflowed: bool,
}

impl PolicyEvaluation {
    /// The states' values, less the least.
    pub fn relative_values(&self, states: usize) -> Vec<f64> {
        let values = &self.values[..states];
        let mut least = values[0];
        for &value in values {
            if value.minus(least) < 0.0 {
                least = value;
            }
        }
        values.iter().map(|value| value.minus(least)).collect()
    }
}

/// Gives one value to class averages that lie within their errors of each other, widening those errors.
pub fn merge_averages(
    classes: impl Iterator<Item = usize>,
    averages: &mut [DoubleDouble],
    errors: &mut [f64],
) {
    let mut classes: Vec<usize> = classes.collect();
    classes.sort_unstable_by(|&a, &b| averages[a].high.total_cmp(&averages[b].high).then(a.cmp(&b)));
    // The low digits are kept free for the effect of a faint chance of reaching another class.
    for &class in &classes {
        averages[class].low = 0.0;
    }
    let mut leader = classes[0];
    for &class in &classes[1..] {
        let gap = averages[class].minus(averages[leader]).abs();
        if gap <= errors[class] + errors[leader] {
            averages[class] = averages[leader];
            errors[class] += gap;
        } else {
            leader = class;
        }
    }
}
