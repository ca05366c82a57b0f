//! The system-dynamics matrix of a process: the probability of each test, a string of symbols, after each history.
//!
//! A linear predictive state exists just if its rank is finite. Floating point cannot find that rank, so it is
//! taken modulo a prime near 2⁶². A minor that is not 0 there is not 0 as a fraction, so each rank is a proven
//! lower bound. It falls short only if the prime happens to divide every larger minor.

mod automaton;
mod residue;

use automaton::{Automaton, Step};
use residue::Residue;
use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::work;

/// The tests of Figure 4 of Grinberg and Precup, by the numbers of their symbols.
const SHOWN_TESTS: [&[usize]; 5] = [&[0], &[1], &[0, 0], &[0, 1], &[0, 0, 0]];
const SHOWN_HISTORIES: usize = 5;
const MAX_SYMBOLS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DynamicsMatrix {
    /// With tests of up to 1, 2, … symbols.
    pub ranks: Vec<u32>,
    /// A corner of the matrix: some tests, and their probabilities after a likely history of each length.
    pub tests: Vec<String>,
    pub rows: Vec<(String, Vec<f64>)>,
}

impl DynamicsMatrix {
    pub const LONGEST_HISTORY: usize = 48;
    const LONGEST_TEST: usize = 12;

    /// `None` unless the model has observations and no actions, its probabilities are fractions, of `bernoulli`,
    /// `choice` or `categorical` draws, and its first steps reach few states.
    pub async fn new(model: &Model) -> Option<Self> {
        if !model.actions.is_empty() || model.observations.is_empty() {
            return None;
        }
        let model = &model.with_observations_reported().ok()?;
        let automaton = Automaton::new(model, Self::LONGEST_HISTORY + Self::LONGEST_TEST).await?;
        let mut symbols: Vec<&[f64]> = Vec::new();
        for Step { symbol, .. } in &automaton.steps {
            if !symbols.contains(&&symbol[..]) {
                let at = symbols.partition_point(|known| *known < &symbol[..]);
                symbols.insert(at, symbol);
            }
        }
        (symbols.len() <= MAX_SYMBOLS).then_some(())?;
        let showing =
            |symbol: &&[f64]| automaton.steps.iter().filter(|step| step.symbol == *symbol).collect();
        let operators: Vec<Vec<&Step>> = symbols.iter().map(showing).collect();

        // The matrix is a product: states' weights after each history, times each test's chance from each state.
        let start = automaton.start.iter().map(|share| share.exact).collect::<Option<Vec<_>>>()?;
        let ones = vec![Residue::ONE; start.len()];
        let histories =
            independent(start, &operators, Self::LONGEST_HISTORY, |step| (step.from, step.to)).await.concat();
        let (mut columns, mut ranks) = (Echelon::default(), Vec::new());
        for tests in independent(ones, &operators, Self::LONGEST_TEST, |step| (step.to, step.from)).await {
            for test in tests {
                let chance = |history: &Vec<Residue>| {
                    history.iter().zip(&test).fold(Residue::ZERO, |sum, (a, b)| sum.plus(a.times(*b)))
                };
                columns.admit(histories.iter().map(chance).collect()).await;
            }
            ranks.push(columns.0.len() as u32);
        }

        let spell = |string: &[usize]| {
            let show = |at: &usize| {
                model
                    .observations
                    .iter()
                    .zip(symbols[*at])
                    .map(|(of, value)| of.show(*value))
                    .collect::<Vec<_>>()
                    .join("/")
            };
            string.iter().map(show).collect::<Vec<_>>().join(" ")
        };
        let after = |weights: &Vec<f64>, string: &[usize]| {
            string.iter().fold(weights.clone(), |weights, symbol| {
                let mut next = vec![0.0; weights.len()];
                operators[*symbol]
                    .iter()
                    .for_each(|step| next[step.to] += weights[step.from] * step.probability.rounded);
                next
            })
        };
        let tests = SHOWN_TESTS.into_iter().filter(|test| test.iter().all(|symbol| *symbol < symbols.len()));
        let (mut weights, mut history, mut rows): (Vec<f64>, _, _) =
            (automaton.start.iter().map(|share| share.rounded).collect(), Vec::new(), Vec::new());
        while history.len() < SHOWN_HISTORIES {
            let chance =
                |test: &[usize]| after(&weights, test).iter().sum::<f64>() / weights.iter().sum::<f64>();
            rows.push((spell(&history), tests.clone().map(chance).collect()));
            history.push((0..symbols.len()).max_by(|a, b| chance(&[*a]).total_cmp(&chance(&[*b])))?);
            weights = after(&weights, &history[history.len() - 1..]);
        }
        Some(Self { ranks: ranks.split_off(1), tests: tests.map(spell).collect(), rows })
    }
}

/// For strings of each length from 0, the vectors that they make of `first` and that earlier ones do not span.
async fn independent(
    first: Vec<Residue>,
    operators: &[Vec<&Step>],
    longest: usize,
    ends: fn(&Step) -> (usize, usize),
) -> Vec<Vec<Vec<Residue>>> {
    let (mut echelon, mut levels) = (Echelon::default(), vec![vec![first.clone()]]);
    echelon.admit(first).await;
    for length in 0..longest {
        let mut level = Vec::new();
        for vector in &levels[length] {
            for steps in operators {
                let mut next = vec![Residue::ZERO; vector.len()];
                for step in steps {
                    let (from, to) = ends(step);
                    next[to] = next[to].plus(vector[from].times(step.probability.exact.unwrap_or_default()));
                }
                if echelon.admit(next.clone()).await {
                    level.push(next);
                }
            }
        }
        levels.push(level);
    }
    levels
}

/// Independent vectors, each with the place of a 1 at which all later ones have a 0.
#[derive(Default)]
struct Echelon(Vec<(usize, Vec<Residue>)>);

impl Echelon {
    /// Adds a vector, unless it is a combination of the others.
    async fn admit(&mut self, mut vector: Vec<Residue>) -> bool {
        work::spend(30 * vector.len() * self.0.len()).await;
        for (pivot, row) in &self.0 {
            let factor = vector[*pivot];
            vector.iter_mut().zip(row).for_each(|(entry, other)| *entry = entry.minus(factor.times(*other)));
        }
        let pivot = vector.iter().enumerate().find_map(|(at, entry)| Some((at, entry.inverse()?)));
        self.0.extend(pivot.map(|(at, scale)| (at, vector.iter().map(|entry| entry.times(scale)).collect())));
        pivot.is_some()
    }
}
