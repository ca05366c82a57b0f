//! A policy's transition matrix, copied into a layout made for repeated products.
//!
//! Four neighbouring states form a group. Their rows lie side by side, padded with zeros to one length, so the
//! four sums run together and share the cost of finding a row.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

use super::blocks::blocks;
use super::chosen::ChosenPairs;
use super::finite::FiniteModel;
use super::prefix_sums::{PrefixSums, WeightedSums};
use super::rows::ShiftedRow;
use super::vector::add;
use crate::grid::StateRun;
use crate::work;

const LANES: usize = 4;
/// Stands for the pair of a state whose row is yet to be written.
const UNWRITTEN: usize = u32::MAX as usize;
/// The stores have room to grow by one part in this many, before they must be laid out afresh.
const SPARE: usize = 8;
const NO_RUN: StateRun = StateRun { start: 0, end: 0, density: 0.0 };

/// One single entry from each row of a group.
#[derive(Clone, Copy, Default)]
struct Singles {
    states: [u32; LANES],
    probabilities: [f64; LANES],
}

/// A number for the store of singles, and one for the store of runs.
#[derive(Clone, Copy, Default)]
struct Extent {
    singles: usize,
    runs: usize,
}

impl Extent {
    #[inline(always)]
    fn exceeds(self, other: Self) -> bool {
        self.singles > other.singles || self.runs > other.runs
    }
}

/// Where a group lies in the two stores.
#[derive(Clone, Copy, Default)]
struct RowGroup {
    start: Extent,
    length: Extent,
}

impl RowGroup {
    #[inline(always)]
    fn singles(self) -> Range<usize> {
        self.start.singles..self.start.singles + self.length.singles
    }

    #[inline(always)]
    fn runs(self) -> Range<usize> {
        self.start.runs..self.start.runs + self.length.runs
    }

    /// Moves the group to these ends of the stores, and them past it.
    fn append(&mut self, ends: &mut Extent) {
        self.start = *ends;
        ends.singles += self.length.singles;
        ends.runs += self.length.runs;
    }
}

pub struct TransitionMatrix<'a> {
    pub model: &'a FiniteModel,
    /// The pair whose row is written for each state.
    written: ChosenPairs,
    costs: Vec<f64>,
    groups: Vec<RowGroup>,
    singles: Vec<Singles>,
    runs: Vec<[StateRun; LANES]>,
    /// How long those two may grow.
    room: Extent,
}

impl<'a> TransitionMatrix<'a> {
    pub async fn new(model: &'a FiniteModel, policy: &ChosenPairs) -> Self {
        let states = policy.state_count();
        let mut matrix = Self {
            model,
            written: std::iter::repeat_n(UNWRITTEN, states).collect(),
            costs: vec![0.0; states],
            groups: vec![RowGroup::default(); states.div_ceil(LANES)],
            singles: Vec::new(),
            runs: Vec::new(),
            room: Extent::default(),
        };
        matrix.set_policy(policy).await;
        matrix
    }

    /// Changes to another policy by rewriting the rows that differ, and returns how many do.
    pub async fn set_policy(&mut self, policy: &ChosenPairs) -> usize {
        let (mut changed, changes) = self.compare(policy);
        self.make_room(&mut changed, policy);
        for group in changed {
            work::spend(self.write(group, policy)).await;
        }
        changes
    }

    /// The groups in which a policy differs, and the number of states.
    #[inline(never)]
    fn compare(&self, policy: &ChosenPairs) -> (Vec<usize>, usize) {
        let (mut groups, mut changes) = (Vec::new(), 0);
        for (state, _) in
            self.written.iter().zip(policy.iter()).enumerate().filter(|(_, (old, new))| old != new)
        {
            changes += 1;
            if groups.last() != Some(&(state / LANES)) {
                groups.push(state / LANES);
            }
        }
        (groups, changes)
    }

    /// A group that outgrows its place moves to the end. When the stores are full, all are laid out afresh.
    #[inline(never)]
    fn make_room(&mut self, changed: &mut Vec<usize>, policy: &ChosenPairs) {
        let mut ends = Extent { singles: self.singles.len(), runs: self.runs.len() };
        for &index in &*changed {
            let mut needed = Extent::default();
            for state in self.states(index) {
                let row = self.model.row(policy.pair(state));
                needed.singles = needed.singles.max(row.singles().len());
                needed.runs = needed.runs.max(row.runs().len());
            }
            let had = std::mem::replace(&mut self.groups[index].length, needed);
            if needed.exceeds(had) {
                self.groups[index].append(&mut ends);
                self.forget(self.states(index));
            }
        }
        if ends.exceeds(self.room) {
            ends = Extent::default();
            for group in &mut self.groups {
                group.append(&mut ends);
            }
            self.forget(0..self.state_count());
            *changed = (0..self.groups.len()).collect();
            let with_spare = |end: usize| if self.model.is_chain() { end } else { end + end / SPARE };
            self.room = Extent { singles: with_spare(ends.singles), runs: with_spare(ends.runs) };
            self.singles.reserve_exact(self.room.singles.saturating_sub(self.singles.len()));
            self.runs.reserve_exact(self.room.runs.saturating_sub(self.runs.len()));
        }
        self.singles.resize(ends.singles, Singles::default());
        self.runs.resize(ends.runs, [NO_RUN; LANES]);
    }

    /// Marks these states' rows as yet to be written.
    #[inline(always)]
    fn forget(&mut self, states: Range<usize>) {
        for state in states {
            self.written.set(state, UNWRITTEN);
        }
    }

    #[inline(always)]
    fn states(&self, group: usize) -> Range<usize> {
        group * LANES..self.state_count().min((group + 1) * LANES)
    }

    /// Brings a group's rows up to date, and returns the work done.
    #[inline(never)]
    fn write(&mut self, index: usize, policy: &ChosenPairs) -> usize {
        let group = self.groups[index];
        let mut work = 0;
        for state in self.states(index) {
            let pair = policy.pair(state);
            if self.written.pair(state) == pair {
                continue;
            }
            self.written.set(state, pair);
            let (lane, row) = (state % LANES, self.model.row(pair));
            self.costs[state] = self.model.costs()[pair];
            let (singles, padding) = self.singles[group.singles()].split_at_mut(row.singles().len());
            for (singles, (next, probability)) in singles.iter_mut().zip(row.singles()) {
                singles.states[lane] = next as u32;
                singles.probabilities[lane] = probability;
            }
            for singles in padding {
                singles.probabilities[lane] = 0.0;
            }
            for (at, runs) in self.runs[group.runs()].iter_mut().enumerate() {
                runs[lane] = *row.runs().get(at).unwrap_or(&NO_RUN);
            }
            work += 20 + 2 * row.entry_count();
        }
        work
    }

    pub fn state_count(&self) -> usize {
        self.written.state_count()
    }

    pub fn row(&self, state: usize) -> ShiftedRow<'a> {
        self.model.row(self.written.pair(state))
    }

    /// With the padding.
    pub fn entry_count(&self) -> usize {
        LANES * (self.singles.len() + self.runs.len())
    }

    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    fn blocks(&self) -> impl Iterator<Item = (Range<usize>, usize)> + use<> {
        blocks(self.groups.len(), self.entry_count() + 4 * self.state_count())
    }

    /// Each state's probability of staying where it is.
    pub async fn diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![0.0; self.state_count()];
        for (states, work) in blocks(diagonal.len(), self.entry_count() + 4 * diagonal.len()) {
            for state in states {
                let (group, lane) = (self.groups[state / LANES], state % LANES);
                let singles = self.singles[group.singles()].iter();
                let loops = singles.filter(|singles| singles.states[lane] == state as u32);
                let runs = self.runs[group.runs()].iter().map(|runs| runs[lane]);
                let density: f64 = runs
                    .filter(|run| (run.start..run.end).contains(&(state as u32)))
                    .map(|run| run.density)
                    .sum();
                let probability: f64 = loops.map(|singles| singles.probabilities[lane]).sum();
                diagonal[state] = probability + density * self.model.widths()[state];
            }
            work::spend(work).await;
        }
        diagonal
    }

    /// Adds P·values − values to `sums`, and leaves the values loaded in `prefix_sums`.
    pub async fn add_drifts(&self, prefix_sums: &mut PrefixSums<'_>, values: &[f64], sums: &mut [f64]) {
        prefix_sums.load(values);
        for (groups, work) in self.blocks() {
            dispatch!(Level::new(), simd => self.drift(simd, groups, prefix_sums, values, sums));
            work::spend(work).await;
        }
    }

    #[inline(always)]
    fn drift<S: Simd>(
        &self,
        simd: S,
        groups: Range<usize>,
        prefix_sums: &PrefixSums<'_>,
        values: &[f64],
        sums: &mut [f64],
    ) {
        for (index, group) in groups.clone().zip(&self.groups[groups]) {
            let own = f64x4::simd_from(simd, lanes(values, index));
            let mut sum = f64x4::simd_from(simd, lanes(sums, index));
            for &Singles { states: [a, b, c, d], probabilities } in &self.singles[group.singles()] {
                let next = [values[a as usize], values[b as usize], values[c as usize], values[d as usize]];
                sum += f64x4::simd_from(simd, probabilities) * (f64x4::simd_from(simd, next) - own);
            }
            if group.length.runs > 0 {
                let [mut a, mut b, mut c, mut d] = [WeightedSums::default(); LANES];
                for runs in &self.runs[group.runs()] {
                    prefix_sums.add_run(&mut a, &runs[0]);
                    prefix_sums.add_run(&mut b, &runs[1]);
                    prefix_sums.add_run(&mut c, &runs[2]);
                    prefix_sums.add_run(&mut d, &runs[3]);
                }
                sum += f64x4::simd_from(
                    simd,
                    [a.drift(own[0]), b.drift(own[1]), c.drift(own[2]), d.drift(own[3])],
                );
            }
            match sums[index * LANES..].first_chunk_mut() {
                Some(sums) => *sums = sum.to_array(),
                None => {
                    for (old, new) in sums[index * LANES..].iter_mut().zip(sum.to_array()) {
                        *old = new;
                    }
                }
            }
        }
    }

    /// Adds mass·P − mass to `sums`. Runs are first collected as the changes in density from one state to the next.
    pub async fn add_inflows(&self, mass: &[f64], sums: &mut [f64]) {
        let mut steps = vec![0.0; if self.runs.is_empty() { 0 } else { mass.len() + 1 }];
        for (groups, work) in self.blocks() {
            self.scatter(groups, mass, sums, &mut steps);
            work::spend(work).await;
        }
        add(sums, -1.0, mass, 0.0);
        let mut density = 0.0;
        for ((sum, step), width) in sums.iter_mut().zip(steps).zip(self.model.widths()) {
            density += step;
            *sum += density * width;
        }
    }

    #[inline(never)]
    fn scatter(&self, groups: Range<usize>, mass: &[f64], sums: &mut [f64], steps: &mut [f64]) {
        for (index, group) in groups.clone().zip(&self.groups[groups]) {
            let mass = lanes(mass, index);
            if mass == [0.0; LANES] {
                continue;
            }
            for &Singles { states: [a, b, c, d], probabilities } in &self.singles[group.singles()] {
                sums[a as usize] += mass[0] * probabilities[0];
                sums[b as usize] += mass[1] * probabilities[1];
                sums[c as usize] += mass[2] * probabilities[2];
                sums[d as usize] += mass[3] * probabilities[3];
            }
            // Row by row, since neighbours' runs often share their ends, where additions would have to queue.
            let runs = &self.runs[group.runs()];
            if runs.is_empty() {
                continue;
            }
            for (lane, mass) in mass.into_iter().enumerate() {
                for run in runs.iter().map(|runs| runs[lane]).take_while(|run| run.end > 0) {
                    steps[run.start as usize] += mass * run.density;
                    steps[run.end as usize] -= mass * run.density;
                }
            }
        }
    }
}

/// A group's part of a vector, with zeros past its end.
#[inline(always)]
fn lanes(vector: &[f64], group: usize) -> [f64; LANES] {
    let rest = &vector[group * LANES..];
    match rest.first_chunk() {
        Some(lanes) => *lanes,
        None => std::array::from_fn(|lane| *rest.get(lane).unwrap_or(&0.0)),
    }
}
