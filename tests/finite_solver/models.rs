//! Families of models.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Dense = Vec<Vec<(f64, Vec<f64>)>>;

pub fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// A small model with few successors and few distinct costs, so that cycles, islands and ties are common.
/// Some moves are made `faint` times as likely as the rest.
pub fn small(seed: u64, faint: f64) -> Dense {
    let mut random = random(seed);
    let states = random.random_range(1..=6);
    let (most_successors, whole_costs) = (random.random_range(1..=3), random.random_bool(0.6));
    let mut model = vec![Vec::new(); states];
    for (state, actions) in model.iter_mut().enumerate() {
        let is_absorbing = random.random_bool(0.2);
        for _ in 0..random.random_range(1..=3) {
            let mut row = vec![0.0; states];
            for successor in 0..random.random_range(1..=most_successors) {
                let next = if is_absorbing { state } else { random.random_range(0..states) };
                let weight = if successor > 0 && random.random_bool(0.5) { faint } else { 1.0 };
                row[next] += weight * f64::from(random.random_range(1..=3));
            }
            let total: f64 = row.iter().sum();
            let cost = if whole_costs { f64::from(random.random_range(-1..=2)) } else { random.random() };
            actions.push((cost, row.iter().map(|weight| weight / total).collect()));
        }
    }
    model
}
