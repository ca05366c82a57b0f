//! The constants of Assumptions 1, 3 and 4: what the model's author vouches for, and what a lattice of points shows.

use serde::{Deserialize, Serialize};

use super::Obstacle;
use super::cost_and_kernel::CostAndKernel;
use super::slopes::{LatticeStep, Slope, Slopes};
use crate::Result;
use crate::grid::{Axis, Grid, Problem, spaced};
use crate::model::Variable;
use crate::quantize::NEGLIGIBLE_PROBABILITY;

/// How far past an `assume` an estimate must be, as a share of it, to contradict it.
const MARGIN: f64 = 2e-3;
/// The step of the lattice that bends most is looked at again in so many parts. At a jump the bend grows by as
/// much, and at a square root by 2.8.
const ZOOM: usize = 8;
/// A jump is seen where the bend then grows by more than this, about midway between those two, and passes this share of
/// the steepest slope.
const JUMP_GROWTH: f64 = 5.5;
const JUMP_SHARE: f64 = 0.5;
/// The slope is steep if it then grows by more than this, about midway between a line's 1 and a square root's 2.8.
const STEEP_GROWTH: f64 = 1.8;

/// The steps of the lattice along each axis, for one, two, and more real states.
const LATTICE_STEPS: [usize; 3] = [32, 8, 4];
/// Next states are told apart to so many parts of a step.
const BINS_A_STEP: usize = 64;
/// How far a second lattice keeps from the ends of each range, as a share of it: off a pole, but near enough to see it.
const INSET: f64 = 1e-7;
/// The most values of a sole action that are tried, and of each of several.
const VALUES_OF_ONE_ACTION: usize = 9;
const VALUES_OF_EACH_ACTION: usize = 3;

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

    /// Takes in the slope on a lattice that is [`ZOOM`] times as fine, where `slope` bends most.
    fn compare_closer(&mut self, slope: Slope, closer: Slope) {
        if closer.bend > JUMP_GROWTH * slope.bend && closer.bend > JUMP_SHARE * slope.value {
            self.roughness = Roughness::Jump;
        } else if closer.at_least > STEEP_GROWTH * slope.value {
            self.roughness = Roughness::Steep;
        }
        let value = slope.value.max(closer.at_least);
        let at_least = slope.at_least.max(closer.at_least);
        self.compare(Slope { value, at_least, ..slope });
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constants {
    /// K_c and K_T, in the state and in the action.
    pub in_states: CostAndKernel<Constant>,
    pub in_actions: CostAndKernel<Constant>,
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
            in_states: CostAndKernel {
                cost: constant("cost_lipschitz"),
                kernel: constant("kernel_lipschitz"),
            },
            in_actions: CostAndKernel {
                cost: constant("action_cost_lipschitz"),
                kernel: constant("action_kernel_lipschitz"),
            },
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
                _ = constants.estimate(problem, INSET).await;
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
        let Self { in_states, minorization, in_actions, .. } = self;
        [&in_states.cost, &in_states.kernel, minorization, &in_actions.cost, &in_actions.kernel].into_iter()
    }

    /// On a lattice that keeps a share `inset` of each range away from its ends.
    async fn estimate(&mut self, problem: &Problem, inset: f64) -> Result<()> {
        let steps = LATTICE_STEPS[problem.states.bins().len().clamp(1, LATTICE_STEPS.len()) - 1];
        let points = |axis: &Axis| match axis.edges() {
            Some(&[low, .., high]) => {
                let margin = inset * (high - low);
                Axis::Values(spaced(low + margin, high - 2.0 * margin, steps))
            }
            _ => axis.clone(),
        };
        let lattice = Grid::new(problem.states.axes.iter().map(points).collect());
        let problem = &with_few_actions(problem).await?;
        let bins = BINS_A_STEP * steps;
        let Some(slopes) = Slopes::over(problem, &lattice, bins).await? else { return Ok(()) };

        let overlap = slopes.overlap;
        let mass = &mut self.minorization;
        mass.estimate = Some(if overlap.fine > NEGLIGIBLE_PROBABILITY { overlap.fine } else { 0.0 });
        let at_most = overlap.pooled * (1.0 + MARGIN) + NEGLIGIBLE_PROBABILITY;
        mass.is_contradicted = mass.assumed.is_some_and(|assumed| assumed > at_most);

        let is_varied = |(action, axis): (&Variable, &Axis)| action.domain.is_interval() && axis.count() > 1;
        if problem.model.actions.iter().zip(&problem.actions.axes).any(is_varied) {
            self.in_actions.cost.compare(slopes.in_actions.cost);
            self.in_actions.kernel.compare(slopes.in_actions.kernel);
        }

        let CostAndKernel { cost, kernel } = slopes.in_states;
        self.in_states.cost.compare(cost);
        if let Some(closer) = look_closer(problem, &lattice, bins, cost).await? {
            self.in_states.cost.compare_closer(cost, closer.in_states.cost);
        }
        self.in_states.kernel.compare(kernel);
        if let Some(closer) = look_closer(problem, &lattice, bins, kernel).await? {
            self.in_states.kernel.compare_closer(kernel, closer.in_states.kernel);
        }
        Ok(())
    }
}

/// The slopes within the step of a lattice at which `slope` bends most, if it bends and that step can be cut.
async fn look_closer(problem: &Problem, lattice: &Grid, bins: usize, slope: Slope) -> Result<Option<Slopes>> {
    let LatticeStep { point, along } = slope.place;
    if slope.bend <= 0.0 || problem.states.axes[along].edges().is_none() {
        return Ok(None);
    }
    let axis = |(number, (axis, at)): (usize, (&Axis, usize))| {
        let from = axis.centre(at);
        Axis::Values(if number == along { spaced(from, axis.centre(at + 1), ZOOM) } else { vec![from] })
    };
    let zoomed = Grid::new(lattice.position(point).enumerate().map(axis).collect());
    Slopes::over(problem, &zoomed, bins).await
}

/// The problem with no more than a few values of each action, spread over its range.
async fn with_few_actions(problem: &Problem) -> Result<Problem> {
    let most = if problem.actions.axes.len() > 1 { VALUES_OF_EACH_ACTION } else { VALUES_OF_ONE_ACTION };
    let thin = |axis: &Axis| {
        let kept = axis.count().min(most);
        Axis::Values((0..kept).map(|at| axis.centre(at * (axis.count() - 1) / (kept - 1).max(1))).collect())
    };
    let actions = Grid::new(problem.actions.axes.iter().map(thin).collect());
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
