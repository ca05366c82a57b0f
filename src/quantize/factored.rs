//! A shortcut for finite models whose noise depends on only some of the state and action.
//!
//! In a pipeline of orders, demand meets the stock while the rest just shifts along. Pairs that agree on what
//! the noise depends on have the same row, moved by an offset, so one of them is integrated for all.

use super::{Patch, Quantized, Task, check_size};
use crate::grid::Problem;
use crate::model::{Batch, LANES};
use crate::solve::{FiniteModel, Row};
use crate::{Result, work};

const CHUNKS: usize = 32;
const UNSEEN: u32 = u32::MAX;

pub struct Factored<'a> {
    problem: &'a Problem,
    task: Task<'a>,
    /// The outputs that no draw affects.
    certain: Vec<usize>,
    /// For each pair, its kind; and the first pair of each kind.
    kinds: Vec<u32>,
    examples: Vec<usize>,
}

impl<'a> Factored<'a> {
    /// `None` unless the model is finite and far fewer rows would have to be integrated.
    pub fn new(problem: &'a Problem, task: Task<'a>) -> Option<Self> {
        let (kernel, dynamics) = (task.kernel, &task.kernel.dynamics);
        let clamped = kernel
            .targets
            .iter()
            .enumerate()
            .fold(0, |set, (at, target)| set | u64::from(target.clamped) << at);
        let noisy = dynamics.draws().iter().fold(clamped, |set, draw| set | draw.influence.reaches);
        let axes = problem.states.axes.iter().chain(&problem.actions.axes).enumerate();
        let matters = |input: usize| dynamics.influence(input).reaches & noisy != 0;
        let possible: usize =
            axes.clone().filter(|(input, _)| matters(*input)).map(|(_, axis)| axis.count()).product();
        if !problem.model.is_finite() || 4 * possible > problem.pair_count() {
            return None;
        }

        // Number the cells, and the actions, by the coordinates that matter.
        let number = |inputs: std::ops::Range<usize>| {
            axes.clone().filter(|(input, _)| inputs.contains(input)).fold(
                vec![0],
                |numbers, (input, axis)| {
                    let (count, kept) = (axis.count(), matters(input));
                    numbers
                        .iter()
                        .flat_map(|number| {
                            (0..count).map(move |at| if kept { number * count + at } else { *number })
                        })
                        .collect()
                },
            )
        };
        let states = problem.states.axes.len();
        let (of_cell, of_action): (Vec<usize>, Vec<usize>) =
            (number(0..states), number(states..kernel.inputs.len()));
        let action_kinds = of_action[of_action.len() - 1] + 1;
        let (mut seen, mut examples) = (vec![UNSEEN; possible], Vec::new());
        let kind = |pair: usize| {
            let (cell, action) = problem.pair(pair);
            let kind = &mut seen[of_cell[cell] * action_kinds + of_action[action]];
            if *kind == UNSEEN {
                *kind = examples.len() as u32;
                examples.push(pair);
            }
            *kind
        };
        let kinds = (0..problem.pair_count()).map(kind).collect();
        let certain =
            (0..states + kernel.quantities.len()).filter(|output| noisy >> output & 1 == 0).collect();
        Some(Self { problem, task, certain, kinds, examples })
    }

    pub async fn build(self) -> Result<Quantized> {
        let Self { problem, task, .. } = self;
        let patches = |kind: usize, patches: &mut Vec<Patch>| {
            let (cell, action) = problem.pair(self.examples[kind]);
            patches.push(Patch { cell, action, weight: 1.0 });
        };
        let few = Quantized::from_rows(task, self.examples.len(), &patches, &|kind| (0, kind)).await?;
        let entries = self
            .kinds
            .iter()
            .map(|kind| few.finite.row(*kind as usize).entry_count())
            .fold(0, usize::saturating_add);
        check_size(entries, 1, 1)?;

        let mut all = Quantized {
            finite: FiniteModel::new(task.to.widths()),
            reports: vec![Vec::new(); few.reports.len()],
            clamped: self.kinds.iter().map(|kind| few.clamped[*kind as usize]).collect(),
            work: few.work + 4 * entries as u64,
        };
        all.finite.reserve(self.kinds.len(), few.finite.entry_count());
        let (states, mut batch) = (problem.states.axes.len(), task.kernel.batch(CHUNKS));
        let mut stored = Vec::new();
        for (first, kinds) in (0..).step_by(CHUNKS * LANES).zip(self.kinds.chunks(CHUNKS * LANES)) {
            let offsets = self.step(&mut batch, first, kinds.len())?;
            for (lane, (&kind, offset)) in kinds.iter().zip(offsets).enumerate() {
                let (kind, (cell, action)) = (kind as usize, problem.pair(first + lane));
                if kind == stored.len() {
                    let row = few.finite.row(kind);
                    let (states, probabilities): &(Vec<u32>, Vec<f64>) =
                        &row.singles().map(|(next, p)| (next as u32 - offset, p)).unzip();
                    stored.push(all.finite.store(Row { states, probabilities, runs: row.runs() }));
                }
                let mean = |output: usize, means: &[f64]| {
                    if self.certain.contains(&output) { batch.output(output)[lane] } else { means[kind] }
                };
                let cost = mean(states, few.finite.costs());
                all.finite.push_stored(cell, action, cost, stored[kind].shifted(offset));
                for (output, (report, means)) in (states + 1..).zip(all.reports.iter_mut().zip(&few.reports))
                {
                    report.push(mean(output, means));
                }
            }
            work::announce(first as f64 / self.kinds.len() as f64);
            work::spend(30 * kinds.len()).await;
        }
        Ok(all)
    }

    /// Steps some pairs, and returns for each what its certain next states add to the number of a cell.
    fn step(&self, batch: &mut Batch, first: usize, count: usize) -> Result<Vec<u32>> {
        let (problem, kernel) = (self.problem, self.task.kernel);
        batch.select(0..count);
        let (mut known_cell, mut state) = (usize::MAX, Vec::new());
        for lane in 0..count {
            let (cell, action) = problem.pair(first + lane);
            if cell != known_cell {
                (known_cell, state) = (cell, problem.states.centre(cell));
            }
            let values = state
                .iter()
                .copied()
                .chain(problem.actions.position(action).map(|(axis, at)| axis.centre(at)));
            values.enumerate().for_each(|(input, value)| batch.column_mut(input)[lane] = value);
        }
        kernel.dynamics.step(batch);
        let mut offsets = vec![0; count];
        for &output in &self.certain {
            kernel.check(batch, output..output + 1)?;
            if let Some(axis) = problem.states.axes.get(output) {
                let stride = problem.states.stride(output);
                offsets
                    .iter_mut()
                    .zip(batch.output(output))
                    .for_each(|(offset, value)| *offset += (axis.locate(*value) * stride) as u32);
            }
        }
        Ok(offsets)
    }
}
