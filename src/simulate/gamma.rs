//! Gamma and beta draws, sixteen at a time, by Marsaglia and Tsang's method.
//!
//! Rejection needs more numbers than the one uniform that a draw is given. They are seeded from it and found by their
//! place in its sequence, so no lane's draw depends on how many tries the others take.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::elementary::{exp, log};
use super::streams::split_mix;
use super::transform::Transform;
use crate::model::{Chunk, Extremes, LANES, Vector, lanewise};

/// Replaces uniform numbers with gamma draws, given one valid shape in each lane, or with beta draws, given two.
#[inline(never)]
pub fn draw(chunk: &mut Chunk, shapes: &[Chunk]) {
    dispatch!(Level::new(), simd => draw_vectors(simd, chunk, shapes));
}

#[inline(always)]
fn draw_vectors<S: Simd>(simd: S, chunk: &mut Chunk, shapes: &[Chunk]) {
    // A draw is a factor times e to an exponent, which keeps tiny shapes from underflowing too soon.
    let (mut factors, mut exponents) = ([[1.0; LANES]; 2], [[0.0; LANES]; 2]);
    let (zero, mut has_exponent) = (Vector::<S>::splat(simd, 0.0), false);
    for (number, shapes) in shapes.iter().enumerate() {
        let (first_place, mut raised) = (1 + ((number as u64) << 32), *shapes);
        // A small shape is raised by 1, and the draw multiplied by a power of a uniform number.
        if shapes.iter().any(|shape| *shape < 1.0) {
            let uniforms = further(simd, chunk, first_place);
            lanewise!(simd, exponents[number], shape @ shapes, uniform @ uniforms => {
                shape.simd_lt(1.0).select(log(simd, uniform) / shape, zero)
            });
            lanewise!(simd, raised, shape @ shapes => shape.simd_lt(1.0).select(shape + 1.0, shape));
            has_exponent = true;
        }
        factors[number] = by_rejection(simd, chunk, &raised, first_place + 1);
    }
    // The gamma draw, or the odds of the beta draw.
    let mut odds = factors[0];
    if has_exponent {
        lanewise!(simd, odds, factor @ odds, up @ exponents[0], down @ exponents[1] => factor * exp(simd, up - down));
    }
    // Rounding must not give an end, which neither law takes.
    if shapes.len() == 2 {
        lanewise!(simd, odds, own @ odds, other @ factors[1] => (own / (own + other)).lesser(1f64.next_down()));
    }
    lanewise!(simd, chunk, value @ odds => value.greater(f64::MIN_POSITIVE));
}

/// For shapes of 1 or more. Each try succeeds in at least 95% of the lanes.
#[inline(always)]
fn by_rejection<S: Simd>(simd: S, seeds: &Chunk, shapes: &Chunk, mut place: u64) -> Chunk {
    let mut draws = [0.0; LANES];
    loop {
        let (mut normals, uniforms) = ([further(simd, seeds, place)], further(simd, seeds, place + 1));
        Transform::Normal.apply(&mut normals);
        lanewise!(simd, draws, earlier @ draws, shape @ shapes, z @ normals[0], uniform @ uniforms => {
            let d = shape - 1.0 / 3.0;
            let root = z / (d * 9.0).sqrt() + 1.0;
            let v = root * root * root;
            let is_accepted = log(simd, uniform).simd_lt(z * z * 0.5 + d * (-v + 1.0 + log(simd, v)));
            (earlier.simd_eq(0.0) & v.simd_gt(0.0) & is_accepted).select(d * v, earlier)
        });
        if !draws.contains(&0.0) {
            return draws;
        }
        place += 2;
    }
}

/// The uniform number at a place in the SplitMix64 sequence of each seed.
#[inline(always)]
fn further<S: Simd>(simd: S, seeds: &Chunk, place: u64) -> Chunk {
    let mut uniforms = *seeds;
    lanewise!(simd, uniforms, seed @ seeds => split_mix::<S>(seed.bitcast(), place));
    uniforms
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Continuous;
    use crate::simulate::Streams;

    fn uniforms(chunks: usize) -> Vec<Chunk> {
        let mut uniforms = vec![[0.0; LANES]; chunks];
        Streams::new(3, 0).fill(&mut uniforms);
        uniforms
    }

    #[test]
    fn draws_pass_kolmogorovs_test_at_a_thousandth() {
        let gammas = [0.02, 0.5, 1.0, 2.5, 1e4].map(|shape| (Continuous::Gamma(shape), vec![shape]));
        let betas = [(0.5, 0.5), (0.05, 3.0), (0.5, 1000.0), (4.0, 0.4), (2.0, 21.0)];
        for (law, shapes) in
            gammas.into_iter().chain(betas.map(|(a, b)| (Continuous::Beta(a, b), vec![a, b])))
        {
            let shapes: Vec<Chunk> = shapes.into_iter().map(|shape| [shape; LANES]).collect();
            let mut chunks = uniforms(10_000);
            chunks.iter_mut().for_each(|chunk| draw(chunk, &shapes));
            let values = chunks.as_flattened_mut();
            values.sort_by(f64::total_cmp);
            let count = values.len() as f64;
            let gap = |(rank, value): (usize, &f64)| (law.cdf(*value) - rank as f64 / count).abs();
            assert!(values.iter().enumerate().map(gap).fold(0.0, f64::max) * count.sqrt() < 1.95, "{law:?}");
        }
    }

    #[test]
    fn no_lane_depends_on_another() {
        let mixed: Chunk = std::array::from_fn(|lane| 0.1 + 0.2 * lane as f64);
        for given in uniforms(200) {
            let mut together = given;
            draw(&mut together, &[mixed, [2.0; LANES]]);
            for lane in 0..LANES {
                let mut alone = [given[lane]; LANES];
                draw(&mut alone, &[[mixed[lane]; LANES], [2.0; LANES]]);
                assert_eq!(alone[0], together[lane]);
            }
        }
    }
}
