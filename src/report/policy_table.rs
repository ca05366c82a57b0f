//! A policy as a table, with a row for each cell.

use super::{Cell, Table};
use crate::Report;
use crate::experiment::results::Outcome;
use crate::model::{Variable, show_values};

/// The most tied actions that a row names.
const NAMED_TIES: usize = 3;

/// The state, the action and the relative value of each cell, and any actions that are just as good.
pub fn brief_table(outcome: &Outcome, report: &Report) -> Table {
    let mut table = Table::default();
    let cells = 0..outcome.grid.count();
    let cell = |variable: &Variable, value: f64| {
        if variable.labels.is_empty() { value.into() } else { Cell::Text(variable.show(value)) }
    };
    for (position, (state, axis)) in report.states.iter().zip(&outcome.grid.axes).enumerate() {
        let bounds = cells.clone().map(|cell| axis.bounds(outcome.grid.along(cell, position)));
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
    if outcome.ties.as_ref().is_some_and(|ties| !ties.is_empty()) {
        table.add("tied_with", &mut cells.map(|cell| tied_with(outcome, report, cell)));
    }
    table
}

fn tied_with(outcome: &Outcome, report: &Report, cell: usize) -> Cell {
    let name = |action: usize| match &report.actions[..] {
        [only] => only.show(outcome.actions.centre(action)[0]),
        _ => format!("({})", action_name(outcome, report, action)),
    };
    let mut names: Vec<String> = outcome.ties_in(cell).take(NAMED_TIES).map(name).collect();
    match outcome.ties_in(cell).count() {
        0 => return Cell::Empty,
        count if count > NAMED_TIES => names.push(format!("{} more", count - NAMED_TIES)),
        _ => {}
    }
    Cell::Text(names.join(" or "))
}

/// Adds to the brief table the share of time in each cell, other columns, and each action's Q-value and average.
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
    for (quantity, values) in [("Q", &outcome.q_values), ("average", &outcome.action_averages)] {
        for action in (0..actions).filter(|_| !values.is_empty()) {
            let name = format!("{quantity}({})", action_name(outcome, report, action));
            table.add(name, &mut values.iter().skip(action).step_by(actions).map(|value| Cell::from(*value)));
        }
    }
    table
}

/// `order=2 price=high`.
fn action_name(outcome: &Outcome, report: &Report, action: usize) -> String {
    show_values(&report.actions, &outcome.actions.centre(action)).replace(" = ", "=").replace(',', "")
}

fn add_numbers(table: &mut Table, name: &str, values: &[f64]) {
    table.add(name, &mut values.iter().map(|value| Cell::from(*value)));
}
