//! From statements to a checked model and its tapes.

mod calls;
mod declarations;
mod lower;
mod names;
mod scope;
mod tables;

use std::sync::Arc;

use lower::Lowerer;
pub(super) use names::Program;

use super::syntax::Keyword::{self, *};
use super::syntax::{Span, Statement};
use super::tape::{Id, Op, Tape};
use super::{Kernel, Model, Objective, Stepper, Variable};
use crate::{Error, Result};

/// The name of a policy that is written without one.
const UNNAMED_POLICY: &str = "default";

/// The outputs of a tape, each with the text that it comes from.
type Outputs = Vec<(Id, Span)>;

pub fn compile(program: &Arc<Program>) -> Result<Model> {
    scope::check(program)?;
    let mut lowerer = Lowerer::new(program, &[State, Action]);
    let params = lowerer.params()?;
    let (states, actions) = (lowerer.variables(State)?, lowerer.variables(Action)?);
    let (memories, observations) = (lowerer.variables(Memory)?, lowerer.variables(Observe)?);
    let assumptions = lowerer.assumptions()?;
    // A mistake in a line that nothing uses yet is still a mistake.
    for (position, _) in program.each(&[Let, Observe, Policy, Next]) {
        lowerer.declared(position)?;
    }
    if states.is_empty() {
        return Err(Error::model("the model has no state").hint("declare one, as in `state x in [0, 1]`"));
    }

    let pairs = [&states[..], &actions].concat();
    let reports: Vec<String> = program.each(&[Report]).map(|(_, report)| report.name.text.clone()).collect();
    let objective =
        if program.each(&[Reward]).next().is_some() { Objective::Reward } else { Objective::Cost };
    // A model for a log has nothing but its variables.
    let transition = match program.each(&[Next, Cost, Reward]).next() {
        Some(_) => {
            let outputs = [lowerer.next_values(&[State])?, lowerer.quantities()?].concat();
            let quantities = [objective.name().to_owned()].into_iter().chain(reports.clone()).collect();
            Some(lowerer.kernel("next", &pairs, &states, quantities, outputs)?)
        }
        None => None,
    };
    let allow = lowerer
        .allowed()?
        .map(|allowed| lowerer.kernel("allow", &pairs, &[], vec!["allow".into()], vec![allowed]));
    let explore = program.each(&[Explore]).next().map(|_| {
        let outputs = lowerer.outputs(&rules(program, Explore, None)?)?;
        lowerer.kernel("explore", &states, &actions, Vec::new(), outputs)
    });

    let mut policies: Vec<String> = Vec::new();
    for (_, statement) in program.each(&[Policy]) {
        let name = policy_name(statement);
        if !policies.iter().any(|known| known == name) {
            rules(program, Policy, Some(name))?;
            policies.push(name.into());
        }
    }
    lowerer.next_values(&[Memory])?;

    Ok(Model {
        title: program.each(&[Title]).next().map(|(_, title)| title.name.text.clone()),
        start: start(program, &[&states[..], &memories].concat(), &[])?,
        allow: allow.transpose()?,
        explore: explore.transpose()?,
        transition,
        params,
        states,
        actions,
        memories,
        observations,
        objective,
        reports,
        policies,
        assumptions,
        program: program.clone(),
    })
}

/// The start of each variable: the value `given`, or else its `start` line, or else its domain's default.
pub fn start(program: &Program, variables: &[Variable], given: &[Option<f64>]) -> Result<Kernel> {
    let mut lowerer = Lowerer::new(program, &[]);
    let mut outputs = Vec::new();
    for (at, variable) in variables.iter().enumerate() {
        outputs.push(match (given.get(at).copied().flatten(), program.find(Start, &variable.name)) {
            (None, Some(statement)) => lowerer.outputs(&[statement])?[0],
            (value, _) => {
                (lowerer.graph.constant(value.unwrap_or(variable.domain.default_start())), Span::default())
            }
        });
    }
    lowerer.kernel("start", &[], variables, Vec::new(), outputs)
}

/// See [`Model::under_policy`].
pub fn close_loop(model: &Model, program: &Program, policy: &str) -> Result<Kernel> {
    let mut lowerer = Lowerer::new(program, &[State, Memory]);
    let chosen = rules(program, Policy, Some(policy))?;
    for ((position, _), rule) in program.each(&[Action]).zip(&chosen) {
        rule.formula.iter().for_each(|formula| lowerer.bind(position, formula));
    }
    let mut outputs = [lowerer.next_values(&[State, Memory])?, lowerer.quantities()?].concat();
    for ((position, _), rule) in program.each(&[Action]).zip(&chosen) {
        outputs.push(lowerer.output_of(position, rule)?);
    }
    for (position, observation) in program.each(&[Observe]) {
        outputs.push(lowerer.output_of(position, observation)?);
    }
    let always = (lowerer.graph.constant(1.0), Span::default());
    outputs.push(lowerer.allowed()?.unwrap_or(always));

    let carried = [&model.states[..], &model.memories].concat();
    let seen = model.actions.iter().chain(&model.observations).map(|variable| variable.name.clone());
    let quantities =
        model.transition()?.quantities.iter().cloned().chain(seen).chain(["allow".into()]).collect();
    lowerer.kernel("next", &carried, &carried, quantities, outputs)
}

fn policy_name(statement: &Statement) -> &str {
    statement.policy.as_ref().map_or(UNNAMED_POLICY, |name| &name.text)
}

/// For each action, the statement of this `explore` or `policy` that sets it.
fn rules<'a>(program: &'a Program, keyword: Keyword, policy: Option<&str>) -> Result<Vec<&'a Statement>> {
    let of_policy = |rule: &&Statement| policy.is_none_or(|name| policy_name(rule) == name);
    let given: Vec<_> = program.each(&[keyword]).map(|(_, rule)| rule).filter(of_policy).collect();
    let rule_for = |(_, action): (usize, &Statement)| {
        given.iter().copied().find(|rule| rule.name.text == action.name.text).ok_or_else(|| {
            let place = given.first().map(|rule| program.source.place(rule.name.span));
            Error::model(format!("this rule does not set the action `{}`", action.name.text))
                .at(place)
                .hint("give each action a line")
        })
    };
    program.each(&[Action]).map(rule_for).collect()
}

impl Lowerer<'_> {
    /// The value of the name declared at `position`, attributed to the formula of `statement`.
    fn output_of(&mut self, position: usize, statement: &Statement) -> Result<(Id, Span)> {
        let span = statement.formula.as_ref().map_or(statement.name.span, |formula| formula.span);
        let value = self.declared(position)?;
        Ok((self.scalar(value, span)?, span))
    }

    fn outputs(&mut self, statements: &[&Statement]) -> Result<Outputs> {
        let formulas = statements.iter().filter_map(|statement| statement.formula.as_ref());
        formulas.map(|formula| Ok((self.number(formula)?, formula.span))).collect()
    }

    fn next_values(&mut self, kinds: &[Keyword]) -> Result<Outputs> {
        let program = self.program;
        let rule = |(_, variable): (usize, &Statement)| {
            let name = &variable.name.text;
            let missing = || program.error(variable.name.span, format!("`{name}` has no next value"));
            program.find(Next, name).ok_or_else(|| missing().hint(format!("add `next {name} = …`")))
        };
        let variables = kinds.iter().flat_map(|kind| program.each(std::slice::from_ref(kind)));
        self.outputs(&variables.map(rule).collect::<Result<Vec<_>>>()?)
    }

    /// The cost, then the reports. A reward is a negative cost, so that everything downstream minimises.
    fn quantities(&mut self) -> Result<Outputs> {
        let missing =
            || Error::model("the model has no cost or reward").hint("add `cost = …` or `reward = …`");
        let (_, objective) = self.program.each(&[Cost, Reward]).next().ok_or_else(missing)?;
        let reports = self.program.each(&[Report]).map(|(_, report)| report);
        let mut outputs = self.outputs(&[objective].into_iter().chain(reports).collect::<Vec<_>>())?;
        if objective.keyword == Reward {
            outputs[0].0 = self.graph.apply(Op::Neg, &[outputs[0].0]);
        }
        Ok(outputs)
    }

    /// Whether every `allow` holds.
    fn allowed(&mut self) -> Result<Option<(Id, Span)>> {
        let conditions =
            self.outputs(&self.program.each(&[Allow]).map(|(_, allow)| allow).collect::<Vec<_>>())?;
        let (zero, one) = (self.graph.constant(0.0), self.graph.constant(1.0));
        let all = conditions
            .iter()
            .rev()
            .fold(one, |rest, (holds, _)| self.graph.apply(Op::Select, &[*holds, rest, zero]));
        Ok(conditions.first().map(|(_, span)| (all, *span)))
    }

    fn kernel(
        &self,
        keyword: &'static str,
        inputs: &[Variable],
        targets: &[Variable],
        quantities: Vec<String>,
        outputs: Outputs,
    ) -> Result<Kernel> {
        let carried = if keyword == "next" { targets.len() } else { 0 };
        let tape =
            Tape::new(self.graph.clone(), self.program.source.clone(), inputs.len(), outputs, carried)?;
        let dynamics = Stepper::Formulas(Arc::new(tape));
        Ok(Kernel { dynamics, inputs: inputs.to_vec(), targets: targets.to_vec(), quantities, keyword })
    }
}
