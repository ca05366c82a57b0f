//! Samplers and the integrator against the moments of each distribution.

use longrun::model::{LANES, Model};
use longrun::simulate::{BLOCK, Sampler, Streams};

use super::*;

/// A draw, with `k` a state that is always 2; its mean; its variance.
const LAWS: [(&str, f64, f64); 22] = [
    ("uniform(1, 4)", 2.5, 0.75),
    ("uniform(0, k)", 1.0, 1.0 / 3.0),
    ("normal(1, k)", 1.0, 4.0),
    ("lognormal(0, 0.5)", 1.1331484530668263, 0.3646958540123866),
    ("exponential(mean = 3)", 3.0, 9.0),
    ("exponential(rate = k)", 0.5, 0.25),
    ("gamma(3, scale = 2)", 6.0, 12.0),
    ("gamma(0.3, rate = 2)", 0.15, 0.075),
    ("gamma(k, rate = 4)", 0.5, 0.125),
    ("beta(2, 3)", 0.4, 0.04),
    ("beta(1/k, 1/k)", 0.5, 0.125),
    ("bernoulli(0.3)", 0.3, 0.21),
    ("bernoulli(k/5)", 0.4, 0.24),
    ("binomial(10, 0.3)", 3.0, 2.1),
    ("binomial(500*k, 0.9)", 900.0, 90.0),
    ("poisson(4)", 4.0, 4.0),
    ("poisson(k/4)", 0.5, 0.5),
    ("poisson(1000*k)", 2000.0, 2000.0),
    ("geometric(0.2)", 4.0, 20.0),
    ("geometric(1/k)", 1.0, 2.0),
    ("choice(1, k, 6)", 3.0, 14.0 / 3.0),
    ("categorical([[1, 0, 0], [0, 1, 0], [0.5, 0, 0.5]][k])", 1.0, 1.0),
];

fn model(draw: &str, mean: f64) -> String {
    format!("state k in 2..2 \n next k = k \n let d = {draw} \n cost = d \n report square = (d - {mean})^2")
}

#[test]
fn integration_finds_each_mean_and_variance() {
    for (draw, mean, variance) in LAWS {
        let found = solve(&model(draw, mean), "no-grade=1");
        assert!(
            (number(&found["model_average"]) / mean - 1.0).abs() < 1e-7,
            "{draw}: {}",
            found["model_average"]
        );
        assert!(
            (number(&found["reports"]["square"]) / variance - 1.0).abs() < 1e-6,
            "{draw}: {}",
            found["reports"]
        );
    }
}

fn samples(text: &str, output: usize) -> Vec<f64> {
    let model = Model::parse(text).unwrap();
    let mut sampler = Sampler::new(model.transition().unwrap());
    let mut position = sampler.start(&model.start, Streams::new(5, 0)).unwrap();
    let mut block =
        || sampler.roll(&mut position, None).map(|()| sampler.batch.output(output).to_vec()).unwrap();
    (0..200_000 / (BLOCK * LANES)).flat_map(|_| block()).collect()
}

#[test]
fn sampling_finds_them_too() {
    for (draw, mean, variance) in LAWS {
        for (output, expected) in [(1, mean), (2, variance)] {
            let values = samples(&model(draw, mean), output);
            let average = |of: &dyn Fn(f64) -> f64| {
                values.iter().map(|value| of(*value)).sum::<f64>() / values.len() as f64
            };
            let standard_error =
                (average(&|value| (value - expected) * (value - expected)) / values.len() as f64).sqrt();
            assert!((average(&|value| value) - expected).abs() <= 4.0 * standard_error, "{draw}");
        }
    }
}

#[test]
fn vector_samplers_have_the_whole_distribution_right() {
    type Cdf = fn(f64) -> f64;
    let cases: [(&str, Cdf); 3] = [
        ("normal(0, 1)", |z| libm::erfc(-z / 2f64.sqrt()) / 2.0),
        ("exponential(mean = 1)", |x| 1.0 - libm::exp(-x)),
        ("uniform(0, 1)", |x| x),
    ];
    for (draw, cdf) in cases {
        let mut values = samples(&model(draw, 0.0), 1);
        // Successive steps of a replica are independent.
        let centred: Vec<f64> = values.iter().map(|value| cdf(*value) - 0.5).collect();
        let correlation = 12.0 * centred.iter().zip(&centred[LANES..]).map(|(a, b)| a * b).sum::<f64>()
            / values.len() as f64;
        assert!(correlation.abs() < 0.01, "{draw}: {correlation}");

        values.sort_by(f64::total_cmp);
        let gaps = values
            .iter()
            .enumerate()
            .map(|(rank, value)| (cdf(*value) - rank as f64 / values.len() as f64).abs());
        assert!(
            gaps.fold(0.0, f64::max) * (values.len() as f64).sqrt() < 1.95,
            "{draw} fails Kolmogorov's test at 0.1%"
        );
    }
}

#[test]
fn no_digits_of_a_draw_repeat_in_the_next() {
    let values = samples(&model("uniform(0, 1)", 0.0), 1);
    for shift in 0..48 {
        let digits = |value: f64| (value * (1u64 << shift) as f64).fract() - 0.5;
        let products = values.iter().zip(&values[LANES..]).map(|(a, b)| digits(*a) * (b - 0.5));
        let correlation = 12.0 * products.sum::<f64>() / values.len() as f64;
        assert!(correlation.abs() < 0.01, "from bit {shift}: {correlation}");
    }
}

#[test]
fn a_replica_does_not_depend_on_how_many_others_there_are() {
    for learner in ["sync", "async"] {
        let averages = |replicas: usize| {
            numbers(
                &run(
                    Verb::Learn,
                    "case-study",
                    &format!("learner={learner} steps=3000 replicas={replicas} no-grade=1"),
                )["averages"],
            )
        };
        let many = averages(35);
        assert_eq!((averages(1), averages(18)), (many[..1].to_vec(), many[..18].to_vec()));
        assert!(many[1..].iter().all(|average| *average != many[0]));
    }
}
