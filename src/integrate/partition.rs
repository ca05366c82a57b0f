//! Cuts one dimension into pieces on which the outputs are smooth, the most doubtful piece first.

use std::collections::BinaryHeap;

use super::Fineness;
use super::inspect::{Finding, Inspector, Later};
use super::root::root;
use super::span::{SHARED_STEEP, width};
use crate::model::{Continuous, Cut, Depth};
use crate::{Error, Result};

/// A piece is inspected without this share of the numbers at its ends, so that rounding at a cut decides nothing.
pub const MARGIN: f64 = 1e-12;
/// A position near zero counts as this large, where the zero is not an end of the law.
const LEAST_SIZE: f64 = 1e-2;
/// A piece is not split once it is this few margins wide.
pub const NARROWEST: f64 = 1e3;
/// A piece of a tail is split no further than this score from where it starts.
const TAIL_STEP: f64 = 3.0;

/// At a fineness of 1, a flaw is left alone if it has this share of a mean.
const MEAN_TOLERANCE: f64 = 1e-8;

/// A switch is cut in outer dimensions if no more than so many share it.
pub const MOST_SHARING: u32 = 5;

/// The splits that the innermost dimension gets even when a row has used up its own.
const LEAST_SPLITS: usize = 16;
const MOST_SPLITS: f64 = 16_384.0;
/// A piece counts towards the size of a mean once no more than this share of it is in doubt.
const SETTLED: f64 = 1e-3;
/// A piece has a peak if its enclosure is so many times as wide as its ends are apart.
const PEAK: f64 = 4.0;
/// Graded pieces grow by this factor, from no shorter than this.
const BALANCE: f64 = 4.0;
const FINEST_GRADING: f64 = 1e-30;
/// The splits at switches that later dimensions share, and as many again for each unit of fineness.
const SHARED_SPLITS: f64 = 12.0;

/// What the pieces are for, which says how much a flaw matters.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// The mean of one output. A piece is in doubt by its mass times its range.
    Mean,
    /// The law of the outputs, with tails followed to a depth. A piece is in doubt by its mass.
    Law(Depth),
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub ends: [Cut; 2],
    pub mass: f64,
    pub found: Finding,
    /// What it may be off by for a flaw that is left: a probability, or a part of a mean.
    pub doubt: f64,
    /// Whether it has a flaw, and is too narrow or too light to split.
    pub is_stuck: bool,
    /// How much a split is wanted, and the switch to make it at, with what later dimensions do meanwhile.
    pub(super) urgency: f64,
    pub(super) switch: Option<(u16, Later)>,
    /// Whether the split is wanted only for a scenario.
    pub(super) is_shared: bool,
}

impl Piece {
    /// Whether it was left with a flaw of its own.
    pub fn is_flawed(&self) -> bool {
        self.found.flaws.switch.is_some() || self.found.flaws.is_steep
    }
}

#[derive(Clone, Copy)]
pub struct InputCut {
    pub input: usize,
    pub value: f64,
    pub kind: CutKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CutKind {
    /// At a switch that is there whatever later dimensions do, or only for some of their values.
    Own,
    Shared,
    /// On the way to a peak.
    Peak,
}

pub struct Partitioner<'a> {
    pub inspector: Inspector<'a>,
    /// Those of every dimension that is being integrated, the innermost last.
    pub pieces: Vec<Piece>,
    /// Strata for each unit of score. Tolerances shrink with it.
    pub fineness: f64,
    /// The splits that the row may yet take.
    splits_left: usize,
    /// The count of work at which the row is given up.
    last_work: u64,
    /// Where inputs were cut at a switch, if that is being noted.
    pub input_cuts: Option<Vec<InputCut>>,
    pub(super) aim: Aim,
    /// The bits of each flawed piece's urgency, and its number.
    waiting: BinaryHeap<(u64, usize)>,
}

impl<'a> Partitioner<'a> {
    pub fn new(inspector: Inspector<'a>, aim: Aim, fineness: f64) -> Self {
        let (pieces, waiting) = Default::default();
        Self { inspector, pieces, fineness, splits_left: 0, last_work: 0, input_cuts: None, aim, waiting }
    }

    /// Starts on a box of inputs.
    #[inline]
    pub fn begin(&mut self, bounds: &[[f64; 2]], fineness: Fineness) {
        self.inspector.program.begin(bounds);
        self.pieces.clear();
        self.splits_left = fineness.splits;
        self.last_work = self.inspector.program.work + fineness.most_work;
    }

    pub fn depth(&self) -> Depth {
        if let Aim::Law(depth) = self.aim { depth } else { Depth::Full }
    }

    /// Adds the pieces of a dimension, in no order. Returns the number of the first.
    #[inline]
    pub fn cut(&mut self, dimension: usize, law: Continuous) -> Result<usize> {
        if self.inspector.program.work > self.last_work {
            return Err(Error::too_large("one step has too many continuous draws to integrate")
                .hint("merge draws that are added up, or use `evaluate`, which can simulate them"));
        }
        let [from, to] = self.whole(dimension, law);
        let (first, whole) = (self.pieces.len(), self.examine(dimension, law, [from, to]));
        self.pieces.push(whole);
        if whole.urgency > 0.0 {
            self.refine(dimension, law, first);
        }
        Ok(first)
    }

    /// The ends of all of a dimension.
    #[inline]
    pub fn whole(&self, dimension: usize, law: Continuous) -> [Cut; 2] {
        match self.inspector.program.dimensions[dimension].draw {
            Some(_) => law.whole(self.depth()),
            None => Cut::around([self.margin(dimension, law, 0.0), 1.0 - self.margin(dimension, law, 1.0)]),
        }
    }

    fn refine(&mut self, dimension: usize, law: Continuous, first: usize) {
        let square = self.fineness * self.fineness;
        let most = (1024.0 * square).clamp(256.0, MOST_SPLITS) as usize;
        self.waiting.clear();
        self.waiting.push((self.pieces[first].urgency.to_bits(), first));
        // A low estimate of the mean size of the output, from the pieces that are smooth.
        let (mut size, mut has_shared_cuts) = (0.0, false);
        // Stairs that later dimensions shift would be cut at every step for each scenario, and their mean is smooth.
        let mut shared_splits = (SHARED_SPLITS * (1.0 + self.fineness)) as usize;
        // Pieces multiply with those of every later dimension.
        let least = match (self.pieces[first].found.depends >> 1).count_ones() {
            0 => LEAST_SPLITS,
            later => LEAST_SPLITS >> (2 * later).min(8),
        };
        for _ in 0..most.min(self.splits_left.max(least)) {
            let Some((_, number)) = self.waiting.pop() else { break };
            let piece = self.pieces[number];
            if self.aim == Aim::Mean && piece.urgency <= MEAN_TOLERANCE / (square * square) * size {
                break;
            }
            if piece.is_shared {
                let Some(left) = shared_splits.checked_sub(1) else { continue };
                shared_splits = left;
            }
            self.splits_left = self.splits_left.saturating_sub(1);
            let at = self.place_of_split(dimension, law, &piece);
            for number in self.split(dimension, law, number, at) {
                let half = self.pieces[number];
                if half.urgency > 0.0 {
                    self.waiting.push((half.urgency.to_bits(), number));
                }
                let least = half.found.ends[0].abs().min(half.found.ends[1].abs());
                if half.urgency <= SETTLED * half.mass * least && least.is_finite() {
                    size += half.mass * least;
                }
            }
            has_shared_cuts |= piece.is_shared && piece.switch.is_some();
        }
        if has_shared_cuts && self.inspector.program.dimensions[dimension].draw.is_some() {
            self.balance(dimension, law, first);
        }
    }

    /// Returns the numbers of the two parts.
    fn split(&mut self, dimension: usize, law: Continuous, number: usize, at: f64) -> [usize; 2] {
        let ([from, to], cut, margin) =
            (self.pieces[number].ends, law.cut(at), self.margin(dimension, law, at));
        self.pieces[number] = self.examine(dimension, law, [from, Cut { at: at - margin, ..cut }]);
        let upper = self.examine(dimension, law, [Cut { at: at + margin, ..cut }, to]);
        self.pieces.push(upper);
        [number, self.pieces.len() - 1]
    }

    /// Grades long pieces down to short neighbours. A shared switch that passes its scenarios within a short piece may
    /// go on changing at that scale, as the root of `u*v < 1e-9` does, and a rule on the long piece would miss that.
    fn balance(&mut self, dimension: usize, law: Continuous, first: usize) {
        self.pieces[first..].sort_by(|one, other| one.ends[0].at.total_cmp(&other.ends[0].at));
        let length = |piece: &Piece| piece.ends[1].at - piece.ends[0].at;
        let lengths: Vec<f64> = self.pieces[first..].iter().map(length).collect();
        for (number, offset) in (first..).zip(0..lengths.len()) {
            let mut number = number;
            for (side, neighbour) in [offset.wrapping_sub(1), offset + 1].into_iter().enumerate() {
                let Some(mut short) = lengths.get(neighbour).copied() else { continue };
                loop {
                    let piece = self.pieces[number];
                    let is_shared = piece.found.depends.count_ones() <= MOST_SHARING
                        && piece.found.flaws.shared & !SHARED_STEEP != 0
                        && !piece.is_flawed();
                    let is_rounding = short <= NARROWEST * self.margin(dimension, law, piece.ends[side].at)
                        || short < FINEST_GRADING;
                    if !is_shared || is_rounding || length(&piece) < BALANCE * BALANCE * short {
                        break;
                    }
                    short *= BALANCE;
                    let at = piece.ends[side].at + if side == 0 { short } else { -short };
                    number = self.split(dimension, law, number, at)[1 - side];
                }
            }
        }
    }

    /// How far from a cut a piece is taken to start.
    #[inline]
    pub fn margin(&self, dimension: usize, law: Continuous, at: f64) -> f64 {
        let program = &self.inspector.program;
        match program.bounds.get(program.dimensions[dimension].column) {
            Some(&[low, high]) => (MARGIN * ((low / (high - low) + at).abs() + LEAST_SIZE)).min(1e-3),
            None if law == Continuous::Normal => MARGIN * (at.abs() + LEAST_SIZE),
            None => MARGIN * at,
        }
    }

    /// What the mean of a piece may be off by, for leaving out its margins.
    #[inline]
    pub fn owed_to_margins(&self, dimension: usize, law: Continuous, piece: &Piece) -> f64 {
        let ([from, to], [first, last]) = (positions(&piece.ends), piece.found.ends);
        let margin = self
            .margin(dimension, law, if from.abs() < to.abs() { from } else { to })
            .max(MARGIN * (to - from));
        // A cut is placed only to within the margin, too.
        let size = (last - first).abs() + if piece.mass < 1.0 { first.abs().min(last.abs()) } else { 0.0 };
        let doubt = piece.mass * size * margin / (to - from);
        if doubt.is_finite() && !piece.is_flawed() { doubt } else { 0.0 }
    }

    fn place_of_split(&mut self, dimension: usize, law: Continuous, piece: &Piece) -> f64 {
        let ends @ [from, to] = positions(&piece.ends);
        let middle = middle(law, from, to);
        let Some((step, later)) = piece.switch else {
            // Grids should have edges near a peak, as they do at a switch.
            let (Finding { range, ends, .. }, is_own) =
                (piece.found, piece.is_flawed() && self.aim == Aim::Mean);
            if is_own && width(range) > PEAK * (ends[1] - ends[0]).abs() {
                self.note_cut(dimension, middle, CutKind::Peak);
            }
            return middle;
        };
        // This puts the later dimensions where the switch was seen.
        if matches!(later, Later::Deviating { .. }) || piece.found.depends > 1 {
            self.inspector.inspect(dimension, ends, later);
        }
        let [near_from, near_to] = ends.map(|end| self.margin(dimension, law, end));
        let closeness = near_from.min(near_to).max(self.margin(dimension, law, 0.0));
        let Some(at) =
            root(&mut self.inspector.program, dimension, step.into(), [from, middle, to], closeness)
        else {
            return middle;
        };
        self.note_cut(
            dimension,
            at,
            if matches!(later, Later::Anywhere(_)) { CutKind::Own } else { CutKind::Shared },
        );
        at.max(from + 3.0 * near_from).min(to - 3.0 * near_to)
    }

    fn note_cut(&mut self, dimension: usize, at: f64, kind: CutKind) {
        let program = &self.inspector.program;
        let input = program.dimensions[dimension].column;
        if let Some(cuts) = self.input_cuts.as_mut().filter(|_| input < program.bounds.len()) {
            cuts.push(InputCut { input, value: program.value_at(dimension, at), kind });
        }
    }
}

#[inline]
pub fn positions([from, to]: &[Cut; 2]) -> [f64; 2] {
    [from.at, to.at]
}

/// Where to split a piece that has no root to split at.
fn middle(law: Continuous, from: f64, to: f64) -> f64 {
    if law != Continuous::Normal && to < 1e-2 && from < 1e-3 * to && from < MARGIN * LEAST_SIZE {
        // Towards a pole at zero, halving would take a thousand steps.
        return (from.sqrt() * to.sqrt()).max(to * to);
    }
    let [low, high] = [from, to].map(|at| law.score(at));
    if high - low <= 2.0 * TAIL_STEP {
        return from.midpoint(to);
    }
    law.at_score(if low >= -1.0 {
        low + TAIL_STEP
    } else if high <= 1.0 {
        high - TAIL_STEP
    } else {
        0.0
    })
}
