//! A shortcut for finite models whose noise depends on only some of the state and action.
//!
//! In a pipeline of orders, demand meets the stock while the rest just shifts along. Pairs that agree on what
//! the noise depends on have the same row, moved by an offset, so one of them is integrated for all.

use super::assemble::check_size;
use super::{Patch, Quantized, Task};
use crate::grid::{Grid, Problem, Row};
use crate::model::LANES;
use crate::solve::FiniteModel;
use crate::{Result, work};

const CHUNKS: usize = 16;
/// Pairs that are put together between two chances to pause.
const BLOCK: usize = 4096;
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
        let targets = task.kernel.targets.iter().rev();
        let clamped = targets.fold(0, |set, target| set << 1 | u64::from(target.clamped));
        let noisy = task.kernel.dynamics.draws().iter().fold(clamped, |set, draw| set | draw.influence.total);
        let factored = Self { problem, task, noisy };
        let axes = problem.states.axes.iter().chain(&problem.actions.axes).enumerate();
        let classes: usize =
            axes.filter(|(input, _)| factored.reaches(*input, noisy)).map(|(_, axis)| axis.count()).product();
        (problem.model.is_finite() && 4 * classes <= problem.pair_count()).then_some(factored)
    }

    pub async fn build(self) -> Result<Quantized> {
        let Self { problem, task, noisy } = self;
        let (kinds, variants) = (self.classify(noisy), self.classify(task.outputs() & !noisy));
        let patches = |kind: usize, patches: &mut Vec<Patch>| {
            let (cell, action) = kinds.examples[kind];
            patches.push(Patch::whole(cell as usize, action as usize));
        };
        let few = Quantized::from_rows(task, kinds.examples.len(), &patches, &|kind| (0, kind)).await?;
        let certain = self.step(&variants.examples).await?;
        let means = |quantity: usize| match noisy >> (task.quantities().start + quantity) & 1 {
            0 => (&certain.values[quantity][..], &variants.of_pair[..]),
            _ if quantity == 0 => (few.finite.costs(), &kinds.of_pair[..]),
            _ => (&few.reports[quantity - 1][..], &kinds.of_pair[..]),
        };

        let (pairs, (costs, cost_classes)) = (problem.all_pairs(), means(0));
        let (mut finite, mut stored) = (FiniteModel::new_unchecked(task.to.widths()), Vec::new());
        finite.reserve(pairs.len(), few.finite.entry_count());
        for first in (0..pairs.len()).step_by(BLOCK) {
            for pair in first..pairs.len().min(first + BLOCK) {
                let (kind, offset) =
                    (kinds.of_pair[pair] as usize, certain.offsets[variants.of_pair[pair] as usize]);
                if kind == stored.len() {
                    let (states, probabilities): &(Vec<u32>, Vec<f64>) =
                        &few.finite.row(kind).singles().map(|(next, p)| (next as u32 - offset, p)).unzip();
                    stored.push(finite.store_unchecked(Row { states, probabilities, runs: &[] }));
                }
                let ((cell, action), cost) = (pairs[pair], costs[cost_classes[pair] as usize]);
                finite.push_stored_unchecked(
                    cell as usize,
                    action as usize,
                    cost,
                    stored[kind].shifted(offset),
                );
            }
            check_size(finite.entry_count(), 1, 1)?;
            work::announce(first as f64 / pairs.len() as f64);
            work::spend(15 * BLOCK).await;
        }
        let of_pairs = |(values, classes): (&[f64], &[u32])| match values.iter().all(|value| *value == 0.0) {
            true => vec![0.0; classes.len()],
            false => classes.iter().map(|class| values[*class as usize]).collect(),
        };
        let reports = (1..=few.reports.len()).map(means).map(of_pairs).collect();
        let (clamped, work) =
            (of_pairs((&few.clamped, &kinds.of_pair)), few.work + 4 * finite.entry_count() as u64);
        Ok(Quantized { finite, reports, clamped, doubts: few.doubts, poles: Vec::new(), work })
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
        let (mut seen, mut examples) = (vec![UNSEEN; (of_cell[of_cell.len() - 1] + 1) * width], Vec::new());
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
        let (states, actions, mut batch) =
            (grid.columns(), self.problem.actions.columns(), kernel.batch(CHUNKS));
        let (mut offsets, mut values) = (Vec::new(), vec![Vec::new(); kernel.quantities.len()]);
        for pairs in pairs.chunks(CHUNKS * LANES) {
            batch.select(0..pairs.len());
            for (input, values) in states.iter().chain(&actions).enumerate() {
                for (lane, (cell, action)) in batch.column_mut(input).iter_mut().zip(pairs) {
                    *lane = values[*if input < states.len() { cell } else { action } as usize];
                }
            }
            kernel.dynamics.step(&mut batch);
            for output in 0..states.len() + values.len() {
                match (self.noisy >> output & 1 == 1, grid.axes.get(output)) {
                    (true, Some(axis)) => batch.output_mut(output).fill(axis.centre(0)),
                    (true, None) => {}
                    (false, axis) => {
                        kernel.check(&batch, output..output + 1)?;
                        if axis.is_none() {
                            values[output - states.len()].extend_from_slice(batch.output(output));
                        }
                    }
                }
            }
            let first = batch.shape().output(0);
            grid.locate_lanes(&mut batch, first, |_, cells| offsets.extend(cells));
            work::spend(30 * pairs.len()).await;
        }
        Ok(Certain { offsets, values })
    }
}
