//! Averages of the continuous model, from finite models on grids that double in fineness.

// One rung.
mod actions;
mod cell_step;
mod mesh;
mod rung;
mod solver;
mod unseen;

// What rungs say together.
mod budget;
mod estimate;
mod extrapolate;
mod mixing;

use self::mesh::Mesh;
pub use self::mixing::Mixing;
use self::rung::{Recipe, Rung};
use super::effort::Limits;
use super::reach::reach;
use super::subject::Subject;
use crate::extremes::span;
use crate::integrate::Fineness;
use crate::model::{Depth, Draw, Kernel};
use crate::{ErrorKind, Result};

/// Rungs that an estimate needs, and that it needs to stop early.
const LEAST_RUNGS: usize = 3;
const CONVINCING_RUNGS: usize = 4;
/// Tails are followed in full if the usual ones leave more than this share of an average in doubt.
const TAIL_TOLERANCE: f64 = 1e-6;
/// The most times that the edges of the first rung are moved.
const MAX_SURVEYS: usize = 10;
/// An estimate is rough if its error is more than this share of the spread of the costs.
const ROUGH: f64 = 3e-3;
/// An unbounded integer may grow for ever if it spends this share of the time in the upper half of its window. The
/// ladder is given up if its third rung has the second share there.
const ESCAPING_SHARE: f64 = 0.5;
const HOPELESS_SHARE: f64 = 0.9;

pub struct Ladder<'a> {
    pub subject: Subject<'a>,
    limits: Limits,
    mesh: Mesh,
    depth: Depth,
    pub rungs: Vec<Rung>,
    /// The span of each quantity's relative values, at the latest survey.
    spans: Vec<f64>,
    surveys: usize,
    /// The work of all rungs so far.
    spent: u64,
    /// Whether the rungs are to be replaced, from the first.
    is_outdated: bool,
}

impl<'a> Ladder<'a> {
    pub async fn new(subject: Subject<'a>, limits: Limits) -> Result<Self> {
        let mesh = Mesh::new(subject, reach(subject, limits.work / 8).await?)?;
        let (rungs, spans) = Default::default();
        Ok(Self {
            subject,
            limits,
            mesh,
            depth: Depth::Usual,
            rungs,
            spans,
            surveys: 0,
            spent: 0,
            is_outdated: false,
        })
    }

    /// Adds a rung, unless the ladder is at its top or good enough. Returns whether it did.
    pub async fn climb(&mut self) -> Result<bool> {
        let level = if self.is_outdated { 0 } else { self.rungs.len() };
        let is_hopeless =
            level >= LEAST_RUNGS && self.mesh.far_share(&self.rungs[level - 1]) > HOPELESS_SHARE;
        let is_wanted = level == 0 || (level < self.limits.rungs && !self.is_settled() && !is_hopeless);
        let rung = if is_wanted && self.can_afford(level) { self.rung(level).await? } else { None };
        let Some(rung) = rung else { return self.check_poles().map(|()| false) };
        self.spent += rung.work;
        self.rungs.truncate(level);
        self.rungs.push(rung);
        self.is_outdated = false;
        // The first rung may be blurred far beyond where the state goes, so the third has a say too if it is still
        // rough.
        let is_rough = self.estimate(0).is_some_and(|estimate| estimate.error > ROUGH * self.scale(0));
        if level == 0 || (level == LEAST_RUNGS - 1 && is_rough) {
            return self.survey(level).await;
        }
        Ok(true)
    }

    async fn rung(&self, level: usize) -> Result<Option<Rung>> {
        let (subject, depth, earlier) = (self.subject, self.depth, self.rungs.last());
        let recipe = Recipe {
            subject,
            fineness: self.fineness(level)?,
            depth,
            // The first rung decides whether the far tails matter, so it must have the cells that they lead to.
            search_depth: if level == 0 { Depth::Full } else { depth },
            earlier,
            budget: self.solving_budget(),
        };
        Rung::where_reachable(self.mesh.grid(level), recipe).await
    }

    /// Starts the ladder again if its latest rung calls for other edges or for longer tails. Returns whether it may go
    /// on.
    async fn survey(&mut self, level: usize) -> Result<bool> {
        let (rung, mut solutions) = (&self.rungs[level], Vec::new());
        for quantity in 0..self.subject.quantities() {
            let Some(solution) = attempt(rung.solve(quantity, self.solving_budget()).await)? else {
                return Ok(level > 0);
            };
            solutions.push(solution);
        }
        let goes_deeper = rung.steps.needs_full_tails(&solutions[0], &rung.shares, TAIL_TOLERANCE);
        let depends_on_start = solutions.iter().any(|solution| solution.depends_on_start());
        let values: Vec<_> = solutions.into_iter().map(|solution| solution.relative_values).collect();
        self.spans = values.iter().map(|values| span(values.iter().copied())).collect();
        self.surveys += 1;
        // Where nothing else moves the state by chance, an optimum would gain from passing between bins of different
        // widths.
        let may_move = (self.subject.moving_draws().next().is_some()
            || matches!(self.subject, Subject::Policy(_)))
            && self.surveys < MAX_SURVEYS
            && self.can_start_again(rung);
        self.is_outdated = may_move && self.mesh.adapt(rung, level, &values, depends_on_start);
        if !self.is_outdated && goes_deeper {
            (self.depth, self.is_outdated) = (Depth::Full, true);
        }
        Ok(true)
    }

    /// Whether the cells are the states themselves, so that nothing is blurred.
    pub fn is_sharp(&self) -> bool {
        self.mesh.dimensions() == 0
    }

    /// Whether the finite model is the model itself, so that rungs differ only in their rules for draws.
    fn quantizes_nothing(&self) -> bool {
        self.mesh.is_fixed() && !matches!(self.subject, Subject::AnyAction(_))
    }

    /// Whether nothing is quantized, and both the start and the step have a property.
    fn has_only(&self, property: fn(&Kernel) -> bool) -> bool {
        self.quantizes_nothing()
            && property(&self.subject.model().start)
            && self.subject.kernel().is_ok_and(property)
    }

    /// Whether nothing is quantized or integrated.
    fn is_exact(&self) -> bool {
        self.has_only(|kernel| kernel.dynamics.draws().iter().all(Draw::is_discrete))
    }

    /// Whether one rung knows its own error, since there is nothing for more to converge in.
    fn needs_one_rung(&self) -> bool {
        self.has_only(Fineness::needs_no_rule)
    }

    /// Whether an unbounded integer can jump beyond all that the ladder knows of.
    pub fn is_jumped_out_of(&self) -> bool {
        self.rungs.last().is_some_and(|top| self.mesh.is_jumped_out_of(top))
    }

    /// Whether an unbounded integer may grow for ever.
    pub fn may_escape(&self) -> bool {
        self.rungs.last().is_none_or(|top| self.mesh.far_share(top) > ESCAPING_SHARE)
    }

    /// Whether every state in bins has normal noise added. Then no barrier or orbit holds the real system either.
    pub fn is_irreducible(&self) -> bool {
        !self.is_sharp() && self.mesh.binned_states().all(|state| self.subject.adds_normal_noise(state))
    }
}

/// A rung that is too large, or that the solver cannot finish, is out of reach. A fault of the model stands.
fn attempt<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind == ErrorKind::Fault => Err(error),
        outcome => Ok(outcome.ok()),
    }
}
