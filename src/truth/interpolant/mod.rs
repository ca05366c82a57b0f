//! The optimum with several real states, from an interpolant of the relative values.
//!
//! Bins converge too slowly there. The Bellman equation is solved at ever more nodes, with cubics between them, and
//! each solution gives two numbers: its own average, and what its greedy policy costs on the model itself. The second
//! is never better than the optimum, and is the nearer to it, since a small error in the values changes only choices
//! that hardly matter.

// Interpolation.
mod knots;
mod layout;
mod motion;
mod nodes;
mod peaks;
mod spacing;

// The Bellman equation.
mod action_levels;
mod anderson;
mod iteration;
mod lookahead;
mod noise;

// What its solution is worth.
mod gauge;
mod greedy;
mod level;
mod unseen;

use std::ops::RangeInclusive;

pub use self::gauge::Gauge;
use self::greedy::Runs;
use self::iteration::iterate;
use self::knots::Blend;
use self::layout::{GROWTH, Layout};
pub use self::level::Values;
use self::level::{Level, SMALL};
use self::lookahead::Lookahead;
use self::nodes::{MAX_DIMENSIONS, Nodes};
use self::unseen::loss_at_brinks;
use super::simulation::CONTRADICTION;
use super::subject::Subject;
use super::{Effort, FineOptimum};
use crate::grid::Problem;
use crate::integrate::enclosure;
use crate::model::Kernel;
use crate::statistics::Estimate;
use crate::{Error, Result, work};

/// The numbers of spread states for which an interpolant does better than a ladder, and for which it is a last resort.
pub const SEVERAL: RangeInclusive<usize> = 2..=MAX_DIMENSIONS;
pub const ONE: RangeInclusive<usize> = 1..=1;

/// For up to two, three and more states that spread: the error that is aimed at with the least effort, as a share of
/// the [scale](Level::scale), and the work that may be taken, in units of a ladder's.
const TOLERANCES: [f64; 3] = [7e-3, 2e-2, 5e-2];
const BUDGETS: [f64; 3] = [2.0, 2.0, 6.0];
/// An error within so many times that gets only half of the work.
const TOLERABLE: f64 = 8.0;
/// The search for any action aims at so many times that error, with this share of that work.
const LOOSER: f64 = 3.0;
const SEARCH_SHARE: f64 = 0.75;
/// The levels that it takes to stop early.
const CONVINCING_LEVELS: usize = 3;
/// The most nodes of any level, and of one that is drawn.
const MAX_NODES: f64 = 1_000_000.0;
const MAX_DRAWN: usize = 30_000;

/// An iteration is given up after this share of the budget, or after so many times the work of the last if that is
/// more.
const FIRST_SHARE: f64 = 0.1;
const PATIENCE: f64 = 8.0;
/// Pure cubics are not tried once so many iterations have been given up.
const MAX_FAILURES: usize = 2;
/// The first iteration stops at this share of the spread of the costs.
const FIRST_BRACKET: f64 = 1e-3;
/// The shares of the error that a level aims at that are left to its iteration and to its runs.
const BRACKET_SHARE: f64 = 0.1;
const NOISE_SHARE: f64 = 0.3;
/// The most work that a level's runs take, as a share of its iteration's, unless they would be too short.
const RUNS_SHARE: f64 = 0.6;
/// A level is made again if its runs call for so many times as many knots where they went.
const ZOOM: f64 = 3.0;

pub struct Interpolant<'a> {
    subject: Subject<'a>,
    problem: &'a Problem,
    kernel: &'a Kernel,
    layout: Layout,
    tolerance: f64,
    /// The work that is left, and the part that is not spent on a [tolerable](TOLERABLE) error.
    budget: f64,
    reserve: f64,
    /// Whether the latest attempt ran out of budget or of patience.
    lacked_work: bool,
    /// The iterations that were given up.
    failures: usize,
    /// That of the latest runs.
    seed: u64,
    /// The latest level, and the number of the next.
    last: Option<Level>,
    level: usize,
    /// No step costs less than this, if the cost varies.
    least_cost: Option<f64>,
    /// The policy of some level costs no more than this.
    attained: f64,
    /// The optimal average cost, once there are two levels.
    pub estimate: Option<Estimate>,
    pub fine: Option<FineOptimum>,
    /// Whether the next level failed for another reason than the budget, so that no effort would reach it.
    pub is_at_limit: bool,
}

impl<'a> Interpolant<'a> {
    /// `None` unless the subject, which is an optimum, suits an interpolant.
    pub async fn new(
        subject: Subject<'a>,
        dimensions: RangeInclusive<usize>,
        effort: Effort,
    ) -> Result<Option<Self>> {
        let Some(problem) = subject.problem().filter(|problem| problem.actions.count() > 1) else {
            return Ok(None);
        };
        let Some(layout) = Layout::new(subject, problem, dimensions).await? else { return Ok(None) };
        let kind = layout.dimensions().saturating_sub(2).min(TOLERANCES.len() - 1);
        let (looser, share) =
            if let Subject::AnyAction(_) = subject { (LOOSER, SEARCH_SHARE) } else { (1.0, 1.0) };
        let budget = share * BUDGETS[kind] * effort.limits().work as f64;
        let kernel = subject.kernel()?;
        Ok(Some(Self {
            tolerance: looser * TOLERANCES[kind] / effort.factor(),
            budget,
            reserve: budget / 2.0,
            lacked_work: false,
            failures: 0,
            seed: 0,
            last: None,
            level: 0,
            least_cost: enclosure(kernel, kernel.targets.len(), &kernel.input_bounds()).map(|cost| cost.low),
            attained: f64::INFINITY,
            estimate: None,
            fine: None,
            is_at_limit: false,
            subject,
            problem,
            kernel,
            layout,
        }))
    }

    /// Adds a level, unless the last is good enough or the next is out of reach. Returns whether it did.
    pub async fn refine(&mut self) -> bool {
        let is_within =
            |times: f64| self.level >= CONVINCING_LEVELS && self.has_error_within(times * self.tolerance);
        let left = self.budget - self.last.as_ref().map_or(0.0, |last| GROWTH * last.work + last.runs.work);
        if is_within(1.0) || left < 0.0 || (is_within(TOLERABLE) && left < self.reserve) {
            return false;
        }
        // A fault at a node may be in a state that is never visited. It is for the ladder to report.
        let Ok(level) = self.next_level().await else {
            self.is_at_limit = !self.lacked_work;
            return false;
        };
        self.lacked_work = false;
        let estimate = self.last.as_ref().map(|earlier| level.estimate(earlier, self.layout.is_rough));
        self.estimate =
            estimate.map(|estimate| self.with_unseen(estimate, &level)).filter(|of| of.error.is_finite());
        let greedy = level.runs.gauged.average;
        self.attained = self.attained.min(greedy.value + CONTRADICTION * greedy.error);
        self.level += usize::from(self.layout.follow(&level.runs.visits) < ZOOM);
        if level.values.nodes.count() <= MAX_DRAWN {
            self.fine = Some(level.fine(self.problem.model.objective));
        }
        self.last = Some(level);
        true
    }

    /// Widens a level's estimate by what its knots cannot show.
    fn with_unseen(&self, mut estimate: Estimate, level: &Level) -> Estimate {
        let visits = &level.runs.visits;
        if let Subject::AnyAction(_) = self.subject {
            let room = self.least_cost.map_or(f64::INFINITY, |least| (estimate.value - least).max(0.0));
            estimate.error +=
                loss_at_brinks(&self.problem.model, self.kernel, &level.values, visits).min(room);
        }
        // Finer knots can lose a policy that coarser ones found.
        if self.attained < estimate.value {
            estimate.error = estimate.error.max(estimate.value - self.attained);
            estimate.value = self.attained;
        }
        let least = self.least_cost.unwrap_or(estimate.value);
        estimate.value = estimate.value.max(least);
        if self.layout.may_miss_a_feature(self.level, visits) {
            estimate.error = estimate.error.max(estimate.value - least);
        }
        estimate
    }

    fn has_error_within(&self, share: f64) -> bool {
        self.estimate
            .zip(self.last.as_ref())
            .is_some_and(|(estimate, last)| estimate.error <= share * last.scale())
    }

    /// Whether the estimate stands without a ladder. Straight lines blur as bins do, so they need a small error.
    pub fn is_credible(&self) -> bool {
        self.has_error_within(SMALL) || (self.has_cubics() && self.estimate.is_some())
    }

    fn has_cubics(&self) -> bool {
        self.last.as_ref().is_some_and(|last| last.values.nodes.blend() != Blend::LINEAR)
    }

    pub fn into_values(self) -> Option<Values> {
        self.last.map(|last| last.values)
    }

    async fn next_level(&mut self) -> Result<Level> {
        if self.layout.size(self.level) > MAX_NODES {
            return Err(Error::too_large("an interpolant has too many nodes"));
        }
        for blend in Blend::ALL {
            if self.is_worth_trying(blend) {
                match self.solve(blend).await? {
                    Some(level) => return Ok(level),
                    None => self.failures += 1,
                }
            }
        }
        Err(Error::numerical("the interpolated values do not converge"))
    }

    fn is_worth_trying(&self, blend: Blend) -> bool {
        match blend {
            // Straight lines would not improve on cubics that have done well.
            Blend::LINEAR => !(self.has_cubics() && self.has_error_within(SMALL)),
            // The first level is too coarse for cubics, and has no guess to start them from.
            _ if self.level == 0 => false,
            Blend::CUBIC => !self.layout.is_rough && self.failures < MAX_FAILURES,
            _ => true,
        }
    }

    /// `None` if the iteration diverges or takes too long, as it does where the average depends on the start.
    async fn solve(&mut self, blend: Blend) -> Result<Option<Level>> {
        let (nodes, aim) = (self.layout.nodes(self.level, blend), self.aim());
        let mut values = self.guess(&nodes);
        let mut lookahead = Lookahead::new(self.subject, self.problem, &nodes, self.level)?;
        let tolerance = |spread: f64| aim.map_or(FIRST_BRACKET * spread, |aim| BRACKET_SHARE * aim);
        let patience =
            self.last.as_ref().map_or(0.0, |last| PATIENCE * last.work).max(FIRST_SHARE * self.budget);
        let iterating = iterate(&mut lookahead, &nodes, &mut values, &tolerance, patience as u64);
        let Some((solved, work)) = self.afford(iterating).await? else { return Ok(None) };
        self.lacked_work = work > patience;
        let Some(solved) = solved else { return Ok(None) };

        let needed = self.last.as_ref().zip(aim).map_or(0.0, |(last, aim)| {
            // Finer values leave less noise.
            let shortfall = last.runs.gauged.average.error / (NOISE_SHARE * aim);
            last.runs.work * shortfall * shortfall / GROWTH
        });
        let precision = self.tolerance * self.last.as_ref().map_or(solved.spread_of_costs, Level::scale);
        let values = Values { nodes, values, smoothed: lookahead.smoothed(), precision };
        self.seed += 1;
        let (seed, length) = (self.seed, needed.min(RUNS_SHARE * work) as u64);
        let running = Runs::new(&self.problem.model, &mut lookahead, &values, &solved.actions, seed, length);
        // A level that is nearly paid for may overdraw the budget a little.
        self.budget += work;
        let runs = self.afford(running).await?;
        self.budget -= work;
        Ok(runs.map(|(runs, _)| Level { values, solved, runs, work }))
    }

    /// Does a job and pays for it, unless the budget runs out. Returns the work too.
    async fn afford<T>(&mut self, job: impl Future<Output = Result<T>>) -> Result<Option<(T, f64)>> {
        // One level alone gives no estimate, so the first must leave room for the second.
        let allowed = self.budget.max(0.0) / if self.last.is_none() { 1.0 + GROWTH } else { 1.0 };
        let Some((outcome, work)) = work::within(allowed as u64, job).await else {
            (self.budget, self.lacked_work) = (0.0, true);
            return Ok(None);
        };
        self.budget -= work as f64;
        Ok(Some((outcome?, work as f64)))
    }

    /// The error that the next level can hope for.
    fn aim(&self) -> Option<f64> {
        let last = self.last.as_ref()?;
        let error = self.estimate.map_or(last.gap(), |estimate| estimate.error.min(last.gap()));
        Some((self.tolerance * last.scale()).max(error / (GROWTH * GROWTH)))
    }

    /// The values of the last level, at other nodes.
    fn guess(&self, nodes: &Nodes) -> Vec<f64> {
        let mut state = vec![[0.0; 2]; self.problem.model.states.len()];
        let at_node = |node: usize| {
            nodes.place(node, &mut state);
            self.last.as_ref().map_or(0.0, |last| last.values.at(&state))
        };
        (0..nodes.count()).map(at_node).collect()
    }
}
