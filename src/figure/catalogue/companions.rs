//! The sweeps that set one solve or learn among other grids. Nobody asked for them, so they are kept cheap.

use super::{Subject, grids};
use crate::experiment::settings::Counts;
use crate::grid::Grid;
use crate::model::{Continuous, Draw, DrawLaw, Law};
use crate::{Experiment, Verb};

/// The bins of a light model's exact policies, and of its learned ones.
const LIGHT_BINS: [&[usize]; 2] = [&[2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 24, 30], &[2, 4, 8, 12]];
/// The same for any other model, in eighths of the bins that it suggests.
const HEAVY_EIGHTHS: [&[usize]; 2] = [&[2, 3, 4, 6, 8, 12], &[2, 4, 8]];
const LEARNED_STEPS: u64 = 100_000;
/// The most states × actions over all the grids of a sweep.
const MOST_PAIRS: u64 = 8000;

/// The experiment itself if it sweeps bins; otherwise an exact sweep and, for `learn`, a learned one. Those
/// do not depend on the experiment's own bins, so moving that slider does not rerun them.
pub fn sweeps(subject: &Subject<'_>) -> Option<Vec<Experiment>> {
    let (experiment, model) = (subject.experiment, &subject.model);
    if !subject.is_graded() || subject.has_log() || model.is_finite() {
        return None;
    }
    let mut own = grids::planned(experiment)?;
    if !subject.has_outcome() {
        return (experiment.verb == Verb::Sweep && own.bins.0.len() > 1).then(|| vec![experiment.clone()]);
    }
    let pairs_per_bin = subject.pairs()? / subject.states.as_ref()?.bins().iter().product::<usize>() as u64;
    let suggested = Grid::of_states(&model.states, &[]).ok()?.bins();
    let is_light = suggested.len() == 1
        && pairs_per_bin <= 10
        && model.transition().ok()?.dynamics.draws().iter().all(is_sparse);
    let [exact_bins, learned_bins] = [0, 1].map(|kind| {
        let scaled = |eighths: &usize| suggested.iter().map(|bins| (bins * eighths).div_ceil(8)).collect();
        let light = || LIGHT_BINS[kind].iter().map(|bins| vec![*bins]).collect();
        affordable(
            if is_light { light() } else { HEAVY_EIGHTHS[kind].iter().map(scaled).collect() },
            pairs_per_bin,
        )
    });

    let mut exact = experiment.with("verb", "sweep").ok()?;
    exact.settings.learning = Default::default();
    let grid = &mut exact.settings.grid;
    (grid.bins, grid.over) = (exact_bins?, None);
    grid.effort.0 = (grid.effort.0 - u64::from(!is_light)).max(1);
    if let Some(levels) = own.levels.0.pop() {
        let coarser: Vec<usize> = levels.iter().map(|count| count.div_ceil(2).max(2).min(*count)).collect();
        grid.levels = Counts([levels, coarser].into());
        grid.levels.0.dedup();
    }
    let learned = learned_bins.filter(|_| experiment.verb == Verb::Learn).map(|bins| {
        let mut learned = exact.clone();
        (learned.settings.grid.bins, learned.settings.learning) =
            (bins, experiment.settings.learning.clone());
        let settings = &mut learned.settings.learning;
        settings.learner.get_or_insert_default();
        (settings.steps.0, settings.replicas.0) = (LEARNED_STEPS, settings.replicas.0.min(16));
        learned
    });
    Some([exact].into_iter().chain(learned).collect())
}

/// Whether a draw leaves few entries in a row of the finite model, which is what makes grading quick.
fn is_sparse(draw: &Draw) -> bool {
    draw.is_discrete() || matches!(draw.law, DrawLaw::Fixed(Law::Continuous(Continuous::Uniform)))
}

/// The coarsest of these grids that fit the budget, if there are enough of them for a curve.
fn affordable(mut grids: Vec<Vec<usize>>, pairs_per_bin: u64) -> Option<Counts> {
    grids.dedup();
    let mut pairs = 0;
    grids.retain(|bins| {
        pairs += bins.iter().fold(pairs_per_bin, |pairs, count| pairs * *count as u64);
        pairs <= MOST_PAIRS
    });
    (grids.len() > 2).then_some(Counts(grids))
}
