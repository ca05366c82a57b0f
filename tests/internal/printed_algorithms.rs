//! The two algorithms, update by update, against plain transcriptions of the paper's pseudocode.

use std::sync::Arc;

use longrun::grid::{Problem, Weights};
use longrun::learn::{Learner, Shift, StepSize, Synchronous, Temporal};
use longrun::model::LANES;
use longrun::simulate::{PairSamples, Paths, Source, Step, Streams};

use super::*;

fn problem(settings: &str) -> Problem {
    longrun::work::finish(longrun::experiment::setup::problem(&experiment(
        Verb::Learn,
        "case-study",
        settings,
    )))
    .unwrap()
}

fn take(mut source: impl Source, blocks: usize) -> Vec<Step> {
    (0..blocks).flat_map(|_| source.next_block().unwrap().to_vec()).collect()
}

fn least(row: &[f64]) -> f64 {
    row.iter().copied().fold(f64::INFINITY, f64::min)
}

#[test]
fn algorithm_1_is_as_printed() {
    let (bins, actions) = (4, 3);
    let problem = problem("bins=4 levels=3");
    let steps =
        take(PairSamples::new(&problem, Arc::new(Weights::Uniform), Streams::new(3, 0)).unwrap(), 150);
    let mut learner = Synchronous::new(&problem, StepSize::Harmonic);
    let mut tables = vec![vec![vec![0.0; actions]; bins]; LANES];
    for (t, sweep) in steps.chunks_exact(bins * actions).enumerate() {
        learner.observe(sweep);
        for (lane, q) in tables.iter_mut().enumerate() {
            let alpha = 1.0 / (t as f64 + 1.0);
            let mut next = q.clone();
            for i in 0..bins {
                for j in 0..actions {
                    let sample = &sweep[i * actions + j];
                    assert_eq!((sample.from[lane], sample.action[lane]), (i as u32, j as u32));
                    next[i][j] = (1.0 - alpha) * q[i][j]
                        + alpha * (sample.cost[lane] + least(&q[sample.to[lane] as usize]));
                }
            }
            *q = next;
            let normalized: Vec<f64> = q.iter().flatten().map(|value| value - q[0][0]).collect();
            assert_eq!(learner.q_values(lane), normalized, "sweep {t}");
        }
    }
}

#[test]
fn algorithm_2_is_as_printed() {
    for (actions, delta, reference) in [(3, 0.0225, 0), (5, 1.0, 3), (11, 1.0, 2)] {
        let problem = problem(&format!("bins=4 levels={actions}"));
        let steps = take(Paths::new(&problem, Streams::new(3, 0)).unwrap(), 100);
        let mut learner = Temporal::new(&problem, LANES, Shift { delta, reference }, StepSize::Harmonic);
        let zeros = vec![vec![0.0; actions]; 4];
        let mut tables = vec![(zeros.clone(), zeros); LANES];
        for (t, step) in steps.iter().enumerate() {
            learner.observe(std::slice::from_ref(step));
            for (lane, (q, n)) in tables.iter_mut().enumerate() {
                let (y, u, next) =
                    (step.from[lane] as usize, step.action[lane] as usize, step.to[lane] as usize);
                assert!(t == 0 || steps[t - 1].to[lane] == step.from[lane], "the steps are one trajectory");
                n[y][u] += 1.0;
                let alpha = 1.0 / (1.0 + n[y][u]);
                q[y][u] = (1.0 - alpha) * q[y][u]
                    + alpha * (step.cost[lane] + least(&q[next]) - delta * least(&q[reference]));
                assert_eq!(learner.q_values(lane), q.concat(), "step {t}");
                assert_eq!(learner.average(lane), delta * least(&q[reference]));
            }
        }
    }
}

#[test]
fn algorithm_1_converges_to_the_limit_of_whichever_weights_it_samples() {
    for (weights, limit) in [("exploration", 0.382329), ("centre", 0.4142857)] {
        let found = run(
            Verb::Learn,
            "case-study",
            &format!("learner=sync bins=2 levels=3 weights={weights} steps=2e5 no-grade=1"),
        );
        assert_near(&found["limit_average"], limit, 1e-5);
        assert_near(&found["average"], limit, 1.5e-3);
    }
}
