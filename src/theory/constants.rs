//! The constants of Assumptions 1, 3 and 4: what the model's author vouches for, and what a lattice of points shows.

use serde::{Deserialize, Serialize};

use super::Obstacle;
use super::slopes::{Slope, Slopes};
use crate::Result;

use crate::grid::{Axis, Grid, Problem, spaced};

/// How far past an `assume` an estimate must be, as a share of it, to contradict it.
const MARGIN: f64 = 2e-3;
/// The step of the lattice that bends most is looked at again in so many parts. At a jump the bend grows by as
/// much, and at a square root by 2.8.
const ZOOM: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Roughness {
    #[default]
    Lipschitz,
    /// The slope grows as points get closer, but more slowly than at a jump.
    Steep,
    Jump,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constant {
    /// Its name in an `assume` line.
    pub key: String,
    pub assumed: Option<f64>,
    /// From finitely many points, so a Lipschitz constant may be larger, and a minorization smaller.
    pub estimate: Option<f64>,
    pub roughness: Roughness,
    pub is_contradicted: bool,
}

impl Constant {
    /// The value that a bound may use, or why there is none.
    pub fn trusted(&self) -> Result<f64, Obstacle> {
        match self.assumed {
            Some(_) if self.is_contradicted => Err(Obstacle::Contradicted(self.key.clone())),
            Some(value) => Ok(value),
            None => Err(Obstacle::NotAssumed(self.key.clone())),
        }
    }

    fn compare(&mut self, slope: Slope) {
        self.estimate = Some(slope.value);
        self.is_contradicted = self.assumed.is_some_and(|assumed| slope.at_least > assumed * (1.0 + MARGIN));
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constants {
    /// K_c and K_T, in the state and in the action.
    pub in_states: [Constant; 2],
    pub in_actions: [Constant; 2],
    /// ν(X), which is 1 − κ.
    pub minorization: Constant,
    /// D, the greatest distance between two states.
    pub diameter: f64,
    /// E(Λ), the farthest that an action is from the nearest level, if some action is an interval.
    pub action_error: Option<f64>,
    /// The theorems need every action in every state.
    pub has_allow: bool,
}

impl Constants {
    /// Does not depend on the problem's bins.
    pub async fn of(problem: &Problem) -> Self {
        let model = &problem.model;
        let constant = |key: &str| Constant {
            key: key.into(),
            assumed: model.assumption(key).map(|assumption| assumption.value),
            estimate: None,
            roughness: Roughness::default(),
            is_contradicted: false,
        };
        let mut constants = Self {
            in_states: ["cost_lipschitz", "kernel_lipschitz"].map(constant),
            in_actions: ["action_cost_lipschitz", "action_kernel_lipschitz"].map(constant),
            minorization: constant("minorization"),
            diameter: model
                .states
                .iter()
                .map(|state| state.domain.ends())
                .map(|(low, high)| high - low)
                .sum(),
            action_error: action_error(problem),
            has_allow: model.allow().is_some(),
        };
        let is_of_use = !model.is_finite() || !model.assumptions.is_empty();
        if is_of_use && !constants.has_allow {
            // A formula may fail at a single point, such as the end of a range, and still have an average. The
            // second lattice passes close by, and so sees a pole.
            if constants.estimate(problem, 0.0).await.is_err() {
                _ = constants.estimate(problem, 1e-7).await;
            }
        }
        constants
    }

    /// Takes in that the finite model's average depends on the start. By Lemma 10 a minorization carries over to the
    /// finite model, whose average then has one value.
    pub fn note_several_averages(&mut self) {
        let mass = &mut self.minorization;
        mass.is_contradicted |= mass.assumed.is_some_and(|mass| mass > 0.0);
    }

    pub fn all(&self) -> impl Iterator<Item = &Constant> {
        self.in_states.iter().chain([&self.minorization]).chain(&self.in_actions)
    }

    /// On a lattice that keeps a share `inset` of each range away from its ends.
    async fn estimate(&mut self, problem: &Problem, inset: f64) -> Result<()> {
        let steps = [32, 8, 4][problem.states.bins().len().clamp(1, 3) - 1];
        let points = |axis: &Axis| match axis.edges() {
            Some(&[low, .., high]) => {
                let margin = inset * (high - low);
                Axis::Values(spaced(low + margin, high - 2.0 * margin, steps))
            }
            _ => axis.clone(),
        };
        let lattice = Grid { axes: problem.states.axes.iter().map(points).collect() };
        let (problem, bins) = (&with_few_actions(problem).await?, 64 * steps);
        let Some(slopes) = Slopes::over(problem, &lattice, bins).await? else { return Ok(()) };

        let [overlap, pooled] = slopes.overlap;
        let mass = &mut self.minorization;
        mass.estimate = Some(if overlap > 1e-9 { overlap } else { 0.0 });
        mass.is_contradicted = mass.assumed.is_some_and(|assumed| assumed > pooled * (1.0 + MARGIN) + 1e-9);
        let is_varied = |(action, axis): (&crate::model::Variable, &Axis)| {
            action.domain.is_interval() && axis.count() > 1
        };
        if problem.model.actions.iter().zip(&problem.actions.axes).any(is_varied) {
            self.in_actions
                .iter_mut()
                .zip(slopes.in_actions)
                .for_each(|(constant, slope)| constant.compare(slope));
        }
        for (which, constant) in self.in_states.iter_mut().enumerate() {
            let mut slope = slopes.in_states[which];
            constant.compare(slope);
            if slope.bend > 0.0
                && problem.states.axes[slope.place.1].edges().is_some()
                && let Some(closer) = Slopes::over(problem, &zoomed(&lattice, slope.place), bins).await?
            {
                let Slope { at_least: closer, bend, .. } = closer.in_states[which];
                if bend > 5.5 * slope.bend && bend > 0.5 * slope.value {
                    constant.roughness = Roughness::Jump;
                } else if closer > 1.8 * slope.value {
                    constant.roughness = Roughness::Steep;
                }
                (slope.value, slope.at_least) = (slope.value.max(closer), slope.at_least.max(closer));
                constant.compare(slope);
            }
        }
        Ok(())
    }
}

/// One step of a lattice, cut into parts.
fn zoomed(lattice: &Grid, (point, along): (usize, usize)) -> Grid {
    let axis = |(number, (axis, at)): (usize, (&Axis, usize))| match number == along {
        true => Axis::Values(spaced(axis.centre(at), axis.centre(at + 1), ZOOM)),
        false => Axis::Values(vec![axis.centre(at)]),
    };
    Grid { axes: lattice.position(point).enumerate().map(axis).collect() }
}

/// The problem with no more than a few values of each action, spread over its range.
async fn with_few_actions(problem: &Problem) -> Result<Problem> {
    let most = if problem.actions.axes.len() > 1 { 3 } else { 9 };
    let thin = |axis: &Axis| {
        let kept = axis.count().min(most);
        Axis::Values((0..kept).map(|at| axis.centre(at * (axis.count() - 1) / (kept - 1).max(1))).collect())
    };
    let actions = Grid { axes: problem.actions.axes.iter().map(thin).collect() };
    Problem::new(problem.model.clone(), problem.states.recut(1), actions).await
}

/// Equation 10.
fn action_error(problem: &Problem) -> Option<f64> {
    let intervals = problem.model.actions.iter().zip(&problem.actions.axes);
    let errors = intervals.filter(|(action, _)| action.domain.is_interval()).map(|(action, axis)| {
        let mut levels: Vec<f64> = (0..axis.count()).map(|at| axis.centre(at)).collect();
        levels.sort_by(f64::total_cmp);
        let (low, high) = action.domain.ends();
        let at_ends = (levels[0] - low).max(high - levels[levels.len() - 1]);
        levels.windows(2).map(|pair| (pair[1] - pair[0]) / 2.0).fold(at_ends, f64::max)
    });
    errors.reduce(|sum, error| sum + error)
}
