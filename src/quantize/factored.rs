//! Finite models whose noise meets only some of the state and action.
//!
//! In a pipeline of orders, demand meets the stock while the rest just shifts along, and orders only add to the cost.
//! So a step is parted into what is noisy and what is certain. Pairs that agree on what the noisy part reads share its
//! row and its means, to which each adds its own offset and its own certain cost.

use super::Quantized;
use super::assemble::Assembly;
use crate::grid::{Grid, Problem};
use crate::integrate::{Patch, Task};
use crate::model::{Kernel, LANES};
use crate::{Result, work};

const CHUNKS: usize = 16;
/// With fewer pairs, parting the formulas takes longer than it saves.
const LEAST_PAIRS: usize = 256;
/// In place of the number of a class that no pair has been met of.
const UNSEEN: u32 = u32::MAX;

pub struct Factored<'a> {
    problem: &'a Problem,
    noisy: Kernel,
    certain: Kernel,
}

/// Pairs that agree on every input that reaches some outputs are of one class.
struct Classes {
    of_pair: Vec<u32>,
    /// The cell and action of the first pair of each.
    examples: Vec<(u32, u32)>,
}

/// What the certain part gives for each of its classes.
struct Certain {
    /// What the next states add to the number of a cell, and whether one of them is clamped.
    offsets: Vec<u32>,
    is_clamped: Vec<bool>,
    /// What is added to each quantity.
    terms: Vec<Vec<f64>>,
}

impl<'a> Factored<'a> {
    /// `None` unless the model is finite, has formulas and is built whole, so that rows can be shifted.
    pub fn new(problem: &'a Problem) -> Option<Self> {
        if !problem.model.is_finite() || !problem.states.is_whole() || problem.pair_count() < LEAST_PAIRS {
            return None;
        }
        // The first cell adds nothing to an offset.
        let [noisy, certain] = problem.model.transition().ok()?.split(&problem.states.centre(0))?;
        Some(Self { problem, noisy, certain })
    }

    /// Does a task that has a row for each of the problem's pairs.
    pub async fn build(&self, task: Task<'_>) -> Result<Quantized> {
        let (problem, task) = (self.problem, Task { kernel: &self.noisy, ..task });
        let whole = super::build::whole_pairs(problem);
        let mut assembly = Assembly::new(task, problem.pair_count(), &whole).await?;
        for (group, outputs) in task.groups().enumerate() {
            let Classes { of_pair, examples } = self.classify(&self.noisy, outputs).await;
            let patches = |class: usize, patches: &mut Vec<Patch>| {
                patches.push(Patch::whole(examples[class].0 as usize, examples[class].1 as usize));
            };
            assembly.add_group(group, examples.len(), &patches).await?;
            assembly.repeat(group, &of_pair);
        }

        let classes = self.classify(&self.certain, u64::MAX).await;
        let Certain { offsets, is_clamped, terms } = self.step(&classes.examples, task.quantities).await?;
        assembly.shift_rows(&classes.of_pair, &offsets, &is_clamped);
        for (quantity, terms) in terms.iter().enumerate() {
            assembly.add_terms(quantity, &classes.of_pair, terms);
        }
        assembly.finish(&|pair| problem.pair(pair)).await
    }

    async fn classify(&self, kernel: &Kernel, outputs: u64) -> Classes {
        // Numbers the cells of a grid by the coordinates that matter.
        let number = |grid: &Grid, first_input: usize| {
            let mut numbers = vec![0];
            for (input, axis) in (first_input..).zip(&grid.axes) {
                let (count, matters) = (axis.count(), kernel.dynamics.influence(input).total & outputs != 0);
                for earlier in std::mem::take(&mut numbers) {
                    numbers.extend((0..count).map(|at| if matters { earlier * count + at } else { earlier }));
                }
            }
            numbers
        };
        let Problem { states, actions, .. } = self.problem;
        let (of_cell, of_action) = (number(states, 0), number(actions, states.axes.len()));
        let width = of_action[of_action.len() - 1] + 1;
        let mut seen = vec![UNSEEN; (of_cell[of_cell.len() - 1] + 1) * width];
        let mut examples = Vec::new();
        let class = |&(cell, action): &(u32, u32)| {
            let class = &mut seen[of_cell[cell as usize] * width + of_action[action as usize]];
            if *class == UNSEEN {
                *class = examples.len() as u32;
                examples.push((cell, action));
            }
            *class
        };
        let of_pair = self.problem.all_pairs().iter().map(class).collect();
        work::spend(4 * self.problem.pair_count()).await;
        Classes { of_pair, examples }
    }

    async fn step(&self, pairs: &[(u32, u32)], quantities: usize) -> Result<Certain> {
        let (kernel, grid) = (&self.certain, &self.problem.states);
        let (states, actions) = (grid.columns(), self.problem.actions.columns());
        let mut batch = kernel.batch(CHUNKS);
        let (mut offsets, mut is_clamped) = (Vec::new(), vec![false; pairs.len()]);
        let mut terms = vec![Vec::new(); quantities];
        for (pairs, is_clamped) in pairs.chunks(CHUNKS * LANES).zip(is_clamped.chunks_mut(CHUNKS * LANES)) {
            batch.select(0..pairs.len());
            for (input, values) in states.iter().chain(&actions).enumerate() {
                for (lane, (cell, action)) in batch.column_mut(input).iter_mut().zip(pairs) {
                    *lane = values[*if input < states.len() { cell } else { action } as usize];
                }
            }
            kernel.dynamics.step(&mut batch);
            kernel.check(&batch, 0..states.len() + quantities)?;
            for (output, target) in kernel.targets.iter().enumerate().filter(|(_, target)| target.clamped) {
                for (is_clamped, value) in is_clamped.iter_mut().zip(batch.output(output)) {
                    *is_clamped |= target.is_outside(*value);
                }
            }
            for (output, terms) in (states.len()..).zip(&mut terms) {
                terms.extend_from_slice(batch.output(output));
            }
            let first = batch.shape().output(0);
            grid.locate_lanes(&mut batch, first, |_, cells| offsets.extend(cells));
            work::spend(30 * pairs.len()).await;
        }
        Ok(Certain { offsets, is_clamped, terms })
    }
}
