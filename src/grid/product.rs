//! Cells of several variables at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::axis::{Axis, ON_EDGE, spaced};
use super::kept::{Code, MAX_PRODUCT};
use crate::format::count;
use crate::model::{Batch, Chunk, Domain, Extremes, LANES, Variable, lanewise, nearest, whole_numbers};
use crate::{Error, Result};

/// The most cells of a grid of states, and the most actions.
pub const MAX_CELLS: usize = 4_000_000;
const MAX_ACTIONS: usize = 20_000;
/// Integrating over a cell takes at least two points along each of these.
const MAX_REAL_STATES: usize = 10;
/// The levels of an interval of actions when the model gives none.
const DEFAULT_LEVELS: usize = 5;
/// The bins of a real state when the model gives none, for one, two, three, and more real states.
const DEFAULT_BINS: [usize; 4] = [20, 10, 6, 4];
/// The width that a bin of no width is given, as a share of the range. No run covers such a bin, so any positive
/// number serves.
const POINT_WIDTH: f64 = 1e-9;

/// What differs between cutting states and cutting actions.
struct Cutting {
    /// The setting that gives the counts, and the word for what is cut.
    setting: &'static str,
    what: &'static str,
    default_count: usize,
    max_cells: usize,
    /// Whether the limit is on all cells, or only on the bins together and on each other axis by itself.
    limits_product: bool,
    /// Makes an axis from the ends of an interval and a count.
    axis: fn(f64, f64, usize) -> Axis,
}

/// A product of axes, or the part of it that a model can reach. Cells are numbered with the last axis changing fastest.
/// With no axis there is one cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    pub(crate) axes: Vec<Axis>,
    /// The [`Code`] of each cell, in order, unless the grid is the whole product.
    pub(super) kept: Option<Vec<Code>>,
    /// Whether the far tails of draws may lead from the kept cells to others, which a search could not add.
    pub(crate) lacks_far_cells: bool,
}

impl Grid {
    /// The whole product.
    pub(crate) fn new(axes: Vec<Axis>) -> Self {
        Self { axes, kept: None, lacks_far_cells: false }
    }

    /// Cuts each interval into equal bins. `bins` has a count for each interval, or one for all, or none for
    /// the model's own.
    pub fn of_states(states: &[Variable], bins: &[usize]) -> Result<Self> {
        Self::cut_states(states, bins, true)
    }

    /// The same even if it has too many cells, since few of them may be reachable.
    pub(crate) fn spanning(states: &[Variable], bins: &[usize]) -> Result<Self> {
        Self::cut_states(states, bins, false)
    }

    fn cut_states(states: &[Variable], bins: &[usize], limits_product: bool) -> Result<Self> {
        let reals = states.iter().filter(|state| state.domain.is_interval()).count();
        if reals > MAX_REAL_STATES {
            let error = Error::too_large(format!(
                "a grid of {reals} real states is past the limit of {MAX_REAL_STATES}"
            ));
            return Err(error.hint("write a `policy` as a formula and use `evaluate`, which needs no grid"));
        }
        let default_count = DEFAULT_BINS[reals.clamp(1, DEFAULT_BINS.len()) - 1];
        let cutting = Cutting {
            setting: "bins",
            what: "states",
            default_count,
            max_cells: MAX_CELLS,
            limits_product,
            axis: Axis::uniform,
        };
        Self::cut(states, bins, cutting)
    }

    /// Takes evenly spaced levels of each interval, with `levels` read like the bins of states.
    pub fn of_actions(actions: &[Variable], levels: &[usize]) -> Result<Self> {
        let cutting = Cutting {
            setting: "levels",
            what: "actions",
            default_count: DEFAULT_LEVELS,
            max_cells: MAX_ACTIONS,
            limits_product: true,
            axis: even_levels,
        };
        Self::cut(actions, levels, cutting)
    }

    fn cut(variables: &[Variable], counts: &[usize], cutting: Cutting) -> Result<Self> {
        let Cutting { setting, what, default_count, max_cells, limits_product, axis } = cutting;
        let intervals = variables.iter().filter(|variable| variable.domain.is_interval()).count();
        if !counts.is_empty() && intervals == 0 {
            let error =
                Error::setting(format!("`{setting}` is for real intervals, and none of the {what} is one"));
            return Err(error.hint("leave it out: integers and sets are kept exactly"));
        } else if counts.len() > 1 && counts.len() != intervals {
            let message = format!(
                "`{setting}` gives {} counts, but {intervals} of the {what} are real intervals",
                counts.len()
            );
            return Err(Error::setting(message).hint(
                "integers and sets are kept exactly; give one count for each interval, as in `20x10`",
            ));
        }
        let mut counts = counts.iter().copied().cycle();
        let mut axes = Vec::new();
        let (mut cells, mut bins, mut widest) = (1.0, 1.0, (0.0, ""));
        for variable in variables {
            let size = match &variable.domain {
                Domain::Interval { .. } => counts.next().or(variable.count).unwrap_or(default_count) as f64,
                Domain::Integers { low, high } => high - low + 1.0,
                Domain::Set(values) => values.len() as f64,
            };
            cells *= size;
            widest = if size >= widest.0 { (size, &variable.name[..]) } else { widest };
            bins *= if variable.domain.is_interval() { size } else { 1.0 };
            let limited = if limits_product || cells > MAX_PRODUCT { cells } else { size.max(bins) };
            if size.is_infinite() {
                let error = Error::setting(format!(
                    "`{}` has no upper end, so this model can only be simulated",
                    variable.name
                ));
                return Err(error.hint("use `evaluate`, or give it an end such as `0..100 clamped`"));
            } else if limited > max_cells as f64 {
                let error = Error::too_large(format!(
                    "this has more {what} than the limit of {}",
                    count(max_cells as u64)
                ));
                let lower = if intervals > 0 { format!("lower `{setting}`, or ") } else { String::new() };
                return Err(error.hint(format!("{lower}narrow `{}`", widest.1)));
            }
            axes.push(match &variable.domain {
                Domain::Interval { low, high } => axis(*low, *high, size as usize),
                Domain::Integers { low, .. } => Axis::Integers { low: *low, count: size as usize },
                Domain::Set(values) => Axis::Values(values.clone()),
            });
        }
        Ok(Self::new(axes))
    }

    /// The number of cells.
    pub fn count(&self) -> usize {
        let whole = || self.axes.iter().map(Axis::count).fold(1, usize::saturating_mul);
        self.kept.as_ref().map_or_else(whole, Vec::len)
    }

    /// The number of bins of each axis that has bins.
    pub(crate) fn bins(&self) -> Vec<usize> {
        self.axes.iter().filter(|axis| axis.edges().is_some()).map(Axis::count).collect()
    }

    /// How far apart in number two cells of a whole grid are that are neighbours along an axis.
    pub(crate) fn stride(&self, axis: usize) -> usize {
        assert!(self.is_whole(), "only a whole grid has strides");
        self.code_stride(axis) as usize
    }

    /// The position of a cell along each axis.
    pub(crate) fn position(&self, cell: usize) -> impl Iterator<Item = (&Axis, usize)> {
        self.decode(self.code(cell))
    }

    /// The middle of a cell. In a grid of actions, that is the action.
    pub fn centre(&self, cell: usize) -> Vec<f64> {
        self.position(cell).map(|(axis, at)| axis.centre(at)).collect()
    }

    /// For each axis, the middle of each cell along it.
    pub(crate) fn columns(&self) -> Vec<Vec<f64>> {
        let mut columns = vec![Vec::with_capacity(self.count()); self.axes.len()];
        for cell in 0..self.count() {
            for (column, (axis, at)) in columns.iter_mut().zip(self.position(cell)) {
                column.push(axis.centre(at));
            }
        }
        columns
    }

    /// The cell that holds a point, or the nearest one: the quantizer q of Kara and Yüksel's equation 12.
    pub fn locate(&self, point: &[f64]) -> usize {
        self.nearest(self.code_at(point.iter().copied()))
    }

    /// Locates each lane of the chunks in a batch's window, whose coordinates start at column `first`.
    pub(crate) fn locate_lanes(
        &self,
        batch: &mut Batch,
        first: usize,
        mut found: impl FnMut(usize, [u32; LANES]),
    ) {
        let (chunks, stride, window) = batch.chunks();
        dispatch!(Level::new(), simd => for (step, at) in window.enumerate() {
            let chunks = &chunks[first * stride + at..];
            let cells = match self.kept {
                None => locate_chunk(simd, &self.axes, chunks, stride),
                Some(_) => self.locate_kept(chunks, stride),
            };
            found(step, cells);
        });
    }

    /// Takes as many axes at a time as have a product that vectors can number.
    #[inline(never)]
    fn locate_kept(&self, chunks: &[Chunk], stride: usize) -> [u32; LANES] {
        let (mut codes, mut first): ([Code; LANES], _) = ([0; LANES], 0);
        while first < self.axes.len() {
            let (mut end, mut size) = (first, 1_u32);
            while let Some(larger) = self.axes.get(end).and_then(|axis| size.checked_mul(axis.count() as u32))
            {
                (end, size) = (end + 1, larger);
            }
            let (axes, chunks) = (&self.axes[first..end], &chunks[first * stride..]);
            let parts = dispatch!(Level::new(), simd => locate_chunk(simd, axes, chunks, stride));
            for (code, part) in codes.iter_mut().zip(parts) {
                *code = *code * Code::from(size) + Code::from(part);
            }
            first = end;
        }
        codes.map(|code| self.nearest(code) as u32)
    }

    /// The same grid with each bin cut into `parts` along each axis.
    #[must_use]
    pub(crate) fn refined(&self, parts: usize) -> Self {
        let finer = Self::new(self.axes.iter().map(|axis| axis.refined(parts)).collect());
        if self.is_whole() {
            return finer;
        }
        let children = |cell: usize| {
            let along = |(axis, at): (&Axis, usize)| match axis.edges() {
                Some(_) => (at * parts..(at + 1) * parts).collect(),
                None => vec![at],
            };
            finer.codes_among(&self.position(cell).map(along).collect::<Vec<_>>())
        };
        finer.keeping((0..self.count()).flat_map(children).collect())
    }

    /// The whole grid with each real state cut afresh into equal bins.
    #[must_use]
    pub(crate) fn recut(&self, bins: usize) -> Self {
        let afresh = |axis: &Axis| match axis.edges() {
            Some(edges) => Axis::uniform(edges[0], edges[axis.count()], bins),
            None => axis.clone(),
        };
        Self::new(self.axes.iter().map(afresh).collect())
    }

    /// For each cell of another grid of the same variables, the cell of this one that holds its middle.
    pub(crate) fn parents(&self, finer: &Self) -> Vec<u32> {
        if !(self.is_whole() && finer.is_whole()) {
            return (0..finer.count()).map(|cell| self.locate(&finer.centre(cell)) as u32).collect();
        }
        self.axes.iter().zip(&finer.axes).fold(vec![0], |parents, (coarse, fine)| {
            let along: Vec<_> = (0..fine.count()).map(|at| coarse.locate(fine.centre(at)) as u32).collect();
            parents
                .iter()
                .flat_map(|parent| along.iter().map(move |at| parent * coarse.count() as u32 + at))
                .collect()
        })
    }

    /// The width of each cell along the last axis, which is how a run divides its probability.
    pub(crate) fn widths(&self) -> Vec<f64> {
        let Some(edges) = self.axes.last().and_then(Axis::edges) else { return vec![1.0; self.count()] };
        let of_point = POINT_WIDTH * (edges[edges.len() - 1] - edges[0]);
        let width = |cell: usize| {
            let at = self.along(cell, self.axes.len() - 1);
            if edges[at + 1] > edges[at] { edges[at + 1] - edges[at] } else { of_point }
        };
        (0..self.count()).map(width).collect()
    }

    /// L_X of Kara and Yüksel's equation 23 for uniform or centre weights: the greatest mean distance from a
    /// point of a bin to a draw from that bin, which is half its width. Distances add up over the axes.
    pub fn l_x(&self) -> f64 {
        let widest = |edges: &[f64]| edges.windows(2).map(|ends| ends[1] - ends[0]).fold(0.0, f64::max);
        let half = |axis: &Axis| match axis {
            Axis::Bins { edges, is_uniform: true } => {
                (edges[axis.count()] - edges[0]) / (2 * axis.count()) as f64
            }
            _ => axis.edges().map_or(0.0, widest) / 2.0,
        };
        self.axes.iter().map(half).fold(0.0, |sum, half| sum + half)
    }
}

/// Evenly spaced values with both ends, or the middle if there is to be only one.
fn even_levels(low: f64, high: f64, levels: usize) -> Axis {
    Axis::Values(if levels == 1 { vec![low + (high - low) / 2.0] } else { spaced(low, high, levels - 1) })
}

/// Locates the lanes of one chunk for each axis, `stride` apart, in the whole product of those axes.
#[inline(always)]
fn locate_chunk<S: Simd>(simd: S, axes: &[Axis], chunks: &[Chunk], stride: usize) -> [u32; LANES] {
    let mut cells = [0.0; LANES];
    for (column, axis) in axes.iter().enumerate() {
        let (chunk, count) = (&chunks[column * stride], axis.count() as f64);
        if let Some((low, scale, nudge)) = affine(axis) {
            lanewise!(simd, cells, cell @ cells, value @ chunk => {
                cell * count + ((value - low) * scale + nudge).floor().greater(0.0).lesser(count - 1.0)
            });
        } else {
            let positions = match axis {
                Axis::Values(members) => nearest(simd, members, chunk, |at| at as f64),
                _ => locate_each(axis, chunk),
            };
            lanewise!(simd, cells, cell @ cells, position @ positions => cell * count + position);
        }
    }
    whole_numbers(simd, &cells)
}

/// The numbers with which [`Axis::locate`] is `floor((value - low) * scale + nudge)`, where it is.
#[inline(always)]
fn affine(axis: &Axis) -> Option<(f64, f64, f64)> {
    match axis {
        Axis::Bins { edges, is_uniform: true } => {
            Some((edges[0], axis.count() as f64 / (edges[axis.count()] - edges[0]), -ON_EDGE))
        }
        Axis::Integers { low, .. } => Some((*low, 1.0, 0.5)),
        _ => None,
    }
}

#[inline(never)]
fn locate_each(axis: &Axis, chunk: &Chunk) -> Chunk {
    chunk.map(|value| axis.locate(value) as f64)
}
