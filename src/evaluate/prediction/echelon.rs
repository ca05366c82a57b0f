//! Gaussian elimination modulo the prime, one vector at a time.

use super::residue::Residue;
use crate::work;

/// Independent vectors, each with the place of a 1 at which all later ones have a 0.
#[derive(Default)]
pub struct Echelon(Vec<(usize, Vec<Residue>)>);

impl Echelon {
    pub fn rank(&self) -> usize {
        self.0.len()
    }

    /// Adds a vector, unless it is a combination of the others. Returns whether it did.
    pub async fn admit(&mut self, mut vector: Vec<Residue>) -> bool {
        work::spend(30 * vector.len() * self.rank()).await;
        for (pivot, row) in &self.0 {
            let factor = vector[*pivot];
            for (entry, other) in vector.iter_mut().zip(row) {
                *entry = entry.minus(factor.times(*other));
            }
        }
        let first_nonzero = vector.iter().enumerate().find_map(|(at, entry)| Some((at, entry.inverse()?)));
        let Some((pivot, scale)) = first_nonzero else { return false };
        self.0.push((pivot, vector.iter().map(|entry| entry.times(scale)).collect()));
        true
    }
}
