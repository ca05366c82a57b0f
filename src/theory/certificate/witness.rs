//! The search for relative values h that prove a good bound. Any h proves some bound, so nothing here has to be
//! exact but [`Witness::new`].

use super::cover::Minima;
use super::relaxation::Relaxation;
use crate::model::Interval;
use crate::solve::{FiniteModel, Options, occupancy, optimise};
use crate::work;

/// The most steps of policy iteration, and then of value iteration.
const POLICY_STEPS: usize = 8;
const VALUE_STEPS: usize = 20;
/// The share of a full step that an iteration takes, so that a periodic chain settles too.
const STEP: f64 = 0.9;
/// A chain with more entries than this is only smoothed: coarser rounds have found what is slow to settle.
const MAX_SOLVED_ENTRIES: usize = 8_000;
/// The most work that solving one may take.
const MAX_SOLVING_WORK: u64 = 200_000_000;
/// The fewest and the most sweeps that smoothing one takes, whatever the work allows.
const LEAST_SWEEPS: u64 = 10;
const MAX_SWEEPS: u64 = 300;
/// The search ends when it could gain no more than this share of what the cells and pieces lose, plus this share of
/// the bound, which allows for rounding where they lose nothing.
const TOLERANCE: f64 = 0.03;
const ROUNDING: f64 = 1e-11;
/// A cell whose average is dearer than the least is charged the difference for so many steps, so that the next chain
/// leaves it if it can.
const PENALTY_STEPS: f64 = 1e3;
/// Values past this are of no use, since sums of them might overflow.
const MAX_VALUE: f64 = 1e150;

pub struct Witness {
    pub values: Vec<f64>,
    /// Proven to be at most Th − h, at every state.
    pub bound: f64,
    /// For each pair, a lower bound on c + P·h − h; for each cell, the pair at which that is least.
    pub gains: Vec<f64>,
    pub chosen: Vec<usize>,
    /// For each cell, how far apart the bounds on c + P·h are for its chosen pair.
    pub looseness: Vec<f64>,
}

impl Witness {
    async fn new(relaxation: &Relaxation, values: Vec<f64>) -> Self {
        let negated: Vec<f64> = values.iter().map(|value| -value).collect();
        let minima = Minima::new(&relaxation.cover, &values);
        let maxima = Minima::new(&relaxation.cover, &negated);
        let (mut gains, mut chosen, mut looseness) = (Vec::new(), Vec::new(), Vec::new());
        let mut bound = f64::INFINITY;
        for (cell, value) in values.iter().enumerate() {
            let mut best = gains.len();
            for pair in relaxation.pairs(cell) {
                let gain = relaxation.pairs[pair].cost + relaxation.least_next(pair, &minima)
                    - Interval::from(*value);
                gains.push(gain.low);
                best = if gain.low < gains[best] { pair } else { best };
                work::spend(relaxation.effort(pair)).await;
            }
            let most = relaxation.pairs[best].cost.high - relaxation.least_next(best, &maxima).low - value;
            looseness.push((most - gains[best]).max(0.0));
            chosen.push(best);
            bound = if gains[best] < bound { gains[best] } else { bound };
        }
        Self { values, bound, gains, chosen, looseness }
    }

    /// The best witness that policy iteration and then value iteration find from a guess, and the long-run share
    /// of each cell in the relaxed model. `known` has the shares of a coarser round. A chain that mixes slowly
    /// would use every step in vain, so the steps are paid for from `work_left`, and only the first is free.
    pub async fn search(
        relaxation: &Relaxation,
        guess: Vec<f64>,
        known: Option<Vec<f64>>,
        work_left: &mut u64,
    ) -> (Self, Vec<f64>) {
        let (cells, is_first) = (guess.len(), known.is_none());
        let mut shares = known.unwrap_or_else(|| vec![1.0 / cells as f64; cells]);
        let mut best = Self::new(relaxation, guess).await;
        // The witness of the last step, where that is not the best.
        let mut latest: Option<Self> = None;
        // No witness proves more than the least average of any chain.
        let mut ceiling = f64::INFINITY;
        let is_enough = |best: &Self, ceiling: f64, shares: &[f64]| {
            ceiling - best.bound <= TOLERANCE * best.mean_looseness(shares) + ROUNDING * best.bound.abs()
        };
        let pass = relaxation.pass_work();
        let mut pay = |passes: u64| {
            let can_pay = passes * pass <= *work_left;
            if can_pay {
                *work_left -= passes * pass;
            }
            can_pay
        };
        for step in 0..POLICY_STEPS {
            if step > 0 && !pay(3) {
                break;
            }
            let last = latest.as_ref().unwrap_or(&best);
            let chain = relaxation.chain(&last.chosen, &Minima::new(&relaxation.cover, &last.values)).await;
            let evaluation = if is_first || chain.entry_count() <= MAX_SOLVED_ENTRIES {
                work::within(MAX_SOLVING_WORK, solve(&chain, &last.values))
                    .await
                    .and_then(|(values, _)| values)
            } else {
                let tolerance = TOLERANCE / 4.0 * best.mean_looseness(&shares);
                Some(smooth(&chain, &last.values, &shares, tolerance, relaxation.work / 3).await)
            };
            let Some(ChainValues { values, average, shares: visits }) = evaluation else { break };
            ceiling = ceiling.min(average);
            shares = visits;
            let next = Self::new(relaxation, values).await;
            if next.bound > best.bound {
                best = next;
                latest = None;
            } else {
                latest = Some(next);
            }
            if is_enough(&best, ceiling, &shares) {
                return (best, shares);
            }
        }
        for _ in 0..VALUE_STEPS {
            if !pay(1) {
                break;
            }
            let step = |(value, pair): (&f64, &usize)| value + STEP * (best.gains[*pair] - best.bound);
            let next = Self::new(relaxation, best.values.iter().zip(&best.chosen).map(step).collect()).await;
            if next.bound < best.bound || is_enough(&best, ceiling, &shares) {
                break;
            }
            best = next;
        }
        (best, shares)
    }

    pub fn mean_looseness(&self, shares: &[f64]) -> f64 {
        self.looseness.iter().zip(shares).map(|(looseness, share)| looseness * share).sum()
    }
}

/// What a chain suggests.
struct ChainValues {
    values: Vec<f64>,
    /// Its least average, or more.
    average: f64,
    shares: Vec<f64>,
}

/// Solves a chain. The shares are those from where its average is least.
async fn solve(chain: &FiniteModel, guess: &[f64]) -> Option<ChainValues> {
    let solution = optimise(chain, Options { guess: Some(guess), ..Options::default() }).await.ok()?;
    let averages = &solution.averages;
    let cheapest =
        (0..averages.len()).fold(0, |best, cell| if averages[cell] < averages[best] { cell } else { best });
    let start: Vec<f64> = (0..averages.len()).map(|cell| f64::from(cell == cheapest)).collect();
    let shares = occupancy(chain, &solution.policy, &start).await.ok()?;
    let penalised = |(value, average): (&f64, &f64)| value + PENALTY_STEPS * (average - averages[cheapest]);
    let values: Vec<f64> = solution.relative_values.iter().zip(averages).map(penalised).collect();
    let is_usable = values.iter().all(|value| value.abs() < MAX_VALUE);
    is_usable.then(|| ChainValues { values, average: averages[cheapest], shares })
}

/// Moves values and shares towards a chain's own, until c + P·h − h is level to `tolerance` or the work is spent.
async fn smooth(
    chain: &FiniteModel,
    values: &[f64],
    shares: &[f64],
    tolerance: f64,
    work: u64,
) -> ChainValues {
    let mut values = values.to_vec();
    let mut shares = shares.to_vec();
    let mut average = f64::INFINITY;
    for _ in 0..(work / (4 * chain.entry_count() as u64)).clamp(LEAST_SWEEPS, MAX_SWEEPS) {
        let mut moved: Vec<f64> = shares.iter().map(|share| (1.0 - STEP) * share).collect();
        let mut gains = Vec::with_capacity(values.len());
        for (cell, share) in shares.iter().enumerate() {
            let mut gain = chain.costs()[cell];
            for (next, probability) in chain.row(cell).singles() {
                gain += probability * (values[next] - values[cell]);
                moved[next] += STEP * share * probability;
            }
            gains.push(gain);
        }
        let least = gains.iter().copied().fold(f64::INFINITY, f64::min);
        average = gains.iter().copied().fold(least, f64::max);
        for (value, gain) in values.iter_mut().zip(&gains) {
            *value += STEP * (gain - least);
        }
        shares = moved;
        work::spend(4 * chain.entry_count()).await;
        if average - least <= tolerance {
            break;
        }
    }
    ChainValues { values, average, shares }
}
