//! The probability of landing in each cell.

use super::branch::{Branch, Leaves};
use super::row::Rows;
use super::trace::{Curve, Piece, Tracer, bits, check_settled, mask};
use super::{CHUNKS, Points, Task};
use crate::Result;
use crate::model::{Batch, Continuous, Draw, LANES};
use crate::solve::Run;

/// Probability at an offset in the numbering of cells: on one cell, or as a density on a run of them.
#[derive(Clone, Copy)]
struct Share {
    offset: usize,
    /// Zero for a single cell.
    run: usize,
    weight: f64,
}

/// A coordinate that passes through several bins along a straight piece.
struct Crossing {
    axis: usize,
    bin: usize,
    last_bin: usize,
    from: f64,
    change: f64,
}

pub struct Placer<'a> {
    pub rows: Rows,
    row_count: usize,
    task: Task<'a>,
    tracer: Tracer<'a>,
    strides: Vec<usize>,
    /// The inner bins of no width along the last axis, which runs must leave out.
    points: Vec<usize>,
    /// The targets that are cut into bins, and those that are clamped, one bit each.
    binned: u64,
    clamped: u64,
    /// The states that are spread over bins, with the targets that each moves.
    spread_states: Vec<(usize, u64)>,
    crossings: Vec<Crossing>,
    /// The shares of the curve in hand, and those of the branch's earlier curves combined.
    shares: Vec<Share>,
    combined: Vec<Share>,
}

impl<'a> Placer<'a> {
    pub fn new(task: Task<'a>) -> Self {
        let targets = 0..task.to.axes.len();
        let those = |test: &dyn Fn(usize) -> bool| {
            targets.clone().filter(|at| test(*at)).fold(0, |set, at| set | 1 << at)
        };
        let is_spread = |state: &usize| task.panels > 0 && task.from.axes[*state].edges().is_some();
        let moves =
            |state: usize| (state, task.kernel.dynamics.influence(state).moves & mask(targets.clone()));
        Self {
            rows: Rows::new(task.to.count()),
            row_count: 0,
            tracer: Tracer::new(task, targets.clone()),
            strides: targets.clone().map(|axis| task.to.stride(axis)).collect(),
            points: task.to.axes.last().map_or_else(Vec::new, |axis| {
                (1..axis.count() - 1).filter(|bin| axis.is_point(*bin)).collect()
            }),
            binned: those(&|axis| task.to.axes[axis].edges().is_some()),
            clamped: those(&|axis| task.kernel.targets[axis].clamped),
            spread_states: (0..task.from.axes.len()).filter(is_spread).map(moves).collect(),
            crossings: Vec::new(),
            shares: Vec::new(),
            combined: Vec::new(),
            task,
        }
    }

    /// Adds a curve along each free draw. Targets that none of them moves are traced along a state, their own
    /// where possible, so that a deterministic move spreads a bin over the bins that it really reaches.
    fn add_curves(&mut self, points: &Points, batch: &Batch, lane: usize, branch: &Branch) {
        let is_straight = |outputs: u64, bends: u64| outputs & (bends | !self.binned) == 0;
        for draw in bits(branch.free) {
            let influence = self.task.kernel.dynamics.draws()[draw].influence;
            let outputs = influence.moves & self.outputs();
            self.tracer.add_draw(batch, lane, draw, outputs, is_straight(outputs, influence.bends));
        }
        let mut left = self.outputs() & !branch.traced;
        if left == 0 {
            return;
        }
        let moved_by_own_state =
            self.spread_states.iter().fold(0, |set, (state, moves)| set | moves & 1 << state);
        for &(state, moves) in &self.spread_states {
            let outputs = moves & left & (!moved_by_own_state | 1 << state);
            if outputs != 0 {
                let coordinate = points.coordinates(branch.point as usize)[state];
                let is_straight = is_straight(outputs, self.tracer.bent_by_state(state));
                self.tracer.add_state(lane, state, (coordinate.low, coordinate.width), outputs, is_straight);
                left &= !outputs;
            }
        }
    }

    /// Fills `shares` with where a curve's targets land. Returns the probability that none is clamped.
    fn spread(&mut self, curve: usize) -> f64 {
        let Self { tracer, task, crossings, shares, strides, points, .. } = self;
        let (curve, mut unclamped) = (&tracer.curves[curve], 1.0);
        shares.clear();
        let mut left = curve.first_knots.start;
        while tracer.knots[left].next != 0 {
            let right = tracer.knots[left].next as usize;
            let piece = Straight { tracer, curve, left, right };
            let mut offset = 0;
            crossings.clear();
            for axis in bits(curve.outputs) {
                let (from, to, cells) =
                    (tracer.value(left, axis), tracer.value(right, axis), &task.to.axes[axis]);
                let (bin, last_bin) = match cells.edges() {
                    Some(_) if from <= to => cells.overlapping(from, to),
                    Some(_) => {
                        Some(cells.overlapping(to, from)).map_or((0, 0), |(first, last)| (last, first))
                    }
                    None => (cells.locate(from), cells.locate(from)),
                };
                offset += bin * strides[axis];
                if bin != last_bin {
                    crossings.push(Crossing { axis, bin, last_bin, from, change: to - from });
                }
            }
            piece.walk(task, (strides, points), offset, crossings, shares);
            if curve.outputs & self.clamped != 0 {
                unclamped -= piece.clamped_mass(task, curve.outputs & self.clamped);
            }
            left = right;
        }
        unclamped
    }

    /// Adds a branch whose curves are independent of each other and are these.
    fn place(&mut self, batch: &Batch, lane: usize, weight: f64, curves: std::ops::Range<usize>) -> usize {
        let traced = self.tracer.curves[curves.clone()].iter().fold(0, |set, curve| set | curve.outputs);
        let fixed = self.outputs() & !traced;
        let offset = bits(fixed)
            .map(|axis| self.task.to.axes[axis].locate(batch.output(axis)[lane]) * self.strides[axis])
            .sum();
        let mut unclamped = f64::from(!self.is_clamped(batch, lane, fixed));
        self.combined.clear();
        self.combined.push(Share { offset, run: 0, weight });
        let times = |a: &Share, b: &Share| Share {
            offset: a.offset + b.offset,
            run: a.run + b.run,
            weight: a.weight * b.weight,
        };
        for curve in curves.clone() {
            unclamped *= self.spread(curve);
            if curve + 1 < curves.end {
                self.combined =
                    self.combined.iter().flat_map(|a| self.shares.iter().map(|b| times(a, b))).collect();
            }
        }
        for earlier in &self.combined {
            for Share { offset, run, weight } in self.shares.iter().map(|share| times(earlier, share)) {
                match run {
                    0 => self.rows.add(offset, weight),
                    _ => self.rows.add_run(Run {
                        start: offset as u32,
                        end: (offset + run) as u32,
                        density: weight,
                    }),
                }
            }
        }
        self.rows.add_clamped(weight * (1.0 - unclamped));
        40 + (12 + 2 * self.combined.len()) * self.shares.len()
    }

    #[inline]
    fn is_clamped(&self, batch: &Batch, lane: usize, targets: u64) -> bool {
        bits(targets & self.clamped)
            .any(|axis| self.task.kernel.targets[axis].is_outside(batch.output(axis)[lane]))
    }
}

/// A piece of a curve, taken to be straight.
struct Straight<'a> {
    tracer: &'a Tracer<'a>,
    curve: &'a Curve,
    left: usize,
    right: usize,
}

impl Straight<'_> {
    /// The probability of falling below the point a share `along` of the way through the piece.
    #[inline]
    fn below(&self, along: f64) -> f64 {
        let (left, right) = (&self.tracer.knots[self.left], &self.tracer.knots[self.right]);
        match self.curve.law {
            _ if along <= 0.0 => left.below,
            _ if along >= 1.0 => right.below,
            Continuous::Uniform => left.below + (right.below - left.below) * along,
            law => law.quick_cdf(left.t + (right.t - left.t) * along),
        }
    }

    /// Goes from edge to edge, starting in the cell at `offset`.
    #[inline]
    fn walk(
        &self,
        task: &Task<'_>,
        (strides, points): (&[usize], &[usize]),
        mut offset: usize,
        crossings: &mut Vec<Crossing>,
        shares: &mut Vec<Share>,
    ) {
        let mut add = |offset: usize, run: usize, weight: f64| match shares.last_mut() {
            Some(last) if last.offset == offset && last.run == 0 && run == 0 => last.weight += weight,
            _ => shares.push(Share { offset, run, weight }),
        };
        let reach = |crossing: &Crossing, edge: usize| {
            (task.to.axes[crossing.axis].edges().map_or(0.0, |edges| edges[edge]) - crossing.from)
                / crossing.change
        };
        let exit = |crossing: &Crossing| reach(crossing, crossing.bin + usize::from(crossing.change > 0.0));
        let mut below = self.below(0.0);
        while !crossings.is_empty() {
            let first = (1..crossings.len())
                .fold(0, |first, at| if exit(&crossings[at]) < exit(&crossings[first]) { at } else { first });
            let is_alone = crossings.len() == 1;
            let crossing = &mut crossings[first];
            let above = self.below(exit(crossing));
            add(offset, 0, above - below);
            below = above;

            offset -= crossing.bin * strides[crossing.axis];
            let (bin, last_bin) = (crossing.bin, crossing.last_bin);
            let ahead = points
                .iter()
                .copied()
                .filter(|point| (bin.min(last_bin) + 1..bin.max(last_bin)).contains(point));
            let stop = ahead.min_by_key(|point| point.abs_diff(bin)).unwrap_or(last_bin);
            let between = bin.abs_diff(stop) - 1;
            if between > 2
                && is_alone
                && self.curve.law == Continuous::Uniform
                && crossing.axis + 1 == strides.len()
            {
                let density = (self.below(1.0) - self.below(0.0)) / crossing.change.abs();
                add(offset + bin.min(stop) + 1, between, density);
                crossing.bin = stop;
                below = self.below(reach(crossing, crossing.bin + usize::from(crossing.change < 0.0)));
            } else {
                crossing.bin = if crossing.change > 0.0 { crossing.bin + 1 } else { crossing.bin - 1 };
            }
            offset += crossing.bin * strides[crossing.axis];
            if crossing.bin == crossing.last_bin {
                crossings.remove(first);
            }
        }
        add(offset, 0, self.below(1.0) - below);
    }

    /// The probability of the part of the piece where one of these targets is past an end.
    fn clamped_mass(&self, task: &Task<'_>, targets: u64) -> f64 {
        let (mut enters, mut leaves) = (0.0, 1.0);
        for axis in bits(targets) {
            let (from, to) = (self.tracer.value(self.left, axis), self.tracer.value(self.right, axis));
            let (target, (low, high)) = (&task.kernel.targets[axis], task.kernel.targets[axis].domain.ends());
            let meets = |outside: f64| (outside.clamp(low, high) - from) / (to - from);
            if target.is_outside(from) {
                enters = if from == to || meets(from) < 0.0 { 1.0 } else { meets(from).max(enters) };
            }
            if target.is_outside(to) {
                leaves = meets(to).min(leaves);
            }
        }
        let inside = if enters < leaves { self.below(leaves) - self.below(enters) } else { 0.0 };
        self.below(1.0) - self.below(0.0) - inside
    }
}

impl Leaves for Placer<'_> {
    fn outputs(&self) -> u64 {
        (1 << self.strides.len()) - 1
    }

    fn claimed_by(&self, draw: &Draw) -> u64 {
        draw.influence.moves & self.outputs()
    }

    fn begin(&mut self, rows: usize) {
        self.rows.clear();
        self.row_count = rows;
    }

    fn absorb(&mut self, points: &Points, branches: &[Branch], batch: &mut Batch) -> Result<usize> {
        check_settled(&self.task, branches, batch, self.outputs())?;
        self.tracer.clear();
        for (lane, branch) in branches.iter().enumerate() {
            if branch.free != 0 || !self.spread_states.is_empty() {
                self.add_curves(points, batch, lane, branch);
            }
        }
        let task = self.task;
        let mut work =
            self.tracer.trace(points, branches, batch, |tracer, Piece { left, right, .. }, middle| {
                let mass = tracer.knots[right].below - tracer.knots[left].below;
                bits(tracer.curve_of(middle).outputs).all(|axis| {
                    let ([a, b, c], cells) =
                        ([left, middle, right].map(|knot| tracer.value(knot, axis)), &task.to.axes[axis]);
                    match cells.edges() {
                        Some(_) if cells.is_point(cells.locate(a)) != cells.is_point(cells.locate(c)) => {
                            mass <= tracer.tolerance()
                        }
                        Some(edges) => {
                            mass * (b - (a + c) / 2.0).abs()
                                <= tracer.tolerance() * (edges[cells.count()] - edges[0])
                        }
                        None => cells.locate(a) == cells.locate(b) && cells.locate(b) == cells.locate(c),
                    }
                })
            })?;

        let mut cells = [[0; LANES]; CHUNKS];
        if self.tracer.curves.chunk_by(|a, b| a.lane == b.lane).count() < branches.len() {
            self.task.to.locate_lanes(batch, batch.shape().output(0), |chunk, found| cells[chunk] = found);
        }
        let mut first = 0;
        for (lane, branch) in branches.iter().enumerate() {
            self.rows.move_to(points.points[branch.point as usize].row as usize);
            let curves = self.tracer.curves[first..].iter().take_while(|curve| curve.lane == lane).count();
            if curves > 0 {
                work += self.place(batch, lane, branch.weight, first..first + curves);
                first += curves;
            } else {
                self.rows.add(cells.as_flattened()[lane] as usize, branch.weight);
                if self.is_clamped(batch, lane, u64::MAX) {
                    self.rows.add_clamped(branch.weight);
                }
            }
        }
        Ok(work)
    }

    fn end(&mut self) {
        self.rows.move_to(self.row_count);
    }
}
