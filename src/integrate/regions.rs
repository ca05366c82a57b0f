//! The parts of a patch in which one action is really taken. Where `allow` forbids an action, the nearest one that it
//! permits is taken instead.

use std::collections::VecDeque;

use super::{Patch, Task};
use crate::Result;
use crate::grid::{ActionDistance, Availability, Problem};
use crate::model::{Batch, Interval, Kernel, Tape, enclose};

/// The most boxes that one cell is split into along one state, and along several.
const MOST_ALONG_ONE: usize = 160;
const MOST_ALONG_SEVERAL: usize = 64;
/// A box is not split along a state once it is this share of its bin.
const NARROWEST: f64 = 1e-12;

/// A box of states with an action: the least and the greatest value of each input of a kernel.
pub type Bounds = [[f64; 2]];

pub struct Regions<'a> {
    /// For each action variable, its value in each action.
    actions: Vec<Vec<f64>>,
    /// The bounds of the latest patch, and its cell.
    bounds: Vec<[f64; 2]>,
    cell: usize,
    rules: Option<Rules<'a>>,
}

impl<'a> Regions<'a> {
    /// For a kernel that takes the actions of a problem after its states, or takes none.
    pub fn new(kernel: &Kernel, problem: Option<&'a Problem>) -> Self {
        let actions = problem.map_or(Vec::new(), |problem| problem.actions.columns());
        let bounds = vec![[0.0; 2]; kernel.inputs.len()];
        Self { actions, bounds, cell: usize::MAX, rules: problem.and_then(Rules::new) }
    }

    /// Visits each region of a patch of a task, with its weight.
    #[inline]
    pub(super) fn of_patch(&mut self, task: &Task<'_>, patch: Patch, visit: impl Visit) -> Result<()> {
        if patch.cell != self.cell {
            self.cell = patch.cell;
            for (bounds, (axis, at)) in self.bounds.iter_mut().zip(task.from.position(patch.cell)) {
                *bounds =
                    if task.fineness.panels > 0 { axis.bounds(at).into() } else { [axis.centre(at); 2] };
            }
        }
        self.visit(patch.action, patch.weight, visit)
    }

    /// Visits each region of a box of states under an action, with its share of the box.
    pub fn of_box(&mut self, states: &Bounds, action: usize, visit: impl Visit) -> Result<()> {
        self.cell = usize::MAX;
        self.bounds[..states.len()].copy_from_slice(states);
        self.visit(action, 1.0, visit)
    }

    #[inline]
    fn visit(&mut self, action: usize, weight: f64, mut visit: impl Visit) -> Result<()> {
        let states = self.bounds.len() - self.actions.len();
        for (bounds, values) in self.bounds[states..].iter_mut().zip(&self.actions) {
            *bounds = [values[action]; 2];
        }
        let Some(rules) = &mut self.rules else { return visit(&self.bounds, weight) };
        if rules.allow.holds_in(&self.bounds) == Interval::ONE {
            return visit(&self.bounds, weight);
        }
        for (bounds, share) in rules.split(&self.bounds, &self.actions)? {
            visit(&bounds, weight * share)?;
        }
        Ok(())
    }
}

/// Takes the bounds of a region, and its weight.
pub trait Visit: FnMut(&Bounds, f64) -> Result<()> {}

impl<F: FnMut(&Bounds, f64) -> Result<()>> Visit for F {}

/// A condition of the inputs, on intervals.
pub struct Condition<'a> {
    tape: &'a Tape,
    columns: Vec<Interval>,
}

impl<'a> Condition<'a> {
    pub fn new(tape: &'a Tape) -> Self {
        let mut columns = vec![Interval::ZERO; tape.shape().columns()];
        for &(column, value) in tape.constants() {
            columns[column] = value.into();
        }
        Self { tape, columns }
    }

    /// One if it holds throughout a box, zero if it holds nowhere, and else both. The ends of a bin are left out.
    pub fn holds_in(&mut self, bounds: &Bounds) -> Interval {
        for (column, &[low, high]) in self.columns.iter_mut().zip(bounds) {
            let margin = (high - low) * NARROWEST;
            *column = Interval { low: low + margin, high: high - margin };
        }
        enclose(self.tape.program(), self.tape.tables(), &mut self.columns);
        match self.columns[self.tape.shape().output(0)] {
            Interval::ZERO => Interval::ZERO,
            value if value.contains(0.0) => Interval::UNIT,
            _ => Interval::ONE,
        }
    }
}

/// An `allow` that reads a real state.
struct Rules<'a> {
    allow: Condition<'a>,
    /// The real states that it reads.
    read: Vec<usize>,
    states: usize,
    distance: ActionDistance<'a>,
    availability: Availability,
    point: Batch,
}

impl<'a> Rules<'a> {
    fn new(problem: &'a Problem) -> Option<Self> {
        let (availability, allow) = (problem.availability(1)?, problem.model.allow()?);
        let (tape, states) = (allow.dynamics.tape()?, &problem.model.states);
        let is_read =
            |state: &usize| states[*state].domain.is_interval() && tape.influence(*state).direct != 0;
        Some(Self {
            read: (0..states.len()).filter(is_read).collect(),
            states: states.len(),
            distance: problem.action_distance(),
            point: allow.batch(1),
            allow: Condition::new(tape),
            availability,
        })
    }

    /// Splits a box until the action that is taken is decided. A part in which it never is becomes its middle point.
    fn split(&mut self, whole: &Bounds, actions: &[Vec<f64>]) -> Result<Vec<(Vec<[f64; 2]>, f64)>> {
        let wanted: Vec<f64> = whole[self.states..].iter().map(|[value, _]| *value).collect();
        let count = actions.first().map_or(1, Vec::len);
        let mut waiting = VecDeque::from([(whole.to_vec(), 1.0, (0..count).collect::<Vec<_>>())]);
        let mut splits_left = if self.read.len() == 1 { MOST_ALONG_ONE } else { MOST_ALONG_SEVERAL };
        let mut regions = Vec::new();
        while let Some((mut bounds, share, candidates)) = waiting.pop_front() {
            let mut verdict = |action: usize| {
                for (bounds, values) in bounds[self.states..].iter_mut().zip(actions) {
                    *bounds = [values[action]; 2];
                }
                self.allow.holds_in(&bounds)
            };
            let verdicts: Vec<_> = candidates.into_iter().map(|action| (action, verdict(action))).collect();
            let those = |test: &dyn Fn(Interval) -> bool| -> Vec<usize> {
                verdicts.iter().filter(|(_, verdict)| test(*verdict)).map(|(action, _)| *action).collect()
            };
            let (possible, certain) = (those(&|allows| allows.high > 0.0), those(&|allows| allows.low > 0.0));
            let nearest = self.distance.nearest(&wanted, possible.iter().copied());
            let part =
                |state: usize| (bounds[state][1] - bounds[state][0]) / (whole[state][1] - whole[state][0]);
            let widest = self.read.iter().copied().filter(|state| part(*state) > NARROWEST);
            let widest =
                widest.reduce(|widest, state| if part(state) > 1.5 * part(widest) { state } else { widest });
            if certain.contains(&nearest) {
                for (bounds, values) in bounds[self.states..].iter_mut().zip(actions) {
                    *bounds = [values[nearest]; 2];
                }
                regions.push((bounds, share));
            } else if let Some(state) = widest.filter(|_| splits_left > 0 && !possible.is_empty()) {
                splits_left -= 1;
                let candidates = self.distance.may_be_nearest(&wanted, &possible, &certain);
                let middle = bounds[state][0].midpoint(bounds[state][1]);
                for side in 0..2 {
                    let mut half = bounds.clone();
                    half[state][1 - side] = middle;
                    waiting.push_back((half, share / 2.0, candidates.clone()));
                }
            } else {
                regions.push((self.at_middle(bounds, &wanted)?, share));
            }
        }
        if let [state] = self.read[..] {
            join(&mut regions, state, self.states);
        }
        Ok(regions)
    }

    fn at_middle(&mut self, mut bounds: Vec<[f64; 2]>, wanted: &[f64]) -> Result<Vec<[f64; 2]>> {
        self.point.select(0..1);
        let middles = bounds[..self.states].iter().map(|[low, high]| low.midpoint(*high));
        for (input, value) in middles.chain(wanted.iter().copied()).enumerate() {
            self.point.column_mut(input)[0] = value;
        }
        self.availability.enforce(&mut self.point)?;
        for input in self.read.iter().copied().chain(self.states..bounds.len()) {
            bounds[input] = [self.point.input(input)[0]; 2];
        }
        Ok(bounds)
    }
}

/// Joins neighbours along a state that take the same action. A sliver at a border gives its weight to the one before.
fn join(regions: &mut Vec<(Vec<[f64; 2]>, f64)>, state: usize, states: usize) {
    regions.sort_by(|one, other| one.0[state][0].total_cmp(&other.0[state][0]));
    regions.dedup_by(|(later, later_share), (earlier, share)| {
        let is_same = later[states..] == earlier[states..] && later[state][0] == earlier[state][1];
        if is_same {
            earlier[state][1] = later[state][1];
        }
        let joins = is_same || *later_share <= NARROWEST;
        *share += if joins { *later_share } else { 0.0 };
        joins
    });
}
