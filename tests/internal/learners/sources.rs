//! The quicker ways to sample give the very steps that the plain one does.

use std::sync::Arc;

use longrun::grid::Problem;
use longrun::simulate::{Paths, Relayed, Source, StepTable, Streams, Tabulated};
use longrun::work::finish;

use super::*;

const CLOCK: &str = "state t in 0..9999\ncost = t*uniform(0, 1)\nnext t = t + 1";

fn problem(model: &str) -> Problem {
    finish(longrun::experiment::setup::problem(&experiment(model, ""))).unwrap()
}

fn paths(problem: &Problem) -> Paths {
    Paths::new(problem, Streams::new(4, 16)).unwrap()
}

/// The steps of the first replicas over several rounds of a relay, or up to a fault.
fn steps(source: &mut dyn Source, replicas: usize) -> Vec<(u32, u32, u32, f64)> {
    let mut steps = Vec::new();
    for _ in 0..1700 {
        let Ok(block) = source.next_block() else { break };
        for at in block {
            steps.extend(
                (0..replicas).map(|lane| (at.from[lane], at.action[lane], at.to[lane], at.cost[lane])),
            );
        }
    }
    steps
}

#[test]
fn a_relay_takes_the_same_steps_whether_or_not_runs_meet() {
    let circling = "state x in [0, 1]\ncost = x\nnext x = mod(x + uniform(0, 0.01), 1)";
    let explored = "state x in [0, 1]\naction u in {0, 1}\ncost = x\nnext x = x/2 + u/2\nexplore u = bernoulli(x/2 + 0.2)";
    for model in ["case-study", "inventory", "access-control", "fishery", circling, explored, CLOCK] {
        let problem = problem(model);
        for replicas in [1, 3, 8] {
            let expected = steps(&mut paths(&problem), replicas);
            assert_eq!(expected.len(), replicas * if model == CLOCK { 9984 } else { 27_200 });
            assert!(steps(&mut *Relayed::boxed(paths(&problem), replicas), replicas) == expected, "{model}");
        }
    }
}

#[test]
fn a_table_of_steps_agrees_with_the_formulas() {
    let two_draws = "state a in 0..9 clamped\nstate b in {2, 5}\naction u in -1..1\nallow a + u >= 0\nstart a = choice(1, 7)
let d = binomial(4, 0.3)\ncost = a*b + d\nnext a = a + u + d - (poisson(60) > 55)\nnext b = if bernoulli(0.2) then 7 - b else b";
    for model in ["inventory", "lost-sales", "forest", two_draws] {
        let problem = problem(model);
        let table = Arc::new(finish(StepTable::new(&problem, u64::MAX)).expect(model));
        for replicas in [1, 16] {
            let tabulated = Tabulated::new(table.clone(), Streams::new(4, 16)).unwrap();
            let found = steps(&mut *Relayed::boxed(tabulated, replicas), replicas);
            assert!(found == steps(&mut paths(&problem), replicas), "{model}");
        }
    }
    let faulty = "state n in 0..3\ncost = 1/n\nnext n = 1 + bernoulli(0.5)";
    assert!(finish(StepTable::new(&problem(faulty), u64::MAX)).is_none());
}
