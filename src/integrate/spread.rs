//! Where the probability of a straight piece of a curve lands.

use super::bits;
use super::ruler::Ruler;
use crate::grid::Grid;
use crate::model::{Continuous, Cut, Depth, Variable};

/// A stretch with less mass than this needs both tails of its law to keep its digits.
const LIGHT: f64 = 1e-4;

/// Probability at an offset in the numbering of cells: on one cell, or as a density on a run of them.
#[derive(Clone, Copy)]
pub struct Share {
    pub offset: u32,
    /// Zero for a single cell.
    pub run: u32,
    pub weight: f64,
}

impl Share {
    /// Where two independent lines lead together. At most one of them has a run.
    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self {
            offset: self.offset + other.offset,
            run: self.run + other.run,
            weight: self.weight * other.weight,
        }
    }
}

/// A piece of a draw's range, along which some targets move in a straight line.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub law: Continuous,
    pub ends: [Cut; 2],
}

impl Stretch {
    /// The probability of falling below the point a share `along` of the way through.
    #[inline]
    fn below(&self, along: f64) -> f64 {
        let [left, right] = self.ends;
        match self.law {
            _ if along <= 0.0 => left.below,
            _ if along >= 1.0 => right.below,
            Continuous::Uniform => left.below + (right.below - left.below) * along,
            law => law.quick_cdf(left.at + (right.at - left.at) * along),
        }
    }
}

/// A coordinate that passes through several bins along a stretch.
#[derive(Clone, Copy)]
struct Crossing {
    axis: usize,
    from: f64,
    to: f64,
    /// The bins that it is in at `from` and at `to`.
    bin: usize,
    last_bin: usize,
}

pub struct Spreader<'a> {
    rulers: Vec<Ruler<'a>>,
    /// The inner bins of no width along the last axis, which runs must leave out.
    points: Vec<usize>,
    /// The targets that are clamped, one bit each.
    pub clamped: u64,
    /// Whether probabilities far below 1e-16 matter.
    is_deep: bool,
    /// Empty between stretches.
    crossings: Vec<Crossing>,
    pub shares: Vec<Share>,
}

impl<'a> Spreader<'a> {
    pub fn new(grid: &'a Grid, targets: &[Variable], depth: Depth) -> Self {
        let axes = grid.axes.iter().zip(targets).enumerate();
        let last = grid.axes.last().filter(|axis| axis.edges().is_some());
        Self {
            rulers: axes
                .clone()
                .map(|(at, (axis, target))| Ruler::new(axis, super::place::stride(grid, targets, at), target))
                .collect(),
            points: last.map_or_else(Vec::new, |axis| {
                (1..axis.count() - 1).filter(|bin| axis.is_point(*bin)).collect()
            }),
            clamped: axes.fold(0, |set, (at, (_, target))| set | u64::from(target.clamped) << at),
            is_deep: depth == Depth::Full,
            crossings: Vec::new(),
            shares: Vec::new(),
        }
    }

    /// What a target that stays at one value adds to the number of a cell.
    #[inline]
    pub fn offset(&self, axis: usize, value: f64) -> usize {
        self.rulers[axis].axis.locate(value) * self.rulers[axis].stride
    }

    /// Whether a clamped target is past an end at this value.
    #[inline]
    pub fn is_outside(&self, axis: usize, value: f64) -> bool {
        self.rulers[axis].is_outside(value)
    }

    /// Adds the shares of a stretch, given each target's values at its ends. Returns the probability that one
    /// of them is clamped.
    #[inline]
    pub fn add(&mut self, stretch: &Stretch, targets: u64, ends: impl Fn(usize) -> [f64; 2]) -> f64 {
        let (mut offset, mut inside, mut latest) = (0, [0.0, 1.0], None);
        for axis in bits(targets) {
            let (ruler, [from, to]) = (&self.rulers[axis], ends(axis));
            if self.clamped >> axis & 1 == 1 && (ruler.is_outside(from) || ruler.is_outside(to)) {
                ruler.narrow(&mut inside, from, to);
            }
            if ruler.edges.is_empty() {
                offset += self.offset(axis, from);
                continue;
            }
            let (first, last) =
                if from <= to { ruler.overlapping(from, to) } else { ruler.overlapping(to, from) };
            if first == last {
                offset += first * ruler.stride;
            } else {
                let (bin, last_bin) = if from <= to { (first, last) } else { (last, first) };
                if let Some(earlier) = latest.replace(Crossing { axis, from, to, bin, last_bin }) {
                    self.crossings.push(earlier);
                }
            }
        }
        let mass = stretch.ends[0].mass_to(stretch.ends[1]);
        match latest {
            None => add_single(&mut self.shares, offset, mass),
            Some(latest) if !self.crossings.is_empty() => {
                self.crossings.push(latest);
                self.walk(offset, stretch);
            }
            Some(only) if matches!(stretch.law, Continuous::Uniform) => self.cross_evenly(only, offset, mass),
            Some(only) => self.cross(only, offset, stretch),
        }
        match inside {
            [0.0, 1.0] => 0.0,
            [enters, leaves] if enters < leaves => mass - (stretch.below(leaves) - stretch.below(enters)),
            _ => mass,
        }
    }

    /// The same for one real target, to which a uniform amount between two bounds is added.
    pub fn add_blurred(&mut self, stretch: &Stretch, axis: usize, ends: [f64; 2], blur: [f64; 2]) -> f64 {
        let (ruler, Stretch { law, ends: [left, right] }) = (&self.rulers[axis], *stretch);
        if ruler.edges.is_empty() {
            return self.add(stretch, 1 << axis, |_| ends);
        }
        let (slope, mass) = ((ends[1] - ends[0]) / (right.at - left.at), left.mass_to(right));
        let value = |at: f64| ends[0] + slope * (at - left.at);
        // The mean distance by which the line passes a level, upwards or downwards.
        let passing = |level: f64, is_upwards: bool| {
            let at = left.at + (level - ends[0]) / slope;
            let cut = if at <= left.at {
                left
            } else if at >= right.at {
                right
            } else {
                law.cut(at)
            };
            let (from, to) = if is_upwards == (slope > 0.0) { (cut, right) } else { (left, cut) };
            from.mass_to(to) * (value(law.mean_and_variance(from, to).0) - level).abs()
        };
        // Each side of an edge is found from its own tail, which keeps its digits.
        let beyond = |edge: f64, is_upwards: bool| {
            ((passing(edge - blur[0], is_upwards) - passing(edge - blur[1], is_upwards))
                / (blur[1] - blur[0]))
                .abs()
        };
        let middle = value(law.mean_and_variance(left, right).0) + blur[0].midpoint(blur[1]);
        let [low, high] =
            [ends[0].min(ends[1]) + blur[0].min(blur[1]), ends[0].max(ends[1]) + blur[0].max(blur[1])];
        let (first, last) = ruler.overlapping(low, high);
        let (mut below, mut above) = (0.0, mass);
        for bin in first..=last {
            let (edge, behind) = (ruler.edges[bin + 1], (below, above));
            if bin < last && edge < middle {
                below = beyond(edge, false).max(below);
                above = mass - below;
            } else {
                above = if bin < last { beyond(edge, true).min(above) } else { 0.0 };
            }
            let weight = if bin < last && edge < middle { below - behind.0 } else { behind.1 - above };
            self.shares.push(Share { offset: (bin * ruler.stride) as u32, run: 0, weight });
        }
        let outside = |end: f64, is_upwards: bool| {
            let is_clamped = self.clamped >> axis & 1 == 1 && ruler.is_outside(end);
            if is_clamped {
                beyond(ruler.edges[if is_upwards { ruler.edges.len() - 1 } else { 0 }], is_upwards)
            } else {
                0.0
            }
        };
        outside(low, false) + outside(high, true)
    }

    #[inline(always)]
    fn cross_evenly(
        &mut self,
        Crossing { axis, from, to, bin, last_bin }: Crossing,
        offset: usize,
        mass: f64,
    ) {
        let (Ruler { edges, stride, .. }, shares) = (&self.rulers[axis], &mut self.shares);
        let (low, high, first, last) =
            if from < to { (from, to, bin, last_bin) } else { (to, from, last_bin, bin) };
        let density = mass / (high - low);
        let mut add = |bin: usize, run: usize, weight: f64| {
            shares.push(Share { offset: (offset + bin * stride) as u32, run: run as u32, weight });
        };
        add(first, 0, (edges[first + 1] - low) * density);
        let mut start = first + 1;
        while start < last {
            let is_last_axis = axis + 1 == self.rulers.len();
            let later = &self.points[self.points.partition_point(|point| *point < start)..];
            let point = later.first().copied().filter(|_| is_last_axis);
            let end = point.map_or(last, |point| point.min(last));
            if is_last_axis && end - start > 2 {
                add(start, end - start, density);
            } else {
                (start..end).for_each(|bin| add(bin, 0, (edges[bin + 1] - edges[bin]) * density));
            }
            start = end + 1;
        }
        add(last, 0, (high - edges[last]) * density);
    }

    fn cross(
        &mut self,
        Crossing { axis, from, to, bin, last_bin }: Crossing,
        offset: usize,
        stretch: &Stretch,
    ) {
        let (Ruler { edges, stride, .. }, [left, right]) = (&self.rulers[axis], stretch.ends);
        let (first, last, low, high) =
            if from < to { (bin, last_bin, left, right) } else { (last_bin, bin, right, left) };
        let slope = (right.at - left.at) / (to - from);
        let exits =
            (first..).zip(&edges[first + 1..=last]).map(|(bin, edge)| (bin, left.at + (edge - from) * slope));
        let share =
            |bin: usize, weight: f64| Share { offset: (offset + bin * stride) as u32, run: 0, weight };
        if self.is_deep || left.mass_to(right) < LIGHT {
            let mut behind = low;
            for (bin, cut) in exits.map(|(bin, at)| (bin, stretch.law.cut(at))).chain([(last, high)]) {
                self.shares
                    .push(share(bin, if from < to { behind.mass_to(cut) } else { cut.mass_to(behind) }));
                behind = cut;
            }
        } else {
            let (mut behind, sign) = (low.below, slope.signum());
            let mut since = |reached: f64| sign * (reached - std::mem::replace(&mut behind, reached));
            self.shares.extend(exits.map(|(bin, at)| share(bin, since(stretch.law.quick_cdf(at)))));
            self.shares.push(share(last, since(high.below)));
        }
    }

    /// Goes from edge to edge where several coordinates cross them.
    fn walk(&mut self, mut offset: usize, stretch: &Stretch) {
        let Self { rulers, crossings, shares, .. } = self;
        let exit = |&Crossing { axis, from, to, bin, .. }: &Crossing| {
            (rulers[axis].edges[bin + usize::from(from < to)] - from) / (to - from)
        };
        offset += crossings.iter().map(|crossing| crossing.bin * rulers[crossing.axis].stride).sum::<usize>();
        let mut below = stretch.below(0.0);
        while !crossings.is_empty() {
            let sooner = |first: usize, at: usize| {
                if exit(&crossings[at]) < exit(&crossings[first]) { at } else { first }
            };
            let first = (1..crossings.len()).fold(0, sooner);
            let crossing = &mut crossings[first];
            let above = stretch.below(exit(crossing));
            add_single(shares, offset, above - std::mem::replace(&mut below, above));
            let stride = rulers[crossing.axis].stride;
            (crossing.bin, offset) = if crossing.from < crossing.to {
                (crossing.bin + 1, offset + stride)
            } else {
                (crossing.bin - 1, offset - stride)
            };
            if crossing.bin == crossing.last_bin {
                crossings.remove(first);
            }
        }
        add_single(shares, offset, stretch.below(1.0) - below);
    }
}

#[inline]
fn add_single(shares: &mut Vec<Share>, offset: usize, weight: f64) {
    match shares.last_mut() {
        Some(last) if last.offset as usize == offset && last.run == 0 => last.weight += weight,
        _ => shares.push(Share { offset: offset as u32, run: 0, weight }),
    }
}
