//! Follows a kernel's outputs along one free variable, as a polyline that is refined where it bends or jumps.

use std::ops::Range;

use super::branch::Branch;
use super::{CHUNKS, Points, Task};
use crate::Result;
use crate::grid::{Availability, OPEN_END};
use crate::model::{Batch, Continuous, DrawLaw, LANES, Law};

/// Pieces that a curve along a draw starts with.
const FIRST_PIECES: usize = 8;
/// A piece this unlikely is not cut again, which is what ends the search for a jump.
const LEAST_MASS: f64 = 1e-13;
/// Ends the refinement of a curve that is rough everywhere.
const MAX_KNOTS: usize = 20_000;

/// The outputs of one branch as a function of a draw, or of a state within its part of a bin.
pub struct Curve {
    pub lane: usize,
    pub outputs: u64,
    pub law: Continuous,
    /// The input or draw that varies, which is `low + width × t`.
    column: usize,
    low: f64,
    width: f64,
    /// The knots that it began with. The first stays first.
    pub first_knots: Range<usize>,
    knots: usize,
}

#[derive(Clone, Copy)]
pub struct Knot {
    pub t: f64,
    /// The probability of falling below `t`.
    pub below: f64,
    curve: u32,
    /// The following knot, or zero after the last.
    pub next: u32,
}

/// A stretch between two knots, with a third knot of the curve that is close by.
#[derive(Clone, Copy)]
pub struct Piece {
    pub left: usize,
    pub right: usize,
    pub nearby: usize,
}

/// Knots, each with the probability below it.
type Layout = Vec<(f64, f64)>;

pub struct Tracer<'a> {
    task: Task<'a>,
    /// The outputs that are recorded at each knot.
    recorded: Range<usize>,
    batch: Batch,
    availability: Option<Availability>,
    pub curves: Vec<Curve>,
    pub knots: Vec<Knot>,
    values: Vec<f64>,
    rough: Vec<Piece>,
    /// The first knots of laws that have been met, by the number of pieces.
    layouts: Vec<(Continuous, usize, Layout)>,
}

impl<'a> Tracer<'a> {
    pub fn new(task: Task<'a>, recorded: Range<usize>) -> Self {
        let (batch, availability) =
            (task.kernel.batch(CHUNKS), task.problem.and_then(|p| p.availability(CHUNKS)));
        let (curves, knots, values, rough, layouts) = Default::default();
        Self { task, recorded, batch, availability, curves, knots, values, rough, layouts }
    }

    /// How much mass times deviation a piece may have.
    pub fn tolerance(&self) -> f64 {
        1e-5 / f64::from(1 << (2 * self.task.level))
    }

    pub fn clear(&mut self) {
        self.curves.clear();
        self.knots.clear();
        self.values.clear();
    }

    /// The value of an output at a knot.
    #[inline]
    pub fn value(&self, knot: usize, output: usize) -> f64 {
        self.values[knot * self.recorded.len() + output - self.recorded.start]
    }

    pub fn curve_of(&self, knot: usize) -> &Curve {
        &self.curves[self.knots[knot].curve as usize]
    }

    /// The outputs in which the kernel may not be affine in a state.
    pub fn bent_by_state(&self, state: usize) -> u64 {
        if self.availability.is_some() { u64::MAX } else { self.task.kernel.dynamics.influence(state).bends }
    }

    pub fn add_draw(&mut self, batch: &Batch, lane: usize, index: usize, outputs: u64, is_straight: bool) {
        let law = match &self.task.kernel.dynamics.draws()[index].law {
            DrawLaw::Fixed(Law::Continuous(law)) => *law,
            DrawLaw::Varying(family, columns) => {
                match family
                    .law(&columns.iter().map(|column| batch.column(*column)[lane]).collect::<Vec<_>>())
                {
                    Ok(Law::Continuous(law)) => law,
                    _ => unreachable!("a free draw has a valid continuous law"),
                }
            }
            DrawLaw::Fixed(_) => unreachable!("a free draw is continuous"),
        };
        let column = batch.shape().draw(index);
        let curve = Curve { lane, outputs, law, column, low: 0.0, width: 1.0, first_knots: 0..0, knots: 0 };
        self.add(curve, if is_straight { 1 } else { FIRST_PIECES });
    }

    pub fn add_state(
        &mut self,
        lane: usize,
        state: usize,
        (low, width): (f64, f64),
        outputs: u64,
        is_straight: bool,
    ) {
        // The ends belong to the neighbours, where a formula may take another branch.
        let (low, width) = (low + width * OPEN_END, width * (1.0 - 2.0 * OPEN_END));
        let law = Continuous::Uniform;
        let curve = Curve { lane, outputs, law, column: state, low, width, first_knots: 0..0, knots: 0 };
        self.add(curve, if is_straight { 1 } else { 2 });
    }

    #[inline]
    fn add(&mut self, curve: Curve, pieces: usize) {
        let known = self.layouts.iter().position(|(law, count, _)| *law == curve.law && *count == pieces);
        let layout = known.unwrap_or_else(|| {
            self.layouts.truncate(7);
            self.layouts.push((curve.law, pieces, first_knots(curve.law, pieces)));
            self.layouts.len() - 1
        });
        let (first, last) = (self.knots.len(), self.knots.len() + pieces);
        for (at, &(t, below)) in (first..).zip(&self.layouts[layout].2) {
            self.knots.push(Knot {
                t,
                below,
                curve: self.curves.len() as u32,
                next: if at < last { at as u32 + 1 } else { 0 },
            });
        }
        if pieces > 1 {
            let nearby = |left: usize| if left > first { left - 1 } else { left + 2 };
            self.rough.extend((first..last).map(|left| Piece {
                left,
                right: left + 1,
                nearby: nearby(left),
            }));
        }
        self.curves.push(Curve { first_knots: first..last + 1, knots: pieces + 1, ..curve });
    }

    /// Evaluates the curves of these branches. Each piece of a bent curve is cut in half, and the halves are cut
    /// again for as long as `is_close(tracer, piece, middle)` fails. Returns the work done.
    pub fn trace(
        &mut self,
        points: &Points,
        branches: &[Branch],
        batch: &Batch,
        is_close: impl Fn(&Self, Piece, usize) -> bool,
    ) -> Result<usize> {
        self.evaluate(points, branches, batch)?;
        while !self.rough.is_empty() {
            let (pieces, first) = (std::mem::take(&mut self.rough), self.knots.len());
            for piece in &pieces {
                let (left, right) = (self.knots[piece.left], self.knots[piece.right]);
                let (curve, t) = (&mut self.curves[left.curve as usize], left.t + (right.t - left.t) / 2.0);
                curve.knots += 1;
                self.knots[piece.left].next = self.knots.len() as u32;
                let below = curve.law.cdf(t).max(left.below).min(right.below);
                self.knots.push(Knot { t, below, curve: left.curve, next: piece.right as u32 });
            }
            self.evaluate(points, branches, batch)?;
            for (middle, &piece) in (first..).zip(&pieces) {
                let Piece { left, right, .. } = piece;
                let can_be_cut = self.knots[right].below - self.knots[left].below > LEAST_MASS
                    && self.knots[right].t - self.knots[left].t > 1e-14 * self.knots[right].t.abs()
                    && self.curve_of(middle).knots < MAX_KNOTS;
                if can_be_cut && !is_close(self, piece, middle) {
                    self.rough.extend([
                        Piece { left, right: middle, nearby: right },
                        Piece { left: middle, right, nearby: left },
                    ]);
                }
            }
        }
        Ok(30 * self.knots.len())
    }

    /// Computes the values of the knots that have none yet.
    fn evaluate(&mut self, points: &Points, branches: &[Branch], source: &Batch) -> Result<()> {
        let Self { task, batch, curves, recorded, values, .. } = self;
        let (shape, states) = (batch.shape(), task.from.axes.len());
        let mut lanes = [0; CHUNKS * LANES];
        for knots in self.knots[values.len() / recorded.len()..].chunks(lanes.len()) {
            batch.select(0..knots.len());
            lanes.iter_mut().zip(knots).for_each(|(lane, knot)| *lane = curves[knot.curve as usize].lane);
            for column in 0..shape.output(0) {
                let given = source.column(column);
                batch.column_mut(column).iter_mut().zip(lanes).for_each(|(value, lane)| *value = given[lane]);
            }
            for (at, knot) in knots.iter().enumerate() {
                let curve = &curves[knot.curve as usize];
                batch.column_mut(curve.column)[at] = curve.low + curve.width * knot.t;
                if curve.column < states && self.availability.is_some() {
                    // Elsewhere in the bin, the action that was chosen may be available after all.
                    let chosen = points.coordinates(branches[curve.lane].point as usize);
                    (states..shape.inputs)
                        .for_each(|input| batch.column_mut(input)[at] = chosen[input].value);
                }
            }
            self.availability.iter_mut().try_for_each(|availability| availability.enforce(batch))?;
            task.kernel.dynamics.step(batch);

            let first = values.len();
            values.resize(first + knots.len() * recorded.len(), 0.0);
            for (offset, output) in recorded.clone().enumerate() {
                let slots = values[first + offset..].iter_mut().step_by(recorded.len());
                let is_clean = task.kernel.is_plainly_fine(batch, output);
                for (at, (slot, value)) in slots.zip(batch.output(output)).enumerate() {
                    *slot = *value;
                    if is_clean || task.kernel.admits(output, *value) {
                        continue;
                    }
                    let curve = &curves[knots[at].curve as usize];
                    if curve.column < states {
                        // The draws were settled for the Gauss point and may not suit this one, so only
                        // the Gauss point can be at fault.
                        *slot = if value.abs() < 1e100 { *value } else { source.output(output)[curve.lane] };
                    } else if curve.outputs >> output & 1 == 1 {
                        return Err(task.kernel.fault(batch, output, at));
                    }
                }
            }
        }
        Ok(())
    }
}

/// The knots that a curve starts with. They avoid round numbers, where a formula such as `floor(w)` or
/// `sign(w)` has a value that it takes with probability zero.
fn first_knots(law: Continuous, pieces: usize) -> Layout {
    let knots = law.knots(pieces);
    let nudge = (knots[pieces] - knots[0]) * 3.1e-14;
    let place = |(at, t): (usize, f64)| match at {
        0 => (t + nudge, 0.0),
        _ if at == pieces => (t - 1.7 * nudge, 1.0),
        _ => (t + nudge, law.cdf(t + nudge)),
    };
    knots.into_iter().enumerate().map(place).collect()
}

/// The positions of the bits that are set.
pub fn bits(mut set: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The bits of a range of outputs.
pub fn mask(outputs: Range<usize>) -> u64 {
    outputs.fold(0, |set, output| set | 1 << output)
}

/// Checks the outputs of branches, except those that a free draw decides.
pub fn check_settled(task: &Task<'_>, branches: &[Branch], batch: &Batch, outputs: u64) -> Result<()> {
    for output in bits(outputs).filter(|output| !task.kernel.is_plainly_fine(batch, *output)) {
        for (lane, (branch, value)) in branches.iter().zip(batch.output(output)).enumerate() {
            if branch.traced >> output & 1 == 0 && !task.kernel.admits(output, *value) {
                return Err(task.kernel.fault(batch, output, lane));
            }
        }
    }
    Ok(())
}
