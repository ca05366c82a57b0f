//! The Bellman operator on interpolated values: the best action from any state.

use super::action_levels::{Levels, Place};
use super::nodes::{Nodes, Stencil};
use super::noise::{Smoother, Target, targets};
use crate::grid::Problem;
use crate::integrate::{Averager, Bounds, Fineness, Program, Rule, Spread};
use crate::model::Kernel;
use crate::truth::search::Search;
use crate::truth::subject::Subject;
use crate::{Error, Result};

/// The points of a draw that is not added, at first and if it is the only one. Each level gives every draw one more, so
/// that comparing levels shows the error of the rule too.
const FIRST_POINTS: usize = 6;
/// The points of the rules for a cost's draws, for each point of a rule for one draw, and their greatest fineness.
const COST_POINTS: f64 = 8.0;
const COST_FINENESS: f64 = 2.0;

/// A program counts for the caches that building a row disturbs, and without that takes so many times less.
pub const PROGRAM_DISCOUNT: u64 = 3;

/// The rule for a kernel's next states, which leaves added noise to be taken axis by axis.
pub fn rule_of_targets(kernel: &Kernel) -> (Rule<'_>, Vec<Target>) {
    let program = Program::new(kernel, (1 << kernel.targets.len()) - 1, &[], 0);
    let targets = targets(&program);
    let added: Vec<usize> = targets.iter().filter_map(|target| Some(target.noise?.column)).collect();
    (Rule::new(program, &added), targets)
}

/// The best action from a state.
pub struct Choice {
    /// Its number, if it is a level.
    pub action: usize,
    pub cost: f64,
    pub q_value: f64,
    /// How much better another may be.
    pub doubt: f64,
}

pub struct Lookahead<'a> {
    pub kernel: &'a Kernel,
    pub step: Step<'a>,
    actions: Actions<'a>,
}

enum Actions<'a> {
    Levels(Box<Levels<'a>>),
    Any(Box<Search<'a>>),
}

/// A step under one action.
pub struct Step<'a> {
    costs: Averager<'a>,
    rule: Rule<'a>,
    targets: Vec<Target>,
    points: usize,
    pub smoother: Smoother,
    /// The values, smoothed over the added noise.
    pub means: Vec<f64>,
    pub work: u64,
}

impl<'a> Lookahead<'a> {
    pub fn new(subject: Subject<'a>, problem: &'a Problem, nodes: &Nodes, level: usize) -> Result<Self> {
        let kernel = subject.kernel()?;
        let draws = Fineness::affordable(kernel, COST_POINTS * (FIRST_POINTS + level) as f64, COST_FINENESS);
        let fineness = Fineness::new(0, draws, nodes.count());
        let (rule, targets) = rule_of_targets(kernel);
        let step = Step {
            costs: Averager::new(Program::new(kernel, 1 << targets.len(), &[], 0), fineness),
            points: rule.points_of_each(FIRST_POINTS) + level,
            smoother: Smoother::new(nodes, &targets),
            means: Vec::new(),
            work: 0,
            rule,
            targets,
        };
        let actions = if let Subject::AnyAction(_) = subject {
            Actions::Any(Box::new(Search::new(problem, &[], nodes.count(), fineness)?.for_smooth_values()))
        } else {
            Actions::Levels(Box::new(Levels::new(problem, nodes.count())))
        };
        Ok(Self { kernel, step, actions })
    }

    /// Sets the values by which next states are compared, and how much better an action may be than the one found.
    pub fn weigh_by(&mut self, nodes: &Nodes, values: &[f64], tolerance: f64) {
        self.step.smooth(values);
        if let Actions::Any(search) = &mut self.actions {
            let least = (0..values.len()).min_by(|one, other| values[*one].total_cmp(&values[*other]));
            let mut well = vec![[0.0; 2]; self.step.targets.len()];
            nodes.place(least.unwrap_or(0), &mut well);
            search.wells = well.into_iter().map(|[value, _]| value).enumerate().collect();
            search.tolerance = tolerance;
        }
    }

    /// Gives the inputs of a step the best action for their states.
    pub fn choose(&mut self, inputs: &mut Bounds, place: Place<'_>) -> Result<Choice> {
        let (states, step) = (self.step.targets.len(), &mut self.step);
        match &mut self.actions {
            Actions::Any(search) => {
                let mut q_value = |inputs: &Bounds| Ok(step.cost(inputs)? + step.ahead(inputs)?);
                let (least, best) = search.best_from(&inputs[..states], &mut q_value)?;
                let mut doubt = search.unresolved + search.tolerance;
                if let Place::Among(..) = place {
                    doubt += search.owed_to_margins(&best, &mut q_value);
                }
                step.work += std::mem::take(&mut search.work);
                inputs.copy_from_slice(&best);
                Ok(Choice { action: 0, cost: step.cost(inputs)?, q_value: least, doubt })
            }
            Actions::Levels(levels) => levels.choose(step, inputs, place),
        }
    }

    pub fn smoothed(&self) -> (Nodes, Vec<f64>) {
        (self.step.smoother.nodes.clone(), self.step.means.clone())
    }

    /// The work since this was last asked.
    pub fn take_work(&mut self) -> u64 {
        let Step { costs, rule, work, .. } = &mut self.step;
        let of_programs = std::mem::take(&mut costs.parts.inspector.program.work)
            + std::mem::take(&mut rule.program().work);
        std::mem::take(work) + of_programs / PROGRAM_DISCOUNT
    }
}

impl Step<'_> {
    pub fn smooth(&mut self, values: &[f64]) {
        self.work += self.smoother.smooth(values, &mut self.means);
    }

    /// Visits where the step may land among the smoothed values, with the probability.
    #[inline]
    pub fn land(
        &mut self,
        inputs: &Bounds,
        mut visit: impl FnMut(&Nodes, &[f64], &Stencil, f64),
    ) -> Result<()> {
        let Self { rule, targets, points, smoother: Smoother { nodes, .. }, means, work, .. } = self;
        let (mut stencil, mut is_fault) = (Stencil::EMPTY, false);
        let point_work = nodes.point_work();
        rule.visit(inputs, &mut || Spread::Even(*points), &mut |columns, probability| {
            is_fault |= targets.iter().any(|target| columns[target.column].is_nan());
            nodes.locate(|state| columns[targets[state].column], &mut stencil);
            visit(nodes, means, &stencil, probability);
            *work += point_work;
        })?;
        if is_fault { Err(Error::fault("a next state is not a number")) } else { Ok(()) }
    }

    /// The mean of the values after the step.
    pub fn ahead(&mut self, inputs: &Bounds) -> Result<f64> {
        let mut ahead = 0.0;
        self.land(inputs, |nodes, means, stencil, probability| {
            ahead += probability * nodes.interpolate(&means[stencil.first..], &stencil.weights);
        })?;
        Ok(ahead)
    }

    pub fn cost(&mut self, inputs: &Bounds) -> Result<f64> {
        Ok(self.costs.mean(inputs)?.value)
    }
}
