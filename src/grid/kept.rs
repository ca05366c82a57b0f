//! Finding cells by their positions, in a grid that may keep only some of its product.

use super::{Axis, Grid};

/// The number that a cell has in the whole product of a grid's axes.
pub type Code = u128;

/// The most cells of a product whose codes fit.
pub const MAX_PRODUCT: f64 = 1e38;

/// As many as a model may have states and actions.
const MAX_AXES: usize = crate::model::MAX_INPUTS;

/// A cell that is not kept is replaced by the nearest of so many on each side of its code.
const NEARBY: usize = 32;

impl Grid {
    /// Whether it has every combination of its axes' bins and values.
    pub fn is_whole(&self) -> bool {
        self.kept.is_none()
    }

    /// The number of those combinations.
    pub(crate) fn product(&self) -> f64 {
        self.axes.iter().map(|axis| axis.count() as f64).product()
    }

    /// The grid with the same axes that has just these cells.
    #[must_use]
    pub(crate) fn keeping(&self, mut codes: Vec<Code>) -> Self {
        codes.sort_unstable();
        codes.dedup();
        Self {
            kept: Some(codes).filter(|codes| codes.len() as f64 != self.product()),
            ..Self::new(self.axes.clone())
        }
    }

    /// The grid of some of the axes, with the cells that this one's lie in.
    #[must_use]
    pub(crate) fn onto(&self, axes: &[usize]) -> Self {
        let shadow = Self::new(axes.iter().map(|axis| self.axes[*axis].clone()).collect());
        if self.is_whole() {
            return shadow;
        }
        let code = |cell: usize| shadow.encode(axes.iter().map(|axis| self.along(cell, *axis)));
        shadow.keeping((0..self.count()).map(code).collect())
    }

    /// Whether any move along some axes, one bit each, leads from a cell to a cell.
    pub(crate) fn is_whole_along(&self, axes: u64) -> bool {
        let (along, across): (Vec<usize>, Vec<usize>) =
            (0..self.axes.len()).partition(|at| axes >> at & 1 == 1);
        let places: f64 = along.iter().map(|at| self.axes[*at].count() as f64).product();
        along.is_empty() || self.onto(&across).count() as f64 * places == self.count() as f64
    }

    #[inline]
    pub(crate) fn code(&self, cell: usize) -> Code {
        self.kept.as_ref().map_or(cell as Code, |kept| kept[cell])
    }

    /// How far apart the codes of neighbours along an axis are.
    pub(crate) fn code_stride(&self, axis: usize) -> Code {
        self.axes[axis + 1..].iter().map(|axis| axis.count() as Code).product()
    }

    /// From a position along each axis.
    #[inline]
    fn encode(&self, position: impl Iterator<Item = usize>) -> Code {
        self.axes.iter().zip(position).fold(0, |code, (axis, at)| code * axis.count() as Code + at as Code)
    }

    /// The code of the place in the whole product that holds a point.
    #[inline]
    pub(crate) fn code_at(&self, point: impl Iterator<Item = f64>) -> Code {
        self.encode(self.axes.iter().zip(point).map(|(axis, value)| axis.locate(value)))
    }

    /// The position along each axis.
    pub(crate) fn decode(&self, mut code: Code) -> impl Iterator<Item = (&Axis, usize)> {
        let mut position = [0; MAX_AXES];
        for (at, axis) in position.iter_mut().zip(&self.axes).rev() {
            let rest = divide(code, axis.count());
            *at = (code - rest * axis.count() as Code) as u32;
            code = rest;
        }
        self.axes.iter().zip(position).map(|(axis, at)| (axis, at as usize))
    }

    /// The position of a cell along one axis.
    pub(crate) fn along(&self, cell: usize, axis: usize) -> usize {
        (self.code(cell) / self.code_stride(axis) % self.axes[axis].count() as Code) as usize
    }

    /// The cell with a code, if it is kept.
    #[inline]
    pub(crate) fn find(&self, code: Code) -> Option<usize> {
        self.kept.as_ref().map_or(Some(code as usize), |kept| kept.binary_search(&code).ok())
    }

    /// The cell with a code, or else a kept one near it. Only steps too rare for a search to follow need that.
    #[inline]
    pub(crate) fn nearest(&self, code: Code) -> usize {
        self.find(code).unwrap_or_else(|| self.stand_in(code))
    }

    #[cold]
    fn stand_in(&self, code: Code) -> usize {
        let after = self.kept.as_ref().map_or(0, |kept| kept.partition_point(|kept| *kept < code));
        let distance = |cell: &usize| {
            let gaps = self.position(*cell).zip(self.decode(code));
            gaps.map(|((_, one), (_, other))| one.abs_diff(other)).sum::<usize>()
        };
        (after.saturating_sub(NEARBY)..self.count().min(after + NEARBY)).min_by_key(distance).unwrap_or(0)
    }

    /// The cell that differs from another only in being at this position along an axis, if there is one.
    pub(crate) fn moved(&self, cell: usize, axis: usize, to: usize) -> Option<usize> {
        if to >= self.axes[axis].count() {
            return None;
        }
        let stride = self.code_stride(axis);
        self.find(self.code(cell) - self.along(cell, axis) as Code * stride + to as Code * stride)
    }

    /// The cells before and after one along an axis.
    pub(crate) fn neighbours(&self, cell: usize, axis: usize) -> [Option<usize>; 2] {
        let at = self.along(cell, axis);
        [at.wrapping_sub(1), at + 1].map(|to| self.moved(cell, axis, to))
    }

    /// The cells whose position along each axis is one of those given.
    pub(crate) fn cells_among(&self, positions: &[Vec<usize>]) -> Vec<usize> {
        self.codes_among(positions).into_iter().filter_map(|code| self.find(code)).collect()
    }

    pub(super) fn codes_among(&self, positions: &[Vec<usize>]) -> Vec<Code> {
        let mut codes = vec![0];
        for (axis, along) in positions.iter().enumerate() {
            let stride = self.code_stride(axis);
            codes = codes
                .iter()
                .flat_map(|code| along.iter().map(move |at| code + *at as Code * stride))
                .collect();
            // Dropping the beginnings that no cell has keeps the list from growing like the product.
            if let Some(kept) = &self.kept {
                codes.retain(|code| {
                    kept.get(kept.partition_point(|kept| kept < code))
                        .is_some_and(|kept| *kept < code + stride)
                });
            }
        }
        codes
    }
}

/// Long division is slow, and most codes are short.
#[inline]
fn divide(code: Code, count: usize) -> Code {
    u64::try_from(code).map_or_else(|_| code / count as Code, |short| (short / count as u64).into())
}
