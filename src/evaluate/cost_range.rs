//! Bounds on the cost of one step, by interval arithmetic over every state, action and draw.

use crate::model::{Continuous, Discrete, DrawLaw, Family, Interval, Law, Model, enclose};

/// The length of an interval that holds every cost. It is infinite where the formulas show no bound.
pub fn cost_range(model: &Model) -> f64 {
    let (Some((tape, _)), Ok(kernel)) = (model.tapes(), model.transition()) else { return f64::INFINITY };
    let shape = tape.shape();
    let mut columns = vec![Interval::ENTIRE; shape.output(shape.outputs) + shape.scratch];
    for (column, input) in columns.iter_mut().zip(&kernel.inputs) {
        let (low, high) = input.domain.ends();
        *column = Interval::new(low, high);
    }
    for (column, value) in tape.constants() {
        columns[*column] = (*value).into();
    }
    for (at, draw) in kernel.dynamics.draws().iter().enumerate() {
        enclose(tape.preparation(at), tape.tables(), &mut columns);
        let up_to = |most: f64| Interval::new(0.0, most);
        columns[shape.draw(at)] = match &draw.law {
            DrawLaw::Fixed(Law::Continuous(Continuous::Normal)) => Interval::ENTIRE,
            DrawLaw::Fixed(Law::Continuous(Continuous::Uniform | Continuous::Beta(..)))
            | DrawLaw::Fixed(Law::Discrete(Discrete::Bernoulli(_)))
            | DrawLaw::Varying(Family::Bernoulli | Family::Beta, _) => Interval::UNIT,
            DrawLaw::Fixed(Law::Discrete(Discrete::Binomial(trials, _))) => up_to(*trials),
            DrawLaw::Varying(Family::Binomial, parameters) => up_to(columns[parameters[0]].high),
            DrawLaw::Fixed(Law::Discrete(Discrete::Categorical(weights))) => {
                up_to((weights.len() - 1) as f64)
            }
            DrawLaw::Varying(Family::Categorical, weights) => up_to((weights.len() - 1) as f64),
            _ => Interval::POSITIVE,
        };
    }
    enclose(tape.program(), tape.tables(), &mut columns);
    let Interval { low, high } = columns[shape.output(kernel.targets.len())];
    high - low
}
