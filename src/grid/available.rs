//! Which actions `allow` leaves available: at a point, and anywhere in a cell.

use super::axis::spaced;
use super::search::Search;
use super::{ActionDistance, Axis, Code, Grid};
use crate::model::{Batch, Interval, Kernel, LANES, show_values};
use crate::{Error, Result};

/// How far into a bin its open lower end is taken to be, as a share of its width. It is ten times
/// [`ON_EDGE`](super::ON_EDGE), so that the point is located in that bin.
pub const OPEN_END: f64 = 1e-8;

/// The work of running `allow` on intervals, in runs on numbers.
const ENCLOSURE_WORK: usize = 10;

/// Evaluates `allow` for one set of actions.
pub struct Availability {
    allow: Kernel,
    states: usize,
    /// One lane for each action.
    menu: Batch,
    /// Lanes copied from a caller's batch.
    chosen: Batch,
    actions: Grid,
}

impl Availability {
    /// `chunks` is the most that [`enforce`](Self::enforce) is given at once.
    pub fn new(allow: &Kernel, actions: &Grid, chunks: usize) -> Self {
        let states = allow.inputs.len() - actions.axes.len();
        let mut menu = allow.batch(actions.count().div_ceil(LANES));
        menu.select(0..actions.count());
        for action in 0..actions.count() {
            for (offset, value) in actions.centre(action).into_iter().enumerate() {
                menu.column_mut(states + offset)[action] = value;
            }
        }
        Self { allow: allow.clone(), states, menu, chosen: allow.batch(chunks), actions: actions.clone() }
    }

    /// For each action, a number that is zero if it is not available in `state`. Some action must be.
    fn at(&mut self, state: &[f64]) -> Result<&[f64]> {
        for (input, value) in state.iter().enumerate() {
            self.menu.column_mut(input).fill(*value);
        }
        self.allow.dynamics.step(&mut self.menu);
        self.allow.check(&self.menu, 0..1)?;
        if self.menu.output(0).iter().all(|allowed| *allowed == 0.0) {
            let error =
                Error::fault(format!("no action is allowed at {}", show_values(&self.allow.inputs, state)));
            return Err(error.at(self.allow.dynamics.place(0)).hint("every state needs at least one action"));
        }
        Ok(self.menu.output(0))
    }

    /// Marks the actions that are available anywhere in a cell, and any that intervals cannot rule out there.
    /// Returns the work, in evaluations of `allow`.
    ///
    /// A lattice of points finds faults and most of the actions quickly. Intervals decide on the rest.
    pub fn mark_offered(&mut self, grid: &Grid, cell: Code, offered: &mut [bool]) -> Result<usize> {
        offered.fill(false);
        let lattice = self.lattice(grid, cell);
        for point in &lattice {
            for (offered, allowed) in offered.iter_mut().zip(self.at(point)?) {
                *offered |= *allowed != 0.0;
            }
        }
        let work = lattice.len() * offered.len();
        // A cell has one point if `allow` reads no real state.
        let Some(tape) = self.allow.dynamics.tape().filter(|_| lattice.len() > 1) else { return Ok(work) };
        let mut search = Search::new(tape);
        let mut inputs: Vec<_> =
            grid.decode(cell).enumerate().map(|(input, (axis, at))| self.range(input, axis, at)).collect();
        for (action, offered) in offered.iter_mut().enumerate().filter(|(_, offered)| !**offered) {
            inputs.truncate(self.states);
            let values = (self.states..self.allow.inputs.len()).map(|input| self.menu.input(input)[action]);
            inputs.extend(values.map(Interval::from));
            *offered = search.may_hold(&inputs);
        }
        Ok(work + ENCLOSURE_WORK * search.enclosures)
    }

    fn reads(&self, input: usize) -> bool {
        self.allow.dynamics.influence(input).direct != 0
    }

    /// The values of a state in a cell, or just one if `allow` does not read it.
    fn range(&self, input: usize, axis: &Axis, at: usize) -> Interval {
        let (low, high) = axis.bounds(at);
        match at {
            _ if !self.reads(input) => axis.centre(at).into(),
            0 => Interval { low, high },
            _ => Interval { low: low + (high - low) * OPEN_END, high },
        }
    }

    /// Points of a cell, spread along the states that `allow` reads.
    fn lattice(&self, grid: &Grid, cell: Code) -> Vec<Vec<f64>> {
        let binned = (0..self.states)
            .filter(|input| self.reads(*input) && grid.axes[*input].edges().is_some())
            .count();
        // Across the whole range. The points of a cell multiply over the axes, so many axes get few.
        let pieces = match binned {
            1 => 512,
            2 | 3 => 32,
            4 | 5 => 8,
            _ => 2,
        };
        let mut lattice = vec![Vec::new()];
        for (input, (axis, at)) in grid.decode(cell).enumerate() {
            let Interval { low, high } = self.range(input, axis, at);
            let along =
                if high > low { spaced(low, high, (pieces / axis.count()).max(2)) } else { vec![low] };
            lattice = lattice
                .iter()
                .flat_map(|point| along.iter().map(move |value| [&point[..], &[*value]].concat()))
                .collect();
        }
        lattice
    }

    /// In the window of a batch of states and actions, replaces each unavailable action with the nearest
    /// available one, the first among equals.
    pub fn enforce(&mut self, batch: &mut Batch) -> Result<()> {
        let inputs = self.allow.inputs.len();
        self.chosen.select(0..batch.lanes());
        for input in 0..inputs {
            self.chosen.column_mut(input).copy_from_slice(batch.input(input));
        }
        self.allow.dynamics.step(&mut self.chosen);
        self.allow.check(&self.chosen, 0..1)?;
        for lane in 0..batch.lanes() {
            if self.chosen.output(0)[lane] != 0.0 {
                continue;
            }
            let given = batch.lane(lane, 0..inputs);
            self.at(&given[..self.states])?;
            let available = self.menu.output(0).iter().enumerate().filter(|(_, allowed)| **allowed != 0.0);
            let (variables, wanted) = (&self.allow.inputs[self.states..], &given[self.states..]);
            let action = ActionDistance::new(variables, &self.actions)
                .nearest(wanted, available.map(|(action, _)| action));
            for input in self.states..inputs {
                batch.column_mut(input)[lane] = self.menu.input(input)[action];
            }
        }
        Ok(())
    }
}
