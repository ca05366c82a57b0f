//! Where the knots of one state go: at its switches, and most densely where it spends its time.

use super::knots::{Blend, Knots, WIDTH};
use crate::grid::spaced;

/// The parts of equal mass that visits are cut into, after this share is left out at each end.
const PARTS: usize = 24;
const OUTLYING: f64 = 0.002;
/// A part is taken to be at least this share as long as the mean part, so that a point mass draws no knots.
const SHORTEST: f64 = 0.15;
/// Widths are worked out for so many intervals among the visits. Elsewhere they grow with the distance at this rate.
const INTERVALS: f64 = 16.0;
const WIDENING: f64 = 0.4;
/// The share of the knots that are even, since a better policy may go where this one does not.
const EVEN_SHARE: f64 = 0.15;
/// Visits within this share of the range are at one point, which says nothing of widths.
const POINT: f64 = 1e-9;
/// The knots on the two sides of a jump are this share of the range from it.
const MARGIN: f64 = 1e-10;

#[derive(Clone)]
pub struct Spacing {
    /// Values of the state, and the share of its knots that is below each.
    values: Vec<f64>,
    shares: Vec<f64>,
    breaks: Vec<f64>,
}

impl Spacing {
    /// Even knots, which break at `cuts`. If the values may jump at those, each side gets a knot of its own.
    pub fn new([low, high]: [f64; 2], cuts: &[f64], may_jump: bool) -> Self {
        let margin = MARGIN * (high - low).max(low.abs()).max(high.abs());
        let sides = if may_jump { &[-margin, 0.0, margin][..] } else { &[0.0] };
        let around = cuts.iter().flat_map(|cut| sides.iter().map(move |side| cut + side));
        let is_inside = |at: &f64| low + margin / 2.0 < *at && *at < high - margin / 2.0;
        let mut breaks: Vec<f64> = around.filter(is_inside).chain([low, high]).collect();
        breaks.sort_by(f64::total_cmp);
        breaks.dedup_by(|later, earlier| *later - *earlier < margin / 2.0);
        Self { values: vec![low, high], shares: vec![0.0, 1.0], breaks }
    }

    pub fn break_at(&mut self, value: f64) {
        if let Err(place) = self.breaks.binary_search_by(|other| other.total_cmp(&value)) {
            self.breaks.insert(place, value);
        }
    }

    /// Knots with about so many intervals between them.
    pub fn knots(&self, intervals: f64, blend: Blend) -> Knots {
        let mut at = vec![self.breaks[0]];
        for ends in self.breaks.windows(2) {
            let [from, to] = [ends[0], ends[1]].map(|end| along(&self.values, &self.shares, end));
            let count = ((to - from) * intervals.max(WIDTH as f64)).round().max(1.0) as usize;
            at.extend(
                spaced(from, to, count)[1..count]
                    .iter()
                    .map(|share| along(&self.shares, &self.values, *share)),
            );
            at.push(ends[1]);
        }
        Knots::new(at, self.breaks.clone(), blend)
    }

    /// Follows the values that a state was seen at. Returns how many times more knots those now get.
    ///
    /// The density of knots goes as the cube root of that of the visits.
    pub fn follow(&mut self, mut visits: Vec<f64>) -> f64 {
        visits.sort_by(f64::total_cmp);
        let quantile = |share: f64| visits[(share * visits.len() as f64) as usize];
        let edges: Vec<f64> = spaced(OUTLYING, 1.0 - OUTLYING, PARTS).into_iter().map(quantile).collect();
        let ([low, high], visited) =
            ([self.values[0], self.values[self.values.len() - 1]], edges[PARTS] - edges[0]);
        if visited <= POINT * (high - low) {
            return 1.0;
        }
        let share_of_visited = |spacing: &Self| {
            let [from, to] = [edges[0], edges[PARTS]].map(|end| along(&spacing.values, &spacing.shares, end));
            to - from
        };
        let before = share_of_visited(self);

        let lengths = || edges.windows(2).map(|ends| ends[1] - ends[0]);
        let width = |length: f64| libm::cbrt(length.max(SHORTEST * visited / PARTS as f64));
        let scale = lengths().map(|length| length / width(length)).sum::<f64>() / INTERVALS;
        let widths: Vec<f64> = lengths().map(|length| scale * width(length)).collect();
        let width_at = |at: f64| {
            let from_part =
                |(ends, width): (&[f64], &f64)| width + WIDENING * (ends[0] - at).max(at - ends[1]).max(0.0);
            edges.windows(2).zip(&widths).map(from_part).fold(f64::INFINITY, f64::min)
        };
        // Each of these steps has the same share of the knots that follow the visits.
        let step = |at: &f64| (*at < high).then(|| (at + width_at(*at) / PARTS as f64).max(at.next_up()));
        self.values = std::iter::successors(Some(low), step).map(|at| at.min(high)).collect();
        let steps = (self.values.len() - 1) as f64;
        let share = |(step, at): (usize, &f64)| {
            (1.0 - EVEN_SHARE) * step as f64 / steps + EVEN_SHARE * (at - low) / (high - low)
        };
        self.shares = self.values.iter().enumerate().map(share).collect();
        share_of_visited(self) / before
    }
}

/// The broken line through some points, at one more.
fn along(from: &[f64], to: &[f64], at: f64) -> f64 {
    let above = from.partition_point(|point| *point < at).clamp(1, from.len() - 1);
    let share = (at - from[above - 1]) / (from[above] - from[above - 1]);
    to[above - 1] + share * (to[above] - to[above - 1])
}
