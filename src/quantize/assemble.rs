//! Puts integrated rows together into a finite model.

use super::Quantized;
use super::size::{MAX_ENTRIES, check_size, foresee_size, most_transitions};
use crate::integrate::{Integral, Kinds, Mean, Patch, Patches, Task, beyond_tails};
use crate::model::Depth;
use crate::solve::RowIndex;
use crate::{Error, Result, work};

/// Pairs that are put together between two chances to pause.
const BLOCK: usize = 4096;

/// Gives the state and action that a row is for.
pub type Pairs<'a> = &'a (dyn Fn(usize) -> (usize, usize) + Sync);

impl Quantized {
    /// Integrates rows into a finite model.
    pub(crate) async fn from_rows(
        task: Task<'_>,
        rows: usize,
        patches: Patches<'_>,
        pairs: Pairs<'_>,
    ) -> Result<Self> {
        let mut assembly = Assembly::new(task, rows, patches).await?;
        for group in 0..=task.quantities {
            assembly.add_group(group, rows, patches).await?;
        }
        assembly.finish(pairs).await
    }
}

/// What is known of each row so far. A group is a number among the task's [groups](Task::groups).
pub struct Assembly<'a> {
    task: Task<'a>,
    /// Its finite model has rows but no pairs, and its reports start with the cost.
    parts: Quantized,
    stored: Vec<RowIndex>,
}

impl<'a> Assembly<'a> {
    /// With nothing integrated yet, unless these rows are plainly too large.
    pub async fn new(task: Task<'a>, rows: usize, patches: Patches<'_>) -> Result<Self> {
        if task.depth == Depth::Full && task.to.lacks_far_cells {
            return Err(Error::too_large(
                "the far tails of its draws lead to too many states, or to a fault",
            ));
        }
        foresee_size(task, rows, patches, most_transitions(task, rows)).await?;
        let mut parts = Quantized::empty(task.to, task.quantities);
        parts.beyond_tails = beyond_tails(task.kernel, task.to.axes.len(), task.depth);
        parts.reports.resize(task.quantities, Vec::new());
        parts.finite.reserve(rows, (4 * rows).min(1 << 18));
        Ok(Self { task, parts, stored: Vec::new() })
    }

    /// Adds a group for so many rows, integrating one of each kind.
    pub async fn add_group(&mut self, group: usize, rows: usize, patches: Patches<'_>) -> Result<()> {
        let outputs = self.task.groups().nth(group).unwrap_or(0);
        let kinds = Kinds::find(self.task, outputs, rows, patches).await?;
        let example = |kind: usize, listed: &mut Vec<Patch>| {
            patches(kinds.as_ref().map_or(kind, |kinds| kinds.examples[kind] as usize), listed);
        };
        let (task, distinct) = (self.task, kinds.as_ref().map_or(rows, |kinds| kinds.examples.len()));
        if group == 0 {
            foresee_size(task, distinct, &example, MAX_ENTRIES).await?;
        }

        let mut entries = 0;
        let mut add = |_, integral: Integral<'_>| match integral {
            Integral::Targets { row, clamped, misplaced } => {
                entries += row.states.len() + row.runs.len();
                self.stored.push(self.parts.finite.store_unchecked(row));
                self.parts.clamped.push(clamped);
                self.parts.misplaced.extend(task.is_graded.then_some(misplaced));
                check_size(task, entries, MAX_ENTRIES)
            }
            Integral::Quantity(mean) => {
                self.add_mean(group - 1, mean);
                Ok(())
            }
        };
        self.parts.work += task.run(outputs, distinct, &example, &mut add).await?;
        if let Some(kinds) = &kinds {
            self.repeat(group, &kinds.of_row);
            self.parts.work += 60 * rows as u64;
        }
        Ok(())
    }

    #[inline]
    fn add_mean(&mut self, quantity: usize, mean: Mean) {
        self.parts.reports[quantity].push(mean.value);
        self.parts.errors[quantity] = self.parts.errors[quantity].max(mean.doubt);
        if self.task.is_graded {
            self.parts.means[quantity].push(mean);
        }
    }

    /// Turns what was found of a group for each kind into that of each row.
    pub fn repeat(&mut self, group: usize, kinds: &[u32]) {
        fn repeat<T: Copy>(values: &mut Vec<T>, kinds: &[u32]) {
            if !values.is_empty() {
                *values = kinds.iter().map(|kind| values[*kind as usize]).collect();
            }
        }
        if let Some(quantity) = group.checked_sub(1) {
            repeat(&mut self.parts.reports[quantity], kinds);
            repeat(&mut self.parts.means[quantity], kinds);
        } else {
            repeat(&mut self.stored, kinds);
            repeat(&mut self.parts.clamped, kinds);
            repeat(&mut self.parts.misplaced, kinds);
        }
    }

    /// Moves each row by the offset of its kind, which may be a step that is surely clamped.
    pub fn shift_rows(&mut self, kinds: &[u32], offsets: &[u32], is_clamped: &[bool]) {
        for ((row, clamped), kind) in self.stored.iter_mut().zip(&mut self.parts.clamped).zip(kinds) {
            *row = row.shifted(offsets[*kind as usize]);
            *clamped = if is_clamped[*kind as usize] { 1.0 } else { *clamped };
        }
    }

    /// Adds to a quantity in each row the term of its kind.
    pub fn add_terms(&mut self, quantity: usize, kinds: &[u32], terms: &[f64]) {
        let terms = kinds.iter().map(|kind| terms[*kind as usize]);
        for (value, term) in self.parts.reports[quantity].iter_mut().zip(terms.clone()) {
            *value += term;
        }
        for (mean, term) in self.parts.means[quantity].iter_mut().zip(terms) {
            mean.square += term * (2.0 * mean.value + term);
            mean.doubt += f64::EPSILON * term.abs();
            mean.value += term;
        }
    }

    pub async fn finish(self, pairs: Pairs<'_>) -> Result<Quantized> {
        let Self { task, mut parts, stored } = self;
        let costs = if parts.reports.is_empty() { Vec::new() } else { parts.reports.remove(0) };
        let limit = most_transitions(task, stored.len());
        for first in (0..stored.len()).step_by(BLOCK) {
            for (row, stored) in (first..).zip(&stored[first..stored.len().min(first + BLOCK)]) {
                let ((state, action), cost) = (pairs(row), costs.get(row).copied().unwrap_or(0.0));
                parts.finite.push_stored_unchecked(state, action, cost, *stored);
                check_size(task, parts.finite.entry_count(), limit)?;
            }
            work::spend(15 * BLOCK.min(stored.len())).await;
        }
        Ok(parts)
    }
}
