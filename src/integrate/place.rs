//! The probability of landing in each cell. The lines of a landing are independent, so their shares multiply.

use super::bits;
use super::landing::{Landing, Line};
use super::row::Rows;
use super::spread::{Share, Spreader};
use crate::grid::{Axis, Code, Grid, ON_EDGE};
use crate::model::{Depth, Variable};

/// The work of making a code and looking it up.
const CODE_WORK: u64 = 100;

/// What a step along an axis adds to the offset of a [`Share`]. In a whole grid, offsets are cells. In another, they
/// count the real states alone, whose product is small.
pub fn stride(grid: &Grid, targets: &[Variable], axis: usize) -> usize {
    let is_counted = |axis: &usize| grid.is_whole() || targets[*axis].domain.is_interval();
    let later = (axis + 1..grid.axes.len()).filter(is_counted).map(|later| grid.axes[later].count());
    if is_counted(&axis) { later.product() } else { 0 }
}

pub struct Placer<'a> {
    grid: &'a Grid,
    /// For each axis, the strides of offsets and of codes.
    strides: Vec<(usize, Code)>,
    /// In a grid that is not whole, the codes that the latest landing reaches, with their probabilities.
    pub(super) coded: Vec<(Code, f64)>,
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
        let strides =
            (0..grid.axes.len()).map(|at| (stride(grid, targets, at), grid.code_stride(at))).collect();
        Self {
            grid,
            strides,
            coded: Vec::new(),
            rows,
            misplaced: 0.0,
            listed,
            spreader,
            combined: Vec::new(),
            product: Vec::new(),
        }
    }

    /// Adds a landing to the current row, and returns the work done.
    #[inline]
    pub fn place(&mut self, landing: &Landing<'_>) -> u64 {
        if !self.grid.is_whole() {
            return self.place_among_kept(landing);
        }
        let (whole, work) = self.divide(landing);
        let shares = &self.spreader.shares;
        if shares.is_empty() {
            self.rows.add(whole.offset, whole.weight);
        } else if self.combined.is_empty() {
            self.rows.add_product(whole, shares);
        }
        for earlier in &self.combined {
            self.rows.add_product(whole.times(*earlier), shares);
        }
        work
    }

    /// A step that the search for reachable cells did not take goes to a kept cell nearby, and counts as misplaced.
    fn place_among_kept(&mut self, landing: &Landing<'_>) -> u64 {
        let (grid, work) = (self.grid, self.encode(landing));
        for &(code, weight) in &self.coded {
            let found = grid.find(code);
            self.misplaced += if found.is_none() { weight } else { 0.0 };
            self.rows.add(found.unwrap_or_else(|| grid.nearest(code)) as u32, weight);
        }
        work
    }

    /// Lists the cells of a landing in `coded`, and returns the work done.
    #[inline(never)]
    pub(super) fn encode(&mut self, landing: &Landing<'_>) -> u64 {
        let (whole, work) = self.divide(landing);
        self.combine();
        if self.combined.is_empty() {
            self.combined.push(Share { offset: 0, run: 0, weight: 1.0 });
        }
        let axes = self.grid.axes.iter().zip(&self.strides);
        let exact = axes.clone().zip(landing.ends).filter(|((_, (stride, _)), _)| *stride == 0);
        let first: Code =
            exact.map(|((axis, (_, stride)), ends)| axis.locate(ends[0]) as Code * stride).sum();
        self.coded.clear();
        for Share { offset, run, mut weight } in self.combined.iter().map(|share| whole.times(*share)) {
            let density = weight;
            for offset in offset as usize..(offset + run.max(1)) as usize {
                let mut code = first;
                for (axis, (stride, code_stride)) in axes.clone().filter(|(_, (stride, _))| *stride > 0) {
                    let at = offset / stride % axis.count();
                    code += at as Code * code_stride;
                    // A run lies along the last axis.
                    let (low, high) = axis.bounds(at);
                    weight = if run > 0 { density * (high - low) } else { density };
                }
                self.coded.extend((weight > 0.0).then_some((code, weight)));
            }
        }
        work + CODE_WORK * self.coded.len() as u64
    }

    /// Divides a landing among cells: the share returned, times each of `combined` if there are any, times each of the
    /// spreader's if there are any. Also returns the work done.
    #[inline(always)]
    fn divide(&mut self, landing: &Landing<'_>) -> (Share, u64) {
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
        (whole, work + (5 * self.combined.len().max(1) * self.spreader.shares.len()) as u64)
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
