//! A policy in the form that the solver works with.

use super::finite::FiniteModel;
use crate::grid::Policy;
use crate::{Error, Result};

/// The pair that a policy takes in each state. Unlike an action, it leads straight to a cost and a row.
#[derive(Clone, PartialEq, Eq)]
pub struct ChosenPairs(Vec<u32>);

impl ChosenPairs {
    /// Those of a policy, or why it is no policy of this model.
    pub fn of(model: &FiniteModel, policy: &Policy) -> Result<Self> {
        let (given, states) = (policy.cell_count(), model.state_count());
        if given != states {
            return Err(Error::setting(format!("the policy has {given} actions for {states} states")));
        }
        let find = |(state, action)| {
            model.find_pair(state, action).ok_or_else(|| {
                Error::setting(format!(
                    "the policy takes action {action} in state {state}, which does not have it"
                ))
            })
        };
        policy.actions().enumerate().map(find).collect()
    }

    pub fn to_policy(&self, model: &FiniteModel) -> Policy {
        self.iter().map(|pair| model.action(pair)).collect()
    }

    #[inline(always)]
    pub fn state_count(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn pair(&self, state: usize) -> usize {
        self.0[state] as usize
    }

    #[inline(always)]
    pub fn set(&mut self, state: usize, pair: usize) {
        self.0[state] = pair as u32;
    }

    /// The pair of each state in turn.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> {
        self.0.iter().map(|&pair| pair as usize)
    }

    /// Moves a state to a pair if the condition holds, without a branch.
    #[inline(always)]
    pub fn set_if(&mut self, condition: bool, state: usize, pair: usize) {
        self.0[state] = std::hint::select_unpredictable(condition, pair as u32, self.0[state]);
    }
}

/// From the pair of each state in turn.
impl FromIterator<usize> for ChosenPairs {
    fn from_iter<I: IntoIterator<Item = usize>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|pair| pair as u32).collect())
    }
}
