//! The means of a kernel's quantities: the cost and the reports.

use std::ops::Range;

use super::branch::{Branch, Leaves};
use super::trace::{Curve, Piece, Tracer, bits, check_settled, mask};
use super::{Points, Task};
use crate::Result;
use crate::model::{Batch, Continuous, Draw};

pub struct Means<'a> {
    task: Task<'a>,
    quantities: Range<usize>,
    tracer: Tracer<'a>,
    /// Row by row, each quantity.
    sums: Vec<f64>,
}

impl<'a> Means<'a> {
    pub fn new(task: Task<'a>) -> Self {
        let first = task.kernel.targets.len();
        let quantities = first..first + if task.means { task.kernel.quantities.len() } else { 0 };
        Self { task, tracer: Tracer::new(task, quantities.clone()), quantities, sums: Vec::new() }
    }

    pub fn of_row(&self, row: usize) -> &[f64] {
        &self.sums[row * self.quantities.len()..][..self.quantities.len()]
    }

    /// Adds `weight` times the mean of each output along a curve, fitting a parabola to each two pieces.
    fn add_along(tracer: &Tracer<'_>, curve: &Curve, weight: f64, sums: &mut [f64]) {
        let first = curve.first_knots.start;
        let (mut left, mut below) = (first, [0.0; 3]);
        // Measuring from one of the knots makes the mean of a constant exact.
        let base = |output: usize| tracer.value(first + curve.first_knots.len() / 2, output);
        sums.iter_mut().zip(bits(curve.outputs)).for_each(|(sum, output)| *sum += weight * base(output));
        while tracer.knots[left].next != 0 {
            let middle = tracer.knots[left].next as usize;
            let right = tracer.knots[middle].next as usize;
            let (start, end) = (tracer.knots[left].t, tracer.knots[right].t);
            // The mass of the two pieces, and the first two moments of the position in them, from 0 to 1.
            let (mass, mean, square) = if curve.law == Continuous::Uniform {
                (tracer.knots[right].below - tracer.knots[left].below, 0.5, 1.0 / 3.0)
            } else {
                let is_top = tracer.knots[right].next == 0 && matches!(curve.law, Continuous::Beta(..));
                let above = curve.law.partial_moments(if is_top { 1.0 } else { end });
                let [mass, t, t_squared] = [0, 1, 2].map(|power| above[power] - below[power]);
                let (length, scale) = (end - start, mass.max(f64::MIN_POSITIVE));
                let mean = ((t / scale - start) / length).clamp(0.0, 1.0);
                let square = ((t_squared - 2.0 * start * t) / scale + start * start) / (length * length);
                below = above;
                (mass, mean, square.max(mean * mean).min(mean))
            };
            for (sum, output) in sums.iter_mut().zip(bits(curve.outputs)) {
                let [a, b, c] = [left, middle, right].map(|knot| tracer.value(knot, output) - base(output));
                *sum +=
                    weight * mass * (a + (4.0 * b - 3.0 * a - c) * mean + 2.0 * (a - 2.0 * b + c) * square);
            }
            left = right;
        }
    }
}

/// Whether the parabola through a piece's three knots foretold its middle, measured against how much the
/// output varies along the curve.
fn is_close(tracer: &Tracer<'_>, Piece { left, right, nearby }: Piece, middle: usize) -> bool {
    let (curve, knots) = (tracer.curve_of(middle), &tracer.knots);
    let [start, end, other] = [left, right, nearby].map(|knot| knots[knot].t);
    let far_tail = usize::from(curve.law != Continuous::Uniform);
    let likely = curve.first_knots.start + far_tail..curve.first_knots.end - far_tail;
    bits(curve.outputs).all(|output| {
        let [a, b, c, found] = [left, right, nearby, middle].map(|knot| tracer.value(knot, output));
        let curvature = ((c - b) / (other - end) - (b - a) / (end - start)) / (other - start);
        let foretold = (a + b) / 2.0 - curvature * (end - start) * (end - start) / 4.0;
        let spread =
            likely.clone().fold(0.0, |most: f64, knot| most.max((tracer.value(knot, output) - found).abs()));
        (knots[right].below - knots[left].below) * (found - foretold).abs()
            <= tracer.tolerance() * spread + 1e-14 * found.abs()
    })
}

impl Leaves for Means<'_> {
    fn outputs(&self) -> u64 {
        mask(self.quantities.clone())
    }

    fn claimed_by(&self, draw: &Draw) -> u64 {
        if draw.influence.bends & self.outputs() == 0 { 0 } else { self.outputs() }
    }

    fn begin(&mut self, rows: usize) {
        self.sums.clear();
        self.sums.resize(rows * self.quantities.len(), 0.0);
    }

    fn absorb(&mut self, points: &Points, branches: &[Branch], batch: &mut Batch) -> Result<usize> {
        let outputs = self.outputs();
        check_settled(&self.task, branches, batch, outputs)?;
        // With no free draw, the state is traced instead, which finds where in a bin a cost jumps.
        let is_binned = |state: &usize| self.task.panels > 0 && self.task.from.axes[*state].edges().is_some();
        let bent_by = (0..self.task.from.axes.len())
            .filter(is_binned)
            .find(|state| self.tracer.bent_by_state(*state) & outputs != 0);
        self.tracer.clear();
        for (lane, branch) in branches.iter().enumerate() {
            if let Some(draw) = bits(branch.free).next() {
                self.tracer.add_draw(batch, lane, draw, outputs, false);
            } else if let Some(state) = bent_by {
                let coordinate = points.coordinates(branch.point as usize)[state];
                self.tracer.add_state(lane, state, (coordinate.low, coordinate.width), outputs, false);
            }
        }
        let work = self.tracer.trace(points, branches, batch, is_close)?;

        let mut curves = self.tracer.curves.iter().peekable();
        let count = self.quantities.len();
        for (lane, branch) in branches.iter().enumerate() {
            let sums = &mut self.sums[points.points[branch.point as usize].row as usize * count..][..count];
            match curves.next_if(|curve| curve.lane == lane) {
                Some(curve) => Self::add_along(&self.tracer, curve, branch.weight, sums),
                None => sums
                    .iter_mut()
                    .zip(self.quantities.clone())
                    .for_each(|(sum, q)| *sum += branch.weight * batch.output(q)[lane]),
            }
        }
        Ok(2 * work)
    }
}
