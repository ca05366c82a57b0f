//! How much the flaws of a piece matter, and at which switch to split it.
//!
//! A switch that reads no later dimension is cut at its root. One that does is cut where it would be if those were at
//! a few fixed scores, so that within a piece it moves through only a part of their laws.

use super::inspect::{Finding, Later};
use super::partition::{Aim, MOST_SHARING, NARROWEST, Partitioner, Piece, positions};
use super::span::{Flaws, SHARED_STEEP, width};
use crate::extremes::lesser;
use crate::model::{Continuous, Cut, Depth};

/// The end of a tail is not split once it has this little mass.
const LIGHTEST: f64 = 1e-290;
/// The deviations at which later dimensions are tried, each with about the mass that it stands for. The first
/// reaches the ends of a uniform law and the lower end of an exponential one, where the integral over them has a kink.
const SCENARIOS: [(f64, f64); 3] = [(1.8, 0.3), (4.0, 1e-2), (9.0, 1e-6)];
const CENTRAL_MASS: f64 = 0.2;
/// Pieces of Rust dynamics are split until they have no more than this mass, whatever their samples show.
const HEAVIEST_SAMPLED: f64 = 0.2;
/// At a fineness of 1, a flaw is left alone in a law if it is steep and has this mass, is a shared switch of this mass,
/// or is a switch of this share of the tail that is cut off anyway.
const STEEP_TOLERANCE: f64 = 1e-3;
const SHARED_TOLERANCE: f64 = 1e-9;
const SWITCH_TOLERANCE: f64 = 1e-3;

impl Partitioner<'_> {
    /// How much a piece that was left with a flaw may hide between its ends.
    pub fn hidden_in(&self, piece: &Piece) -> f64 {
        let Finding { range, ends, depends, .. } = piece.found;
        let is_left = self.aim == Aim::Mean && piece.is_flawed() && !piece.is_stuck && depends == 1;
        let hidden = own_part(piece.found).min(width(range) - (ends[1] - ends[0]).abs());
        if is_left && hidden.is_finite() { hidden } else { 0.0 }
    }

    #[inline]
    pub(super) fn examine(&mut self, dimension: usize, law: Continuous, ends: [Cut; 2]) -> Piece {
        let anywhere = Later::Anywhere(self.depth());
        let found = self.inspector.inspect(dimension, positions(&ends), anywhere);
        let mass = ends[0].mass_to(ends[1]);
        self.inspector.program.work += 50 + 4 * law.work();
        let mut piece = Piece {
            ends,
            mass,
            found,
            doubt: 0.0,
            is_stuck: false,
            urgency: 0.0,
            switch: None,
            is_shared: false,
        };
        let is_sampled = self.inspector.program.kernel.dynamics.tape().is_none();
        if is_sampled
            && mass > HEAVIEST_SAMPLED
            && self.inspector.program.dimensions[dimension].draw.is_some()
        {
            piece.urgency = f64::INFINITY;
        } else if !found.flaws.is_none() && mass > 0.0 {
            self.weigh(dimension, law, &mut piece);
        }
        piece
    }

    /// Finds how much a piece's flaws matter.
    fn weigh(&mut self, dimension: usize, law: Continuous, piece: &mut Piece) {
        let (ends @ [from, to], flaws) = (positions(&piece.ends), piece.found.flaws);
        let is_narrow =
            to - from <= NARROWEST * self.margin(dimension, law, from.abs().max(to.abs()).copysign(to));
        let is_last = piece.mass < LIGHTEST && (piece.ends[0].below == 0.0 || piece.ends[1].above == 0.0);
        if piece.is_flawed() {
            piece.switch = flaws.switch.map(|step| (step, Later::Anywhere(self.depth())));
            piece.is_stuck = is_narrow || is_last;
            piece.urgency = piece.mass * self.range(dimension, piece, own_part);
            if self.aim == Aim::Mean || flaws.switch.is_some() {
                piece.doubt = piece.urgency;
            }
            if self.is_negligible(piece.urgency, flaws) {
                piece.urgency = 0.0;
            }
        }
        // Within many later dimensions a switch is smoothed well enough, and cuts could not be afforded.
        let flaws = Flaws {
            shared: if piece.found.depends.count_ones() > MOST_SHARING { 0 } else { flaws.shared },
            ..flaws
        };
        if piece.urgency == 0.0 && flaws.shared != 0 {
            self.try_scenarios(dimension, piece);
        }
        if piece.urgency == 0.0
            && flaws.shared & !SHARED_STEEP != 0
            && self.may_hide_a_switch(dimension, ends, flaws)
        {
            piece.urgency = piece.mass * self.range(dimension, piece, |found| width(found.range));
            piece.doubt = piece.doubt.max(piece.urgency);
            if self.is_negligible(piece.urgency, Flaws { switch: Some(0), ..flaws }) {
                piece.urgency = 0.0;
            }
        }
        if is_narrow || is_last {
            piece.urgency = 0.0;
        }
    }

    /// Whether so much mass may be left with a flaw in a law. A switch may lead somewhere new, so it is followed
    /// further.
    fn is_negligible(&self, mass: f64, flaws: Flaws) -> bool {
        match self.aim {
            Aim::Mean => false,
            Aim::Law(depth) if flaws.switch.is_some() => mass < SWITCH_TOLERANCE * depth.tail(),
            Aim::Law(_) => mass * self.fineness * self.fineness < STEEP_TOLERANCE,
        }
    }

    /// How far apart the outputs of a piece can be, by some measure. The far tails of later dimensions are left to
    /// them.
    fn range(&mut self, dimension: usize, piece: &Piece, measure: fn(Finding) -> f64) -> f64 {
        if self.aim != Aim::Mean {
            return 1.0;
        }
        let (ends, mut range) = (positions(&piece.ends), measure(piece.found));
        if piece.found.depends > 1 {
            let usual = measure(self.inspector.inspect(dimension, ends, Later::Anywhere(Depth::Usual)));
            let centred = Later::Deviating { deviations: 0.0, mirrored: 0 };
            if !usual.is_finite() {
                range = measure(self.inspector.inspect(dimension, ends, centred));
            } else if usual > 0.0 {
                range = usual;
            }
        }
        if range.is_nan() { 0.0 } else { range }
    }

    /// Looks for a flaw with the later dimensions at fixed scores. With many of them, their sum smooths well enough.
    fn try_scenarios(&mut self, dimension: usize, piece: &mut Piece) {
        let later = piece.found.depends & !1;
        let (second, count) = (later & (later - 1), later.count_ones());
        // A bin is narrow already, so only the likely places of a switch are worth a cut.
        let is_state =
            self.inspector.program.dimensions[dimension].draw.is_none() && !self.inspector.keeps_points;
        let kinds = if count > 2 {
            0
        } else if is_state {
            1
        } else {
            SCENARIOS.len()
        };
        let mut scenarios = Vec::new();
        for (deviations, weight) in SCENARIOS.into_iter().take(kinds) {
            for mirrored in [later, 0, second, later ^ second].into_iter().take(2 * count as usize) {
                scenarios.push((deviations, mirrored, weight));
            }
        }
        scenarios.push((0.0, 0, CENTRAL_MASS));
        for (deviations, mirrored, weight) in scenarios {
            let later = Later::Deviating { deviations, mirrored };
            let found = self.inspector.inspect(dimension, positions(&piece.ends), later);
            let urgency = weight * piece.mass * if self.aim == Aim::Mean { own_part(found) } else { 1.0 };
            let is_shallow = self.aim != Aim::Mean && urgency < SHARED_TOLERANCE;
            if !found.flaws.is_none()
                && urgency > 0.0
                && !is_shallow
                && !self.is_negligible(urgency, found.flaws)
            {
                piece.urgency = urgency.min(f64::MAX);
                piece.is_shared = true;
                piece.switch = found.flaws.switch.map(|step| (step, later));
                return;
            }
        }
    }

    /// Whether the enclosure of a piece has a switch that most of its points do not have, whatever the later
    /// dimensions do. The switch may then be on an island between those points.
    fn may_hide_a_switch(&mut self, dimension: usize, [from, to]: [f64; 2], flaws: Flaws) -> bool {
        let (anywhere, switches) = (Later::Anywhere(self.depth()), flaws.shared & !SHARED_STEEP);
        let mut unseen =
            |at: f64| switches & !self.inspector.inspect(dimension, [at; 2], anywhere).flaws.shared;
        unseen(from.midpoint(to)) != 0 || (unseen(from) != 0 && unseen(from) & unseen(to) != 0)
    }
}

/// What the flaws of the dimension in hand can change an output by.
fn own_part(found: Finding) -> f64 {
    lesser(found.roughness, width(found.range))
}
