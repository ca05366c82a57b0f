//! What a dimension ranges over at the present point: one value, some outcomes or a continuous law.

use super::program::{Dimension, Program, parameters};
use crate::format::count;
use crate::model::{Continuous, Depth, Discrete, Draw, DrawLaw, Law, PointMass};
use crate::{Error, Result};

/// How many listings of one draw are remembered. Its laws tend to come round again, one with each state or action.
const REMEMBERED: usize = 64;
/// The most outcomes that one row may take, over all its draws.
const MAX_OUTCOMES: usize = 20_000_000;

pub enum Range {
    /// It does not matter here, or has one value. It has been set.
    Settled,
    /// The outcomes are lent, and go back through [`Outcomes::put_back`].
    Listed(Box<Listing>),
    Continuous(Continuous),
}

#[derive(Clone, Default)]
pub struct Listing {
    pub outcomes: Vec<PointMass>,
    /// Whether unlikely outcomes may have been left out.
    pub has_tails: bool,
    parameters: Vec<f64>,
    slot: usize,
}

/// Lists the outcomes of discrete draws, and remembers them.
pub struct Outcomes {
    /// For each dimension and depth, so many slots. Then one for each dimension's merged outcomes.
    listings: Vec<Option<Box<Listing>>>,
    /// For each dimension, whether outcomes that leave the rest of the step alike are merged.
    merges: Vec<bool>,
    /// What the latest outcome has left to the rest of the step.
    left: Vec<f64>,
    /// The outcomes that the row has taken.
    pub taken: usize,
}

impl Outcomes {
    pub fn new(program: &Program<'_>) -> Self {
        let dimensions = &program.dimensions;
        // Outcomes that are alike at one point of an outer continuous dimension may differ along it.
        let discrete = dimensions.iter().take_while(|of| of.draw.is_some_and(Draw::is_discrete)).count();
        let merges = |at: usize| {
            let is_used_up = |next: &Dimension<'_>| !next.settled.contains(&dimensions[at].column);
            at < discrete
                && program.kernel.dynamics.tape().is_some()
                && dimensions.get(at + 1).is_some_and(is_used_up)
        };
        Self { merges: (0..dimensions.len()).map(merges).collect(), ..Self::unmerged(program) }
    }

    /// For a caller that reads more of a program than its outputs.
    pub fn unmerged(program: &Program<'_>) -> Self {
        let count = program.dimensions.len();
        let listings = vec![None; (2 * REMEMBERED + 1) * count];
        Self { listings, merges: vec![false; count], left: Vec::new(), taken: 0 }
    }

    #[inline]
    pub fn range(
        &mut self,
        program: &mut Program<'_>,
        dimension: usize,
        matters: bool,
        depth: Depth,
    ) -> Result<Range> {
        let own = &program.dimensions[dimension];
        let is_taken = own.guard.is_none_or(|guard| program.values[guard] != 0.0);
        let matters = matters && is_taken;
        let settled = match own.draw {
            None if matters && program.bounds[own.column][0] < program.bounds[own.column][1] => {
                return Ok(Range::Continuous(Continuous::Uniform));
            }
            None => 0.5,
            Some(_) if !is_taken => 0.0,
            // It may not matter only because of what it can be.
            Some(draw) if !matters && draw.is_discrete() => {
                program.law(draw).map_or(0.0, |law| law.support(depth).low)
            }
            Some(_) if !matters => 0.5,
            Some(draw) if draw.is_discrete() => {
                let listing = self.list(program, dimension, depth)?;
                let merges = self.merges[dimension];
                return Ok(Range::Listed(if merges {
                    self.merge(program, dimension, listing)
                } else {
                    listing
                }));
            }
            Some(draw) => match (&draw.law, || program.law(draw)) {
                (DrawLaw::Fixed(Law::Continuous(law)), _) => return Ok(Range::Continuous(*law)),
                (_, law) => match law() {
                    Some(Law::Continuous(law)) => return Ok(Range::Continuous(law)),
                    _ => f64::NAN,
                },
            },
        };
        program.set(dimension, settled);
        Ok(Range::Settled)
    }

    /// The outcomes of a discrete draw. Parameters that are not valid give NaN, which an untaken branch drops.
    #[inline]
    pub fn list(
        &mut self,
        program: &mut Program<'_>,
        dimension: usize,
        depth: Depth,
    ) -> Result<Box<Listing>> {
        let draw = program.dimensions[dimension].draw.expect("an input is not discrete");
        let values = parameters(draw).iter().map(|column| program.values[*column]);
        let hash = values
            .clone()
            .fold(0, |hash: u64, value| (hash ^ value.to_bits() >> 20).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let slot = (2 * dimension + usize::from(depth == Depth::Full)) * REMEMBERED
            + (hash >> 32) as usize % REMEMBERED;
        let mut listing = self.listings[slot].take().unwrap_or_default();
        if listing.outcomes.is_empty() || !values.clone().eq(listing.parameters.iter().copied()) {
            listing.slot = slot;
            listing.parameters.clear();
            listing.parameters.extend(values);
            listing.fill(program.law(draw), depth)?;
        }
        self.taken += listing.outcomes.len();
        if self.taken > MAX_OUTCOMES {
            let limit = count(MAX_OUTCOMES as u64);
            return Err(Error::too_large(format!(
                "one step has more combinations of draws than the limit of {limit}"
            ))
            .hint("merge draws that are added up, as `binomial` merges `bernoulli`s"));
        }
        Ok(listing)
    }

    /// Joins neighbouring outcomes that make no difference from here on, as whether an idle machine would have worked.
    /// Many such draws would otherwise multiply.
    fn merge(&mut self, program: &mut Program<'_>, dimension: usize, listing: Box<Listing>) -> Box<Listing> {
        let slot = self.listings.len() - 1 - dimension;
        let mut merged = self.listings[slot].take().unwrap_or_default();
        (merged.slot, merged.has_tails) = (slot, listing.has_tails);
        merged.outcomes.clear();
        for outcome in &listing.outcomes {
            program.set(dimension, outcome.value);
            let left = program.dimensions[dimension + 1].settled.iter().map(|column| program.values[*column]);
            match merged.outcomes.last_mut() {
                Some(last) if left.clone().eq(self.left.iter().copied()) => {
                    last.probability += outcome.probability
                }
                _ => {
                    merged.outcomes.push(*outcome);
                    self.left.clear();
                    self.left.extend(left);
                }
            }
        }
        self.put_back(listing);
        merged
    }

    #[inline]
    pub fn put_back(&mut self, listing: Box<Listing>) {
        let slot = listing.slot;
        self.listings[slot] = Some(listing);
    }
}

impl Listing {
    fn fill(&mut self, law: Option<Law>, depth: Depth) -> Result<()> {
        self.has_tails = matches!(&law, Some(Law::Discrete(law)) if Discrete::has_tails(law));
        match law {
            // A law that is too long to list in full is listed as far as there is room.
            Some(Law::Discrete(law))
                if law.list_to(depth, &mut self.outcomes)
                    || (depth == Depth::Full && law.list(&mut Vec::new())) =>
            {
                Ok(())
            }
            Some(_) => {
                Err(Error::too_large("a discrete draw has more likely outcomes than the limit of 100,000")
                    .hint("use a continuous law, such as `exponential` for `geometric`"))
            }
            None => {
                self.outcomes = vec![PointMass { value: f64::NAN, probability: 1.0 }];
                Ok(())
            }
        }
    }
}

/// From the dimensions that matter as seen from one, those as seen from the next. The last bit stands for all later
/// ones.
#[inline]
pub fn onwards(depends: u64) -> u64 {
    (depends as i64 >> 1) as u64
}
