//! The probability of landing in each cell.
//!
//! In one branch each target is either fixed or on one strand: a line or a curve along a free draw or a state.
//! Strands are independent, so their shares multiply.

use super::branch::{Branch, Leaves, Role};
use super::laws::Layouts;
use super::lines::{Lines, StateLine};
use super::row::Rows;
use super::spread::{Share, Spreader, Stretch};
use super::trace::{Curve, Piece, Tracer};
use super::{CHUNKS, Task, bits, mask};
use crate::Result;
use crate::grid::Axis;
use crate::model::{Batch, LANES};

/// A jump between integers or labels is placed until no more than this much probability is in doubt.
const LEAST_MASS: f64 = 1e-16;

pub struct Placer<'a> {
    pub rows: Rows,
    task: Task<'a>,
    /// How much further than usual tails are followed.
    pub depth: u32,
    roles: Vec<Role>,
    /// All targets, one bit each.
    targets: u64,
    /// Those that have bins of no width.
    with_points: u64,
    /// The states that are spread over bins, with the targets that are traced along each if no draw moves them,
    /// and those that would not follow a straight line.
    spread_states: Vec<(usize, u64, u64)>,
    lines: Lines<'a>,
    tracer: Tracer<'a>,
    spreader: Spreader<'a>,
    /// The shares of a branch's earlier strands combined, and room for the next such product.
    combined: Vec<Share>,
    product: Vec<Share>,
}

impl<'a> Placer<'a> {
    pub fn roles(task: Task<'_>) -> Vec<Role> {
        let targets = mask(0..task.to.axes.len());
        task.kernel
            .dynamics
            .draws()
            .iter()
            .map(|draw| Role::of(draw, draw.influence.direct & targets))
            .collect()
    }

    pub fn new(task: Task<'a>, depth: u32) -> Self {
        let (axes, roles) = (&task.to.axes, Self::roles(task));
        let (targets, tracer) = (mask(0..axes.len()), Tracer::new(task, 0..axes.len(), Layouts::new(true)));
        let those =
            |test: fn(&Axis) -> bool| axes.iter().rev().fold(0, |set, axis| set << 1 | u64::from(test(axis)));
        let binned = those(|axis| axis.edges().is_some());
        // A target is traced along its own state where possible.
        let moves = |state: usize| task.kernel.dynamics.influence(state).direct & targets;
        let by_own_state = task.spread_states().fold(0, |set, state| set | moves(state) & 1 << state);
        let spread = |state: usize| {
            (state, moves(state) & (!by_own_state | 1 << state), task.bent_by_state(state) | !binned)
        };
        Self {
            rows: Rows::new(task.to.count(), depth),
            spread_states: task.spread_states().map(spread).filter(|(_, moves, _)| *moves != 0).collect(),
            lines: Lines::new(task, &roles, binned, depth),
            spreader: Spreader::new(task.to, &task.kernel.targets, depth > 0),
            with_points: those(|axis| {
                axis.edges().is_some_and(|edges| edges.windows(2).any(|ends| ends[0] == ends[1]))
            }),
            combined: Vec::new(),
            product: Vec::new(),
            task,
            depth,
            roles,
            targets,
            tracer,
        }
    }

    /// Adds leaves to their rows, and returns the work done.
    pub fn absorb(&mut self, leaves: &mut Leaves<'_>) -> Result<usize> {
        self.lines.follow_draws(leaves)?;
        leaves.check(&self.task, self.targets, &|branch| !branch.traced)?;
        if self.spread_states.is_empty() && leaves.branches.iter().all(|branch| branch.free == 0) {
            self.place_fixed(leaves);
            return Ok(0);
        }
        self.add_strands(leaves);
        self.lines.follow_states(leaves);
        while self.tracer.halve(leaves)? {
            self.tracer.sift(|tracer, piece| is_close(&self.task, self.with_points, tracer, piece));
        }
        let (mut work, mut taken) = (self.tracer.work(), (0, 0));
        for (lane, branch) in leaves.branches.iter().enumerate() {
            self.rows.move_to(branch.row as usize);
            work += self.place(leaves.batch, lane, branch, &mut taken);
        }
        Ok(work)
    }

    /// For branches that each lead to one cell.
    fn place_fixed(&mut self, Leaves { branches, batch, .. }: &mut Leaves<'_>) {
        let (mut cells, mut is_clamped) = ([[0; LANES]; CHUNKS], [false; CHUNKS * LANES]);
        self.task.to.locate_lanes(batch, batch.shape().output(0), |chunk, found| cells[chunk] = found);
        for axis in bits(self.spreader.clamped) {
            let lanes = is_clamped.iter_mut().zip(batch.output(axis));
            lanes.for_each(|(is_clamped, value)| *is_clamped |= self.spreader.is_outside(axis, *value));
        }
        for ((branch, cell), is_clamped) in branches.iter().zip(cells.as_flattened()).zip(is_clamped) {
            self.rows.move_to(branch.row as usize);
            self.rows.add(*cell, branch.weight);
            if is_clamped {
                self.rows.add_clamped(branch.weight);
            }
        }
    }

    /// Adds a curve along each free draw that gives no line. Targets that no draw moves are traced along a state,
    /// so that a deterministic move spreads a bin over the bins that it really reaches.
    fn add_strands(&mut self, leaves: &Leaves<'_>) {
        self.tracer.clear();
        self.lines.along_states.clear();
        for (lane, branch) in leaves.branches.iter().enumerate() {
            for draw in bits(branch.free & !self.lines.draws) {
                if let Role::Free(outputs) = self.roles[draw] {
                    self.tracer.add_draw(leaves.batch, lane, draw, outputs, self.depth);
                }
            }
            let mut left = !branch.traced;
            for &(state, moves, bent) in &self.spread_states {
                match moves & left {
                    0 => {}
                    outputs if outputs & bent == 0 => {
                        self.lines.along_states.push(StateLine { lane, state, outputs })
                    }
                    outputs => self.tracer.add_state(leaves, lane, state, outputs),
                }
                left &= !moves;
            }
        }
    }

    /// Adds a branch to its row. `taken` counts the lines along states, and the curves, of earlier lanes.
    #[inline]
    fn place(&mut self, batch: &Batch, lane: usize, branch: &Branch, taken: &mut (usize, usize)) -> usize {
        let (mut draws, mut fixed) = (bits(branch.free & self.lines.draws), self.targets);
        let (mut unclamped, mut work) = (1.0, 0);
        self.combined.clear();
        self.spreader.shares.clear();
        while fixed != 0 {
            let along_state = self.lines.along_states.get(taken.0).is_some_and(|line| line.lane == lane);
            let along_draw = if along_state { None } else { draws.next() };
            if along_state || along_draw.is_some() {
                self.combine();
                along_draw.into_iter().for_each(|draw| self.lines.prepare(draw, batch, lane));
                let (outputs, stretch) = match along_draw {
                    Some(draw) => self.lines.of_draw(draw),
                    None => Lines::of_state(&self.lines.along_states[taken.0]),
                };
                unclamped *= 1.0 - self.spreader.add(stretch, outputs, |axis| self.lines.ends(lane, axis));
                (fixed, work, taken.0) = (fixed & !outputs, work + 60, taken.0 + usize::from(along_state));
            } else if self.tracer.curves.get(taken.1).is_some_and(|curve| curve.lane == lane) {
                self.combine();
                let curve = &self.tracer.curves[taken.1];
                unclamped *= 1.0 - spread_curve(&mut self.spreader, &self.tracer, curve);
                (fixed, taken.1) = (fixed & !curve.outputs, taken.1 + 1);
            } else {
                break;
            }
        }

        let mut whole = Share { offset: 0, run: 0, weight: branch.weight };
        for axis in bits(fixed) {
            let value = batch.output(axis)[lane];
            whole.offset += self.spreader.offset(axis, value) as u32;
            if self.spreader.clamped >> axis & 1 == 1 && self.spreader.is_outside(axis, value) {
                unclamped = 0.0;
            }
        }
        self.rows.add_clamped(branch.weight * (1.0 - unclamped));
        let shares = &self.spreader.shares;
        if shares.is_empty() {
            self.rows.add(whole.offset, whole.weight);
            return 0;
        } else if self.combined.is_empty() {
            self.rows.add_product(whole, shares);
        }
        self.combined.iter().for_each(|earlier| self.rows.add_product(whole.times(*earlier), shares));
        work + 40 + (12 + 2 * self.combined.len().max(1)) * shares.len()
    }

    /// Multiplies the shares of the last strand into those of the earlier ones, to make way for the next.
    #[inline]
    fn combine(&mut self) {
        let Self { combined, product, spreader: Spreader { shares, .. }, .. } = self;
        if shares.is_empty() {
            return;
        } else if combined.is_empty() {
            return std::mem::swap(combined, shares);
        }
        product.clear();
        combined.iter().for_each(|earlier| product.extend(shares.iter().map(|share| earlier.times(*share))));
        std::mem::swap(combined, product);
        shares.clear();
    }
}

/// Adds the shares of each piece of a curve. Returns the probability that one of its targets is clamped.
fn spread_curve(spreader: &mut Spreader<'_>, tracer: &Tracer<'_>, curve: &Curve) -> f64 {
    let (mut left, mut clamped) = (curve.first_knots.start, 0.0);
    while tracer.knots[left].next != 0 {
        let right = tracer.knots[left].next as usize;
        let stretch = Stretch { law: curve.law, ends: [tracer.knots[left].cut, tracer.knots[right].cut] };
        clamped += spreader
            .add(&stretch, curve.outputs, |axis| [tracer.value(left, axis), tracer.value(right, axis)]);
        left = right;
    }
    clamped
}

/// Whether a piece is straight enough, or stays in one cell where cells are not bins.
fn is_close(
    task: &Task<'_>,
    with_points: u64,
    tracer: &Tracer<'_>,
    Piece { curve, left, middle, right, .. }: Piece,
) -> bool {
    let mass = tracer.mass(left, right);
    bits(tracer.curves[curve].outputs).all(|axis| {
        let ([a, b, c], cells) =
            ([left, middle, right].map(|knot| tracer.value(knot, axis)), &task.to.axes[axis]);
        let is_atom = |value: f64| cells.is_point(cells.locate(value));
        match cells.edges() {
            Some(_) if with_points >> axis & 1 == 1 && is_atom(a) != is_atom(c) => mass <= task.tolerance(),
            Some(edges) => {
                mass * (b - (a + c) / 2.0).abs() <= task.tolerance() * (edges[cells.count()] - edges[0])
            }
            None => {
                mass <= LEAST_MASS
                    || (cells.locate(a) == cells.locate(b) && cells.locate(b) == cells.locate(c))
            }
        }
    })
}
