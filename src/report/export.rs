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
            let action = finite.action(pair);
            // Adding 0 takes the sign off a zero.
            let cost = finite.costs()[pair] + 0.0;
            let mut next = BTreeMap::<usize, f64>::new();
            for (to, probability) in finite.transitions(pair) {
                *next.entry(to).or_default() += probability;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::{Row, StateRun};

    #[test]
    fn entries_for_one_next_state_add_up() {
        let mut finite = FiniteModel::new(vec![1.0; 2]);
        let runs = [StateRun { start: 0, end: 2, density: 0.125 }];
        finite.push(0, 0, 1.0, Row { states: &[1, 0, 1], probabilities: &[0.25, 0.125, 0.375], runs: &runs });
        finite.push(1, 0, 2.0, Row { states: &[0, 0], probabilities: &[0.5, 0.5], runs: &[] });
        let mut written = Vec::new();
        write_transitions(&finite, &mut written).unwrap();
        let rows: Vec<_> = str::from_utf8(&written).unwrap().lines().skip(1).collect();
        assert_eq!(rows, ["0,0,0,0.25,1.0", "0,0,1,0.75,1.0", "1,0,0,1.0,2.0"]);
    }
}
