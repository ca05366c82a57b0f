//! Iterate averaging, after Polyak and Ruppert: large steps to forget the start, and a mean to cancel their noise.
//!
//! The mean is over snapshots of the learner. The one after n samples weighs in proportion to n, so that early,
//! wrong values fade like 1/n².

use super::Learner;
use crate::simulate::Step;

pub struct Averaged {
    learner: Box<dyn Learner>,
    /// For each replica, the mean Q-values and the mean average.
    means: Vec<(Vec<f64>, f64)>,
    total_weight: f64,
    samples: u64,
    /// The samples at the last snapshot and at the next.
    snapshots: [u64; 2],
}

impl Averaged {
    pub fn new(learner: Box<dyn Learner>, replicas: usize) -> Self {
        let means = (0..replicas).map(|replica| (learner.q_values(replica), 0.0)).collect();
        Self { learner, means, total_weight: 0.0, samples: 0, snapshots: [0, 1] }
    }

    fn take_snapshot(&mut self) {
        let weight = self.samples as f64 * (self.samples - self.snapshots[0]) as f64;
        self.total_weight += weight;
        let share = weight / self.total_weight;
        for (replica, (q_values, average)) in self.means.iter_mut().enumerate() {
            let latest = self.learner.q_values(replica);
            q_values.iter_mut().zip(latest).for_each(|(mean, q)| *mean += share * (q - *mean));
            *average += share * (self.learner.average(replica) - *average);
        }
        // Often enough to see each pair move, and seldom enough to cost less than learning does.
        let pairs = self.means[0].0.len() as u64;
        let gap = (self.samples / 16).max(self.samples.min(pairs / 4)).clamp(1, 4 * pairs + 100);
        self.snapshots = [self.samples, self.samples + gap];
    }
}

impl Learner for Averaged {
    fn observe(&mut self, mut steps: &[Step]) {
        while !steps.is_empty() {
            let due = (self.snapshots[1] - self.samples).min(steps.len() as u64);
            let (now, later) = steps.split_at(due as usize);
            self.learner.observe(now);
            (self.samples, steps) = (self.samples + due, later);
            if self.samples == self.snapshots[1] {
                self.take_snapshot();
            }
        }
    }

    fn q_values(&self, replica: usize) -> Vec<f64> {
        self.means[replica].0.clone()
    }

    fn average(&self, replica: usize) -> f64 {
        self.means[replica].1
    }

    fn counts(&self, replica: usize) -> Vec<f64> {
        self.learner.counts(replica)
    }
}
