//! A policy as a table, with a row for each cell.

use super::Outcome;
use crate::experiment::report::{Cell, Report, Table};
use crate::model::{Variable, show_values};

impl Outcome {
    /// The state, the action and the relative value of each cell.
    pub(in crate::experiment::report) fn brief_table(&self, report: &Report) -> Table {
        let (mut table, cells) = (Table::default(), 0..self.grid.count());
        let cell = |variable: &Variable, value: f64| {
            if variable.labels.is_empty() { value.into() } else { Cell::Text(variable.show(value)) }
        };
        for (position, (state, axis)) in report.states.iter().zip(&self.grid.axes).enumerate() {
            let stride = self.grid.stride(position);
            let bounds = cells.clone().map(|cell| axis.bounds(cell / stride % axis.count()));
            if axis.edges().is_some() {
                table.add(format!("{}_low", state.name), &mut bounds.clone().map(|(low, _)| low.into()));
                table.add(format!("{}_high", state.name), &mut bounds.clone().map(|(_, high)| high.into()));
            } else {
                table.add(&state.name, &mut bounds.clone().map(|(value, _)| cell(state, value)));
            }
        }
        for (position, action) in report.actions.iter().enumerate() {
            table.add(
                &action.name,
                &mut self.policy.actions().map(|chosen| cell(action, self.actions.centre(chosen)[position])),
            );
        }
        table.add("relative_value", &mut self.relative_values.iter().map(|value| Cell::from(*value)));
        table
    }

    /// Adds to the brief table the share of time in each cell, other columns, and each action's Q-value.
    pub(in crate::experiment::report) fn table(&self, report: &Report, others: &[(&str, &[f64])]) -> Table {
        let mut table = self.brief_table(report);
        let graded = self.performance.iter().map(|graded| ("stationary", &graded.stationary[..]));
        for (name, values) in graded.chain(others.iter().copied()) {
            table.add(name, &mut values.iter().map(|value| Cell::from(*value)));
        }
        let actions = self.actions.count();
        for action in (0..actions).filter(|_| !report.actions.is_empty()) {
            let name = format!(
                "Q({})",
                show_values(&report.actions, &self.actions.centre(action))
                    .replace(" = ", "=")
                    .replace(',', "")
            );
            table.add(name, &mut self.q_values.iter().skip(action).step_by(actions).map(|q| Cell::from(*q)));
        }
        table
    }
}
