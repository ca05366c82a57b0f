//! The probability of landing in each cell. The lines of a landing are independent, so their shares multiply.

use super::bits;
use super::landing::{Landing, Line};
use super::row::Rows;
use super::spread::{Share, Spreader};
use crate::grid::{Axis, Grid, ON_EDGE};
use crate::model::{Depth, Variable};

pub struct Placer<'a> {
    pub rows: Rows,
    /// The probability that has landed off the values that a real state was taken to keep to.
    pub misplaced: f64,
    /// The axes that list such values.
    listed: Vec<(usize, &'a Axis)>,
    spreader: Spreader<'a>,
    /// The shares of a landing's earlier lines combined, and room for the next such product.
    combined: Vec<Share>,
    product: Vec<Share>,
}

impl<'a> Placer<'a> {
    pub fn new(grid: &'a Grid, targets: &[Variable], depth: Depth) -> Self {
        let (rows, spreader) = (Rows::new(grid.count(), depth), Spreader::new(grid, targets, depth));
        let listed =
            grid.axes.iter().enumerate().filter(|(_, axis)| matches!(axis, Axis::Points(_))).collect();
        Self { rows, misplaced: 0.0, listed, spreader, combined: Vec::new(), product: Vec::new() }
    }

    /// Adds a landing to the current row, and returns the work done.
    #[inline]
    pub fn place(&mut self, landing: &Landing<'_>) -> u64 {
        let mut whole = Share { offset: 0, run: 0, weight: landing.weight };
        let mut unclamped = 1.0;
        for axis in bits(landing.fixed) {
            let value = landing.ends[axis][0];
            whole.offset += self.spreader.offset(axis, value) as u32;
            if self.spreader.clamped >> axis & 1 == 1 && self.spreader.is_outside(axis, value) {
                unclamped = 0.0;
            }
        }
        let is_off = |(target, axis): &(usize, &Axis)| {
            let size = axis.centre(0).abs().max(axis.centre(axis.count() - 1).abs());
            landing.ends[*target].iter().any(|end| {
                let is_clamped =
                    self.spreader.clamped >> target & 1 == 1 && self.spreader.is_outside(*target, *end);
                !is_clamped && (axis.centre(axis.locate(*end)) - end).abs() > ON_EDGE * size
            })
        };
        if self.listed.iter().any(is_off) {
            self.misplaced += landing.weight;
        }
        self.combined.clear();
        self.spreader.shares.clear();
        let mut work = 60;
        for Line { stretch, targets, blur } in landing.lines {
            self.combine();
            let (mass, axis) = (stretch.ends[0].mass_to(stretch.ends[1]), targets.trailing_zeros() as usize);
            let clamped = match blur {
                Some(blur) => self.spreader.add_blurred(stretch, axis, landing.ends[axis], *blur),
                None => self.spreader.add(stretch, *targets, |axis| landing.ends[axis]),
            };
            unclamped *= 1.0 - clamped / mass;
            work += 150
                + self.spreader.shares.len() as u64 * stretch.law.work() * if blur.is_some() { 6 } else { 1 };
            whole.weight /= mass;
        }
        self.rows.add_clamped(landing.weight * (1.0 - unclamped));

        let shares = &self.spreader.shares;
        if shares.is_empty() {
            self.rows.add(whole.offset, whole.weight);
        } else if self.combined.is_empty() {
            self.rows.add_product(whole, shares);
        }
        for earlier in &self.combined {
            self.rows.add_product(whole.times(*earlier), shares);
        }
        work + (5 * self.combined.len().max(1) * shares.len()) as u64
    }

    /// Multiplies the shares of the last line into those of the earlier ones, to make way for the next.
    #[inline]
    fn combine(&mut self) {
        let Self { combined, product, spreader: Spreader { shares, .. }, .. } = self;
        if shares.is_empty() {
            return;
        } else if combined.is_empty() {
            return std::mem::swap(combined, shares);
        }
        product.clear();
        for earlier in combined.iter() {
            product.extend(shares.iter().map(|share| earlier.times(*share)));
        }
        std::mem::swap(combined, product);
        shares.clear();
    }
}
