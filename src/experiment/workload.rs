//! A rough estimate of an experiment's time and memory, from counts alone.
//!
//! The rates are those of one core of a laptop. Counts cannot tell how wide the noise is or how slowly a chain
//! mixes, so an estimate may be out by a factor of ten.

use std::fmt;
use std::iter::Sum;

use super::settings::{Counts, MAX_ROWS};
use super::{Experiment, Verb};
use crate::format::count;
use crate::grid::{Axis, Grid, MAX_PAIRS};
use crate::model::{Continuous, Draw, DrawLaw, LANES, Law, Model, Variable};
use crate::quantize::MAX_ENTRIES;

/// More than this is too much to start unasked.
const LONG: Workload = Workload { seconds: 20.0, bytes: 600e6 };

/// To build and solve a finite model: each pair of a state and an action, and each transition.
const PAIR: Workload = Workload { seconds: 1e-6, bytes: 130.0 };
const TRANSITION: Workload = Workload { seconds: 50e-9, bytes: 14.0 };
/// Each pair of a replica, at each checkpoint: in a Q-learner, and in a learner that solves a model.
const Q_VALUE: Workload = Workload { seconds: 20e-9, bytes: 26.0 };
const TALLY: Workload = Workload { seconds: 1.5e-6, bytes: 600.0 };
/// The seconds of a sampled step apart from its formulas, of a draw, of an operation and of a unit of counted work.
const STEP: f64 = 4e-9;
const DRAW: f64 = 2e-9;
const OPERATION: f64 = 0.4e-9;
const UNIT: f64 = 0.6e-9;
/// Grading costs about as much on any grid with fewer cells than this.
const COARSEST_CELLS: f64 = 128.0;

/// The time that runs take on one core, and the memory that the largest needs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Workload {
    pub seconds: f64,
    pub bytes: f64,
}

impl Workload {
    pub fn is_long(self) -> bool {
        self.seconds > LONG.seconds || self.bytes > LONG.bytes
    }

    fn each_of(self, count: f64) -> Self {
        Self { seconds: self.seconds * count, bytes: self.bytes * count }
    }

    fn repeated(self, times: f64) -> Self {
        Self { seconds: self.seconds * times, ..self }
    }

    fn beside(self, other: Self) -> Self {
        Self { seconds: self.seconds + other.seconds, bytes: self.bytes + other.bytes }
    }

    /// The two, one after the other.
    #[must_use]
    pub fn then(self, other: Self) -> Self {
        Self { seconds: self.seconds + other.seconds, bytes: self.bytes.max(other.bytes) }
    }
}

impl Sum for Workload {
    fn sum<I: Iterator<Item = Self>>(runs: I) -> Self {
        runs.fold(Self::default(), Self::then)
    }
}

/// As in `about 3 minutes and 700 MB of memory`, with one significant digit.
impl fmt::Display for Workload {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roughly = |amount: f64, units: &[(f64, &str)]| {
            let (size, name) = units.iter().rfind(|(size, _)| amount >= 2.0 * size).unwrap_or(&units[0]);
            let amount = (amount / size).max(2.0);
            let place = libm::exp10(libm::floor(libm::log10(amount)));
            format!("{} {name}", count(((amount / place).round() * place).round() as u64))
        };
        let times =
            [(1.0, "seconds"), (60.0, "minutes"), (3600.0, "hours"), (86_400.0, "days"), (3.156e7, "years")];
        write!(out, "about {}", roughly(self.seconds, &times))?;
        if self.bytes > LONG.bytes / 4.0 {
            write!(out, " and {} of memory", roughly(self.bytes, &[(1e6, "MB"), (1e9, "GB")]))?;
        }
        Ok(())
    }
}

impl Experiment {
    /// Roughly what running it takes. A faulty model or too large a grid is refused at once, and takes nothing.
    pub fn workload(&self) -> Workload {
        let experiment = self.explicit();
        match self.verb {
            Verb::Sweep => experiment.sweep_workload(),
            Verb::Evaluate => experiment.evaluation_workload(),
            _ => experiment.single_workload(self.verb == Verb::Learn),
        }
        .unwrap_or_default()
    }

    fn single_workload(&self, learns: bool) -> Option<Workload> {
        let size = Size::of(self)?;
        let is_certified = self.settings.grid.certify;
        let certificate = self.budget().repeated(5.0).each_of(f64::from(is_certified));
        Some(self.row_workload(&size, learns)?.then(self.grading(&size, true)).then(certificate))
    }

    fn sweep_workload(&self) -> Option<Workload> {
        let (grid, learns) = (&self.settings.grid, self.settings.learning.learner.is_some());
        let values = grid.over.as_ref().map_or(&[0.0][..], |over| &over.values);
        let each = |counts: &Counts| if counts.0.is_empty() { vec![Vec::new()] } else { counts.0.clone() };
        let (bins, levels) = (each(&grid.bins), each(&grid.levels));
        (values.len() as u64 * bins.len() as u64 * levels.len() as u64 <= MAX_ROWS as u64).then_some(())?;
        // A param may set the model's size, so its two extremes stand for half of the values each.
        let half = |extreme: fn(f64, f64) -> f64| {
            let (mut one, value) = (self.clone(), values.iter().copied().reduce(extreme)?);
            grid.over.iter().for_each(|over| one.settings.grid.set.insert(&over.param, value));
            let (first, mut total) = (Size::of(&one)?, Workload::default());
            for levels in &levels {
                total = total.then(self.grading(&first.with(&bins[0], levels), true));
                total = total.then(
                    bins.iter().filter_map(|bins| self.row_workload(&first.with(bins, levels), learns)).sum(),
                );
            }
            Some(total.repeated(values.len() as f64 / 2.0))
        };
        Some(half(f64::min)?.then(half(f64::max)?))
    }

    fn evaluation_workload(&self) -> Option<Workload> {
        let model = self.model().ok()?;
        let runs = Workload { seconds: self.samples() * Noise::of(&model).step_seconds(), bytes: 0.0 };
        let resets = self.budget().each_of(f64::from(self.settings.evaluation.accuracy.is_some()));
        let of_policy = |name: &String| {
            let is_table = !model.actions.is_empty() && !model.policies.contains(name);
            let making = is_table.then(|| self.single_workload(*name == Verb::Learn.name())).flatten();
            making.unwrap_or_default().then(runs).then(resets)
        };
        Some(self.policy_names(&model).iter().map(of_policy).sum())
    }

    /// Finding one policy and grading it.
    fn row_workload(&self, size: &Size, learns: bool) -> Option<Workload> {
        (size.pairs() <= MAX_PAIRS as f64).then_some(())?;
        let learning = if learns { self.learning(size) } else { Workload::default() };
        Some(size.finite_model(1.0, size.action_count()).beside(learning).then(self.grading(size, false)))
    }

    fn learning(&self, size: &Size) -> Workload {
        let settings = &self.settings.learning;
        let table = if settings.learner.unwrap_or_default().has_step_size() { Q_VALUE } else { TALLY };
        // Checkpoints are a seventh apart, but no closer than half a step for each pair.
        let gaps = settings.steps.0 as f64 / (size.pairs() / 2.0).max(10.0);
        let replica = table.each_of(size.pairs()).repeated(1.0 + 7.0 * libm::log1p(gaps / 3.0));
        if self.named_file().is_some() {
            return replica;
        }
        let sampling = Workload { seconds: self.samples() * size.noise.step_seconds(), bytes: 0.0 };
        replica.each_of(settings.replicas.0 as f64).beside(sampling)
    }

    fn samples(&self) -> f64 {
        let settings = &self.settings.learning;
        settings.steps.0 as f64 * settings.replicas.0.next_multiple_of(LANES as u64) as f64
    }

    /// Ever finer grids for a policy or the optimum, until they or the effort's budget run out.
    fn grading(&self, size: &Size, is_optimum: bool) -> Workload {
        if self.settings.grid.no_grade || size.states.iter().all(|side| !side.is_real) {
            return Workload::default();
        }
        let cells: f64 = size.states.iter().map(|side| side.count).product();
        let parts = f64::from(1 << (self.effort().reach().rungs - 1)) * (COARSEST_CELLS / cells).max(1.0);
        let finest = size.finite_model(parts, if is_optimum { size.action_count() } else { 1.0 });
        let budget = self.budget().repeated(if is_optimum { 3.0 } else { 1.0 });
        Workload { seconds: finest.seconds.min(budget.seconds), bytes: finest.bytes.min(budget.bytes) }
    }

    fn budget(&self) -> Workload {
        let work = self.effort().reach().work as f64;
        Workload {
            seconds: work * UNIT,
            bytes: (work / 6.0).min(TRANSITION.bytes * MAX_ENTRIES as f64 / 2.0),
        }
    }
}

/// The counts of a problem.
#[derive(Clone)]
struct Size {
    states: Vec<Side>,
    actions: Vec<Side>,
    noise: Noise,
}

#[derive(Clone, Copy)]
struct Side {
    count: f64,
    is_real: bool,
}

impl Size {
    fn of(experiment: &Experiment) -> Option<Self> {
        let model = experiment.model().ok()?;
        let sides = |grid: Grid, variables: &[Variable]| {
            let side = |(axis, of): (&Axis, &Variable)| Side {
                count: axis.count() as f64,
                is_real: of.domain.is_interval(),
            };
            grid.axes.iter().zip(variables).map(side).collect()
        };
        Some(Self {
            states: sides(experiment.state_grid(&model).ok()?, &model.states),
            actions: sides(experiment.action_grid(&model).ok()?, &model.actions),
            noise: Noise::of(&model),
        })
    }

    /// With other bins and levels. No grid is made, since a sweep may list thousands of large ones.
    fn with(&self, bins: &[usize], levels: &[usize]) -> Self {
        let mut size = self.clone();
        for (sides, counts) in [(&mut size.states, bins), (&mut size.actions, levels)] {
            let reals = sides.iter_mut().filter(|side| side.is_real);
            reals.zip(counts.iter().cycle()).for_each(|(side, count)| side.count = *count as f64);
        }
        size
    }

    fn action_count(&self) -> f64 {
        self.actions.iter().map(|side| side.count).product()
    }

    fn pairs(&self) -> f64 {
        self.states.iter().fold(self.action_count(), |pairs, side| pairs * side.count)
    }

    /// Building and solving it with each bin cut into `parts`, and so many actions in each cell.
    fn finite_model(&self, parts: f64, actions: f64) -> Workload {
        let (mut pairs, mut row) = (actions, 1.0);
        for (side, spread) in self.states.iter().zip(&self.noise.spreads) {
            let count = side.count * if side.is_real { parts } else { 1.0 };
            pairs *= count;
            row *= spread.min(count / 2.0).max(1.0);
        }
        // A model with more transitions is refused part of the way.
        let built = pairs.min(MAX_ENTRIES as f64 / row);
        let integral =
            Workload { seconds: self.noise.points * self.noise.operations * OPERATION, bytes: 0.0 };
        PAIR.beside(integral).beside(TRANSITION.each_of(row)).each_of(built)
    }
}

/// The counts of one step of a model.
#[derive(Clone)]
struct Noise {
    operations: f64,
    draws: f64,
    /// The combinations of draws that an integral goes through.
    points: f64,
    /// For each state, the most entries that its next value takes to store.
    spreads: Vec<f64>,
}

impl Noise {
    fn of(model: &Model) -> Self {
        /// Stands for the outcomes of a law that changes from step to step.
        const SOME: f64 = 8.0;
        /// The integrator refuses more combinations than this.
        const MOST_POINTS: f64 = 2e7;
        let draws: &[Draw] = model.transition().map_or(&[], |kernel| kernel.dynamics.draws());
        let (mut points, mut spreads, mut listed) = (1.0, vec![1.0; model.states.len()], Vec::new());
        for Draw { law, influence, .. } in draws {
            let (outcomes, spread) = match law {
                DrawLaw::Fixed(Law::Discrete(law)) => {
                    law.list(&mut listed);
                    (listed.len() as f64, listed.len() as f64)
                }
                DrawLaw::Varying(family, _) if family.is_discrete() => (SOME, SOME),
                _ if influence.bends != 0 => (SOME, f64::INFINITY),
                // An even spread is stored as its two ends.
                DrawLaw::Fixed(Law::Continuous(Continuous::Uniform)) => (1.0, 2.0),
                _ => (1.0, f64::INFINITY),
            };
            points *= outcomes;
            let reached =
                spreads.iter_mut().enumerate().filter(|(state, _)| influence.reaches >> state & 1 == 1);
            reached.for_each(|(_, so_far)| *so_far *= spread);
        }
        let operations = model.tapes().map_or(0, |(tape, _)| tape.program().len()) as f64;
        Self { operations, draws: draws.len() as f64, points: points.min(MOST_POINTS), spreads }
    }

    fn step_seconds(&self) -> f64 {
        STEP + self.draws * DRAW + self.operations * OPERATION
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::experiment::gallery;
    use crate::{Origin, figure};

    fn of(link: &str) -> Workload {
        Experiment::from_link(link).unwrap().workload()
    }

    #[test]
    fn no_gallery_model_is_long_under_any_verb_with_all_its_figures() {
        for entry in gallery::entries() {
            for verb in [Verb::Solve, Verb::Learn, Verb::Sweep, Verb::Evaluate] {
                let experiment = Experiment::new(verb, Origin::Gallery(entry));
                let needs = figure::plan(&experiment).unwrap().into_iter().flat_map(|figure| figure.needs);
                let runs: BTreeMap<_, _> = needs.chain([experiment]).map(|run| (run.link(), run)).collect();
                let total: Workload = runs.values().map(Experiment::workload).sum();
                assert!(!total.is_long(), "{} {verb:?}: {total}", entry.id);
            }
        }
    }

    #[test]
    fn ordinary_sweeps_and_fine_grids_are_not_long() {
        for link in [
            "verb=sweep&model=case-study&bins=1..200",
            "verb=sweep&model=case-study&bins=2..40&learner=async",
            "verb=sweep&model=case-study&bins=20&over=reset=0.05:0.95:0.01",
            "verb=sweep&model=inventory&over=K=1:100:1",
            "model=case-study&bins=100000",
            "model=case-study&certify=1&effort=3",
            "model=lost-sales&set=lead_time=4",
        ] {
            assert!(!of(link).is_long(), "{link}: {}", of(link));
        }
    }

    #[test]
    fn each_way_to_ask_for_much_is_long() {
        for link in [
            "verb=learn&model=case-study&steps=1e9",
            "verb=learn&model=case-study&replicas=4096",
            "verb=learn&model=case-study&learner=smoothed&bins=20000",
            "verb=learn&model=case-study&replicas=2048&bins=4000&steps=10",
            "verb=evaluate&model=two-rooms&steps=1e10",
            "verb=evaluate&model=case-study&policy=solve&bins=2000000",
            "verb=sweep&model=case-study&bins=1..2000",
            "verb=sweep&model=linear-quadratic&bins=20..400",
            "model=case-study&bins=2000000",
            "model=linear-quadratic&bins=3000",
            "model=case-study&certify=1&effort=5",
        ] {
            assert!(of(link).is_long(), "{link}: {}", of(link));
        }
    }

    #[test]
    fn what_is_refused_at_once_takes_nothing() {
        for link in [
            "model=case-study&bins=4000000&levels=100",
            "model=infinite-queue",
            "verb=sweep&model=case-study&bins=1..2000&levels=2,3",
        ] {
            assert_eq!(of(link), Workload::default(), "{link}");
        }
    }

    #[test]
    fn it_is_told_with_one_digit() {
        let told = |seconds, bytes| Workload { seconds, bytes }.to_string();
        assert_eq!(told(34.0, 1e6), "about 30 seconds");
        assert_eq!(told(170.0, 740e6), "about 3 minutes and 700 MB of memory");
        assert_eq!(told(4e6, 3.2e9), "about 50 days and 3 GB of memory");
    }
}
