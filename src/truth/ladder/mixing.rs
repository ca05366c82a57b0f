//! How a ladder's chains forget their start, which tells how far to believe them and a simulation.

use super::{Ladder, attempt};
use crate::Result;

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
/// About the work of solving a chain, for each of its entries.
const ENTRY_WORK: u64 = 100;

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
    pub async fn mixing(&self, quantity: usize) -> Result<Option<Mixing>> {
        let Some(top) = self.rungs.last() else { return Ok(None) };
        let (scale, mut memories, mut found) = (self.scale(quantity), Vec::new(), None);
        let size = scale.max(top.averages[quantity].abs());
        let may_be_endless = self.is_sharp() || self.subject.has_noise() || size == 0.0;
        for rung in &self.rungs[if self.mesh.is_fixed() { self.rungs.len() - 1 } else { 0 }..] {
            let work = ENTRY_WORK * rung.steps.finite.entry_count() as u64 * self.subject.quantities() as u64;
            if found.is_some() && work > self.limits.work {
                break;
            }
            let Some(solution) = attempt(rung.solve(quantity, self.solving_budget()).await)? else { break };
            let memory = rung.memory(&solution.relative_values);
            memories.push(memory + scale + f64::MIN_POSITIVE);
            let is_steady = self.mesh.is_fixed()
                || (agree(&memories) && (may_be_endless || memory <= LONGEST_MEMORY * size));
            found = Some(Mixing {
                deviation: rung.deviation(quantity, &solution.relative_values),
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
}

fn agree(memories: &[f64]) -> bool {
    let &[.., first, second, third] = memories else { return false };
    let (earlier, last) = (libm::log(second / first).abs(), libm::log(third / second).abs());
    earlier.max(last) < STEADY || (last < STEADYING && last < SHRINKING * earlier)
}
