//! Times the library for the benchmark: `bench run LINK`, `bench solve LINK` or `bench solve-file FILE`.
//! Prints the best of several runs in seconds, and the answer, as JSON.

use std::time::{Duration, Instant};

use longrun::solve::{FiniteModel, Options, Row, optimise};
use longrun::{Experiment, Result, work};

/// The width of the bracket on the average at which the peers stop too.
const TOLERANCE: f64 = 1e-8;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let options = Options { tolerance: TOLERANCE, ..Options::default() };
    let solve = |finite: FiniteModel| time(|| Ok(work::finish(optimise(&finite, options))?.averages[0]));
    let (seconds, average) = match (arguments[0].as_str(), arguments[1].as_str()) {
        ("solve", link) => solve(Experiment::from_link(link)?.export()?)?,
        ("solve-file", path) => solve(read(path))?,
        (_, link) => {
            let experiment = Experiment::from_link(link)?;
            let (seconds, report) = time(|| experiment.run())?;
            let json = report.to_json();
            let average = json.get("model_average").or(json.get("average"));
            (seconds, average.and_then(|average| average.as_f64()).unwrap_or(0.0))
        }
    };
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    println!(
        "{}",
        serde_json::json!({ "seconds": seconds, "average": average, "megabytes": peak.map(|kb| kb / 1024.0) })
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

/// Reads a list, for each state, of each action's cost, next states and probabilities.
fn read(path: &str) -> FiniteModel {
    type Pair = (f64, Vec<u32>, Vec<f64>);
    let states: Vec<Vec<Pair>> = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let mut finite = FiniteModel::new(vec![1.0; states.len()]);
    for (state, pairs) in states.iter().enumerate() {
        for (action, (cost, states, probabilities)) in pairs.iter().enumerate() {
            finite.push(state, action, *cost, Row { states, probabilities, runs: &[] });
        }
    }
    finite
}
