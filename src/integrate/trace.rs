//! Follows a kernel's outputs along one free variable, as a polyline that is refined where it bends or jumps.

use std::ops::Range;

use super::branch::Leaves;
use super::laws::{Layouts, free_law};
use super::regime::Regime;
use super::{CAPACITY, CHUNKS, Task, mask};
use crate::Result;
use crate::grid::{Availability, OPEN_END};
use crate::model::{Batch, Continuous, Cut, Switch};

/// Pieces that a curve along a draw starts with.
const FIRST_PIECES: usize = 8;
/// Ends the refinement of a curve that is rough everywhere.
const MAX_KNOTS: usize = 20_000;

/// How closely a curve can be followed.
#[derive(Clone, Copy)]
pub struct Resolution {
    finest: f64,
    /// A last piece this short shows that the curve is steep at its end, which its knots stop short of.
    pub at_an_end: f64,
}

impl Resolution {
    const OF_A_DRAW: Self = Self { finest: 1e-13, at_an_end: 1e-10 };
    const OF_A_STATE: Self = Self { finest: 5e-10, at_an_end: 10.0 * OPEN_END };

    /// A piece this short is not cut again, which is what ends the search for a jump or a pole.
    #[inline]
    pub fn near(self, at: f64) -> f64 {
        self.finest * (1.0 + at.abs())
    }
}

/// The outputs of one branch as a function of a draw, or of a state within its part of a bin.
pub struct Curve {
    pub lane: usize,
    pub outputs: u64,
    pub law: Continuous,
    /// The input or draw that varies, which is `low + width ×` a knot's position.
    column: usize,
    low: f64,
    width: f64,
    /// The knots that it began with. The first stays first, and the last stays last.
    pub first_knots: Range<usize>,
    pub knots: usize,
    /// Whether some piece was still rough when it could be cut no further, or had closed in on an end.
    pub is_stuck: bool,
}

#[derive(Clone, Copy)]
pub struct Knot {
    pub cut: Cut,
    /// The following knot, or zero after the last.
    pub next: u32,
    curve: u32,
}

/// A stretch of a curve between two knots, with the knot halfway and one that is close by.
#[derive(Clone, Copy)]
pub struct Piece {
    pub curve: usize,
    pub left: usize,
    pub middle: usize,
    pub right: usize,
    pub nearby: usize,
}

/// Add curves, and then [`sift`](Self::sift) for as long as [`halve`](Self::halve) finds
/// something to do.
pub struct Tracer<'a> {
    task: Task<'a>,
    /// The outputs that are recorded at each knot.
    recorded: Range<usize>,
    /// Made when it is first needed, which for many models is never.
    scratch: Option<(Batch, Option<Availability>)>,
    pub layouts: Layouts,
    pub curves: Vec<Curve>,
    pub knots: Vec<Knot>,
    values: Vec<f64>,
    switches: Vec<(Switch, usize)>,
    /// For each knot, if there are switches.
    regimes: Vec<Regime>,
    /// The pieces that are to be halved, or have just been.
    pub rough: Vec<Piece>,
    sifted: Vec<Piece>,
}

impl<'a> Tracer<'a> {
    pub fn new(task: Task<'a>, recorded: Range<usize>, layouts: Layouts) -> Self {
        let (curves, knots, values, regimes, rough, sifted) = Default::default();
        let switches = task.kernel.dynamics.switches(mask(recorded.clone()));
        Self {
            task,
            recorded,
            scratch: None,
            layouts,
            curves,
            knots,
            values,
            switches,
            regimes,
            rough,
            sifted,
        }
    }

    pub fn clear(&mut self) {
        self.curves.clear();
        self.knots.clear();
        self.values.clear();
        self.regimes.clear();
        self.rough.clear();
    }

    /// The value of an output at a knot.
    #[inline]
    pub fn value(&self, knot: usize, output: usize) -> f64 {
        self.values[knot * self.recorded.len() + output - self.recorded.start]
    }

    /// The probability between two knots.
    #[inline]
    pub fn mass(&self, left: usize, right: usize) -> f64 {
        self.knots[left].cut.mass_to(self.knots[right].cut)
    }

    /// About how many times the formula may jump over three knots in a row.
    #[inline]
    fn jumps(&self, left: usize, middle: usize, right: usize) -> f64 {
        let regimes = &self.regimes;
        if regimes.is_empty() {
            0.0
        } else {
            regimes[left].jumps_to(regimes[middle]) + regimes[middle].jumps_to(regimes[right])
        }
    }

    #[inline]
    pub fn may_jump(&self, left: usize, middle: usize, right: usize) -> bool {
        self.jumps(left, middle, right) > 0.999
    }

    pub fn is_along_a_state(&self, curve: &Curve) -> bool {
        curve.column < self.task.from.axes.len()
    }

    #[inline]
    pub fn resolution(&self, curve: &Curve) -> Resolution {
        if self.is_along_a_state(curve) { Resolution::OF_A_STATE } else { Resolution::OF_A_DRAW }
    }

    pub fn add_draw(&mut self, batch: &Batch, lane: usize, draw: usize, outputs: u64, depth: u32) {
        let law = free_law(&self.task.kernel.dynamics.draws()[draw], batch, lane);
        self.add(lane, outputs, (batch.shape().draw(draw), 0.0, 1.0), (law, FIRST_PIECES, depth));
    }

    pub fn add_state(&mut self, leaves: &Leaves<'_>, lane: usize, state: usize, outputs: u64) {
        let (low, width) = leaves.points.stretch(leaves.branches[lane].point, state);
        self.add(lane, outputs, (state, low, width), (Continuous::Uniform, 2, 0));
    }

    fn add(
        &mut self,
        lane: usize,
        outputs: u64,
        (column, low, width): (usize, f64, f64),
        (law, pieces, depth): (Continuous, usize, u32),
    ) {
        let (cuts, curve, first) =
            (self.layouts.find(law, pieces, depth), self.curves.len(), self.knots.len());
        let knot = |(next, cut): (u32, &Cut)| Knot { cut: *cut, next, curve: curve as u32 };
        self.knots.extend((first as u32 + 1..).zip(cuts).map(knot));
        let last = self.knots.len() - 1;
        self.knots[last].next = 0;
        self.rough.extend((first..last).map(|left| {
            let nearby = if left > first { left - 1 } else { left + 2 };
            Piece { curve, left, middle: 0, right: left + 1, nearby }
        }));
        let (first_knots, knots) = (first..last + 1, cuts.len());
        self.curves.push(Curve {
            lane,
            outputs,
            law,
            column,
            low,
            width,
            first_knots,
            knots,
            is_stuck: false,
        });
    }

    /// Cuts each rough piece in half, and evaluates all new knots. Returns whether there were any.
    pub fn halve(&mut self, leaves: &Leaves<'_>) -> Result<bool> {
        for piece in &mut self.rough {
            let (curve, knots) = (&mut self.curves[piece.curve], &mut self.knots);
            let (left, right) = (knots[piece.left].cut.at, knots[piece.right].cut.at);
            let cut = self.layouts.cut(curve.law, left + (right - left) / 2.0);
            curve.knots += 1;
            piece.middle = knots.len();
            knots[piece.left].next = piece.middle as u32;
            knots.push(Knot { cut, next: piece.right as u32, curve: piece.curve as u32 });
        }
        if self.rough.is_empty() { Ok(false) } else { self.evaluate(leaves).map(|()| true) }
    }

    /// Makes the halves of each piece that is not close enough the next rough pieces.
    #[inline]
    pub fn sift(&mut self, is_close: impl Fn(&Self, Piece) -> bool) {
        std::mem::swap(&mut self.rough, &mut self.sifted);
        self.rough.clear();
        for at in 0..self.sifted.len() {
            let piece @ Piece { curve, left, middle, right, .. } = self.sifted[at];
            let (from, to) = (self.knots[left].cut.at, self.knots[right].cut.at);
            let resolution = self.resolution(&self.curves[curve]);
            // Values show one jump, but can hide several.
            let may_deceive =
                self.jumps(left, middle, right) >= 2.0 && self.mass(left, right) > self.task.tolerance();
            if self.curves[curve].knots >= MAX_KNOTS || (!may_deceive && is_close(self, piece)) {
                if to - from <= resolution.at_an_end {
                    let Curve { first_knots, is_stuck, .. } = &mut self.curves[curve];
                    *is_stuck |= left == first_knots.start || right + 1 == first_knots.end;
                }
            } else if to - from > resolution.near(to) {
                self.rough.push(Piece { right: middle, nearby: right, ..piece });
                self.rough.push(Piece { left: middle, nearby: left, ..piece });
            } else {
                self.curves[curve].is_stuck = true;
            }
        }
    }

    /// The work that the curves have taken.
    pub fn work(&self) -> usize {
        30 * self.knots.len()
    }

    /// Computes the values of the knots that have none yet.
    fn evaluate(&mut self, Leaves { points, branches, batch: source }: &Leaves<'_>) -> Result<()> {
        let Self { task, scratch, curves, recorded, values, switches, regimes, .. } = self;
        let (batch, availability) = scratch.get_or_insert_with(|| {
            (task.kernel.batch(CHUNKS), task.problem.and_then(|problem| problem.availability(CHUNKS)))
        });
        let (shape, states, count) = (batch.shape(), task.from.axes.len(), recorded.len());
        let mut lanes = [0; CAPACITY];
        for knots in self.knots[values.len() / count..].chunks(CAPACITY) {
            batch.select(0..knots.len());
            lanes.iter_mut().zip(knots).for_each(|(lane, knot)| *lane = curves[knot.curve as usize].lane);
            for column in 0..shape.output(0) {
                let given = source.column(column);
                batch
                    .column_mut(column)
                    .iter_mut()
                    .zip(&lanes)
                    .for_each(|(value, lane)| *value = given[*lane]);
            }
            for (at, knot) in knots.iter().enumerate() {
                let curve = &curves[knot.curve as usize];
                batch.column_mut(curve.column)[at] = curve.low + curve.width * knot.cut.at;
                if curve.column < states && availability.is_some() {
                    // Elsewhere in the bin, the action that was chosen may be available after all.
                    for input in states..shape.inputs {
                        points.fill(
                            input,
                            branches[curve.lane].point as usize,
                            &mut batch.column_mut(input)[at..=at],
                        );
                    }
                }
            }
            availability.iter_mut().try_for_each(|availability| availability.enforce(batch))?;
            task.kernel.dynamics.step(batch);
            if !switches.is_empty() {
                let known = regimes.len();
                regimes.resize(known + knots.len(), Regime::default());
                Regime::read(switches, batch, &mut regimes[known..]);
            }

            let first = values.len();
            values.resize(first + knots.len() * count, 0.0);
            for (offset, output) in recorded.clone().enumerate() {
                let slots = values[first + offset..].iter_mut().step_by(count);
                slots.zip(batch.output(output)).for_each(|(slot, value)| *slot = *value);
                if task.kernel.is_plainly_fine(batch, output) {
                    continue;
                }
                for (at, (knot, value)) in knots.iter().zip(batch.output(output)).enumerate() {
                    let (curve, next) = (&curves[knot.curve as usize], knot.next as usize);
                    let is_narrow =
                        || (1..first / count).contains(&next) && self.knots[next].cut.at - knot.cut.at < 1e-7;
                    values[first + at * count + offset] = match () {
                        () if curve.outputs >> output & 1 == 0 || task.kernel.admits(output, *value) => {
                            continue;
                        }
                        // The draws were settled for the Gauss point and may not suit this one, so only
                        // the Gauss point can be at fault.
                        () if curve.column < states && value.abs() < 1e100 => continue,
                        () if curve.column < states => source.output(output)[curve.lane],
                        // Closing in on a pole may hit it exactly.
                        () if !value.is_finite() && is_narrow() => values[next * count + offset],
                        () => return Err(task.kernel.fault(batch, output, at)),
                    };
                }
            }
        }
        Ok(())
    }
}
