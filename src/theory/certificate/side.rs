//! One end of the certificate, and the actions that it must allow for.

use super::Refusal;
use super::cover::Cover;
use super::outcomes::Outcomes;
use crate::grid::{Policy, Problem};
use crate::model::{Interval, Tape};

/// Without a policy, a lower bound on the cost of every policy. With one, a lower bound on minus its cost.
pub struct ProofSide<'a> {
    pub problem: &'a Problem,
    pub tape: &'a Tape,
    pub allow: Option<&'a Tape>,
    pub policy: Option<&'a Policy>,
}

impl ProofSide<'_> {
    /// The actions that may be taken somewhere in a cell.
    pub fn actions(
        &self,
        cover: &Cover,
        cell: usize,
        allow: Option<&mut Outcomes<'_>>,
    ) -> Result<Vec<usize>, Refusal> {
        let (problem, all) = (self.problem, 0..self.problem.actions.count());
        let wanted = self.policy.map(|policy| policy.action(problem.states.locate(&cover.member(cell))));
        let Some(allow) = allow else {
            return Ok(wanted.map_or_else(|| all.collect(), |action| vec![action]));
        };
        let mut truths = Vec::new();
        for action in all.clone() {
            let values = problem.actions.centre(action).into_iter().map(Interval::from);
            let inputs: Vec<_> = cover.states(cell).chain(values).collect();
            allow.each(&inputs, 0, &mut |outputs, _| truths.push(outputs[0]))?;
        }
        let mut possible: Vec<usize> = all.filter(|action| truths[*action] != Interval::ZERO).collect();
        if let Some(wanted) = wanted {
            // Where the policy's action is not allowed, the nearest one that is takes its place.
            let certain: Vec<usize> =
                possible.iter().copied().filter(|action| !truths[*action].contains(0.0)).collect();
            possible = problem.action_distance().may_be_nearest(
                &problem.actions.centre(wanted),
                &possible,
                &certain,
            );
        }
        if possible.is_empty() { Err(Refusal::NoAllowedAction) } else { Ok(possible) }
    }
}
