//! How a ladder's chains forget their start, which tells how far to believe them and a simulation.

use super::rung::Rung;
use super::{Ladder, attempt};
use crate::Result;
use crate::integrate::{Bounds, Regions};
use crate::simulate::System;
use crate::truth::subject::Subject;

/// Rungs agree on a memory if the logarithm of its ratio is twice in a row below the first of these, or is below the
/// second and has shrunk by the third.
const STEADY: f64 = 0.03;
const STEADYING: f64 = 0.3;
const SHRINKING: f64 = 0.6;
/// A memory that is owed to blurring grows by 2 or more on each rung, and at least by this.
const GROWTH: f64 = 1.5;
/// The most steps that a system without noise is trusted to remember its start for. Steps that are so short beside the
/// state are lost to rounding.
const LONGEST_MEMORY: f64 = 1e10;
/// A memory below this share of an average may be only the rounding of a constant cost.
const ROUNDING: f64 = 1e-10;
/// About the work of solving a chain, for each of its entries.
const ENTRY_WORK: u64 = 100;

pub type Measure<'a> = &'a mut (dyn FnMut(&Bounds) -> Result<f64> + Send);

/// What a chain says of simulated runs, for one quantity.
#[derive(Clone, Copy)]
pub struct Mixing {
    /// The deviation of a long run's total, over the root of its steps.
    pub deviation: f64,
    /// The deviation between the averages of runs that end up in different classes.
    pub spread: f64,
    /// How much the start can add to the total of a run.
    pub memory: f64,
    /// Whether the rungs agree on that. They do not where only the blurring of a grid, or the end of a window, lets the
    /// chain forget its start.
    pub is_steady: bool,
    /// Whether it has grown much on each of the last two rungs.
    pub is_growing: bool,
}

impl Ladder<'_> {
    /// From the first three rungs in a row that agree, or else from the last that is worth solving.
    /// With a `gauge`, what that gives at the middle of each cell stands in for the quantity.
    pub async fn mixing(&self, quantity: usize, mut gauge: Option<Measure<'_>>) -> Result<Option<Mixing>> {
        let Some(top) = self.rungs.last() else { return Ok(None) };
        let (scale, mut memories, mut found) = (self.scale(quantity), Vec::new(), None);
        let size = scale.max(top.averages[quantity].abs());
        let may_be_endless = self.is_sharp() || self.subject.has_noise() || size == 0.0;
        for rung in &self.rungs[if self.mesh.is_fixed() { self.rungs.len() - 1 } else { 0 }..] {
            let work = ENTRY_WORK * rung.steps.finite.entry_count() as u64 * self.subject.quantities() as u64;
            if found.is_some() && work > self.limits.work {
                break;
            }
            let gauged = gauge.as_mut().map(|gauge| self.at_middles(rung, gauge)).transpose()?;
            let solving = async {
                match &gauged {
                    Some(costs) => rung.solve_with(costs, self.solving_budget()).await,
                    None => rung.solve(quantity, self.solving_budget()).await,
                }
            };
            let Some(solution) = attempt(solving.await)? else { break };
            let memory = rung.memory(&solution.relative_values);
            memories.push(memory + scale + ROUNDING * size + f64::MIN_POSITIVE);
            let is_steady = self.mesh.is_fixed()
                || (agree(&memories) && (may_be_endless || memory <= LONGEST_MEMORY * size));
            found = Some(Mixing {
                deviation: rung.deviation(gauged.is_none().then_some(quantity), &solution.relative_values),
                spread: rung.spread(&solution.averages),
                is_growing: matches!(memories[..], [.., a, b, c] if b > GROWTH * a && c > GROWTH * b),
                memory,
                is_steady,
            });
            if is_steady {
                break;
            }
        }
        Ok(found)
    }

    /// A function of the inputs of a step under a table, at the middle of each cell.
    fn at_middles(&self, rung: &Rung, measure: &mut Measure<'_>) -> Result<Vec<f64>> {
        let Subject::Policy(System { table: Some((problem, policy)), kernel, .. }) = self.subject else {
            return Ok(rung.steps.finite.costs().to_vec());
        };
        let mut regions = Regions::new(kernel, Some(problem));
        let at_middle = |cell: usize| {
            let (middle, mut value) = (rung.grid.centre(cell), 0.0);
            let states: Vec<_> = middle.iter().map(|at| [*at; 2]).collect();
            let action = policy.action(problem.states.locate(&middle));
            regions.of_box(&states, action, |inputs: &Bounds, _| {
                measure(inputs).map(|measured| value = measured)
            })?;
            Ok(value)
        };
        (0..rung.grid.count()).map(at_middle).collect()
    }
}

fn agree(memories: &[f64]) -> bool {
    let &[.., first, second, third] = memories else { return false };
    let (earlier, last) = (libm::log(second / first).abs(), libm::log(third / second).abs());
    earlier.max(last) < STEADY || (last < STEADYING && last < SHRINKING * earlier)
}
