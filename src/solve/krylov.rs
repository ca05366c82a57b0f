//! A chain's linear equations by restarted GMRES (Saad and Schultz), scaled by the diagonal.

use super::classes::TRANSIENT;
use super::matrix::Matrix;
use super::product::Product;
use super::race::Budget;
use super::vector::{add, dot};
use super::wide::magnitude;
use crate::extremes::greater;
use crate::work;

/// Marks a state that takes no part in the equations.
pub const FIXED: u32 = TRANSIENT - 1;
/// How many times a solution is corrected before the iteration is given up.
pub const MOST_ROUNDS: usize = 12;
/// A cycle restarts at a multiple of this length, once it has made progress.
const CYCLE: usize = 16;
/// Limits on the basis: in vectors, and in numbers.
const MOST_VECTORS: usize = 512;
const MOST_NUMBERS: usize = 30_000_000;

/// The equations (I − P)·x + damping·x + average = b, with one unknown average for each class.
pub struct System<'a> {
    matrix: &'a Matrix<'a>,
    /// For each state: a class, [`TRANSIENT`] for none, or [`FIXED`].
    roles: Vec<u32>,
    /// The number of states in each class.
    sizes: Vec<f64>,
    /// The inverse of the diagonal, within limits.
    scales: Vec<f64>,
    ones: Vec<f64>,
    product: Product<'a>,
    scaled: Vec<f64>,
    pub damping: f64,
    /// Whether P acts on distributions instead of values.
    pub transposed: bool,
}

pub struct Correction {
    pub values: Vec<f64>,
    pub averages: Vec<f64>,
    /// The part of the residual that remains.
    pub remainder: f64,
    pub converged: bool,
}

impl<'a> System<'a> {
    pub async fn new(matrix: &'a Matrix<'a>, roles: Vec<u32>) -> Self {
        let (mut sizes, mut scales) = (Vec::new(), matrix.stays().await);
        for (scale, &role) in scales.iter_mut().zip(&roles) {
            *scale = if role == FIXED { 0.0 } else { 1.0 / greater(1.0 - *scale, 0.01) };
            if role < FIXED {
                sizes.resize(sizes.len().max(role as usize + 1), 0.0);
                sizes[role as usize] += 1.0;
            }
        }
        let (product, scaled) = (Product::new(matrix.model), vec![0.0; roles.len()]);
        Self {
            matrix,
            roles,
            sizes,
            ones: vec![1.0; scales.len()],
            scales,
            product,
            scaled,
            damping: 0.0,
            transposed: false,
        }
    }

    /// A vector of unknowns stands for its scaled self as x, and for its mean over each class as the average.
    fn unpack(&mut self, unknowns: &[f64]) -> Vec<f64> {
        for ((scaled, unknown), scale) in self.scaled.iter_mut().zip(unknowns).zip(&self.scales) {
            *scaled = unknown * scale;
        }
        let mut averages = vec![0.0; self.sizes.len()];
        if let [average] = &mut averages[..] {
            *average = dot(unknowns, &self.ones);
        } else {
            for (&role, unknown) in self.roles.iter().zip(unknowns) {
                averages.get_mut(role as usize).into_iter().for_each(|average| *average += unknown);
            }
        }
        averages.iter_mut().zip(&self.sizes).for_each(|(average, size)| *average /= size);
        averages
    }

    async fn apply(&mut self, unknowns: &[f64]) -> Vec<f64> {
        let averages = self.unpack(unknowns);
        let mut image = vec![0.0; unknowns.len()];
        if self.transposed {
            self.matrix.add_inflows(&self.scaled, &mut image).await;
        } else {
            self.matrix.add_drifts(&mut self.product, &self.scaled, &mut image).await;
        }
        for ((image, &role), value) in image.iter_mut().zip(&self.roles).zip(&self.scaled) {
            let average = averages.get(role as usize).unwrap_or(&0.0);
            *image = if role == FIXED { 0.0 } else { self.damping * value + average - *image };
        }
        image
    }

    /// Iterates until the residual has shrunk by the factor `goal`, or the budget is used up.
    pub async fn solve(&mut self, mut target: Vec<f64>, goal: f64, mut budget: Budget) -> Correction {
        // Squares of very large or very small costs would leave the range of floating point.
        let unit = magnitude(target.iter().copied()).max(f64::MIN_POSITIVE);
        target.iter_mut().for_each(|entry| *entry /= unit);
        let initial = dot(&target, &target).sqrt();
        let (mut unknowns, mut residual) = (vec![0.0; target.len()], target.clone());
        let mut left = initial;
        while left > goal * initial {
            left = self.cycle(residual, goal * initial, &mut unknowns, &mut budget).await;
            if left <= goal * initial || budget.afford(1).is_none() {
                break;
            }
            residual = self.apply(&unknowns).await;
            residual.iter_mut().zip(&target).for_each(|(entry, target)| *entry = target - *entry);
        }
        unknowns.iter_mut().for_each(|unknown| *unknown *= unit);
        let averages = self.unpack(&unknowns);
        let remainder = if dot(&self.scales, &unknowns).is_finite() { left / initial.max(1.0) } else { 1.0 };
        Correction { values: self.scaled.clone(), averages, remainder, converged: remainder <= goal }
    }

    /// Improves the unknowns within one Krylov space, and returns the norm of the residual that is left.
    async fn cycle(
        &mut self,
        mut next: Vec<f64>,
        goal: f64,
        unknowns: &mut [f64],
        budget: &mut Budget,
    ) -> f64 {
        let count = next.len();
        let most = (MOST_NUMBERS / count).clamp(CYCLE, MOST_VECTORS);
        let initial = dot(&next, &next).sqrt();
        let (mut norm, mut left) = (initial, initial);
        let (mut basis, mut triangle) = (Vec::<Vec<f64>>::new(), Vec::<Vec<f64>>::new());
        let (mut rotations, mut weights) = (Vec::<(f64, f64)>::new(), Vec::new());
        while left.abs() > goal && basis.len() < most {
            let inverse = 1.0 / norm;
            next.iter_mut().for_each(|entry| *entry *= inverse);
            let image = self.apply(&next).await;
            basis.push(std::mem::replace(&mut next, image));
            let mut column = Vec::with_capacity(basis.len());
            for vector in &basis {
                let overlap = dot(vector, &next);
                add(&mut next, -overlap, vector, 0.0);
                column.push(overlap);
                budget.spend(count).await;
            }
            norm = dot(&next, &next).sqrt();
            for (row, (cos, sin)) in rotations.iter().enumerate() {
                let (upper, lower) = (column[row], column[row + 1]);
                (column[row], column[row + 1]) = (cos * upper + sin * lower, cos * lower - sin * upper);
            }
            let last = &mut column[rotations.len()];
            let diagonal = (*last * *last + norm * norm).sqrt();
            let is_spent = budget.spend(self.matrix.entry_count() + 15 * count).await.is_none();
            if diagonal.is_nan() || diagonal == 0.0 {
                break;
            }
            let (cos, sin) = (std::mem::replace(last, diagonal) / diagonal, norm / diagonal);
            rotations.push((cos, sin));
            triangle.push(column);
            weights.push(cos * left);
            left *= -sin;
            // A restart forgets the slow modes that have been found, so it waits for real progress.
            let is_costly = basis.len() % CYCLE == 0 && basis.len() * count > self.matrix.entry_count();
            if is_spent || (is_costly && left.abs() < 1e-3 * initial) {
                break;
            }
        }
        for (index, column) in triangle.iter().enumerate().rev() {
            let weight = weights[index] / column[index];
            add(&mut weights[..index], -weight, column, 0.0);
            add(unknowns, weight, &basis[index], 0.0);
            work::spend(count).await;
        }
        left.abs()
    }
}
