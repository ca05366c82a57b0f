//! Sets the answer of grids against a simulation, which shares only the tape with them.
//!
//! Each can mislead. A grid blurs each state over its bin, which can carry the chain off an orbit, over a barrier or
//! out of a trap that holds the real system for ever. Runs miss rare steps, and may be too short to forget their start.
//! The chain on the grid says how far runs can be off for those reasons, and whether its own mixing is owed to
//! blurring.

use super::Effort;
use super::interpolant::{Gauge, Values};
use super::ladder::{Ladder, Mixing};
use super::scope::Scope;
use super::simulation::{CONTRADICTION, Gauging, Observed, RUNS, Simulated};
use crate::Result;
use crate::simulate::{BLOCK, System};
use crate::statistics::Estimate;

/// The steps of each run in a first check.
const QUICK_STEPS: usize = 256;
/// Runs may well miss altogether what is expected so many times in all their steps.
const UNSEEN_EVENTS: f64 = 4.0;
/// Half a 95% interval, in standard errors.
const STANDARD_ERRORS: f64 = 2.0;
/// Gauging may take this share of the work of a ladder.
const GAUGING_SHARE: f64 = 0.6;
/// Short runs suffice if what they may miss is below this share of an average.
const TELLING: f64 = 0.1;
/// An error below this share of an average is not worth replacing by that of runs.
const PLENTY: f64 = 1e-7;

/// One answer from the two methods.
#[derive(Clone, Copy)]
pub struct Checked {
    pub estimate: Estimate,
    /// What runs like these may be off by without showing it.
    pub unseen: f64,
}

/// The first few averages of a system, in the order of [`Ladder::estimate`], with the runs that checked them.
pub async fn cross_check(
    ladder: &Ladder<'_>,
    system: &System,
    quantities: usize,
    effort: Effort,
    seed: u64,
    values: Option<&Values>,
) -> Result<(Vec<Checked>, Simulated)> {
    let mut chains = Vec::new();
    for quantity in 0..quantities {
        chains.push(ladder.mixing(quantity, None).await?);
    }
    // A chain that is too rough for the cost is no witness for a report.
    let is_steady = chains[0].is_some_and(|chain| chain.is_steady);
    chains.iter_mut().flatten().for_each(|chain| chain.is_steady &= is_steady);
    let evidence = |simulated: &Simulated| -> Vec<Evidence<'_>> {
        let one = |(quantity, &chain): (usize, _)| Evidence {
            grids: ladder.estimate(quantity),
            observed: simulated.observed[quantity],
            steps: simulated.steps,
            scope: Scope::of(system, quantity, simulated, ladder.may_escape()),
            extrapolated: ladder.extrapolated(quantity),
            has_random_start: !system.model.start.dynamics.draws().is_empty(),
            ladder,
            chain,
        };
        chains.iter().enumerate().map(one).collect()
    };
    let mut gauged_chain = None;
    if let Some(values) = values {
        let mut gauge = Gauge::new(&system.kernel, values, seed);
        gauged_chain = ladder.mixing(0, Some(&mut |inputs| gauge.measure(inputs))).await?;
    }
    let gauging = |every: usize| values.map(|values| Gauging { values, every });
    let mut simulated = Simulated::new(system, seed, QUICK_STEPS, gauging(BLOCK)).await?;
    if !evidence(&simulated).iter().all(|quick| quick.is_final(effort.simulation_steps() as f64)) {
        let memory = gauged_chain.map_or(0.0, |chain| chain.memory);
        let (steps, every) = length(&simulated, values, memory, effort);
        simulated = Simulated::new(system, seed, steps, gauging(every)).await?;
    }
    let mut all = evidence(&simulated);
    let mut checked: Vec<Checked> = all.iter().map(Evidence::verdict).collect();
    if let Some((observed, _)) = simulated.gauged {
        // The gauged cost is another quantity with the same average, and is judged as any other is.
        let plain = all.swap_remove(0);
        let gauged = Evidence { observed, chain: gauged_chain, ..plain }.verdict().estimate;
        let is_consistent = plain.observed.contradiction(gauged) <= gauged.error + checked[0].unseen;
        if gauged.error < checked[0].estimate.error && is_consistent {
            checked[0].estimate = gauged;
        }
    }
    Ok((checked, simulated))
}

/// The steps of each run, and how many of them one is gauged in. Quick runs show what the values' own precision takes,
/// and the gauged cost's `memory` of the start must fall below it too.
fn length(quick: &Simulated, values: Option<&Values>, memory: f64, effort: Effort) -> (usize, usize) {
    let usual = effort.simulation_steps();
    let Some((values, (observed, work))) = values.zip(quick.gauged) else { return (usual, BLOCK) };
    let least = ((2.0 * memory / values.precision) as usize).clamp(usual / 2, 2 * usual);
    let shortfall = observed.average.error / values.precision;
    let affordable = GAUGING_SHARE * effort.limits().work as f64 / (work * RUNS as f64);
    let gauged = (shortfall * shortfall * (QUICK_STEPS / BLOCK) as f64).min(affordable) as usize;
    let every = (least / gauged.max(1)).next_power_of_two().min(2 * least / QUICK_STEPS).next_power_of_two();
    ((every * gauged).clamp(least, least.max(usual)), every)
}

/// All that is known of one quantity.
struct Evidence<'a> {
    ladder: &'a Ladder<'a>,
    grids: Option<Estimate>,
    chain: Option<Mixing>,
    observed: Observed,
    /// The steps of each run.
    steps: f64,
    scope: Scope,
    has_random_start: bool,
    /// See [`Ladder::extrapolated`].
    extrapolated: f64,
}

impl Evidence<'_> {
    /// Whether the grids' answer stands, and runs of so many steps could not improve on it.
    fn is_final(&self, steps: f64) -> bool {
        let attainable = (self.observed.average.error * (self.steps / steps).sqrt()).max(self.unseen(steps));
        let is_best = |grids: Estimate| grids.error <= attainable.max(PLENTY * grids.value.abs());
        // A check that would pass almost any answer is no check.
        let is_telling = |grids: Estimate| self.unseen(self.steps) <= TELLING * grids.value.abs();
        let is_random = self.ladder.is_sharp() || self.observed.runs > 1.0;
        is_random
            && self.grids.is_some_and(|grids| is_best(grids) && is_telling(grids))
            && Some(self.verdict().estimate) == self.grids
    }

    /// What runs of so many steps may be off by, for rare steps and for their start.
    fn unseen(&self, steps: f64) -> f64 {
        let by_chain = |Mixing { deviation, spread, memory, .. }: Mixing| {
            let noise = deviation / (steps * self.observed.runs).sqrt() + spread / (RUNS as f64).sqrt();
            STANDARD_ERRORS * noise + 2.0 * memory / steps
        };
        let by_formulas = self.by_formulas(steps);
        let unseen = match self.chain {
            Some(chain) if chain.is_steady && self.grids.is_some() => by_chain(chain),
            _ if self.observed.is_moving || (self.ladder.is_jumped_out_of() && !self.ladder.may_escape()) => {
                self.scope.range
            }
            Some(chain) if self.grids.is_none() && !self.ladder.may_escape() => by_chain(chain) + by_formulas,
            _ => by_formulas,
        };
        self.scope.cap(unseen + self.extrapolated)
    }

    /// What steps that are too rare to have been met can add, and what the future can.
    fn by_formulas(&self, steps: f64) -> f64 {
        // A rare start may decide a whole run, and so may a rare step where the real system has no way back.
        let has_no_way_back = self.chain.is_some_and(|chain| chain.is_growing)
            && self.ladder.subject.moving_draws().next().is_some();
        let is_decided_once = (self.has_random_start || has_no_way_back) && !self.ladder.is_irreducible();
        let chances = if is_decided_once { 1.0 } else { steps };
        self.scope.visited * UNSEEN_EVENTS / (chances * RUNS as f64) + self.scope.ahead
    }

    fn verdict(&self) -> Checked {
        let (mut unseen, observed) = (self.unseen(self.steps), self.observed);
        let runs = Estimate { error: observed.average.error.max(unseen), ..observed.average };
        let Some(grids) = self.grids else { return Checked { estimate: runs, unseen } };
        let (gap, is_steady) =
            ((grids.value - runs.value).abs(), self.chain.is_some_and(|chain| chain.is_steady));
        let is_contradicted = gap > grids.error + CONTRADICTION * runs.error;

        let estimate = if observed.is_moving && observed.drift > CONTRADICTION * (unseen + grids.error) {
            // The runs are on their way somewhere, which the grids know nothing of.
            unseen = self.scope.range.max(gap);
            Estimate { error: unseen, ..runs }
        } else if is_steady && !is_contradicted {
            if runs.error < grids.error && grids.error > PLENTY * grids.value.abs() { runs } else { grids }
        } else if is_steady && self.ladder.subject.has_noise() {
            // The runs are long enough, and noise keeps them from being caught by rounding. The chain is not theirs.
            unseen = self.by_formulas(self.steps) + self.extrapolated;
            Estimate { error: observed.average.error.max(unseen), ..runs }
        } else if is_contradicted && !is_steady && self.ladder.is_irreducible() {
            // The runs are stuck behind a barrier that the real system crosses in the end.
            unseen = self.scope.range.max(gap);
            grids
        } else {
            // Neither method can vouch for the other, so the error covers both.
            unseen = unseen.max(gap + if gap > grids.error { grids.error } else { 0.0 });
            Estimate { error: runs.error.max(unseen), ..runs }
        };
        Checked { estimate: Estimate { error: self.scope.cap(estimate.error), ..estimate }, unseen }
    }
}
