//! A policy as a table, with a row for each cell.

use super::{Cell, Table};
use crate::Report;
use crate::experiment::results::Outcome;
use crate::model::{Variable, show_values};

/// The state, the action and the relative value of each cell.
pub fn brief_table(outcome: &Outcome, report: &Report) -> Table {
    let mut table = Table::default();
    let cells = 0..outcome.grid.count();
    let cell = |variable: &Variable, value: f64| {
        if variable.labels.is_empty() { value.into() } else { Cell::Text(variable.show(value)) }
    };
    for (position, (state, axis)) in report.states.iter().zip(&outcome.grid.axes).enumerate() {
        let stride = outcome.grid.stride(position);
        let bounds = cells.clone().map(|cell| axis.bounds(cell / stride % axis.count()));
        if axis.edges().is_some() {
            table.add(format!("{}_low", state.name), &mut bounds.clone().map(|(low, _)| low.into()));
            table.add(format!("{}_high", state.name), &mut bounds.clone().map(|(_, high)| high.into()));
        } else {
            table.add(&state.name, &mut bounds.clone().map(|(value, _)| cell(state, value)));
        }
    }
    for (position, action) in report.actions.iter().enumerate() {
        let value = |chosen: usize| cell(action, outcome.actions.centre(chosen)[position]);
        table.add(&action.name, &mut outcome.policy.actions().map(value));
    }
    add_numbers(&mut table, "relative_value", &outcome.relative_values);
    table
}

/// Adds to the brief table the share of time in each cell, other columns, and each action's Q-value.
pub fn full_table(outcome: &Outcome, report: &Report, others: &[(&str, &[f64])]) -> Table {
    let mut table = brief_table(outcome, report);
    if let Some(graded) = &outcome.performance {
        add_numbers(&mut table, "stationary", &graded.stationary);
    }
    for (name, values) in others {
        add_numbers(&mut table, name, values);
    }
    if report.actions.is_empty() {
        return table;
    }
    let actions = outcome.actions.count();
    for action in 0..actions {
        let values = show_values(&report.actions, &outcome.actions.centre(action));
        let name = format!("Q({})", values.replace(" = ", "=").replace(',', ""));
        table.add(name, &mut outcome.q_values.iter().skip(action).step_by(actions).map(|q| Cell::from(*q)));
    }
    table
}

fn add_numbers(table: &mut Table, name: &str, values: &[f64]) {
    table.add(name, &mut values.iter().map(|value| Cell::from(*value)));
}
