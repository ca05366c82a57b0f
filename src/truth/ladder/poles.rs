//! Poles in a state, such as that of `1/abs(x - 1)`. They leave no average, unless the state keeps away from them.

use super::Rung;
use crate::Error;
use crate::model::{Model, show_values};
use crate::quantize::Pole;

/// A density below this, against an even one, is the solver's rounding.
const FAINT: f64 = 1e-9;

/// On each rung, the density of the state at poles, and on the last the quantity and the place where it is most.
#[derive(Default)]
pub struct Poles {
    densities: Vec<f64>,
    worst: Option<(usize, Vec<f64>)>,
}

impl Poles {
    /// Takes in a rung of a policy, whose pairs are its cells.
    pub fn note(&mut self, poles: &[Pole], Rung { grid, per_cell: shares, .. }: &Rung) {
        let without_mean = poles.iter().filter(|pole| pole.error.is_infinite());
        let share: f64 = without_mean.clone().map(|pole| shares[pole.pair]).sum();
        self.densities.push(share * grid.bins().into_iter().max().unwrap_or(1) as f64);
        let worst = without_mean
            .reduce(|worst, pole| if shares[pole.pair] > shares[worst.pair] { pole } else { worst });
        self.worst = worst.map(|pole| (pole.quantity, grid.centre(pole.pair)));
    }

    /// A density that vanishes at a pole falls fourfold in two rungs.
    pub fn fault(&self, model: &Model) -> Option<Error> {
        let ([.., earlier, _, last], (quantity, place)) = (&self.densities[..], self.worst.as_ref()?) else {
            return None;
        };
        let kernel = model.transition().ok().filter(|_| *last > FAINT && *last > 0.4 * earlier)?;
        let (name, place) = (&kernel.quantities[*quantity], show_values(&model.states, place));
        let message =
            format!("`{name}` has no mean: it has no bound near {place}, which the policy keeps coming to");
        let error = Error::fault(message).at(kernel.dynamics.place(model.states.len() + quantity));
        Some(error.hint("bound it, for example with `clamp`"))
    }
}
