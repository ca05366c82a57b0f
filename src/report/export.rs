//! What `export` writes. Each number has all its digits.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::Result;
use crate::experiment::SimulatedLog;
use crate::format::all_digits;
use crate::solve::FiniteModel;

/// Writes a line of CSV for each transition. States and actions are numbered from 0, and a reward is a negative cost.
pub fn write_transitions(finite: &FiniteModel, writer: &mut dyn Write) -> io::Result<()> {
    writeln!(writer, "state,action,next_state,probability,cost")?;
    for state in 0..finite.state_count() {
        for pair in finite.pairs(state) {
            let row = finite.row(pair);
            let action = finite.action(pair);
            // Adding 0 takes the sign off a zero.
            let cost = finite.costs()[pair] + 0.0;
            let mut next: BTreeMap<usize, f64> = row.singles().collect();
            for run in row.runs() {
                for to in run.start as usize..run.end as usize {
                    *next.entry(to).or_default() += run.density * finite.widths()[to];
                }
            }
            for (to, probability) in next {
                writeln!(writer, "{state},{action},{to},{probability:?},{cost:?}")?;
            }
        }
    }
    Ok(())
}

/// A log as pieces of CSV text, the first of which is the header.
pub fn log_pieces(mut log: SimulatedLog) -> impl Iterator<Item = Result<String>> {
    // Names and labels are identifiers, so none needs quotes.
    let variables = log.variables.clone();
    let names: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
    let header = format!("{},{}\n", names.join(","), log.objective.name());
    let rows = std::iter::from_fn(move || {
        let mut text = String::new();
        let has_more = log.advance(|values, payoff| {
            for (variable, value) in variables.iter().zip(values) {
                text += &if variable.labels.is_empty() { all_digits(*value) } else { variable.show(*value) };
                text.push(',');
            }
            text += &format!("{payoff:?}\n");
        });
        match has_more {
            Ok(true) => Some(Ok(text)),
            Ok(false) => None,
            Err(error) => Some(Err(error)),
        }
    });
    [Ok(header)].into_iter().chain(rows)
}
