//! How many points an integral takes.

use super::partition::Piece;
use super::program::Program;
use crate::model::{Continuous, Cut, Draw, Kernel, Variable};

/// The points of a Gauss rule over a whole normal law, for each stratum a unit of score.
const POINTS_A_LAW: f64 = 20.0;
/// The splits that all rows of a task share, and the fewest that one row gets. They bound the work of a formula whose
/// switches intervals cannot decide.
const SHARED_SPLITS: usize = 400_000;
const LEAST_SPLITS: usize = 1_000;

/// The most work that one row may take, which is some seconds.
const MAX_WORK: u64 = 4_000_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Fineness {
    /// Panels of two Gauss points along each axis of a bin; with none, the middle stands for the bin.
    pub panels: usize,
    /// Strata of two Gauss points for each deviation of a continuous draw.
    pub draws: f64,
    /// The fewest strata of a piece. It grows with the rest, so that comparing two finenesses shows the error of short
    /// pieces.
    pub least_strata: usize,
    /// The most splits that one row may take.
    pub splits: usize,
    /// The work after which a row is given up.
    pub most_work: u64,
}

impl Fineness {
    pub fn new(panels: usize, draws: f64, rows: usize) -> Self {
        Self { panels, draws, least_strata: draws.ceil() as usize, splits: 0, most_work: MAX_WORK }
            .shared_by(rows)
    }

    /// With the splits that each of so many rows may take.
    pub fn shared_by(self, rows: usize) -> Self {
        Self {
            splits: ((SHARED_SPLITS / rows.max(1)).max(LEAST_SPLITS) as f64 * self.draws.max(1.0)) as usize,
            ..self
        }
    }

    /// The most continuous draws that an output needs a rule for, around its innermost one.
    pub fn outer_draws(kernel: &Kernel) -> usize {
        let targets = kernel.targets.len();
        let count = |output: usize| {
            // The mean of a quantity that is affine in a draw needs only that draw's mean.
            let needs_rule = |draw: &&Draw| {
                let matters =
                    output < targets || draw.is_parameter || draw.influence.nonlinear >> output & 1 == 1;
                !draw.is_discrete() && draw.influence.reaches(output) && matters
            };
            kernel.dynamics.draws().iter().filter(needs_rule).count()
        };
        (0..targets + kernel.quantities.len()).map(count).max().unwrap_or(0).saturating_sub(1)
    }

    /// Whether a step between exact states takes no rule, so that all finenesses agree once its switches are found. The
    /// targets then read no continuous draw but the innermost, which is only cut, and the quantities are affine in any.
    pub fn needs_no_rule(kernel: &Kernel) -> bool {
        let targets = (1 << kernel.targets.len()) - 1;
        let mut outer = Program::new(kernel, targets, &[], 0).dimensions.into_iter().rev().skip(1);
        let is_affine = |draw: &Draw| !draw.is_parameter && draw.influence.nonlinear & !targets == 0;
        outer.all(|dimension| dimension.draw.is_some_and(Draw::is_discrete))
            && kernel.dynamics.draws().iter().all(|draw| draw.is_discrete() || is_affine(draw))
    }

    /// The fineness of draws, up to `most`, at which their rules together have about so many points.
    pub fn affordable(kernel: &Kernel, points: f64, most: f64) -> f64 {
        // A draw that bends a real target is drawn as chords, and those of all targets multiply.
        let bends = |draw: &&Draw| {
            let is_bent = |(at, target): (usize, &Variable)| {
                target.domain.is_interval() && draw.influence.nonlinear >> at & 1 == 1
            };
            !draw.is_discrete() && kernel.targets.iter().enumerate().any(is_bent)
        };
        let bending = kernel.dynamics.draws().iter().filter(bends).count();
        let outer = Self::outer_draws(kernel).max(bending).max(1) as f64;
        (libm::pow(points, 1.0 / outer) / POINTS_A_LAW).min(most)
    }

    /// The strata of a piece. A part of a bin needs several only for a mean, since bins shrink anyway.
    #[inline]
    pub(super) fn strata(
        self,
        law: Continuous,
        piece: &Piece,
        is_input: bool,
        is_for_mean: bool,
    ) -> impl Iterator<Item = [Cut; 2]> {
        let needs_one =
            (piece.is_flawed() && !is_for_mean) || piece.mass == 1.0 || (is_input && !is_for_mean);

        let fineness =
            if is_input { self.panels as f64 / (law.score(1.0) - law.score(0.0)) } else { self.draws };
        law.strata(piece.ends, fineness, if needs_one { 1 } else { self.least_strata })
    }
}
