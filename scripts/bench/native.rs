//! Times the library for the benchmark: `bench run LINK`, `bench solve LINK` or `bench solve-file FILE`.
//! Prints the best of several runs in seconds, and the answer, as JSON. `bench export LINK` prints such a file.

use std::time::{Duration, Instant};

use longrun::solve::{FiniteModel, Options, Row, optimise};
use longrun::{Experiment, Result, work};

/// The width of the bracket on the average at which the peers stop too.
const TOLERANCE: f64 = 1e-8;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let options = Options { tolerance: TOLERANCE, ..Options::default() };
    let solve = |finite: FiniteModel| time(|| Ok(work::finish(optimise(&finite, options))?.averages[0]));
    let mut result = serde_json::Value::Null;
    let (seconds, average) = match (arguments[0].as_str(), arguments[1].as_str()) {
        ("solve", link) => solve(Experiment::from_link(link)?.export()?)?,
        ("export", link) => {
            println!("{}", serde_json::json!(by_state(&Experiment::from_link(link)?.export()?)));
            return Ok(());
        }
        ("solve-file", path) => solve(read(path))?,
        (_, link) => {
            let experiment = Experiment::from_link(link)?;
            let (seconds, report) = time(|| experiment.run())?;
            result = report.to_json();
            let average = result.get("model_average").or(result.get("average"));
            (seconds, average.and_then(|average| average.as_f64()).unwrap_or(0.0))
        }
    };
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    let megabytes = peak.map(|kb| kb / 1024.0);
    println!(
        "{}",
        serde_json::json!({ "seconds": seconds, "average": average, "megabytes": megabytes, "result": result })
    );
    Ok(())
}

fn time<T>(job: impl Fn() -> Result<T>) -> Result<(f64, T)> {
    let (began, mut best) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let answer = job()?;
        best = best.min(start.elapsed().as_secs_f64());
        if began.elapsed() > Duration::from_secs(1) {
            return Ok((best, answer));
        }
    }
}

/// An action's cost, next states and probabilities.
type Pair = (f64, Vec<u32>, Vec<f64>);

fn by_state(finite: &FiniteModel) -> Vec<Vec<Pair>> {
    let listed = |pair: usize| {
        let (states, probabilities) =
            (0..).zip(finite.dense_row(pair)).filter(|(_, chance)| *chance > 0.0).unzip();
        (finite.costs()[pair], states, probabilities)
    };
    (0..finite.state_count()).map(|state| finite.pairs(state).map(listed).collect()).collect()
}

/// Reads what [`by_state`] gives.
fn read(path: &str) -> FiniteModel {
    let states: Vec<Vec<Pair>> = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let mut finite = FiniteModel::new(vec![1.0; states.len()]);
    for (state, pairs) in states.iter().enumerate() {
        for (action, (cost, states, probabilities)) in pairs.iter().enumerate() {
            finite.push(state, action, *cost, Row { states, probabilities, runs: &[] });
        }
    }
    finite
}
