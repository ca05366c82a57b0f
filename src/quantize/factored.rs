//! A shortcut for finite models whose noise depends on only some of the state and action.
//!
//! In a pipeline of orders, demand meets the stock while the rest just shifts along. Pairs that agree on what
//! the noise depends on have the same row, moved by an offset, so one of them is integrated for all.

use super::Quantized;
use super::assemble::check_size;
use crate::grid::{Grid, Problem, Row};
use crate::integrate::{Patch, Task};
use crate::model::LANES;
use crate::solve::FiniteModel;
use crate::{Result, work};

const CHUNKS: usize = 16;
/// Pairs that are put together between two chances to pause.
const BLOCK: usize = 4096;
/// The shortcut is taken if it has at least so many pairs for each row that it integrates.
const LEAST_SAVING: usize = 4;
/// In place of the number of a class that no pair has been met of.
const UNSEEN: u32 = u32::MAX;

pub struct Factored<'a> {
    problem: &'a Problem,
    task: Task<'a>,
    /// The outputs that a draw affects or that are clamped, one bit each. The others are certain.
    noisy: u64,
}

/// Pairs that agree on every input that reaches some outputs are of one class.
struct Classes {
    of_pair: Vec<u32>,
    /// The cell and action of the first pair of each.
    examples: Vec<(u32, u32)>,
}

impl Classes {
    /// From a value for each class, that of each pair.
    fn expand(&self, values: &[f64]) -> Vec<f64> {
        if values.iter().all(|value| *value == 0.0) {
            return vec![0.0; self.of_pair.len()];
        }
        self.of_pair.iter().map(|class| values[*class as usize]).collect()
    }
}

/// What the certain outputs are for each of their classes.
struct Certain {
    /// What the next states add to the number of a cell.
    offsets: Vec<u32>,
    /// Each quantity, if it is certain.
    values: Vec<Vec<f64>>,
}

impl<'a> Factored<'a> {
    /// `None` unless the model is finite and far fewer rows would have to be integrated.
    pub fn new(problem: &'a Problem, task: Task<'a>) -> Option<Self> {
        if !problem.states.is_whole() {
            return None;
        }
        let targets = task.kernel.targets.iter().rev();
        let clamped = targets.fold(0, |set, target| set << 1 | u64::from(target.clamped));
        let noisy = task.kernel.dynamics.draws().iter().fold(clamped, |set, draw| set | draw.influence.total);
        let factored = Self { problem, task, noisy };
        let axes = problem.states.axes.iter().chain(&problem.actions.axes).enumerate();
        let classes: usize =
            axes.filter(|(input, _)| factored.reaches(*input, noisy)).map(|(_, axis)| axis.count()).product();
        (problem.model.is_finite() && LEAST_SAVING * classes <= problem.pair_count()).then_some(factored)
    }

    pub async fn build(self) -> Result<Quantized> {
        let Self { problem, task, noisy } = self;
        let noisy_classes = self.classify(noisy);
        let certain_classes = self.classify(!noisy);
        let patches = |class: usize, patches: &mut Vec<Patch>| {
            let (cell, action) = noisy_classes.examples[class];
            patches.push(Patch::whole(cell as usize, action as usize));
        };
        let integrated =
            Quantized::from_rows(task, noisy_classes.examples.len(), &patches, &|class| (0, class)).await?;
        let certain = self.step(&certain_classes.examples).await?;
        // The classes by which a quantity goes, and its mean in each.
        let means = |quantity: usize| {
            let is_noisy = noisy >> (task.kernel.targets.len() + quantity) & 1 == 1;
            if !is_noisy {
                (&certain_classes, &certain.values[quantity][..])
            } else if quantity == 0 {
                (&noisy_classes, integrated.finite.costs())
            } else {
                (&noisy_classes, &integrated.reports[quantity - 1][..])
            }
        };

        let pairs = problem.all_pairs();
        let (cost_classes, costs) = means(0);
        let mut finite = FiniteModel::new_unchecked(task.to.widths());
        finite.reserve(pairs.len(), integrated.finite.entry_count());
        // The row of each noisy class that has been met, less the offset of its example.
        let mut stored = Vec::new();
        for first in (0..pairs.len()).step_by(BLOCK) {
            for pair in first..pairs.len().min(first + BLOCK) {
                let class = noisy_classes.of_pair[pair] as usize;
                let offset = certain.offsets[certain_classes.of_pair[pair] as usize];
                if class == stored.len() {
                    let (states, probabilities): &(Vec<u32>, Vec<f64>) = &integrated
                        .finite
                        .row(class)
                        .singles()
                        .map(|(next, p)| (next as u32 - offset, p))
                        .unzip();
                    stored.push(finite.store_unchecked(Row { states, probabilities, runs: &[] }));
                }
                let (cell, action) = pairs[pair];
                let cost = costs[cost_classes.of_pair[pair] as usize];
                let row = stored[class].shifted(offset);
                finite.push_stored_unchecked(cell as usize, action as usize, cost, row);
            }
            check_size(finite.entry_count(), 1, 1)?;
            work::announce(first as f64 / pairs.len() as f64);
            work::spend(15 * BLOCK).await;
        }
        let reports = (1..=integrated.reports.len()).map(means).map(|(classes, means)| classes.expand(means));
        Ok(Quantized {
            reports: reports.collect(),
            clamped: noisy_classes.expand(&integrated.clamped),
            errors: integrated.errors,
            means: Vec::new(),
            misplaced: Vec::new(),
            beyond_tails: integrated.beyond_tails,
            work: integrated.work + 4 * finite.entry_count() as u64,
            finite,
        })
    }

    fn reaches(&self, input: usize, outputs: u64) -> bool {
        self.task.kernel.dynamics.influence(input).total & outputs != 0
    }

    fn classify(&self, outputs: u64) -> Classes {
        // Numbers the cells of a grid by the coordinates that matter.
        let number = |grid: &Grid, first_input: usize| {
            let mut numbers = vec![0];
            for (input, axis) in (first_input..).zip(&grid.axes) {
                let (count, matters) = (axis.count(), self.reaches(input, outputs));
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
        Classes { of_pair, examples }
    }

    async fn step(&self, pairs: &[(u32, u32)]) -> Result<Certain> {
        let (kernel, grid) = (self.task.kernel, &self.problem.states);
        let (states, actions) = (grid.columns(), self.problem.actions.columns());
        let mut batch = kernel.batch(CHUNKS);
        let mut offsets = Vec::new();
        let mut values = vec![Vec::new(); kernel.quantities.len()];
        for pairs in pairs.chunks(CHUNKS * LANES) {
            batch.select(0..pairs.len());
            for (input, values) in states.iter().chain(&actions).enumerate() {
                for (lane, (cell, action)) in batch.column_mut(input).iter_mut().zip(pairs) {
                    *lane = values[*if input < states.len() { cell } else { action } as usize];
                }
            }
            kernel.dynamics.step(&mut batch);
            for output in 0..states.len() + values.len() {
                if self.noisy >> output & 1 == 0 {
                    kernel.check(&batch, output..output + 1)?;
                    if let Some(quantity) = output.checked_sub(states.len()) {
                        values[quantity].extend_from_slice(batch.output(output));
                    }
                } else if let Some(axis) = grid.axes.get(output) {
                    // A noisy state adds nothing to the offset.
                    batch.output_mut(output).fill(axis.centre(0));
                }
            }
            let first = batch.shape().output(0);
            grid.locate_lanes(&mut batch, first, |_, cells| offsets.extend(cells));
            work::spend(30 * pairs.len()).await;
        }
        Ok(Certain { offsets, values })
    }
}
