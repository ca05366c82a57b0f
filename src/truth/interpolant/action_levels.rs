//! The best of finitely many actions from a state.

use super::lookahead::{Choice, Step};
use super::nodes::Nodes;
use crate::grid::{Grid, Problem};
use crate::integrate::{Bounds, Program};
use crate::truth::search::Inputs;
use crate::{Error, Result};

/// The most costs that are kept from round to round.
const MAX_COSTS: usize = 4_000_000;

/// Where an action is wanted.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Node(usize),
    /// Between some nodes, whose best actions are known.
    Among(&'a Nodes, &'a [u32]),
}

pub struct Levels<'a> {
    grid: &'a Grid,
    /// The values of each action.
    values: Vec<Inputs>,
    allow: Option<Program<'a>>,
    /// By node and action, or NaN until it is known. There are none if there would be too many.
    costs: Vec<f64>,
    /// The least and the greatest value of each action variable that is worth trying.
    wanted: Inputs,
}

impl<'a> Levels<'a> {
    pub fn new(problem: &'a Problem, nodes: usize) -> Self {
        let grid: &Grid = &problem.actions;
        let values = |action: usize| grid.centre(action).into_iter().map(|value| [value; 2]).collect();
        let pairs = nodes.saturating_mul(grid.count());
        Self {
            values: (0..grid.count()).map(values).collect(),
            allow: problem.model.allow().map(|allow| Program::new(allow, 1, &[], 0)),
            costs: vec![f64::NAN; if pairs <= MAX_COSTS { pairs } else { 0 }],
            wanted: Vec::new(),
            grid,
        }
    }

    /// Gives the inputs of a step the best action. Between nodes, that is sought among the actions of the nodes around
    /// and those in between.
    pub fn choose(&mut self, step: &mut Step<'_>, inputs: &mut Bounds, place: Place<'_>) -> Result<Choice> {
        self.wanted.clear();
        if let Place::Among(nodes, actions) = place {
            self.wanted.resize(self.grid.axes.len(), [f64::INFINITY, f64::NEG_INFINITY]);
            let mut last = None;
            for node in nodes.around(|state| inputs[state][0]) {
                if last.replace(actions[node]) == Some(actions[node]) {
                    continue;
                }
                for ([least, most], [value, _]) in
                    self.wanted.iter_mut().zip(&self.values[actions[node] as usize])
                {
                    (*least, *most) = (least.min(*value), most.max(*value));
                }
            }
            step.work += nodes.point_work();
            if let Some(choice) = self.best_wanted(step, inputs, place)? {
                return Ok(choice);
            }
            self.wanted.clear();
        }
        self.best_wanted(step, inputs, place)?.ok_or_else(|| Error::numerical("no allowed action was found"))
    }

    fn best_wanted(
        &mut self,
        step: &mut Step<'_>,
        inputs: &mut Bounds,
        place: Place<'_>,
    ) -> Result<Option<Choice>> {
        let (states, mut best) = (inputs.len() - self.grid.axes.len(), None);
        for (action, values) in self.values.iter().enumerate() {
            if self.wanted.iter().zip(values).any(|([least, most], [value, _])| value < least || value > most)
            {
                continue;
            }
            inputs[states..].copy_from_slice(values);
            if let Some(allow) = &mut self.allow {
                allow.begin(inputs);
                step.work += std::mem::take(&mut allow.work);
                if allow.output(0) == 0.0 {
                    continue;
                }
            }
            let kept = match place {
                Place::Node(node) => {
                    self.costs.get_mut(node.saturating_mul(self.values.len()).saturating_add(action))
                }
                Place::Among(..) => None,
            };
            let mut unknown = f64::NAN;
            let cost = kept.unwrap_or(&mut unknown);
            if cost.is_nan() {
                *cost = step.cost(inputs)?;
            }
            let q_value = *cost + step.ahead(inputs)?;
            if q_value < best.as_ref().map_or(f64::INFINITY, |best: &Choice| best.q_value) {
                best = Some(Choice { action, cost: *cost, q_value, doubt: 0.0 });
            }
        }
        if let Some(best) = &best {
            inputs[states..].copy_from_slice(&self.values[best.action]);
        }
        Ok(best)
    }
}
