//! Puts integrated rows together into a finite model.

use super::{Pole, Quantized};
use crate::extremes::extremes;
use crate::format::count;
use crate::integrate::{Integral, Kinds, Patch, Patches, Scope, Task};
use crate::solve::{FiniteModel, RowIndex};
use crate::{Error, Result};

/// The most transition entries that a finite model may store.
pub const MAX_ENTRIES: usize = 50_000_000;
/// Building stops early once it has so many entries, if at that rate it would end with so many.
const ENTRIES_TO_PROJECT_FROM: usize = MAX_ENTRIES / 20;
const MAX_PROJECTED_ENTRIES: u64 = 4 * MAX_ENTRIES as u64;

/// Where some states cost this many times more than others, the tails that lead to them must be followed on.
const COST_RATIO: f64 = 1e6;
/// Tails are followed one depth further for each so many powers of ten by which that ratio is passed.
const DECADES_A_DEPTH: f64 = 7.0;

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
        let usual = Assembly::of(task, 0, rows, patches).await?.finish(pairs)?;
        let depth = usual.depth_needed(&task);
        if depth == 0 {
            return Ok(usual);
        }
        let deeper = Assembly::of(task, depth, rows, patches).await.and_then(|parts| parts.finish(pairs));
        // So far out a fault is not the model's.
        Ok(deeper.unwrap_or(usual))
    }

    /// How much further than usual the tails of draws must be followed, by [`COST_RATIO`].
    pub(super) fn depth_needed(&self, task: &Task<'_>) -> u32 {
        // Without a branch, so that it is vectorised.
        let is_large =
            |values: &&[f64]| values.iter().fold(false, |is, value| is | (value.abs() > COST_RATIO));
        let depth = |values: &[f64]| {
            let [least, most] = extremes(values.iter().map(|value| value.abs()));
            (libm::log10(most / least.max(1.0) / COST_RATIO) / DECADES_A_DEPTH).ceil() as u32
        };
        let quantities = [self.finite.costs()].into_iter().chain(self.reports.iter().map(Vec::as_slice));
        if task.has_tails() { quantities.filter(is_large).map(depth).max().unwrap_or(0) } else { 0 }
    }
}

/// What is known of each row so far.
struct Assembly {
    finite: FiniteModel,
    stored: Vec<RowIndex>,
    clamped: Vec<f64>,
    /// For each quantity, its means and their greatest error.
    means: Vec<Vec<f64>>,
    errors: Vec<f64>,
    poles: Vec<Pole>,
    work: u64,
}

impl Assembly {
    async fn of(task: Task<'_>, depth: u32, rows: usize, patches: Patches<'_>) -> Result<Self> {
        let quantities = task.quantities().len();
        let mut assembly = Self {
            finite: FiniteModel::new_unchecked(task.to.widths()),
            stored: Vec::with_capacity(rows),
            clamped: Vec::with_capacity(rows),
            means: (0..quantities).map(|_| Vec::with_capacity(rows)).collect(),
            errors: vec![0.0; quantities],
            poles: Vec::new(),
            work: 0,
        };
        assembly.finite.reserve(rows, (4 * rows).min(1 << 18));
        let shared = Kinds::find(task, rows, patches).await?;
        let unshared = shared.iter().fold(task.outputs(), |left, kinds| left & !kinds.outputs);
        for kinds in &shared {
            let example =
                |kind: usize, listed: &mut Vec<Patch>| patches(kinds.examples[kind] as usize, listed);
            let scope = Scope { outputs: kinds.outputs, depth };
            assembly.integrate(task, scope, kinds.examples.len(), &example).await?;
            assembly.repeat(kinds);
        }
        if unshared != 0 {
            assembly.integrate(task, Scope { outputs: unshared, depth }, rows, patches).await?;
        }
        Ok(assembly)
    }

    /// Adds some outputs of so many rows.
    async fn integrate(
        &mut self,
        task: Task<'_>,
        scope: Scope,
        rows: usize,
        patches: Patches<'_>,
    ) -> Result<()> {
        let mut entries = 0;
        let mut add = |row: usize, integral: Integral<'_>| {
            entries += integral.row.states.len() + integral.row.runs.len();
            self.add(scope.outputs, &integral);
            check_size(entries, row + 1, rows)
        };
        self.work += task.run(rows, scope, patches, &mut add).await?;
        Ok(())
    }

    #[inline]
    fn add(&mut self, outputs: u64, integral: &Integral<'_>) {
        if outputs & 1 == 1 {
            self.stored.push(self.finite.store_unchecked(integral.row));
            self.clamped.push(integral.clamped);
        }
        for (quantity, mean) in integral.means.iter().enumerate() {
            if mean.doubt > self.errors[quantity] {
                self.errors[quantity] = mean.doubt;
            }
            if mean.doubt_at_poles > 0.0 {
                // Rows that are traced along a state are never shared, so this is the row's own number.
                self.poles.push(Pole {
                    quantity,
                    pair: self.means[quantity].len(),
                    error: mean.doubt_at_poles,
                });
            }
            self.means[quantity].push(mean.value);
        }
    }

    /// Turns what was found for each kind into that of each row.
    fn repeat(&mut self, Kinds { outputs, of_row, .. }: &Kinds) {
        let repeated = |of_kind: &[f64]| of_row.iter().map(|kind| of_kind[*kind as usize]).collect();
        if outputs & 1 == 1 {
            self.stored = of_row.iter().map(|kind| self.stored[*kind as usize]).collect();
            self.clamped = repeated(&self.clamped);
        } else {
            for means in &mut self.means {
                *means = repeated(means);
            }
        }
        self.work += 60 * of_row.len() as u64;
    }

    fn finish(self, pairs: Pairs<'_>) -> Result<Quantized> {
        let Self { mut finite, stored, clamped, means, errors, poles, work } = self;
        let mut means = means.into_iter();
        let costs = means.next().unwrap_or_default();
        for (row, stored) in stored.into_iter().enumerate() {
            let (state, action) = pairs(row);
            finite.push_stored_unchecked(state, action, costs.get(row).copied().unwrap_or(0.0), stored);
            check_size(finite.entry_count(), 1, 1)?;
        }
        Ok(Quantized { finite, reports: means.collect(), clamped, errors, poles, work })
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
