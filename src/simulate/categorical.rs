//! Draws from the rows of a table of probabilities, in time that hardly grows with their length.
//!
//! A row's probabilities follow from one or two values, such as where it starts in its table. So only those are
//! computed on each step. The running sums of each row are kept once it has been met, and searched by bisection.

use std::collections::BTreeSet;

use fnv::FnvHashMap;

use crate::model::{Batch, DrawLaw, Family, Tape, plain_sum};

/// A shorter row is as quickly computed as looked up.
const SHORTEST: usize = 8;
/// The most sums that are kept. That is twice the largest table, so more means that rows do not come round again.
const MAX_SUMS: usize = 2_000_000;

/// Gives what [`Family::sample`] does, sooner.
pub struct KnownRows {
    draw: usize,
    probabilities: Vec<usize>,
    /// The columns that decide the row, and how many instructions of the draw's preparation give them.
    keys: [usize; 2],
    instructions: usize,
    /// Where the sums of each row start.
    starts: FnvHashMap<[u64; 2], usize>,
    sums: Vec<f64>,
}

impl KnownRows {
    /// `None` unless a draw is categorical, with long rows that at most two values decide.
    pub fn new(tape: &Tape, draw: usize) -> Option<Self> {
        let DrawLaw::Varying(Family::Categorical, probabilities) = &tape.draws()[draw].law else {
            return None;
        };
        let constants: BTreeSet<usize> = tape.constants().iter().map(|(column, _)| *column).collect();
        let varies = |column: &usize| !constants.contains(column);
        let mut deciding: BTreeSet<usize> = probabilities.iter().copied().filter(varies).collect();
        let mut steps = tape.preparation(draw).iter();
        while deciding.len() > 2 {
            let step = steps.next_back()?;
            if deciding.remove(&step.result) {
                deciding.extend(step.operands.into_iter().filter(varies));
            }
        }
        (probabilities.len() >= SHORTEST).then_some(Self {
            draw,
            probabilities: probabilities.clone(),
            keys: [*deciding.first()?, *deciding.last()?],
            instructions: steps.len(),
            starts: FnvHashMap::default(),
            sums: Vec::new(),
        })
    }

    /// Replaces the draw's uniform numbers in the window of a batch. If it returns false, it has left them as they
    /// were.
    pub fn apply(&mut self, tape: &Tape, batch: &mut Batch) -> bool {
        if self.sums.len() > MAX_SUMS {
            return false;
        }
        tape.prepare_partly(self.draw, self.instructions, batch);
        let (mut is_prepared, mut starts) = (false, Vec::with_capacity(batch.lanes()));
        for lane in 0..batch.lanes() {
            let key =
                [batch.column(self.keys[0])[lane].to_bits(), batch.column(self.keys[1])[lane].to_bits()];
            if let Some(start) = self.starts.get(&key) {
                starts.push(*start);
                continue;
            } else if !std::mem::replace(&mut is_prepared, true) {
                tape.prepare(self.draw, batch);
            }
            let Some(start) = self.learn(batch, lane) else { return false };
            self.starts.insert(key, start);
            starts.push(start);
        }
        let length = self.probabilities.len();
        for (draw, start) in batch.column_mut(tape.shape().draw(self.draw)).iter_mut().zip(starts) {
            let sums = &self.sums[start..][..length];
            let target = *draw * sums[length - 1];
            *draw = sums.partition_point(|below| *below < target) as f64;
        }
        true
    }

    /// Keeps the row in a lane of a prepared batch, unless it needs checking or mending. Returns where it starts.
    fn learn(&mut self, batch: &Batch, lane: usize) -> Option<usize> {
        let row: Vec<f64> = self.probabilities.iter().map(|column| batch.column(*column)[lane]).collect();
        plain_sum(&row)?;
        let mut below = 0.0;
        for probability in &row {
            below += probability;
            self.sums.push(below);
        }
        Some(self.sums.len() - row.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;
    use crate::simulate::Streams;

    #[test]
    fn known_rows_change_no_draw() {
        let row = |first: usize| {
            format!("{:?}", (0..10).map(|at| ((first + at) % 10) as f64 / 45.0).collect::<Vec<_>>())
        };
        let table = (0..10).map(row).collect::<Vec<_>>().join(", ");
        for picked in ["P[s]", "if s > 4 then P[s] else P[9 - s]"] {
            let text = format!(
                "param P = [{table}] \n state s in 0..9 \n cost = 0 \n next s = categorical({picked})"
            );
            let model = Model::parse(&text).unwrap();
            let (tape, _) = model.tapes().unwrap();
            let (mut rows, mut batch) = (KnownRows::new(tape, 0).unwrap(), tape.batch(1));
            let mut streams = Streams::new(1, 0);
            for round in 0..200 {
                for (lane, s) in batch.column_mut(0).iter_mut().enumerate() {
                    *s = ((round + lane / 8) % 10) as f64;
                }
                streams.fill(batch.column_mut(1).as_chunks_mut().0);
                let uniforms = batch.draw(0).to_vec();
                assert!(rows.apply(tape, &mut batch));
                tape.prepare(0, &mut batch);
                for (lane, uniform) in uniforms.into_iter().enumerate() {
                    let row: Vec<f64> = rows.probabilities.iter().map(|at| batch.column(*at)[lane]).collect();
                    assert_eq!(batch.draw(0)[lane], Family::Categorical.sample(&row, uniform));
                }
            }
        }
    }
}
