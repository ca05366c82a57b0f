//! Puts integrated rows together into a finite model.

use super::{MAX_ENTRIES, Patch, Patches, Pole, Quantized, Task};
use crate::extremes::extremes;
use crate::format::count;
use crate::integrate::{Integral, Kinds, Scope};
use crate::solve::{FiniteModel, RowIndex};
use crate::{Error, Result};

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
        let (mut depth, mut usual) = (0, None);
        loop {
            match (
                Assembly::of(task, depth, rows, patches).await.and_then(|parts| parts.finish(pairs)),
                usual,
            ) {
                (Ok(built), None) if built.depth_needed(&task) > 0 => {
                    (depth, usual) = (built.depth_needed(&task), Some(built));
                }
                // So far out a fault is not the model's.
                (Err(_), Some(usual)) => return Ok(usual),
                (outcome, _) => return outcome,
            }
        }
    }

    /// Where some states cost a million times more than others, the tails that lead to them must be followed on.
    pub(super) fn depth_needed(&self, task: &Task<'_>) -> u32 {
        const RATIO: f64 = 1e6;
        let is_large = |values: &&[f64]| values.iter().fold(false, |is, value| is | (value.abs() > RATIO));
        let depth = |values: &[f64]| {
            let [least, most] = extremes(values.iter().map(|value| value.abs()));
            (libm::log10(most / least.max(1.0) / RATIO) / 7.0).ceil() as u32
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
    /// For each quantity, its means and their greatest doubt.
    means: Vec<Vec<f64>>,
    doubts: Vec<f64>,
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
            doubts: vec![0.0; quantities],
            poles: Vec::new(),
            work: 0,
        };
        assembly.finite.reserve(rows, (4 * rows).min(1 << 18));
        let shared = Kinds::find(task, rows, patches).await?;
        let unshared = shared.iter().fold(task.outputs(), |left, kinds| left & !kinds.outputs);
        for kinds in shared.iter().map(Some).chain((unshared != 0).then_some(None)) {
            let scope = Scope { outputs: kinds.map_or(unshared, |kinds| kinds.outputs), depth };
            let of_kind = |kind: usize, listed: &mut Vec<Patch>| {
                patches(kinds.map_or(kind, |kinds| kinds.examples[kind] as usize), listed);
            };
            let (distinct, mut entries) = (kinds.map_or(rows, |kinds| kinds.examples.len()), 0);
            let mut add = |kind: usize, integral: Integral<'_>| {
                entries += integral.row.states.len() + integral.row.runs.len();
                assembly.add(scope.outputs, &integral);
                check_size(entries, kind + 1, distinct)
            };
            assembly.work += task.run(distinct, scope, &of_kind, &mut add).await?;
            kinds.into_iter().for_each(|kinds| assembly.repeat(kinds));
        }
        Ok(assembly)
    }

    #[inline]
    fn add(&mut self, outputs: u64, integral: &Integral<'_>) {
        if outputs & 1 == 1 {
            self.stored.push(self.finite.store_unchecked(integral.row));
            self.clamped.push(integral.clamped);
        }
        for (quantity, mean) in integral.means.iter().enumerate() {
            if mean.doubt > self.doubts[quantity] {
                self.doubts[quantity] = mean.doubt;
            }
            if mean.doubt_at_poles > 0.0 {
                // Rows that are traced along a state are never shared, so this is the row's own number.
                self.poles.push(Pole {
                    quantity,
                    pair: self.means[quantity].len(),
                    doubt: mean.doubt_at_poles,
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
            self.means.iter_mut().for_each(|means| *means = repeated(means));
        }
        self.work += 60 * of_row.len() as u64;
    }

    fn finish(self, pairs: Pairs<'_>) -> Result<Quantized> {
        let Self { mut finite, stored, clamped, means, doubts, poles, work } = self;
        let mut means = means.into_iter();
        let costs = means.next().unwrap_or_default();
        for (row, stored) in stored.into_iter().enumerate() {
            let (state, action) = pairs(row);
            finite.push_stored_unchecked(state, action, costs.get(row).copied().unwrap_or(0.0), stored);
            check_size(finite.entry_count(), 1, 1)?;
        }
        Ok(Quantized { finite, reports: means.collect(), clamped, doubts, poles, work })
    }
}

/// Refuses a model that is past the limit, or is clearly heading there.
#[inline]
pub fn check_size(entries: usize, rows_done: usize, rows: usize) -> Result<()> {
    let is_doomed = entries > MAX_ENTRIES / 20
        && entries as u64 * rows as u64 > 4 * MAX_ENTRIES as u64 * rows_done as u64;
    if entries > MAX_ENTRIES || is_doomed {
        let message = format!(
            "the finite model needs more transitions than the limit of {}",
            count(MAX_ENTRIES as u64)
        );
        return Err(Error::too_large(message).hint("lower `bins` or `levels`, or narrow the states' ranges"));
    }
    Ok(())
}
