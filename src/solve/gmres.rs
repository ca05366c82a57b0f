//! A chain's linear equations by restarted GMRES (Saad and Schultz). They are scaled by the diagonal, and
//! preconditioned by [`Sweeps`] once that proves too little.
//!
//! I − P is singular, with one null vector for each recurrent class. Each class's average is an extra unknown that
//! takes that vector's place, so the system has one solution.

use super::budget::Budget;
use super::classes::TRANSIENT;
use super::matrix::TransitionMatrix;
use super::prefix_sums::PrefixSums;
use super::sweeps::Sweeps;
use super::vector::{add, dot, magnitude};

use crate::extremes::greater;
use crate::work;

/// Marks a state that takes no part in the equations.
pub const FIXED: u32 = TRANSIENT - 1;
/// How many times a solution is corrected before the iteration is given up.
pub const MOST_ROUNDS: usize = 12;
/// A cycle restarts at a multiple of this length, once it has made progress.
const CYCLE: usize = 16;
/// That progress: what the residual must have been multiplied by. An earlier restart saves work on each step, and
/// takes more steps.
const RESTART_REDUCTION: f64 = 1e-3;
/// Sweeps are brought in once that many steps leave more than this part of the residual.
const SLOW_REDUCTION: f64 = 0.1;
/// The least diagonal entry that is scaled by, so that a state which hardly moves does not get a huge weight.
const LEAST_DIAGONAL: f64 = 0.01;
/// The same with sweeps, which carry a change past a state only as far as its diagonal entry is true.
const LEAST_SWEPT_DIAGONAL: f64 = 1e-6;
/// Limits on the memory of the basis: in vectors, and in numbers.
const MOST_VECTORS: usize = 512;
const MOST_NUMBERS: usize = 30_000_000;

/// The roles in which each class is solved by itself, and transient states take no part.
pub fn recurrent_roles(class_of: &[u32]) -> Vec<u32> {
    class_of.iter().map(|&class| if class == TRANSIENT { FIXED } else { class }).collect()
}

/// The inverse of each diagonal entry of I − P + damping, raised to at least `least`. A fixed state gets 0.
async fn inverse_diagonal(
    matrix: &TransitionMatrix<'_>,
    roles: &[u32],
    damping: f64,
    least: f64,
) -> Vec<f64> {
    let mut scales = matrix.diagonal().await;
    for (scale, &role) in scales.iter_mut().zip(roles) {
        *scale = if role == FIXED { 0.0 } else { 1.0 / greater(1.0 - *scale + damping, least) };
    }
    scales
}

/// The equations (I − P)·x + damping·x + average = b, with one unknown average for each class.
pub struct LinearSystem<'a> {
    matrix: &'a TransitionMatrix<'a>,
    /// For each state: a class, [`TRANSIENT`] for none, or [`FIXED`].
    roles: Vec<u32>,
    /// The number of states in each class.
    sizes: Vec<f64>,
    /// The inverse of the diagonal, within limits.
    scales: Vec<f64>,
    ones: Vec<f64>,
    prefix_sums: PrefixSums<'a>,
    /// The x that the latest unknowns stand for.
    scaled: Vec<f64>,
    pub damping: f64,
    /// Whether P acts on distributions instead of values.
    pub transposed: bool,
    /// Whether scaling has proved too little.
    pub is_slow: bool,
    sweeps: Option<Sweeps>,
}

/// A solution, as far as it was found.
pub struct Correction {
    /// x.
    pub values: Vec<f64>,
    /// One for each class.
    pub averages: Vec<f64>,
    /// The part of the residual that remains.
    pub remainder: f64,
    pub converged: bool,
}

impl<'a> LinearSystem<'a> {
    pub async fn new(matrix: &'a TransitionMatrix<'a>, roles: Vec<u32>) -> Self {
        let mut sizes = Vec::new();
        let scales = inverse_diagonal(matrix, &roles, 0.0, LEAST_DIAGONAL).await;
        for &role in &roles {
            if role < FIXED {
                sizes.resize(sizes.len().max(role as usize + 1), 0.0);
                sizes[role as usize] += 1.0;
            }
        }
        let (prefix_sums, scaled) = (matrix.model.prefix_sums(), vec![0.0; roles.len()]);
        Self {
            matrix,
            roles,
            sizes,
            ones: vec![1.0; scales.len()],
            scales,
            prefix_sums,
            scaled,
            damping: 0.0,
            transposed: false,
            is_slow: false,
            sweeps: None,
        }
    }

    /// A vector of unknowns stands for its preconditioned self as x, and for its mean over each class as the average.
    async fn unpack(&mut self, unknowns: &[f64]) -> Vec<f64> {
        for ((scaled, unknown), scale) in self.scaled.iter_mut().zip(unknowns).zip(&self.scales) {
            *scaled = unknown * scale;
        }
        if let Some(sweeps) = &self.sweeps {
            sweeps.solve(&mut self.scaled).await;
        }
        let mut averages = vec![0.0; self.sizes.len()];
        if let [average] = &mut averages[..] {
            *average = dot(unknowns, &self.ones);
        } else {
            for (&role, unknown) in self.roles.iter().zip(unknowns) {
                if let Some(average) = averages.get_mut(role as usize) {
                    *average += unknown;
                }
            }
        }
        for (average, size) in averages.iter_mut().zip(&self.sizes) {
            *average /= size;
        }
        averages
    }

    /// The left side of the equations.
    async fn apply(&mut self, unknowns: &[f64]) -> Vec<f64> {
        let averages = self.unpack(unknowns).await;
        let mut image = vec![0.0; unknowns.len()];
        if self.transposed {
            self.matrix.add_inflows(&self.scaled, &mut image).await;
        } else {
            self.matrix.add_drifts(&mut self.prefix_sums, &self.scaled, &mut image).await;
        }
        for ((image, &role), value) in image.iter_mut().zip(&self.roles).zip(&self.scaled) {
            let average = averages.get(role as usize).unwrap_or(&0.0);
            *image = if role == FIXED { 0.0 } else { self.damping * value + average - *image };
        }
        image
    }

    /// Iterates until the residual has shrunk by the factor `goal`, or the budget is used up. Each
    /// [`RESTART_REDUCTION`] renews the budget, so that an iteration that is well on its way is not thrown away.
    pub async fn solve(&mut self, mut residual: Vec<f64>, goal: f64, allowance: Budget) -> Correction {
        // Squares of very large or very small costs would leave the range of floating point.
        let unit = magnitude(residual.iter().copied()).max(f64::MIN_POSITIVE);
        for entry in &mut residual {
            *entry /= unit;
        }
        let initial = dot(&residual, &residual).sqrt();
        let (mut values, mut averages) = (vec![0.0; residual.len()], vec![0.0; self.sizes.len()]);
        let (mut remaining, mut renewed_at, mut budget) = (initial, initial, allowance.clone());
        while remaining > goal * initial {
            if self.is_slow && self.sweeps.is_none() {
                self.scales =
                    inverse_diagonal(self.matrix, &self.roles, self.damping, LEAST_SWEPT_DIAGONAL).await;
                self.sweeps = Some(Sweeps::new(self.matrix, &self.scales, self.transposed).await);
            }
            let mut unknowns = vec![0.0; residual.len()];
            remaining = self.cycle(residual.clone(), goal * initial, &mut unknowns, &mut budget).await;
            add(&mut averages, unit, &self.unpack(&unknowns).await, 0.0);
            add(&mut values, unit, &self.scaled, 0.0);
            if remaining < RESTART_REDUCTION * renewed_at {
                renewed_at = remaining;
                budget = allowance.clone();
            }
            if remaining <= goal * initial || budget.is_spent() {
                break;
            }
            add(&mut residual, -1.0, &self.apply(&unknowns).await, 0.0);
        }
        let remainder = if dot(&self.ones, &values).is_finite() { remaining / initial.max(1.0) } else { 1.0 };
        Correction { values, averages, remainder, converged: remainder <= goal }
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
        let (mut norm, mut remaining, mut earlier) = (initial, initial, initial);
        // Arnoldi's orthonormal basis, and the columns of its Hessenberg matrix as Givens rotations make it triangular.
        let mut basis: Vec<Vec<f64>> = Vec::new();
        let mut triangle: Vec<Vec<f64>> = Vec::new();
        let mut rotations: Vec<(f64, f64)> = Vec::new();
        let mut weights = Vec::new();
        while remaining.abs() > goal && basis.len() < most {
            let inverse = 1.0 / norm;
            for entry in &mut next {
                *entry *= inverse;
            }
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
                column[row] = cos * upper + sin * lower;
                column[row + 1] = cos * lower - sin * upper;
            }
            let last = &mut column[rotations.len()];
            let diagonal = (*last * *last + norm * norm).sqrt();
            let work = self.matrix.entry_count() + 15 * count + self.sweeps.as_ref().map_or(0, Sweeps::work);
            let is_spent = budget.spend(work).await.is_none();
            if diagonal.is_nan() || diagonal == 0.0 {
                break;
            }
            let (cos, sin) = (*last / diagonal, norm / diagonal);
            *last = diagonal;
            rotations.push((cos, sin));
            triangle.push(column);
            weights.push(cos * remaining);
            remaining *= -sin;
            if self.sweeps.is_none() && basis.len().is_multiple_of(CYCLE) {
                self.is_slow = remaining.abs() > SLOW_REDUCTION * earlier;
                earlier = remaining.abs();
                if self.is_slow {
                    break;
                }
            }
            // A restart forgets the slow modes that have been found, so it waits for real progress.
            let is_costly =
                basis.len().is_multiple_of(CYCLE) && basis.len() * count > self.matrix.entry_count();
            if is_spent || (is_costly && remaining.abs() < RESTART_REDUCTION * initial) {
                break;
            }
        }
        for (index, column) in triangle.iter().enumerate().rev() {
            let weight = weights[index] / column[index];
            add(&mut weights[..index], -weight, column, 0.0);
            add(unknowns, weight, &basis[index], 0.0);
            work::spend(count).await;
        }
        remaining.abs()
    }
}
