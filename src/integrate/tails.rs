//! Follows the tails of draws for as long as they matter to a mean, and refuses a quantity that has none.
//!
//! A quantity that grows like a power of its draws owes nothing to what is usually cut off. One that may soar is
//! integrated ever deeper into the tails, row by row, until a further step adds nothing. If it passes the limit
//! of 1e100 first, the steps are extrapolated as a geometric series, or else show that there is no mean.

use super::branch::Role;
use super::mean::{Mean, Means};
use super::points::Points;
use super::{Task, bits, mask};
use crate::Result;
use crate::model::Draw;

/// Beyond this, probabilities underflow.
const MAX_DEPTH: u32 = 24;
/// Steps that shrink by less than this are taken not to.
const SLOWEST: f64 = 0.999;

/// The means of a block of rows.
pub struct TailMeans<'a> {
    task: Task<'a>,
    means: Means<'a>,
    /// A draw that is averaged can cancel what has no mean, as in `normal(0, 1)/normal(0, 1)`, and a quadrature
    /// rule can miss it. So each draw that may soar is also traced with the others held.
    audits: Vec<Audit<'a>>,
    may_soar: bool,
    /// Row by row, each quantity.
    found: Vec<Mean>,
}

struct Audit<'a> {
    traced: Means<'a>,
    /// The same by its quadrature rule, if the real integral may have to use that.
    listed: Option<Means<'a>>,
}

impl<'a> TailMeans<'a> {
    pub fn new(task: Task<'a>) -> Self {
        let (draws, outputs) = (task.kernel.dynamics.draws(), mask(task.quantities()));
        let roles: Vec<Role> =
            draws.iter().map(|draw| Role::of(draw, draw.influence.nonlinear & outputs)).collect();
        let means = Means::new(task, roles.clone());
        let can_be_held = |at: usize| roles[at] != Role::Listed && draws[at].influence.total & outputs != 0;
        let alone = |draw: usize, role: Role| {
            let others = |at: usize| if can_be_held(at) { Role::Held } else { roles[at] };
            Means::new(task, (0..draws.len()).map(|at| if at == draw { role } else { others(at) }).collect())
        };
        let audit = |draw: usize| {
            let may_be_listed = means.branches.contenders().skip(1).any(|other| other == draw);
            Audit {
                traced: alone(draw, roles[draw]),
                listed: may_be_listed.then(|| alone(draw, Role::Listed)),
            }
        };
        let soaring = task.soaring(outputs);
        let has_company = |draw: &usize| (0..draws.len()).any(|at| at != *draw && can_be_held(at));
        let audits = bits(soaring).filter(has_company).map(audit).collect();
        Self { task, means, audits, may_soar: soaring != 0, found: Vec::new() }
    }

    pub fn of_row(&self, row: usize) -> &[Mean] {
        let count = self.task.quantities().len();
        &self.found[row * count..][..count]
    }

    /// Returns the work done.
    pub fn run(&mut self, points: &Points<'_>, rows: usize) -> Result<usize> {
        let Self { task, found, .. } = self;
        let all = 0..points.all.len();
        found.resize(rows * task.quantities().len(), Mean::default());
        if !self.may_soar {
            return self.means.run(points, all, 0, found);
        }
        let mut work = follow(task, &mut self.means, points, found)?;
        for Audit { traced, listed } in &mut self.audits {
            let (mut truly, mut roughly) = (found.clone(), found.clone());
            work += follow(task, traced, points, &mut truly)?;
            if let Some(listed) = listed {
                work += follow(task, listed, points, &mut roughly)?;
                for ((mean, truly), roughly) in found.iter_mut().zip(truly).zip(roughly) {
                    mean.doubt += 2.0 * (truly.value - roughly.value).abs() + truly.doubt;
                }
            }
        }
        Ok(work)
    }
}

/// Finds the means of all rows, each as deep as it needs.
fn follow(task: &Task<'_>, means: &mut Means<'_>, points: &Points<'_>, found: &mut [Mean]) -> Result<usize> {
    let mut work = means.run(points, 0..points.all.len(), 0, found)?;
    let outputs = mask(task.quantities());
    let is_exact =
        |draw: &Draw| draw.is_discrete() || !draw.is_parameter && draw.influence.nonlinear & outputs == 0;
    let is_exact = task.kernel.dynamics.draws().iter().all(is_exact);
    let tolerance = if is_exact { 1e-13 } else { 8.0 * task.tolerance() };
    for (row, found) in found.chunks_mut(task.quantities().len()).enumerate() {
        if found.iter().all(|mean| mean.fringe <= tolerance * mean.size) {
            found.iter_mut().for_each(|mean| mean.doubt += mean.fringe);
            continue;
        }
        let (mut series, some) =
            (found.iter().map(|mean| Series(vec![*mean])).collect::<Vec<_>>(), points.of_row(row));
        for depth in 1..=MAX_DEPTH {
            // So far out a fault is not the model's, but only the end of what can be seen.
            let Ok(more) = means.run(points, some.clone(), depth, found) else { break };
            work += more;
            series.iter_mut().zip(&*found).for_each(|(series, mean)| series.0.push(*mean));
            if series.iter().all(|series| series.settled(tolerance).is_some()) {
                break;
            }
        }
        for ((output, mean), series) in task.quantities().zip(found).zip(series) {
            // What passes for exact must be.
            let is_good = |mean: &Mean| mean.doubt <= if is_exact { 1e-9 } else { 0.5 } * mean.size;
            let limit = series.settled(tolerance).or_else(|| series.extrapolated()).filter(is_good);
            let cause = "ever rarer draws keep adding to it, as far as their tail can be followed";
            *mean = limit.ok_or_else(|| task.without_mean(output, points, some.start, cause))?;
        }
    }
    Ok(work)
}

/// A mean at each depth so far.
struct Series(Vec<Mean>);

impl Series {
    /// What a part of the mean gained with a step of depth, counting back from the last.
    fn step(&self, back: usize, part: fn(&Mean) -> f64) -> Option<f64> {
        let at = self.0.len().checked_sub(back + 2)?;
        Some(part(&self.0[at + 1]) - part(&self.0[at]))
    }

    /// What would follow a step if they all shrank as it did.
    fn rest(&self, back: usize, part: fn(&Mean) -> f64) -> Option<f64> {
        let step = self.step(back, part)?;
        let ratio = step / self.step(back + 1, part)?;
        if step == 0.0 { Some(0.0) } else { (ratio.abs() < SLOWEST).then(|| step * ratio / (1.0 - ratio)) }
    }

    /// The last mean, if what is left is within the tolerance.
    fn settled(&self, tolerance: f64) -> Option<Mean> {
        let last = self.0[self.0.len() - 1];
        let step = self.step(0, |mean| mean.size)?.abs();
        let left = self.rest(0, |mean| mean.size).map_or(step, |rest| 2.0 * rest.abs()).min(step);
        (left <= tolerance * last.size).then_some(Mean { doubt: last.doubt + left, ..last })
    }

    /// The best that can be said where no further depth is within reach.
    fn extrapolated(&self) -> Option<Mean> {
        let last = self.0[self.0.len() - 1];
        if self.0.len() == 1 {
            // A fringe starts a thousand times as likely as what is cut off, or a million times among outcomes.
            return (last.fringe < 1e-4 * last.size)
                .then_some(Mean { doubt: last.doubt + 1e-5 * last.fringe, ..last });
        }
        self.rest(0, |mean| mean.size)?;
        let (rest, step) = (self.rest(0, |mean| mean.value)?, self.step(0, |mean| mean.value)?);
        let revision = self.rest(1, |mean| mean.value).map_or(rest, |foretold| step + rest - foretold);
        // Revisions may go on for as many steps as the rest is worth.
        let steps = if step == 0.0 { 0.0 } else { (rest / step).abs() };
        Some(Mean {
            value: last.value + rest,
            doubt: last.doubt + 2.0 * revision.abs() * (1.0 + steps),
            ..last
        })
    }
}
