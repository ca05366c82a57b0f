//! Models: from text to a checked model and its tapes, their evaluators, and the distributions.

mod batch;
mod builtins;
mod compile;
mod criterion;
mod draw;
mod dynamics;
mod kernel;
mod lanes;
mod law;
mod stepper;
mod syntax;
mod tape;
mod variable;
#[cfg(any(test, target_arch = "wasm32"))]
mod vocabulary;

use std::sync::Arc;

pub use batch::Batch;
pub(crate) use batch::{Chunk, LANES};
use compile::Program;
pub(crate) use criterion::Criterion;
pub use draw::Draw;
pub(crate) use draw::{DrawLaw, Influence};
pub use dynamics::Dynamics;
pub(crate) use kernel::{Kernel, MAX_QUANTITY};
pub(crate) use lanes::{Extremes, TO_BITS, Vector, copy, lanewise, nearest, pick_below, whole_numbers};
pub use law::Family;
pub(crate) use law::{Continuous, Discrete, Law, PointMass};
pub(crate) use law::{Cut, NORMAL_CENTRE, NORMAL_TAIL, NORMAL_TAIL_MASS, PROBABILITY_ROUNDING};
use serde::{Deserialize, Serialize};
pub(crate) use stepper::Stepper;
pub(crate) use syntax::{MAX_LENGTH, ModelText};
pub(crate) use tape::carry_states;
pub(crate) use tape::{Instruction, Interval, Op, Switch, Tape, enclose, near};
pub use variable::Variable;
pub(crate) use variable::{Domain, nearest_index, show_values};
#[cfg(test)]
pub(crate) use vocabulary::Role;
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) use vocabulary::vocabulary;

use crate::{Error, Result};

/// Whether a model is written with a `cost` or a `reward`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// Less is better.
    Cost,
    /// More is better.
    Reward,
}

impl Objective {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Cost => "cost",
            Self::Reward => "reward",
        }
    }

    /// Turns a cost, which is what the engine works with, into the model's own sign, and back.
    pub(crate) fn signed(self, cost: f64) -> f64 {
        match self {
            Self::Cost => cost + 0.0,
            Self::Reward => 0.0 - cost,
        }
    }

    /// Turns an interval of costs into one in the model's own sign, with its lower end first.
    pub(crate) fn signed_interval(self, [low, high]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Cost => [self.signed(low), self.signed(high)],
            Self::Reward => [self.signed(high), self.signed(low)],
        }
    }

    /// Turns relative costs into relative values in the model's own sign, the least of which is 0.
    pub(crate) fn relative(self, mut costs: Vec<f64>) -> Vec<f64> {
        let least = costs.iter().map(|cost| self.signed(*cost)).fold(f64::INFINITY, f64::min);
        for value in &mut costs {
            *value = self.signed(*value) - least;
        }
        costs
    }
}

/// A param that is a single number.
#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: String,
    pub value: f64,
    pub range: Option<Variable>,
}

/// A constant that the model's author vouches for.
#[derive(Clone, Debug)]
pub(crate) struct Assumption {
    pub name: String,
    pub value: f64,
}

/// A checked model. It is cheap to clone.
///
/// ```
/// let text = "state x in [0, 1] \n cost = x \n next x = uniform(0, 1)";
/// let model = longrun::model::Model::parse(text)?;
/// assert_eq!(model.states[0].name, "x");
/// # Ok::<(), longrun::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    /// The text of its `title` line.
    pub title: Option<String>,
    pub(crate) params: Vec<Param>,
    /// The parts of the state, in the order written.
    pub states: Vec<Variable>,
    /// The parts of the action, in the order written.
    pub actions: Vec<Variable>,
    pub(crate) memories: Vec<Variable>,
    pub(crate) observations: Vec<Variable>,
    /// Whether it has a cost or a reward.
    pub objective: Objective,
    /// The names of its reports, in the order written.
    pub reports: Vec<String>,
    pub(crate) policies: Vec<String>,
    pub(crate) assumptions: Vec<Assumption>,
    /// From nothing to the first states and memories.
    pub(crate) start: Kernel,
    /// From the state to the action, where the model says how to explore.
    pub(crate) explore: Option<Kernel>,
    allow: Option<Kernel>,
    transition: Option<Kernel>,
    program: Arc<Program>,
}

impl Model {
    /// Parses and checks the text of a model.
    pub fn parse(text: &str) -> Result<Self> {
        Self::with_params(text, &[])
    }

    /// Parses a model and gives some of its params other values.
    pub fn with_params(text: &str, params: &[(String, f64)]) -> Result<Self> {
        compile::compile(&Arc::new(Program::new(text, params)?))
    }

    /// The model as written, with one more report after its own. `formula` may read what a `report` line may.
    pub(crate) fn with_report(&self, name: &str, formula: &str) -> Result<Self> {
        self.recompiled(self.program.with_report(name, formula)?)
    }

    /// The same model, with one more report for each observation, which makes these outputs of its tape.
    pub(crate) fn with_observations_reported(&self) -> Result<Self> {
        if self.tapes().is_none() {
            return Err(Error::model("observations need dynamics written as formulas"));
        }
        self.recompiled(self.program.with_observations_reported())
    }

    fn recompiled(&self, program: Program) -> Result<Self> {
        Ok(Self { start: self.start.clone(), ..compile::compile(&Arc::new(program))? })
    }

    /// Takes the next state, the cost and the reports from Rust code. The text gives everything else, and
    /// needs no more than its `state` and `action` lines.
    ///
    /// The outputs of `dynamics` are the next states, the cost to minimise, and then one for each of `reports`.
    #[must_use]
    pub(crate) fn with_dynamics(self, dynamics: Arc<dyn Dynamics>, reports: &[String]) -> Self {
        let reports = reports.to_vec();
        let transition = Kernel {
            dynamics: Stepper::Rust(dynamics),
            inputs: [&self.states[..], &self.actions].concat(),
            targets: self.states.clone(),
            quantities: ["cost".to_owned()].into_iter().chain(reports.clone()).collect(),
            keyword: "next",
        };
        Self { transition: Some(transition), objective: Objective::Cost, reports, ..self }
    }

    /// From the state and action to the next state, the cost and the reports.
    pub(crate) fn transition(&self) -> Result<&Kernel> {
        self.transition.as_ref().ok_or_else(|| {
            Error::model("the model has no cost and no next state")
                .hint(format!("add `cost = …` and `next {} = …`", self.states[0].name))
        })
    }

    /// From the state and action to whether the action is available, if the model limits that.
    pub(crate) fn allow(&self) -> Option<&Kernel> {
        self.allow.as_ref()
    }

    /// The tapes behind [`transition`](Self::transition) and [`allow`](Self::allow), if they are formulas.
    pub(crate) fn tapes(&self) -> Option<(&Tape, Option<&Tape>)> {
        let transition = self.transition.as_ref()?.dynamics.tape()?;
        Some((transition, self.allow.as_ref().and_then(|allow| allow.dynamics.tape())))
    }

    /// The system that results when a named policy acts: it has the states and memories as its state, and no
    /// action. Its quantities are the cost, the reports, the actions, the observations and whether `allow` holds.
    pub(crate) fn under_policy(&self, policy: &str) -> Result<Kernel> {
        if self.transition()?.dynamics.tape().is_none() {
            return Err(Error::model("a `policy` needs dynamics written as formulas"));
        }
        compile::close_loop(self, &self.program, policy)
    }

    /// The same model, with the start of each state or memory that is given a value replaced by it.
    pub(crate) fn starting_at(mut self, values: &[Option<f64>]) -> Result<Self> {
        self.start = compile::start(&self.program, &self.start.targets, values)?;
        Ok(self)
    }

    pub(crate) fn assumption(&self, name: &str) -> Option<&Assumption> {
        self.assumptions.iter().find(|assumption| assumption.name == name)
    }

    /// Whether every state is an integer or in a set, so that nothing is quantized.
    pub(crate) fn is_finite(&self) -> bool {
        !self.states.iter().any(|state| state.domain.is_interval())
    }

    /// Whether every draw is discrete too, so that the finite model involves no integration.
    pub(crate) fn is_enumerable(&self) -> bool {
        self.is_finite()
            && self.transition.iter().all(|kernel| kernel.dynamics.draws().iter().all(Draw::is_discrete))
    }
}
