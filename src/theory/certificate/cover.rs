//! Boxes that cover the states, and the least value of a function over a block of them.

use crate::grid::{Axis, Grid, spaced};
use crate::model::Interval;

/// A cell narrower than this share of the size of its ends is not cut, as its parts would be a few roundings wide.
const NARROWEST_CELL: f64 = 1e-12;
/// No cell is cut into more than this many times the parts that the average one is.
const MAX_RELATIVE_PARTS: f64 = 4.0;

/// One variable's cells, in rising order. A value belongs to the first cell whose cut is not below it.
#[derive(Clone)]
struct Line {
    /// Each cell with both of its ends.
    cells: Vec<Interval>,
    cuts: Vec<f64>,
    is_real: bool,
}

impl Line {
    /// Each end of the range is a cell of its own, since clamping leaves probability on just that point.
    fn between(edges: &[f64]) -> Self {
        let (inner, high) = (&edges[..edges.len() - 1], edges[edges.len() - 1]);
        let bins = edges.windows(2).map(|ends| Interval::new(ends[0], ends[1]));
        let cells = [edges[0].into()].into_iter().chain(bins).chain([high.into()]).collect();
        Self { cells, cuts: [inner, &[high.next_down()]].concat(), is_real: true }
    }

    fn of(axis: &Axis) -> Self {
        if let Some(edges) = axis.edges() {
            let (low, high) = (edges[0], edges[axis.count()]);
            let inner = (1..axis.count()).map(|bin| last_before(axis, bin, low, high));
            let mut edges: Vec<f64> = [low].into_iter().chain(inner).chain([high]).collect();
            edges.dedup();
            return Self::between(&edges);
        }
        let mut values: Vec<f64> = (0..axis.count()).map(|at| axis.centre(at)).collect();
        values.sort_by(f64::total_cmp);
        let cuts = values.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        Self { cells: values.into_iter().map(Interval::from).collect(), cuts, is_real: false }
    }

    /// Cuts a real line into about `growth` times as many cells, in proportion to the square root of their scores.
    fn refined(&self, scores: &[f64], growth: f64) -> Self {
        if !self.is_real {
            return self.clone();
        }
        let (cells, scores) = (&self.cells[1..self.cuts.len()], &scores[1..self.cuts.len()]);
        let mean = scores.iter().map(|score| score.sqrt()).sum::<f64>() / scores.len() as f64;
        let mut edges = vec![cells[0].low];
        for (cell, score) in cells.iter().zip(scores) {
            let relative_parts = if mean > 0.0 { score.sqrt() / mean } else { 1.0 };
            let parts = (growth * relative_parts).round().clamp(1.0, MAX_RELATIVE_PARTS * growth);
            let is_divisible = cell.high - cell.low > NARROWEST_CELL * (cell.low.abs() + cell.high.abs());
            edges.extend(&spaced(cell.low, cell.high, if is_divisible { parts as usize } else { 1 })[1..]);
        }
        Self::between(&edges)
    }

    /// A value past an end belongs to the cell at that end, as it does after clamping.
    #[inline]
    fn locate(&self, value: f64) -> usize {
        self.cuts.partition_point(|cut| *cut < value)
    }
}

/// The greatest number that the axis puts before `bin`. It is not quite the edge, since rounding is forgiven.
fn last_before(axis: &Axis, bin: usize, mut before: f64, mut after: f64) -> f64 {
    while before.next_up() < after {
        let middle = before.midpoint(after);
        if axis.locate(middle) < bin { before = middle } else { after = middle }
    }
    before
}

/// The cells between two corners, which are given by their numbers.
#[derive(Clone, Copy, PartialEq)]
pub struct Block {
    pub first: u32,
    pub last: u32,
}

/// A product of lines. Cells are numbered with the last line changing fastest.
#[derive(Clone)]
pub struct Cover {
    lines: Vec<Line>,
}

impl Cover {
    /// Exactly the cells that a grid tells apart, so that a policy on it is constant on each.
    pub fn of(grid: &Grid) -> Self {
        Self { lines: grid.axes.iter().map(Line::of).collect() }
    }

    pub fn count(&self) -> usize {
        self.lines.iter().map(|line| line.cells.len()).product()
    }

    fn position(&self, cell: usize) -> impl Iterator<Item = (&Line, usize)> {
        let mut stride = self.count();
        self.lines.iter().map(move |line| {
            stride /= line.cells.len();
            (line, cell / stride % line.cells.len())
        })
    }

    pub fn states(&self, cell: usize) -> impl Iterator<Item = Interval> {
        self.position(cell).map(|(line, at)| line.cells[at])
    }

    /// A state of the cell. The ends of its box may belong to its neighbours.
    pub fn member(&self, cell: usize) -> Vec<f64> {
        let member = |(line, at): (&Line, usize)| {
            line.cells[at].high.min(*line.cuts.get(at).unwrap_or(&f64::INFINITY))
        };
        self.position(cell).map(member).collect()
    }

    /// The cells in which a box of next states can end up.
    #[inline]
    pub fn block(&self, states: &[Interval]) -> Block {
        let (mut first, mut last) = (0, 0);
        for (line, values) in self.lines.iter().zip(states) {
            first = first * line.cells.len() + line.locate(values.low);
            last = last * line.cells.len() + line.locate(values.high);
        }
        Block { first: first as u32, last: last as u32 }
    }

    /// The runs of cells that a block is made of, and one for each line: what it takes to search it.
    pub fn slices(&self, Block { first, last }: Block) -> u64 {
        if self.lines.len() == 1 {
            return 1;
        }
        let corners = self.position(first as usize).zip(self.position(last as usize));
        let extents = corners.take(self.lines.len() - 1).map(|((_, low), (_, high))| (high - low + 1) as u64);
        extents.product::<u64>() + self.lines.len() as u64
    }

    /// Cuts each real line into about twice as many cells, most finely where the scores are high.
    #[must_use]
    pub fn refined(&self, scores: &[f64]) -> Self {
        let mut by_line: Vec<Vec<f64>> = self.lines.iter().map(|line| vec![0.0; line.cells.len()]).collect();
        for (cell, score) in scores.iter().enumerate() {
            for ((_, at), sums) in self.position(cell).zip(&mut by_line) {
                sums[at] += score;
            }
        }
        Self {
            lines: self.lines.iter().zip(by_line).map(|(line, scores)| line.refined(&scores, 2.0)).collect(),
        }
    }

    /// The same cover with each real line in at least so many cells between its ends.
    #[must_use]
    pub fn at_least(&self, cells: usize) -> Self {
        let growth = |line: &Line| cells.div_ceil(line.cells.len().max(3) - 2) as f64;
        Self {
            lines: self
                .lines
                .iter()
                .map(|line| line.refined(&vec![1.0; line.cells.len()], growth(line)))
                .collect(),
        }
    }

    /// For each cell of a finer cover, the cell of this one that it is part of.
    pub fn parents(&self, finer: &Self) -> Vec<usize> {
        let parent = |cell| {
            let point: Vec<Interval> = finer.member(cell).into_iter().map(Interval::from).collect();
            self.block(&point).first as usize
        };
        (0..finer.count()).map(parent).collect()
    }
}

/// Finds the cell with the least value in any block.
pub struct Minima<'a> {
    values: &'a [f64],
    /// How far apart in number the neighbours along each line but the last are.
    strides: Vec<u32>,
    /// At `[k][i]`, the best of the 2^k cells from i on.
    best: Vec<Vec<u32>>,
}

impl<'a> Minima<'a> {
    pub fn new(cover: &Cover, values: &'a [f64]) -> Self {
        let stride = |line: usize| cover.lines[line..].iter().map(|line| line.cells.len() as u32).product();
        let strides = (1..cover.lines.len()).map(stride).collect();
        let mut minima = Self { values, strides, best: vec![(0..values.len() as u32).collect()] };
        for level in 0..cover.lines[cover.lines.len() - 1].cells.len().ilog2() as usize {
            let halves = minima.best[level].iter().zip(&minima.best[level][1 << level..]);
            minima.best.push(halves.map(|(a, b)| minima.better(*a, *b)).collect());
        }
        minima
    }

    #[inline]
    fn better(&self, a: u32, b: u32) -> u32 {
        if self.values[b as usize] < self.values[a as usize] { b } else { a }
    }

    #[inline]
    pub fn cell(&self, block: Block) -> usize {
        (if self.strides.is_empty() { self.in_run(block) } else { self.in_block(block, &self.strides) })
            as usize
    }

    #[inline]
    pub fn value(&self, block: Block) -> f64 {
        self.values[self.cell(block)]
    }

    #[inline]
    fn in_run(&self, Block { first, last }: Block) -> u32 {
        let level = (last - first + 1).ilog2();
        let best = &self.best[level as usize];
        self.better(best[first as usize], best[(last + 1 - (1 << level)) as usize])
    }

    /// The corners agree along the lines that come before `strides`.
    fn in_block(&self, Block { first, last }: Block, strides: &[u32]) -> u32 {
        let Some((stride, rest)) = strides.split_first() else { return self.in_run(Block { first, last }) };
        let steps = last / stride - first / stride;
        let slice = |step: u32| Block { first: first + step * stride, last: last - (steps - step) * stride };
        (0..=steps).fold(first, |best, step| self.better(best, self.in_block(slice(step), rest)))
    }
}
