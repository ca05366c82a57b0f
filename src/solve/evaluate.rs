//! The averages and relative values of any chain, by elimination or by iteration.

use super::chain::Chain;
use super::eliminate::Elimination;
use super::race::{Budget, Race};
use super::refine::by_iteration;
use super::scale::{ACCURACY, ROUNDING};
use super::tree::Tree;
use super::wide::Wide;
use crate::Result;

/// Every vector has an entry for each node of the [`Tree`].
pub struct Evaluation {
    /// Classes whose averages cannot be told apart are given the same one.
    pub averages: Vec<Wide>,
    /// Bounds on the errors of the averages.
    pub errors: Vec<f64>,
    /// The part of those errors that comes from mixing different classes' averages. It is 0 where none are.
    pub blurs: Vec<f64>,
    pub values: Vec<Wide>,
    pub underflowed: bool,
}

impl Evaluation {
    /// The states' values, less the least.
    pub fn relative_values(&self, states: usize) -> Vec<f64> {
        let values = &self.values[..states];
        let least = values
            .iter()
            .fold(values[0], |least, &value| if value.minus(least) < 0.0 { value } else { least });
        values.iter().map(|value| value.minus(least)).collect()
    }
}

/// Evaluates a chain. An iteration starts from `guess`.
pub async fn evaluate(chain: &Chain<'_>, tree: &Tree, guess: &[Wide], race: &mut Race) -> Result<Evaluation> {
    loop {
        let evaluation = match race.attempt(chain)? {
            (true, mut budget) => by_elimination(chain, tree, &mut budget).await,
            (false, budget) => by_iteration(chain, tree, guess, &budget).await,
        };
        match evaluation {
            Some(evaluation) => return Ok(evaluation),
            None => race.fail(),
        }
    }
}

/// Gives one value to class averages that lie within their errors of each other, widening those errors.
pub fn merge(classes: impl Iterator<Item = usize>, averages: &mut [Wide], errors: &mut [f64]) {
    let mut classes: Vec<usize> = classes.collect();
    classes.sort_unstable_by(|&a, &b| averages[a].high.total_cmp(&averages[b].high).then(a.cmp(&b)));
    // The low digits are kept free for the effect of a faint chance of reaching another class.
    classes.iter().for_each(|&class| averages[class].low = 0.0);
    let mut leader = classes[0];
    for &class in &classes[1..] {
        let gap = averages[class].minus(averages[leader]).abs();
        if gap <= errors[class] + errors[leader] {
            averages[class] = averages[leader];
            errors[class] += gap;
        } else {
            leader = class;
        }
    }
}

async fn by_elimination(chain: &Chain<'_>, tree: &Tree, budget: &mut Budget) -> Option<Evaluation> {
    let Elimination { factors, underflowed, .. } = Elimination::new(chain, tree, budget).await?;
    let (nodes, costs) = (tree.node_count(), &chain.costs);
    let zeros = vec![0.0; nodes];
    let gather = async |cost: &(dyn Fn(usize) -> f64 + Sync)| {
        let mut gathered: Vec<f64> = (0..costs.len()).map(cost).collect();
        gathered.resize(nodes, 0.0);
        factors.gather(&mut gathered).await;
        gathered
    };
    let extend = async |averages: &mut [Wide]| match factors.roots[..] {
        [(root, _)] => {
            averages.fill(averages[root]);
            zeros.clone()
        }
        _ => factors.extend(averages, &zeros).await,
    };
    // The second round recovers the digits that a large constant in the costs takes from the first.
    let mut averages = vec![Wide::default(); nodes];
    for _ in 0..2 {
        let excess = gather(&|state| Wide::new(costs[state]).minus(averages[state])).await;
        factors
            .roots
            .iter()
            .for_each(|&(root, time)| averages[root] = averages[root].plus(excess[root] / time));
        extend(&mut averages).await;
    }
    let excess = gather(&|state| Wide::new(costs[state]).minus(averages[state])).await;
    let mut values = vec![Wide::default(); nodes];
    factors.extend(&mut values, &excess).await;
    if factors.roots.len() > 1 {
        // Policy iteration needs each class's level to depend on that class alone: give it mean 0.
        let totals = gather(&|state| values[state].high).await;
        factors.roots.iter().for_each(|&(root, time)| values[root] = Wide::new(-totals[root] / time));
        factors.extend(&mut values, &excess).await;
    }

    let mut errors = gather(&|state| (costs[state] - averages[state].high).abs()).await;
    for &(root, time) in &factors.roots {
        let rounding = ROUNDING + f64::EPSILON * nodes as f64;
        errors[root] = rounding * errors[root] / time + 2.0 * f64::EPSILON * averages[root].high.abs();
    }
    merge(factors.roots.iter().map(|root| root.0), &mut averages, &mut errors);
    let blurs: Vec<f64> = extend(&mut averages).await.iter().map(|spread| ACCURACY * spread).collect();
    let mut errors: Vec<Wide> = errors.into_iter().map(Wide::new).collect();
    extend(&mut errors).await;
    let errors = errors.iter().zip(&blurs).map(|(error, blur)| error.high + blur).collect();
    Some(Evaluation { averages, errors, blurs, values, underflowed })
}
