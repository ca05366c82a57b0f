//! The laws of draws as the integrator meets them, remembered so that each is worked out once.

use crate::model::{Batch, Continuous, Cut, Draw, DrawLaw, Law, PointMass};
use crate::{Error, Result};

/// How many laws of one draw are remembered: enough for one with each action, as a rule.
const REMEMBERED: usize = 16;

/// What was worked out for the last few keys.
struct Recent<K, V> {
    entries: Vec<(K, V)>,
    latest: usize,
    oldest: usize,
}

impl<K, V> Recent<K, V> {
    fn new() -> Self {
        Self { entries: Vec::new(), latest: 0, oldest: 0 }
    }

    /// Keys tend to come round in the same order, so the search starts from the last one found.
    #[inline(always)]
    fn find(&mut self, is_wanted: impl Fn(&K) -> bool, make: impl FnOnce() -> (K, V)) -> &mut V {
        let (mut at, count) = (self.latest, self.entries.len());
        for _ in 0..count {
            if is_wanted(&self.entries[at].0) {
                self.latest = at;
                return &mut self.entries[at].1;
            }
            at = if at + 1 == count { 0 } else { at + 1 };
        }
        self.add(make)
    }

    #[cold]
    fn add(&mut self, make: impl FnOnce() -> (K, V)) -> &mut V {
        if self.entries.len() < REMEMBERED {
            self.latest = self.entries.len();
            self.entries.push(make());
        } else {
            self.oldest = (self.oldest + 1) % REMEMBERED;
            (self.latest, self.entries[self.oldest]) = (self.oldest, make());
        }
        &mut self.entries[self.latest].1
    }
}

/// How a law is turned into finitely many outcomes.
#[derive(Clone, Copy)]
pub struct Listing {
    /// The strata of a continuous law, and the parts that the last of an unbounded tail is cut into.
    pub strata: usize,
    pub tail_parts: usize,
    /// How much further than usual tails are followed.
    pub depth: u32,
}

/// The law of a draw in some lane: `None` if its parameters are not valid.
pub struct Known {
    pub law: Option<Law>,
    outcomes: Vec<PointMass>,
}

impl Known {
    /// The outcomes of a discrete law, or a quadrature rule for a continuous one.
    #[inline]
    pub fn outcomes(&mut self, listing: Listing) -> Result<&[PointMass]> {
        if self.outcomes.is_empty() {
            self.list(listing)?;
        }
        Ok(&self.outcomes)
    }

    fn list(&mut self, Listing { strata, tail_parts, depth }: Listing) -> Result<()> {
        match &self.law {
            None => self.outcomes.push(PointMass { value: f64::NAN, probability: 1.0 }),
            Some(Law::Continuous(law)) => {
                let depth = if strata > 1 { depth } else { 0 };
                law.quadrature(&law.knots_to(strata, depth, tail_parts), &mut self.outcomes);
            }
            Some(Law::Discrete(law)) if law.list_to(depth, &mut self.outcomes) => {}
            Some(Law::Discrete(_)) => {
                self.outcomes.clear();
                let error =
                    Error::too_large("a discrete draw has more likely outcomes than the limit of 100,000");
                return Err(error.hint("use a continuous law, such as `exponential` for `geometric`"));
            }
        }
        Ok(())
    }
}

/// The laws of one draw, by their parameters and depth.
pub struct Laws(Recent<(Vec<f64>, u32), Known>);

impl Laws {
    pub fn new() -> Self {
        Self(Recent::new())
    }

    #[inline]
    pub fn find(&mut self, draw: &Draw, parameters: &[&[f64]], lane: usize, depth: u32) -> &mut Known {
        let is_wanted = |(known, at): &(Vec<f64>, u32)| {
            *at == depth && known.iter().zip(parameters).all(|(known, column)| *known == column[lane])
        };
        self.0.find(is_wanted, || {
            let values: Vec<f64> = parameters.iter().map(|column| column[lane]).collect();
            let law = match &draw.law {
                DrawLaw::Fixed(law) => Some(law.clone()),
                DrawLaw::Varying(family, _) => family.law(&values).ok(),
            };
            ((values, depth), Known { law, outcomes: Vec::new() })
        })
    }
}

/// The law of a free draw in one lane.
#[inline]
pub fn free_law(draw: &Draw, batch: &Batch, lane: usize) -> Continuous {
    let varying = match &draw.law {
        DrawLaw::Fixed(Law::Continuous(law)) => return *law,
        DrawLaw::Fixed(_) => None,
        DrawLaw::Varying(family, columns) => {
            family.law(&columns.iter().map(|column| batch.column(*column)[lane]).collect::<Vec<_>>()).ok()
        }
    };
    let Some(Law::Continuous(law)) = varying else { unreachable!("a free draw has a valid continuous law") };
    law
}

/// Where curves along draws have their knots.
pub struct Layouts {
    /// Cuts that have been made, by a hash of their place. All curves of a law halve the same pieces.
    cuts: Vec<(Continuous, Cut)>,
    /// The knots that curves start with, by law, number of pieces and depth.
    known: Recent<(Continuous, usize, u32), Vec<Cut>>,
    /// Whether the last piece of an unbounded tail gets the probability that lies beyond it.
    keeps_tails: bool,
}

impl Layouts {
    pub fn new(keeps_tails: bool) -> Self {
        Self { cuts: Vec::new(), known: Recent::new(), keeps_tails }
    }

    #[inline]
    pub fn cut(&mut self, law: Continuous, at: f64) -> Cut {
        const SLOT_BITS: u32 = 12;
        if law == Continuous::Uniform {
            return Cut { at, below: at, above: 1.0 - at, partial_moment: 0.0 };
        } else if self.cuts.is_empty() {
            self.cuts.resize(1 << SLOT_BITS, (Continuous::Uniform, Cut::default()));
        }
        let slot =
            &mut self.cuts[(at.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize];
        if slot.1.at != at || slot.0 != law {
            *slot = (law, law.cut(at));
        }
        slot.1
    }

    #[inline]
    pub fn find(&mut self, law: Continuous, pieces: usize, depth: u32) -> &[Cut] {
        let (key, keeps_tails) = ((law, pieces, depth), self.keeps_tails);
        self.known.find(|known| *known == key, || (key, first_knots(key, keeps_tails)))
    }
}

/// They avoid round numbers, where a formula such as `floor(w)` or `sign(w)` has a value that it takes with
/// probability zero.
fn first_knots((law, pieces, depth): (Continuous, usize, u32), keeps_tails: bool) -> Vec<Cut> {
    let (usual, knots) = (law.knots(1), law.knots_to(pieces, depth, 1));
    let (nudge, last) = ((usual[1] - usual[0]) * 3.1e-14, knots.len() - 1);
    let mut cuts: Vec<Cut> = knots[..last].iter().map(|at| law.cut(at + nudge)).collect();
    cuts.push(law.cut(knots[last] - 1.7 * nudge));
    for (side, end) in [0, last].into_iter().enumerate() {
        if keeps_tails || !law.is_unbounded()[side] {
            cuts[end] =
                Cut { below: side as f64, above: 1.0 - side as f64, partial_moment: 0.0, ..cuts[end] };
        }
    }
    cuts
}
