//! The ranks of the matrix, and a corner of it to show.

use serde::{Deserialize, Serialize};

use super::automaton::{Automaton, Edge};
use super::echelon::Echelon;
use super::residue::Residue;
use crate::model::Model;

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
        for Edge { symbol, .. } in &automaton.edges {
            if !symbols.contains(&&symbol[..]) {
                let at = symbols.partition_point(|known| *known < &symbol[..]);
                symbols.insert(at, symbol);
            }
        }
        if symbols.len() > MAX_SYMBOLS {
            return None;
        }
        let showing =
            |symbol: &&[f64]| automaton.edges.iter().filter(|edge| edge.symbol == *symbol).collect();
        let operators: Vec<Vec<&Edge>> = symbols.iter().map(showing).collect();

        let ranks = ranks(&automaton, &operators).await?;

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
        let tests = SHOWN_TESTS.into_iter().filter(|test| test.iter().all(|symbol| *symbol < symbols.len()));
        let mut weights: Vec<f64> = automaton.start.iter().map(|share| share.rounded).collect();
        let mut history = Vec::new();
        let mut rows = Vec::new();
        while history.len() < SHOWN_HISTORIES {
            let chance = |test: &[usize]| {
                after(&operators, &weights, test).iter().sum::<f64>() / weights.iter().sum::<f64>()
            };
            rows.push((spell(&history), tests.clone().map(chance).collect()));
            let likeliest = (0..symbols.len()).max_by(|a, b| chance(&[*a]).total_cmp(&chance(&[*b])))?;
            history.push(likeliest);
            weights = after(&operators, &weights, &[likeliest]);
        }
        Some(Self { ranks, tests: tests.map(spell).collect(), rows })
    }
}

/// What the weights of the states become once a string is observed. `operators` has the edges of each symbol.
fn after(operators: &[Vec<&Edge>], weights: &[f64], string: &[usize]) -> Vec<f64> {
    let mut weights = weights.to_vec();
    for symbol in string {
        let mut next = vec![0.0; weights.len()];
        for edge in &operators[*symbol] {
            next[edge.to] += weights[edge.from] * edge.probability.rounded;
        }
        weights = next;
    }
    weights
}

/// See [`DynamicsMatrix::ranks`]. The matrix is a product: the states' weights after each history, times each test's
/// chance from each state.
async fn ranks(automaton: &Automaton, operators: &[Vec<&Edge>]) -> Option<Vec<u32>> {
    let start = automaton.start.iter().map(|share| share.exact).collect::<Option<Vec<_>>>()?;
    let ones = vec![Residue::ONE; start.len()];
    let forwards = |edge: &Edge| (edge.from, edge.to);
    let backwards = |edge: &Edge| (edge.to, edge.from);
    let histories = independent(start, operators, DynamicsMatrix::LONGEST_HISTORY, forwards).await.concat();
    let mut columns = Echelon::default();
    let mut ranks = Vec::new();
    for tests in independent(ones, operators, DynamicsMatrix::LONGEST_TEST, backwards).await {
        for test in tests {
            let chance = |history: &Vec<Residue>| {
                history.iter().zip(&test).fold(Residue::ZERO, |sum, (a, b)| sum.plus(a.times(*b)))
            };
            columns.admit(histories.iter().map(chance).collect()).await;
        }
        ranks.push(columns.rank() as u32);
    }
    // The first is that of the empty test alone.
    Some(ranks.split_off(1))
}

/// For strings of each length from 0, the vectors that they make of `first` and that earlier ones do not span.
async fn independent(
    first: Vec<Residue>,
    operators: &[Vec<&Edge>],
    longest: usize,
    ends: fn(&Edge) -> (usize, usize),
) -> Vec<Vec<Vec<Residue>>> {
    let mut echelon = Echelon::default();
    let mut levels = vec![vec![first.clone()]];
    echelon.admit(first).await;
    for length in 0..longest {
        let mut level = Vec::new();
        for vector in &levels[length] {
            for edges in operators {
                let mut next = vec![Residue::ZERO; vector.len()];
                for edge in edges {
                    let (from, to) = ends(edge);
                    next[to] = next[to].plus(vector[from].times(edge.probability.exact.unwrap_or_default()));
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
