//! The quantities whose long-run averages a policy has.

use serde::{Deserialize, Serialize};

use super::Estimate;
use crate::model::Objective;

/// Something for each quantity that is averaged along a run: its average, or a sum on the way there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Averages<T> {
    /// The cost or reward.
    pub payoff: T,
    /// Each `report`, in the model's order.
    pub reports: Vec<T>,
    /// The share of steps on which a state is clamped to its range.
    pub clamped: T,
}

impl<T> Averages<T> {
    /// The same for every quantity of a model with so many reports.
    pub fn filled(value: T, reports: usize) -> Self
    where
        T: Clone,
    {
        Self { payoff: value.clone(), reports: vec![value.clone(); reports], clamped: value }
    }

    /// From the entries in the order of [`iter`](Self::iter).
    pub fn from_list(mut entries: Vec<T>) -> Self {
        let (clamped, payoff) = (entries.remove(entries.len() - 1), entries.remove(0));
        Self { payoff, reports: entries, clamped }
    }

    /// From several of these, combines what they have for each quantity.
    pub fn combine<U>(all: &[Self], mut combine: impl FnMut(&[&T]) -> U) -> Averages<U> {
        let mut of = |part: &dyn Fn(&Self) -> &T| combine(&all.iter().map(part).collect::<Vec<_>>());
        Averages {
            payoff: of(&|one| &one.payoff),
            reports: (0..all[0].reports.len()).map(|report| of(&|one| &one.reports[report])).collect(),
            clamped: of(&|one| &one.clamped),
        }
    }

    pub fn map<U>(&self, mut of: impl FnMut(&T) -> U) -> Averages<U> {
        Averages {
            payoff: of(&self.payoff),
            reports: self.reports.iter().map(&mut of).collect(),
            clamped: of(&self.clamped),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.payoff].into_iter().chain(&self.reports).chain([&self.clamped])
    }

    /// Changes each quantity's entry, given its entry in `other`.
    pub fn update<U>(&mut self, other: &Averages<U>, mut change: impl FnMut(&mut T, &U)) {
        let own = [&mut self.payoff].into_iter().chain(&mut self.reports).chain([&mut self.clamped]);
        for (own, other) in own.zip(other.iter()) {
            change(own, other);
        }
    }
}

impl Averages<Estimate> {
    /// With the payoff turned from a cost to the model's own sign.
    #[must_use]
    pub fn signed(self, objective: Objective) -> Self {
        Self { payoff: self.payoff.signed(objective), ..self }
    }
}
