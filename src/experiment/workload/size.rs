//! The counts that an estimate rests on.

use crate::Experiment;
use crate::experiment::limits::check_cells;
use crate::experiment::setup;
use crate::grid::{Axis, Grid, MAX_PAIRS};
use crate::model::{Continuous, Draw, DrawLaw, Law, Model, Variable};
use crate::quantize::MAX_REACHED;

/// The counts of a problem.
#[derive(Clone)]
pub struct Size {
    pub states: Vec<Dimension>,
    pub actions: Vec<Dimension>,
    pub noise: Noise,
}

#[derive(Clone, Copy)]
pub struct Dimension {
    pub count: f64,
    pub is_real: bool,
}

impl Size {
    pub fn of(experiment: &Experiment) -> Option<Self> {
        let model = experiment.model().ok()?;
        let dimensions = |grid: Grid, variables: &[Variable]| {
            let dimension = |(axis, of): (&Axis, &Variable)| Dimension {
                count: axis.count() as f64,
                is_real: of.domain.is_interval(),
            };
            grid.axes.iter().zip(variables).map(dimension).collect()
        };
        let (states, actions) =
            (setup::state_grid(experiment, &model).ok()?, setup::action_grid(experiment, &model).ok()?);
        let (is_built_whole, product) =
            (check_cells(experiment, &model, &states, &actions).is_ok(), states.product());
        let mut size = Self {
            states: dimensions(states, &model.states),
            actions: dimensions(actions, &model.actions),
            noise: Noise::of(&model),
        };
        if !is_built_whole {
            // Only a search can tell how many cells are reachable, so they are taken to be as many as it allows.
            let most = (MAX_REACHED as f64).min(MAX_PAIRS as f64 / size.action_count());
            let power = (libm::log(most) / libm::log(product)).min(1.0);
            for dimension in &mut size.states {
                dimension.count = libm::pow(dimension.count, power);
            }
        }
        Some(size)
    }

    /// With other bins and levels. No grid is made, since a sweep may list thousands of large ones.
    pub fn with(&self, bins: &[usize], levels: &[usize]) -> Self {
        let mut size = self.clone();
        for (dimensions, counts) in [(&mut size.states, bins), (&mut size.actions, levels)] {
            let reals = dimensions.iter_mut().filter(|dimension| dimension.is_real);
            for (dimension, count) in reals.zip(counts.iter().cycle()) {
                dimension.count = *count as f64;
            }
        }
        size
    }

    pub fn action_count(&self) -> f64 {
        self.actions.iter().map(|dimension| dimension.count).product()
    }

    pub fn pairs(&self) -> f64 {
        self.states.iter().fold(self.action_count(), |pairs, dimension| pairs * dimension.count)
    }
}

/// The counts of one step of a model.
#[derive(Clone)]
pub struct Noise {
    pub operations: f64,
    pub draws: f64,
    /// The combinations of draws that an integral goes through.
    pub points: f64,
    /// For each state, the most entries that its next value takes to store.
    pub spreads: Vec<f64>,
}

impl Noise {
    pub fn of(model: &Model) -> Self {
        /// Stands for the outcomes of a law that changes from step to step.
        const SOME: f64 = 8.0;
        /// The integrator refuses more combinations than this.
        const MOST_POINTS: f64 = 2e7;
        let draws: &[Draw] = model.transition().map_or(&[], |kernel| kernel.dynamics.draws());
        let mut points = 1.0;
        let mut spreads = vec![1.0; model.states.len()];
        let mut listed = Vec::new();
        for Draw { law, influence, .. } in draws {
            let (outcomes, spread) = match law {
                DrawLaw::Fixed(Law::Discrete(law)) => {
                    law.list(&mut listed);
                    (listed.len() as f64, listed.len() as f64)
                }
                DrawLaw::Varying(family, _) if family.is_discrete() => (SOME, SOME),
                _ if influence.nonlinear != 0 => (SOME, f64::INFINITY),
                // An even spread is stored as its two ends.
                DrawLaw::Fixed(Law::Continuous(Continuous::Uniform)) => (1.0, 2.0),
                _ => (1.0, f64::INFINITY),
            };
            points *= outcomes;
            for (state, so_far) in spreads.iter_mut().enumerate() {
                if influence.reaches(state) {
                    *so_far *= spread;
                }
            }
        }
        let operations = model.tapes().map_or(0, |(tape, _)| tape.program().len()) as f64;
        Self { operations, draws: draws.len() as f64, points: points.min(MOST_POINTS), spreads }
    }
}
