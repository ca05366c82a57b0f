//! Decides by interval arithmetic whether `allow` holds anywhere in a box of states.

use std::collections::VecDeque;

use super::OPEN_END;
use crate::model::{Interval, Tape, enclose};

/// The most parts of a box that are looked at. Closing in on one number takes about 110.
const MOST_PARTS: usize = 512;

pub struct Search<'a> {
    allow: &'a Tape,
    columns: Vec<Interval>,
    /// The parts of the box that are undecided, largest first.
    parts: VecDeque<Vec<Interval>>,
    /// How many times `allow` has been enclosed.
    pub enclosures: usize,
}

impl<'a> Search<'a> {
    pub fn new(allow: &'a Tape) -> Self {
        let mut columns = vec![Interval::ZERO; allow.shape().columns()];
        for &(column, value) in allow.constants() {
            columns[column] = value.into();
        }
        Self { allow, columns, parts: VecDeque::new(), enclosures: 0 }
    }

    /// False only if `allow` is proven to fail all over `whole`, which has a range for each state and action.
    pub fn may_hold(&mut self, whole: &[Interval]) -> bool {
        if self.enclose(whole) == Interval::ZERO {
            return false;
        }
        self.parts.clear();
        self.parts.push_back(whole.to_vec());
        for _ in 0..MOST_PARTS / 2 {
            let Some(part) = self.parts.pop_front() else { return false };
            let Some((input, ranges)) = split(&part, whole) else { return true };
            for range in ranges {
                let mut smaller = part.clone();
                smaller[input] = range;
                let allowed = self.enclose(&smaller);
                if !allowed.contains(0.0) {
                    return true;
                } else if allowed != Interval::ZERO {
                    self.parts.push_back(smaller);
                }
            }
        }
        !self.parts.is_empty()
    }

    /// Operations on single numbers are rounded as in a run, and not outwards, so that a tie is decided.
    fn enclose(&mut self, inputs: &[Interval]) -> Interval {
        self.enclosures += 1;
        self.columns[..inputs.len()].copy_from_slice(inputs);
        for instruction in self.allow.program() {
            let operands = instruction.operands.map(|column| self.columns[column]);
            let value = (operands.iter().all(|operand| operand.is_point()))
                .then(|| instruction.op.apply(operands.map(|operand| operand.low), self.allow.tables()));
            match value.filter(|value| value.is_finite()) {
                Some(value) => self.columns[instruction.result] = value.into(),
                None => enclose(std::slice::from_ref(instruction), self.allow.tables(), &mut self.columns),
            }
        }
        self.columns[self.allow.shape().output(0)]
    }
}

/// An input along which to cut a part of `whole`, and the two ranges. A point has none.
///
/// Conditions often change just at the edge of a bin, so each face is first parted from the inside, less a sliver
/// that counts as on the edge. After that the relatively widest range is halved.
fn split(part: &[Interval], whole: &[Interval]) -> Option<(usize, [Interval; 2])> {
    let width = |range: Interval| range.high - range.low;
    let (mut widest, mut largest_share) = (None, 0.0);
    for (input, (&range, &all)) in
        part.iter().zip(whole).enumerate().filter(|(_, (range, _))| !range.is_point())
    {
        let sliver = OPEN_END * width(all);
        if range.high == all.high {
            let inside = (range.high - sliver).min(range.high.next_down());
            return Some((input, [range.high.into(), Interval { high: inside, ..range }]));
        } else if range.low == all.low {
            let inside = (range.low + sliver).max(range.low.next_up());
            return Some((input, [range.low.into(), Interval { low: inside, ..range }]));
        } else if width(range) / width(all) >= largest_share {
            (widest, largest_share) = (Some(input), width(range) / width(all));
        }
    }
    let Interval { low, high } = part[widest?];
    let middle = low.midpoint(high).min(high.next_down());
    Some((widest?, [Interval { low, high: middle }, Interval { low: middle.next_up(), high }]))
}
