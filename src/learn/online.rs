//! Learning while in control, with diminishing exploration: the direction that section 7 of Kara and Yüksel suggests.
//!
//! The learner follows the optimal policy of its empirical model, which it solves again at ever longer intervals.
//! On its n-th visit to a cell with m actions, it takes a random one instead with probability √(k·m/n). So each
//! action is tried without end, on a vanishing share of steps. Its average is the cost that it has really paid.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Learner, PendingWork};
use crate::Result;
use crate::grid::Problem;
use crate::model::{Chunk, LANES};
use crate::simulate::{Paths, Source, Step, Streams};

/// k. More finds a good policy sooner, and pays more for it.
const EXPLORATION: f64 = 0.25;

/// For each lane and cell, the action that looks best, if any has been tried.
type Policies = Arc<Mutex<Vec<Option<u32>>>>;

pub struct Online {
    problem: Problem,
    model: Box<dyn Learner>,
    replicas: usize,
    policies: Policies,
    paid: Chunk,
    steps: f64,
}

/// Trajectories that follow an [`Online`] learner.
struct ControlledPaths {
    problem: Problem,
    paths: Paths,
    policies: Policies,
    visits: Vec<f64>,
}

impl Online {
    /// A learner on top of an empirical model of so many replicas, and the source that it controls.
    pub fn new(
        problem: &Problem,
        model: Box<dyn Learner>,
        replicas: usize,
        streams: Streams,
    ) -> Result<(Self, Box<dyn Source>)> {
        let paths = Paths::new(problem, streams)?;
        let slots = LANES * problem.states.count();
        let policies = Arc::new(Mutex::new(vec![None; slots]));
        let source = ControlledPaths {
            problem: problem.clone(),
            paths,
            policies: policies.clone(),
            visits: vec![0.0; slots],
        };
        let learner =
            Self { problem: problem.clone(), model, replicas, policies, paid: [0.0; LANES], steps: 0.0 };
        Ok((learner, Box::new(source)))
    }

    fn adopt_policy(&self, replica: usize) {
        let mut q = self.q_values(replica);
        for (q, count) in q.iter_mut().zip(self.counts(replica)) {
            if count == 0.0 {
                *q = f64::INFINITY;
            }
        }
        let (policy, values) = self.problem.greedy(&q);
        let mut policies = lock(&self.policies);
        for (cell, slot) in policies[replica * values.len()..][..values.len()].iter_mut().enumerate() {
            *slot = values[cell].is_finite().then_some(policy.action(cell) as u32);
        }
    }
}

fn lock(policies: &Policies) -> MutexGuard<'_, Vec<Option<u32>>> {
    policies.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Source for ControlledPaths {
    fn next_block(&mut self) -> Result<&[Step]> {
        let Self { problem, paths, policies, visits } = self;
        let (policies, cells) = (lock(policies), problem.states.count());
        paths.roll_with(&mut |lane, cell, uniform| {
            let slot = lane * cells + cell;
            visits[slot] += 1.0;
            let chance = (EXPLORATION * problem.pairs(cell).len() as f64 / visits[slot]).sqrt().min(1.0);
            match policies[slot] {
                Some(best) if uniform >= chance => best as usize,
                Some(_) => problem.random_offered(cell, uniform / chance),
                None => problem.random_offered(cell, uniform),
            }
        })
    }
}

impl Learner for Online {
    fn observe(&mut self, steps: &[Step]) {
        self.model.observe(steps);
        for step in steps {
            for (paid, cost) in self.paid.iter_mut().zip(step.cost) {
                *paid += cost;
            }
        }
        self.steps += steps.len() as f64;
    }

    fn refresh(&mut self) -> PendingWork<'_> {
        Box::pin(async {
            self.model.refresh().await?;
            for replica in 0..self.replicas {
                self.adopt_policy(replica);
            }
            Ok(())
        })
    }

    fn q_values(&self, replica: usize) -> Vec<f64> {
        self.model.q_values(replica)
    }

    fn average(&self, replica: usize) -> f64 {
        self.paid[replica] / self.steps
    }

    fn counts(&self, replica: usize) -> Vec<f64> {
        self.model.counts(replica)
    }
}
