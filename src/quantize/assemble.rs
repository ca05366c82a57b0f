//! Puts integrated rows together into a finite model.

use super::Quantized;
use crate::format::count;
use crate::integrate::{Integral, Kinds, Mean, Patch, Patches, Task, beyond_tails};
use crate::solve::RowIndex;
use crate::{Error, Result};

/// The most transition entries that a finite model may store.
pub const MAX_ENTRIES: usize = 50_000_000;
/// Building stops early once it has so many entries, if at that rate it would end with so many.
const ENTRIES_TO_PROJECT_FROM: usize = MAX_ENTRIES / 20;
const MAX_PROJECTED_ENTRIES: u64 = 4 * MAX_ENTRIES as u64;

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
        Assembly::of(task, rows, patches).await?.finish(pairs)
    }
}

/// What is known of each row so far.
struct Assembly {
    /// Its finite model has rows but no pairs, and its reports start with the cost.
    parts: Quantized,
    stored: Vec<RowIndex>,
    keeps_doubts: bool,
}

impl Assembly {
    async fn of(task: Task<'_>, rows: usize, patches: Patches<'_>) -> Result<Self> {
        let mut parts = Quantized::empty(task.to, task.quantities);
        parts.beyond_tails = beyond_tails(task.kernel, task.to.axes.len(), task.depth);
        parts.reports.resize(task.quantities, Vec::new());
        parts.finite.reserve(rows, (4 * rows).min(1 << 18));
        let mut assembly = Self { parts, stored: Vec::with_capacity(rows), keeps_doubts: task.is_graded };
        for (group, outputs) in task.groups().enumerate() {
            let quantity = group.checked_sub(1);
            if let Some(kinds) = Kinds::find(task, outputs, rows, patches).await? {
                let example =
                    |kind: usize, listed: &mut Vec<Patch>| patches(kinds.examples[kind] as usize, listed);
                assembly.integrate(task, outputs, quantity, kinds.examples.len(), &example).await?;
                assembly.repeat(quantity, &kinds.of_row);
            } else {
                assembly.integrate(task, outputs, quantity, rows, patches).await?;
            }
        }
        Ok(assembly)
    }

    /// Adds a quantity of so many rows, or else their targets.
    async fn integrate(
        &mut self,
        task: Task<'_>,
        outputs: u64,
        quantity: Option<usize>,
        rows: usize,
        patches: Patches<'_>,
    ) -> Result<()> {
        let mut entries = 0;
        let mut add = |number: usize, integral: Integral<'_>| match integral {
            Integral::Targets { row, clamped, misplaced } => {
                entries += row.states.len() + row.runs.len();
                self.stored.push(self.parts.finite.store_unchecked(row));
                self.parts.clamped.push(clamped);
                self.parts.misplaced.extend(self.keeps_doubts.then_some(misplaced));
                check_size(entries, number + 1, rows)
            }
            Integral::Quantity(mean) => {
                self.add_mean(quantity.unwrap_or(0), mean);
                Ok(())
            }
        };
        self.parts.work += task.run(outputs, rows, patches, &mut add).await?;
        Ok(())
    }

    #[inline]
    fn add_mean(&mut self, quantity: usize, mean: Mean) {
        self.parts.reports[quantity].push(mean.value);
        self.parts.errors[quantity] = self.parts.errors[quantity].max(mean.doubt);
        if self.keeps_doubts {
            self.parts.means[quantity].push(mean);
        }
    }

    /// Turns what was found for each kind into that of each row.
    fn repeat(&mut self, quantity: Option<usize>, kinds: &[u32]) {
        fn repeat<T: Copy>(values: &mut Vec<T>, kinds: &[u32]) {
            if !values.is_empty() {
                *values = kinds.iter().map(|kind| values[*kind as usize]).collect();
            }
        }
        if let Some(quantity) = quantity {
            repeat(&mut self.parts.reports[quantity], kinds);
            repeat(&mut self.parts.means[quantity], kinds);
        } else {
            repeat(&mut self.stored, kinds);
            repeat(&mut self.parts.clamped, kinds);
            repeat(&mut self.parts.misplaced, kinds);
        }
        self.parts.work += 60 * kinds.len() as u64;
    }

    fn finish(self, pairs: Pairs<'_>) -> Result<Quantized> {
        let Self { mut parts, stored, .. } = self;
        let costs = if parts.reports.is_empty() { Vec::new() } else { parts.reports.remove(0) };
        for (row, stored) in stored.into_iter().enumerate() {
            let (state, action) = pairs(row);
            parts.finite.push_stored_unchecked(state, action, costs.get(row).copied().unwrap_or(0.0), stored);
            check_size(parts.finite.entry_count(), 1, 1)?;
        }
        Ok(parts)
    }
}

/// Refuses a model that is past the limit, or is clearly heading there.
#[inline]
pub fn check_size(entries: usize, rows_done: usize, rows: usize) -> Result<()> {
    let is_doomed = entries > ENTRIES_TO_PROJECT_FROM
        && entries as u64 * rows as u64 > MAX_PROJECTED_ENTRIES * rows_done as u64;
    if entries > MAX_ENTRIES || is_doomed {
        let message = format!(
            "the finite model needs more transitions than the limit of {}",
            count(MAX_ENTRIES as u64)
        );
        return Err(Error::too_large(message).hint("lower `bins` or `levels`, or narrow the states' ranges"));
    }
    Ok(())
}
