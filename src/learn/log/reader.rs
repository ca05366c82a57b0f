//! From the rows of a log to quantized transitions.

use std::io::Read;

use serde::{Deserialize, Serialize};

use crate::format::count;
use crate::grid::Problem;
use crate::model::{MAX_QUANTITY, Objective, Variable, show_values};
use crate::sheet::{Column, Sheet};
use crate::simulate::{BLOCK, Source, Step};
use crate::{Error, Result, work};

/// The work of reading one row.
const ROW_WORK: usize = 400;

/// What a log has held so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub objective: Objective,
    pub rows: u64,
    pub episodes: u64,
    pub transitions: u64,
    /// Rows whose real action lies between the levels, and counts as the nearest.
    pub rounded: u64,
    /// Rows whose action is not among those asked for, and is left out.
    pub skipped: u64,
}

pub struct Transition {
    pub pair: usize,
    pub to: u32,
    pub cost: f64,
}

/// A row that waits for the next, which says where it led.
enum Pending {
    Nothing,
    Step {
        pair: usize,
        cost: f64,
    },
    /// A row with only a state, which must be the last of its episode.
    End {
        row: u64,
    },
}

pub struct Reader {
    name: String,
    sheet: Sheet,
    problem: Problem,
    pub reading: Reading,
    episode: String,
    pending: Pending,
    /// The state and the action of the current row.
    values: Vec<f64>,
    block: Vec<Step>,
}

impl Reader {
    /// Finds the columns: the states, the actions, the cost or reward, and perhaps the episode.
    pub fn open(problem: &Problem, name: &str, bytes: Box<dyn Read + Send>) -> Result<Self> {
        let variables = || problem.model.states.iter().chain(&problem.model.actions);
        let mut columns: Vec<_> = variables().map(|variable| Column::required(&[&variable.name])).collect();
        let payoff = columns.len();
        let marks_episodes = variables().all(|variable| variable.name != "episode");
        columns.push(Column::required(&["cost", "reward"]));
        columns.push(Column::optional(if marks_episodes { &["episode"] } else { &[] }));
        let sheet = Sheet::open(name, bytes, &columns)?;
        let objective =
            if sheet.found(payoff) == Some("reward") { Objective::Reward } else { Objective::Cost };
        Ok(Self {
            name: name.into(),
            sheet,
            problem: problem.clone(),
            reading: Reading { objective, rows: 0, episodes: 0, transitions: 0, rounded: 0, skipped: 0 },
            episode: String::new(),
            pending: Pending::Nothing,
            values: vec![0.0; payoff],
            block: Vec::new(),
        })
    }

    /// The next transition, or `None` at the end of the log.
    pub async fn next_transition(&mut self) -> Result<Option<Transition>> {
        while self.sheet.next_row()? {
            work::spend(ROW_WORK).await;
            if let Some(transition) = self.read_row()? {
                return Ok(Some(transition));
            }
        }
        Ok(None)
    }

    /// The error for a log from which no long-run average follows.
    pub fn too_short(&self) -> Error {
        let Reading { rows, transitions, .. } = self.reading;
        if rows == 0 {
            return Error::data(format!("{} has no rows below its header", self.name));
        }
        let (name, rows, steps) = (&self.name, count(rows), count(transitions));
        Error::data(format!(
            "{name} never returns to a state: it has {rows} rows, and {steps} steps between them"
        ))
        .hint("give a longer log or fewer `bins`, with the rows of each episode together and in order")
    }

    /// Reads the current row, which may complete the transition that the one before began.
    fn read_row(&mut self) -> Result<Option<Transition>> {
        let (states, payoff) = (self.problem.model.states.len(), self.values.len());
        let episode = self.sheet.text(payoff + 1);
        if episode.is_empty() && self.sheet.found(payoff + 1).is_some() {
            return Err(self.sheet.locate(Error::data("`episode` is empty").hint("fill it in on every row")));
        } else if self.reading.rows == 0 || episode != self.episode {
            self.episode = episode.into_owned();
            self.pending = Pending::Nothing;
            self.reading.episodes += 1;
        }
        self.reading.rows += 1;
        for (column, state) in self.problem.model.states.iter().enumerate() {
            self.values[column] = read_value(&mut self.sheet, column, state)?;
        }
        let Problem { model, states: grid, .. } = &self.problem;
        let Some(cell) = grid.find(grid.code_at(self.values.iter().copied())) else {
            let state = show_values(&model.states, &self.values);
            let error = Error::data(format!("the model cannot reach {state} from its start"));
            return Err(self.sheet.locate(error.hint("give the `start` from which the log was made")));
        };
        let has_step = (states..=payoff).any(|column| !self.sheet.text(column).is_empty());
        let pending = if has_step { self.read_step(cell)? } else { Pending::End { row: self.sheet.row() } };
        match std::mem::replace(&mut self.pending, pending) {
            Pending::Nothing => Ok(None),
            Pending::Step { pair, cost } => {
                self.reading.transitions += 1;
                Ok(Some(Transition { pair, to: cell as u32, cost }))
            }
            Pending::End { row } => {
                let (name, payoff) = (&self.name, self.reading.objective.name());
                Err(Error::data(format!("{name}, row {row}: `{payoff}` is empty, but the episode goes on"))
                    .hint("only the last row of an episode may have nothing but a state"))
            }
        }
    }

    fn read_step(&mut self, cell: usize) -> Result<Pending> {
        let Self { sheet, problem, reading, values, .. } = self;
        let (model, states) = (&problem.model, problem.model.states.len());
        let (mut is_rounded, mut is_listed) = (false, true);
        for ((column, action), axis) in (states..).zip(&model.actions).zip(&problem.actions.axes) {
            values[column] = read_value(sheet, column, action)?;
            if (axis.centre(axis.locate(values[column])) - values[column]).abs() > action.domain.slack() {
                is_rounded = true;
                is_listed &= action.domain.is_interval();
            }
        }
        let cost = reading.objective.signed(sheet.number(values.len())?);
        if cost.abs() > MAX_QUANTITY {
            let error =
                Error::data(format!("`{}` is past the limit of ±{MAX_QUANTITY:e}", reading.objective.name()));
            return Err(sheet.locate(error));
        } else if !is_listed {
            reading.skipped += 1;
            return Ok(Pending::Nothing);
        }
        let mut action = problem.actions.locate(&values[states..]);
        if is_rounded {
            action = problem.nearest_offered(cell, action);
            reading.rounded += 1;
        }
        let forbidden = || {
            let state = show_values(&model.states, values);
            let action = show_values(&model.actions, &values[states..]);
            sheet.locate(Error::data(format!("the model does not allow {action} at {state}")))
        };
        Ok(Pending::Step { pair: problem.find_pair(cell, action).ok_or_else(forbidden)?, cost })
    }
}

fn read_value(sheet: &mut Sheet, column: usize, variable: &Variable) -> Result<f64> {
    if variable.clamped
        && let Ok(value) = sheet.number(column)
        && variable.is_outside(value)
    {
        return Ok(variable.domain.nearest(value));
    }
    sheet.value(column, variable)
}

/// A log is one replica, in the first lane.
impl Source for Reader {
    fn next_block(&mut self) -> Result<&[Step]> {
        self.block.clear();
        while self.block.len() < BLOCK && self.sheet.next_row()? {
            let Some(Transition { pair, to, cost }) = self.read_row()? else { continue };
            let (from, action) = self.problem.pair(pair);
            let mut step = Step::default();
            step.from[0] = from as u32;
            step.action[0] = action as u32;
            step.to[0] = to;
            step.cost[0] = cost;
            self.block.push(step);
        }
        if self.block.is_empty() {
            return Err(Error::io(format!("{} became shorter while it was read", self.name)));
        }
        Ok(&self.block)
    }
}
