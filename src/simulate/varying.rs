//! Turns uniform numbers into draws of a law whose parameters change from step to step.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::gamma;
use crate::model::{
    Batch, Chunk, Family, LANES, Law, PROBABILITY_ROUNDING, PointMass, Vector, is_shape, lanewise,
};

/// The laws that are remembered, as a power of two, and the outcomes of each.
const SLOT_BITS: u32 = 7;
const OUTCOMES: usize = 48;
/// 2⁶⁴ over the golden ratio, the multiplier of Fibonacci hashing.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// For a discrete law, gives what [`Family::sample`] does, sooner.
pub struct Varying {
    family: Family,
    /// The columns of the draw, of its parameters and of its guard.
    column: usize,
    columns: Vec<usize>,
    guard: Option<usize>,
    parameters: Vec<f64>,
    /// Parameters that were met lately, with their law's likeliest outcomes once they are met again.
    slots: Vec<([f64; 2], Vec<PointMass>)>,
}

impl Varying {
    pub fn new(family: Family, column: usize, columns: &[usize], guard: Option<usize>) -> Self {
        let is_slow = matches!(family, Family::Binomial | Family::Poisson);
        let slots = vec![([f64::NAN; 2], Vec::new()); usize::from(is_slow) << SLOT_BITS];
        Self { family, column, columns: columns.to_vec(), guard, parameters: Vec::new(), slots }
    }

    /// Replaces the draw's uniform numbers in the window of a batch, whose parameters and guard are prepared.
    pub fn apply(&mut self, batch: &mut Batch) {
        let (chunks, stride, window) = batch.chunks();
        for at in window {
            let drawn = self.column * stride + at;
            if self.family == Family::Bernoulli {
                dispatch!(Level::new(), simd => toss(simd, chunks, drawn, self.columns[0] * stride + at));
                continue;
            }
            let mut draws = chunks[drawn];
            if !self.family.is_discrete() {
                self.draw_continuous(&mut draws, |column| chunks[column * stride + at]);
                chunks[drawn] = draws;
                continue;
            }
            for (lane, draw) in draws.iter_mut().enumerate() {
                let value = |column: usize| chunks[column * stride + at][lane];
                self.parameters.clear();
                self.parameters.extend(self.columns.iter().map(|column| value(*column)));
                *draw = match self.guard.map(value) {
                    Some(0.0) => 0.0,
                    _ => self.recall(*draw).unwrap_or_else(|| self.family.sample(&self.parameters, *draw)),
                };
            }
            chunks[drawn] = draws;
        }
    }

    /// Only gamma and beta laws have parameters. A lane with no valid law draws from another, and drops that.
    fn draw_continuous(&self, draws: &mut Chunk, column: impl Fn(usize) -> Chunk) {
        let (mut shapes, mut are_valid) = ([[1.0; LANES]; 2], [true; LANES]);
        for (shapes, parameter) in shapes.iter_mut().zip(&self.columns) {
            for ((shape, is_valid), value) in shapes.iter_mut().zip(&mut are_valid).zip(column(*parameter)) {
                *is_valid &= is_shape(value);
                *shape = if *is_valid { value } else { 1.0 };
            }
        }
        gamma::draw(draws, &shapes[..self.columns.len()]);
        for ((draw, is_valid), guard) in
            draws.iter_mut().zip(are_valid).zip(self.guard.map_or([1.0; LANES], column))
        {
            *draw = if guard == 0.0 {
                0.0
            } else if is_valid {
                *draw
            } else {
                f64::NAN
            };
        }
    }

    fn recall(&mut self, uniform: f64) -> Option<f64> {
        let key = [*self.parameters.first()?, *self.parameters.last()?];
        let hash = (key[0].to_bits().swap_bytes() ^ key[1].to_bits()).wrapping_mul(HASH_MULTIPLIER);
        let (known, outcomes) = self.slots.get_mut((hash >> (64 - SLOT_BITS)) as usize)?;
        if std::mem::replace(known, key) != key {
            outcomes.clear();
            return None;
        } else if outcomes.is_empty()
            && let Ok(Law::Discrete(law)) = self.family.law(&self.parameters)
        {
            law.list_as_sampled(OUTCOMES, outcomes);
        }
        let mut left = uniform;
        for outcome in outcomes {
            left -= outcome.probability;
            if left < 0.0 {
                return Some(outcome.value);
            }
        }
        None
    }
}

#[inline(always)]
fn toss<S: Simd>(simd: S, chunks: &mut [Chunk], drawn: usize, chance: usize) {
    let [zero, one, nan] =
        [Vector::<S>::splat(simd, 0.0), Vector::<S>::splat(simd, 1.0), Vector::<S>::splat(simd, f64::NAN)];
    lanewise!(simd, chunks[drawn], uniform @ chunks[drawn], p @ chunks[chance] => {
        let is_valid = p.simd_ge(-PROBABILITY_ROUNDING) & p.simd_le(1.0 + PROBABILITY_ROUNDING);
        is_valid.select(uniform.simd_lt(p).select(one, zero), nan)
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{DrawLaw, Model};
    use crate::simulate::Streams;

    #[test]
    fn shortcuts_change_no_draw() {
        for call in ["bernoulli(x/100 - 0.1)", "binomial(x - 2, 0.3)", "poisson(x*x/10)"] {
            let model = Model::parse(&format!("state x in 0..200\nnext x = 0\ncost = {call}")).unwrap();
            let (kernel, mut streams) = (model.transition().unwrap(), Streams::new(1, 0));
            let DrawLaw::Varying(family, columns) = &kernel.dynamics.draws()[0].law else { panic!("{call}") };
            let (mut batch, mut varying) = (kernel.batch(1), Varying::new(*family, 1, columns, None));
            for round in 0..2000 {
                for (lane, x) in batch.column_mut(0).iter_mut().enumerate() {
                    *x = ((round + lane / 4) % 130) as f64;
                }
                streams.fill(batch.column_mut(1).as_chunks_mut().0);
                kernel.dynamics.prepare(0, &mut batch);
                let plain = |lane: usize| {
                    let parameters: Vec<f64> =
                        columns.iter().map(|column| batch.column(*column)[lane]).collect();
                    family.sample(&parameters, batch.draw(0)[lane])
                };
                let expected = format!("{:?}", (0..LANES).map(plain).collect::<Vec<_>>());
                varying.apply(&mut batch);
                assert_eq!(format!("{:?}", batch.draw(0)), expected, "{call}");
            }
        }
    }
}
