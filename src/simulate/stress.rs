//! Short runs from all over the states, in which rare outcomes of draws are made common. They show what can
//! happen, and nothing about how often.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::Step;
use super::actor::Actor;
use crate::Result;
use crate::extremes::extremes;
use crate::grid::{Policy, Problem};
use crate::model::{Batch, Discrete, DrawLaw, Kernel, LANES, Law};

/// The runs, in chunks of sixteen, and the steps of each.
const CHUNKS: usize = 8;
const STEPS: usize = 8;
/// A draw near an end of its law is as likely in each of so many powers of ten of distance from that end.
const DECADES: f64 = 10.0;

pub struct Stress {
    /// For each state, the values that steps led to, each with the number of its run.
    pub states: Vec<Vec<(f64, u64)>>,
    /// How far apart the costs of the steps were.
    pub cost_range: f64,
}

impl Stress {
    /// The runs follow a policy, or else take any action.
    pub fn new(problem: &Problem, policy: Option<&Policy>) -> Result<Self> {
        let (kernel, grid) = (problem.model.transition()?, &problem.states);
        let mut batch = kernel.batch(CHUNKS);
        let mut actor = Actor::new(problem);
        let random = &mut SplitMix64::seed_from_u64(0);
        let (lanes, count) = (CHUNKS * LANES, grid.axes.len());
        batch.select(0..lanes);
        for (state, axis) in grid.axes.iter().enumerate() {
            for value in batch.column_mut(state) {
                let (low, high) = axis.bounds((uniform(random) * axis.count() as f64) as usize);
                *value = low + (high - low) * uniform(random);
            }
        }
        let mut states = vec![Vec::new(); count];
        let mut costs = Vec::new();
        let mut steps = [Step::default(); CHUNKS];
        for _ in 0..STEPS {
            let mut choose = |cell: usize| match policy {
                Some(policy) => policy.action(cell),
                None => problem.random_offered(cell, uniform(random)),
            };
            actor
                .act(grid, &mut batch, &mut steps, |cells| cells.map(|cell| choose(cell as usize) as u32))?;
            draw_unusually(kernel, &mut batch, random);
            kernel.dynamics.step(&mut batch);
            // Faults are for the grids to report.
            costs.extend(batch.output(count).iter().filter(|cost| kernel.admits(count, **cost)));
            for (state, seen) in states.iter_mut().enumerate() {
                for lane in 0..lanes {
                    let next = batch.output(state)[lane];
                    if kernel.admits(state, next) {
                        batch.column_mut(state)[lane] = kernel.targets[state].domain.nearest(next);
                        seen.push((batch.input(state)[lane], lane as u64));
                    }
                }
            }
        }
        let [least, most] = extremes(costs);
        Ok(Self { states, cost_range: (most - least).max(0.0) })
    }
}

/// Fills every draw of a batch whose states and actions are set.
fn draw_unusually(kernel: &Kernel, batch: &mut Batch, random: &mut SplitMix64) {
    for (at, draw) in kernel.dynamics.draws().iter().enumerate() {
        kernel.dynamics.prepare(at, batch);
        for lane in 0..batch.lanes() {
            batch.column_mut(batch.shape().draw(at))[lane] = match &draw.law {
                DrawLaw::Fixed(law) => unusual(law, random),
                DrawLaw::Varying(family, columns) => {
                    let parameters: Vec<f64> = columns.iter().map(|at| batch.column(*at)[lane]).collect();
                    family.law(&parameters).map_or(f64::NAN, |law| unusual(&law, random))
                }
            };
        }
    }
}

fn uniform(random: &mut SplitMix64) -> f64 {
    random.sample(rand::distr::Open01)
}

/// A value that a law can take, however rarely.
fn unusual(law: &Law, random: &mut SplitMix64) -> f64 {
    // Half of these are even, and a quarter are near each end.
    let (kind, even) = (uniform(random), uniform(random));
    let near_end = libm::exp10(-DECADES * even);
    let share = if kind < 0.5 {
        even
    } else if kind < 0.75 {
        near_end
    } else {
        1.0 - near_end
    };
    match law {
        Law::Continuous(law) => {
            let ends = law.knots(1);
            ends[0] + (ends[1] - ends[0]) * share
        }
        Law::Discrete(law @ (Discrete::Bernoulli(_) | Discrete::Categorical(_))) => {
            let mut outcomes = Vec::new();
            law.list(&mut outcomes);
            outcomes[(even * outcomes.len() as f64) as usize].value
        }
        Law::Discrete(law) => law.sample(share),
    }
}
