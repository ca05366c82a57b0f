//! A policy's transition matrix, copied into a layout made for repeated products.
//!
//! Four neighbouring states form a group. Their rows lie side by side, padded with zeros to one length, so the
//! four sums run together and share the cost of finding a row.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

use super::finite::blocks;
use super::product::{Product, Sums};
use super::vector::add;
use super::{FiniteModel, StateRun};
use crate::work;

const LANES: usize = 4;
const UNWRITTEN: u32 = u32::MAX;
const NO_RUN: StateRun = StateRun { start: 0, end: 0, density: 0.0 };

/// One single entry from each row of a group.
#[derive(Clone, Copy, Default)]
struct Singles {
    states: [u32; LANES],
    probabilities: [f64; LANES],
}

/// Where a group lies among the singles, and among the runs.
#[derive(Clone, Copy, Default)]
struct Group {
    starts: [usize; 2],
    lengths: [usize; 2],
}

impl Group {
    #[inline(always)]
    fn places(self, kind: usize) -> Range<usize> {
        self.starts[kind]..self.starts[kind] + self.lengths[kind]
    }

    /// Moves the group to these ends of the stores, and them past it.
    fn append(&mut self, ends: &mut [usize; 2]) {
        self.starts = *ends;
        *ends = [ends[0] + self.lengths[0], ends[1] + self.lengths[1]];
    }
}

pub struct Matrix<'a> {
    pub model: &'a FiniteModel,
    policy: Vec<u32>,
    costs: Vec<f64>,
    groups: Vec<Group>,
    singles: Vec<Singles>,
    runs: Vec<[StateRun; LANES]>,
    /// How long those two may grow.
    room: [usize; 2],
}

impl<'a> Matrix<'a> {
    pub async fn new(model: &'a FiniteModel, policy: &[u32]) -> Self {
        let states = policy.len();
        let mut matrix = Self {
            model,
            policy: vec![UNWRITTEN; states],
            costs: vec![0.0; states],
            groups: vec![Group::default(); states.div_ceil(LANES)],
            singles: Vec::new(),
            runs: Vec::new(),
            room: [0; 2],
        };
        matrix.follow(policy).await;
        matrix
    }

    /// Changes to another policy by rewriting the rows that differ, and returns how many do.
    pub async fn follow(&mut self, policy: &[u32]) -> usize {
        let (mut changed, changes) = self.compare(policy);
        self.make_room(&mut changed, policy);
        for group in changed {
            work::spend(self.write(group, policy)).await;
        }
        changes
    }

    /// The groups in which a policy differs, and the number of states.
    #[inline(never)]
    fn compare(&self, policy: &[u32]) -> (Vec<usize>, usize) {
        let (mut groups, mut changes) = (Vec::new(), 0);
        for (state, _) in self.policy.iter().zip(policy).enumerate().filter(|(_, (old, new))| old != new) {
            changes += 1;
            if groups.last() != Some(&(state / LANES)) {
                groups.push(state / LANES);
            }
        }
        (groups, changes)
    }

    /// A group that outgrows its place moves to the end. When the stores are full, all are laid out afresh.
    #[inline(never)]
    fn make_room(&mut self, changed: &mut Vec<usize>, policy: &[u32]) {
        let mut ends = [self.singles.len(), self.runs.len()];
        for &index in &*changed {
            let (states, group) = (self.states(index), &mut self.groups[index]);
            let rows = policy[states.clone()].iter().map(|&pair| self.model.row(pair as usize));
            let needed = rows
                .fold([0; 2], |most, row| [most[0].max(row.singles().len()), most[1].max(row.runs().len())]);
            let had = std::mem::replace(&mut group.lengths, needed);
            if needed[0] > had[0] || needed[1] > had[1] {
                group.append(&mut ends);
                self.policy[states].fill(UNWRITTEN);
            }
        }
        if ends[0] > self.room[0] || ends[1] > self.room[1] {
            ends = [0; 2];
            self.groups.iter_mut().for_each(|group| group.append(&mut ends));
            self.policy.fill(UNWRITTEN);
            *changed = (0..self.groups.len()).collect();
            self.room = ends.map(|end| if self.model.is_chain() { end } else { end + end / 8 });
            self.singles.reserve_exact(self.room[0].saturating_sub(self.singles.len()));
            self.runs.reserve_exact(self.room[1].saturating_sub(self.runs.len()));
        }
        self.singles.resize(ends[0], Singles::default());
        self.runs.resize(ends[1], [NO_RUN; LANES]);
    }

    #[inline(always)]
    fn states(&self, group: usize) -> Range<usize> {
        group * LANES..self.policy.len().min((group + 1) * LANES)
    }

    /// Brings a group's rows up to date, and returns the work done.
    #[inline(never)]
    fn write(&mut self, index: usize, policy: &[u32]) -> usize {
        let (group, states, mut work) = (self.groups[index], self.states(index), 0);
        for (state, &pair) in states.clone().zip(&policy[states]) {
            if std::mem::replace(&mut self.policy[state], pair) == pair {
                continue;
            }
            let (lane, row) = (state % LANES, self.model.row(pair as usize));
            self.costs[state] = self.model.costs()[pair as usize];
            let (singles, padding) = self.singles[group.places(0)].split_at_mut(row.singles().len());
            for (singles, (next, probability)) in singles.iter_mut().zip(row.singles()) {
                (singles.states[lane], singles.probabilities[lane]) = (next as u32, probability);
            }
            padding.iter_mut().for_each(|singles| singles.probabilities[lane] = 0.0);
            for (at, runs) in self.runs[group.places(1)].iter_mut().enumerate() {
                runs[lane] = *row.runs().get(at).unwrap_or(&NO_RUN);
            }
            work += 20 + 2 * row.entry_count();
        }
        work
    }

    pub fn state_count(&self) -> usize {
        self.policy.len()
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
    pub async fn stays(&self) -> Vec<f64> {
        let mut stays = vec![0.0; self.state_count()];
        for (states, work) in blocks(stays.len(), self.entry_count() + 4 * stays.len()) {
            for state in states {
                let (group, lane) = (self.groups[state / LANES], state % LANES);
                let singles = self.singles[group.places(0)]
                    .iter()
                    .filter(|singles| singles.states[lane] == state as u32);
                let runs = self.runs[group.places(1)].iter().map(|runs| runs[lane]);
                let density: f64 = runs
                    .filter(|run| (run.start..run.end).contains(&(state as u32)))
                    .map(|run| run.density)
                    .sum();
                stays[state] = singles.map(|singles| singles.probabilities[lane]).sum::<f64>()
                    + density * self.model.widths()[state];
            }
            work::spend(work).await;
        }
        stays
    }

    /// Adds P·values − values to `sums`, and leaves the values loaded in `product`.
    pub async fn add_drifts(&self, product: &mut Product<'_>, values: &[f64], sums: &mut [f64]) {
        product.load(values);
        for (groups, work) in self.blocks() {
            dispatch!(Level::new(), simd => self.drift(simd, groups, product, values, sums));
            work::spend(work).await;
        }
    }

    #[inline(always)]
    fn drift<S: Simd>(
        &self,
        simd: S,
        groups: Range<usize>,
        product: &Product<'_>,
        values: &[f64],
        sums: &mut [f64],
    ) {
        for (index, group) in groups.clone().zip(&self.groups[groups]) {
            let own = f64x4::simd_from(simd, lanes(values, index));
            let mut sum = f64x4::simd_from(simd, lanes(sums, index));
            for &Singles { states: [a, b, c, d], probabilities } in &self.singles[group.places(0)] {
                let next = [values[a as usize], values[b as usize], values[c as usize], values[d as usize]];
                sum += f64x4::simd_from(simd, probabilities) * (f64x4::simd_from(simd, next) - own);
            }
            if group.lengths[1] > 0 {
                let [mut a, mut b, mut c, mut d] = [Sums::default(); LANES];
                for runs in &self.runs[group.places(1)] {
                    product.add_run(&mut a, &runs[0]);
                    product.add_run(&mut b, &runs[1]);
                    product.add_run(&mut c, &runs[2]);
                    product.add_run(&mut d, &runs[3]);
                }
                sum += f64x4::simd_from(
                    simd,
                    [a.drift(own[0]), b.drift(own[1]), c.drift(own[2]), d.drift(own[3])],
                );
            }
            match sums[index * LANES..].first_chunk_mut() {
                Some(sums) => *sums = sum.to_array(),
                None => {
                    sums[index * LANES..].iter_mut().zip(sum.to_array()).for_each(|(old, new)| *old = new)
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
            for &Singles { states: [a, b, c, d], probabilities } in &self.singles[group.places(0)] {
                sums[a as usize] += mass[0] * probabilities[0];
                sums[b as usize] += mass[1] * probabilities[1];
                sums[c as usize] += mass[2] * probabilities[2];
                sums[d as usize] += mass[3] * probabilities[3];
            }
            // Row by row, since neighbours' runs often share their ends, where additions would have to queue.
            let runs = &self.runs[group.places(1)];
            for lane in 0..if runs.is_empty() { 0 } else { LANES } {
                let mass = mass[lane];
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
