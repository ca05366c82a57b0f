//! The Markov chain that a policy makes of a model.

use std::ops::Range;

use super::FiniteModel;
use super::finite::blocks;
use super::rows::{Moves, Rows, StoredRow};
use crate::work;

/// Up to this many stored entries, a whole model stays in the processor's nearer caches.
const CACHED: usize = 50_000;
const UNCHOSEN: u32 = u32::MAX;

pub struct Chain<'a> {
    pub model: &'a FiniteModel,
    policy: Vec<u32>,
    rows: Vec<StoredRow>,
    costs: Vec<f64>,
    entries: usize,
    /// Rows that lie scattered through a large model are read twice as fast from a copy.
    copies: Option<Rows>,
}

impl<'a> Chain<'a> {
    pub async fn new(model: &'a FiniteModel, policy: &[u32]) -> Self {
        let states = policy.len();
        let is_scattered = model.rows().entry_count() > CACHED && model.pair_count() >= 2 * states;
        let mut chain = Self {
            model,
            policy: vec![UNCHOSEN; states],
            rows: vec![StoredRow::default(); states],
            costs: vec![0.0; states],
            entries: 0,
            copies: is_scattered.then(Rows::new),
        };
        chain.follow(policy).await;
        chain
    }

    /// Changes to another policy, at a cost that follows the number of changes.
    pub async fn follow(&mut self, policy: &[u32]) {
        let model = self.model;
        let mut added = 0;
        for (&old, &new) in self.policy.iter().zip(policy).filter(|(old, new)| old != new) {
            let entries = model.row(new as usize).entry_count();
            (added, self.entries) = (added + entries, self.entries + entries);
            self.entries -= if old == UNCHOSEN { 0 } else { model.row(old as usize).entry_count() };
        }
        // New copies are appended, until those that they replace take up too much room.
        let room = self.entries + self.entries / 4;
        if let Some(copies) = &mut self.copies
            && (added == self.entries || copies.entry_count() + added > room)
        {
            copies.clear();
            copies.reserve(room);
            self.policy.fill(UNCHOSEN);
        }
        for (states, _) in self.blocks() {
            work::spend(self.take_rows(states, policy)).await;
        }
    }

    /// Returns the work done.
    fn take_rows(&mut self, states: Range<usize>, policy: &[u32]) -> usize {
        let mut work = states.len();
        for state in states {
            let pair = policy[state] as usize;
            if std::mem::replace(&mut self.policy[state], pair as u32) == pair as u32 {
                continue;
            }
            self.costs[state] = self.model.costs()[pair];
            self.rows[state] = self.model.stored_row(pair);
            if let Some(copies) = &mut self.copies {
                let row = self.model.row(pair);
                self.rows[state] = copies.store(row.unshifted).shifted(row.shift as u32);
                work += 20 + 2 * row.entry_count();
            }
        }
        work
    }

    pub fn state_count(&self) -> usize {
        self.rows.len()
    }

    pub fn entry_count(&self) -> usize {
        self.entries
    }

    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    /// The store, and each state's row in it.
    #[inline(always)]
    pub fn rows(&self) -> (&Rows, &[StoredRow]) {
        (self.copies.as_ref().unwrap_or(self.model.rows()), &self.rows)
    }

    #[inline(always)]
    pub fn row(&self, state: usize) -> Moves<'_> {
        let (store, rows) = self.rows();
        store.get(rows[state])
    }

    pub fn blocks(&self) -> impl Iterator<Item = (Range<usize>, usize)> + use<> {
        blocks(self.state_count(), self.entries + 8 * self.state_count())
    }
}
