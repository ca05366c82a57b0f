//! Which states an interpolant spreads over, and where its nodes go.

use std::ops::RangeInclusive;

use super::knots::Blend;
use super::motion::{motions, scattered};
use super::nodes::Nodes;
use super::peaks::peaks;
use super::spacing::Spacing;
use super::unseen::Feature;
use crate::Result;
use crate::grid::{Axis, Grid, Problem};
use crate::integrate::Program;
use crate::truth::reach::{Reached, reach};
use crate::truth::subject::Subject;

/// The intervals along each axis at first, for one, two, three, four and more states that spread.
const FIRST_INTERVALS: [f64; 5] = [40.0, 15.0, 8.0, 6.0, 4.0];
/// How many times as many nodes each level has as the last.
pub const GROWTH: f64 = 2.2;
/// The most nodes of the first level.
const MAX_FIRST_NODES: f64 = 100_000.0;
/// The most point masses of a state that get knots of their own.
const MAX_ATOMS: usize = 3;
/// The work of following the model from its start.
const REACH_WORK: u64 = 10_000_000;

#[derive(Clone)]
pub struct Layout {
    /// Each with the number of its state.
    exact: Vec<(usize, Axis)>,
    spacings: Vec<(usize, Spacing)>,
    /// Whether the values may jump along a state that no noise smooths. Each jump then begets others, between the
    /// knots.
    pub is_rough: bool,
    features: Vec<Feature>,
}

impl Layout {
    /// `None` unless the number of real states that the formulas spread is one of the `dimensions`.
    pub async fn new(
        subject: Subject<'_>,
        problem: &Problem,
        dimensions: RangeInclusive<usize>,
    ) -> Result<Option<Self>> {
        let kernel = subject.kernel()?;
        let reals = kernel.targets.iter().filter(|state| state.domain.is_interval()).count();
        if reals < *dimensions.start() || kernel.dynamics.tape().is_none() {
            return Ok(None);
        }
        let program = Program::new(kernel, (2 << kernel.targets.len()) - 1, &[], 0);
        let mut layout =
            Self { exact: Vec::new(), spacings: Vec::new(), is_rough: false, features: Vec::new() };
        let mut stretches = Vec::new();
        for (state, Reached { mut atoms, is_listed, mut cuts }) in
            reach(subject, REACH_WORK).await?.into_iter().enumerate()
        {
            let variable = &kernel.targets[state];
            if !variable.domain.is_interval() {
                layout
                    .exact
                    .push((state, Grid::of_states(std::slice::from_ref(variable), &[])?.axes.remove(0)));
            } else if is_listed {
                atoms.sort_by(f64::total_cmp);
                layout.exact.push((state, Axis::Points(atoms)));
            } else {
                let may_jump = program.jumps_with(&[state]) || problem.model.allow_reads(state);
                layout.is_rough |= may_jump && !kernel.has_noise_in(state);
                cuts.sort_by(f64::total_cmp);
                stretches.extend(
                    cuts.windows(2).filter(|ends| ends[0] < ends[1]).map(|ends| (state, [ends[0], ends[1]])),
                );
                if cuts.len() as f64 > first_intervals(reals) / 2.0 {
                    cuts.clear();
                }
                cuts.extend(atoms.iter().filter(|_| may_jump && atoms.len() <= MAX_ATOMS));
                layout.spacings.push((state, Spacing::new(variable.domain.ends().into(), &cuts, may_jump)));
            }
        }
        if !dimensions.contains(&layout.dimensions()) || layout.size(0) > MAX_FIRST_NODES {
            return Ok(None);
        }
        let nodes = layout.nodes(0, Blend::CUBIC);
        for peak in peaks(problem, kernel, &nodes).await {
            for (state, spacing) in &mut layout.spacings {
                spacing.break_at(peak[*state]);
                stretches.push((*state, [peak[*state]; 2]));
            }
        }
        let is_led_to = |state: usize| {
            nodes.spread.iter().any(|(from, _)| kernel.dynamics.influence(*from).reaches(state))
        };
        stretches.retain(|(state, _)| is_led_to(*state));
        if !stretches.is_empty() {
            let motions = motions(kernel, &nodes, &scattered(problem, &nodes));
            let feature = |(state, stretch)| Feature::new(kernel, state, stretch, motions[state]);
            layout.features = stretches.into_iter().map(feature).collect();
        }
        Ok(Some(layout))
    }

    /// The number of states that spread.
    pub fn dimensions(&self) -> usize {
        self.spacings.len()
    }

    fn intervals(&self, level: usize) -> f64 {
        first_intervals(self.dimensions()) * libm::pow(GROWTH, level as f64 / self.dimensions() as f64)
    }

    /// About the nodes of a level, without making them.
    pub fn size(&self, level: usize) -> f64 {
        let exact: f64 = self.exact.iter().map(|(_, axis)| axis.count() as f64).product();
        exact * libm::pow(self.intervals(level) + 1.0, self.dimensions() as f64)
    }

    pub fn nodes(&self, level: usize, blend: Blend) -> Nodes {
        let knots = self
            .spacings
            .iter()
            .map(|(state, spacing)| (*state, spacing.knots(self.intervals(level), blend)));
        Nodes::new(self.exact.clone(), knots.collect())
    }

    /// Whether a level whose runs made these visits may have overlooked a way to a narrow feature.
    pub fn may_miss_a_feature(&self, level: usize, visits: &[Vec<f64>]) -> bool {
        self.features.iter().any(|feature| feature.may_be_missed(self.intervals(level), visits))
    }

    /// Moves the knots to where each state was seen. Returns the most times as many that one now has there.
    pub fn follow(&mut self, visits: &[Vec<f64>]) -> f64 {
        self.spacings
            .iter_mut()
            .map(|(state, spacing)| spacing.follow(visits[*state].clone()))
            .fold(1.0, f64::max)
    }
}

fn first_intervals(dimensions: usize) -> f64 {
    FIRST_INTERVALS[(dimensions - 1).min(FIRST_INTERVALS.len() - 1)]
}
