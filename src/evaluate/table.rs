//! A policy from a CSV file: a row for each state or range of states, with its action.

use std::io::Read;

use crate::format::{count, number};
use crate::grid::{Axis, Grid, MAX_CELLS, Policy, Problem, spaced};
use crate::model::{Depth, Domain, Model, Variable, show_values};
use crate::quantize::{Extent, reachable};
use crate::sheet::{Column, Sheet};
use crate::{Error, ErrorKind, Result, work};

/// Points are read as the middles of bins if the first and the last are equally far from the ends of the range, to
/// this share of a bin. It allows for a file's few digits.
const SYMMETRY: f64 = 0.1;

/// The columns that may give a state, in the order in which they are asked of the sheet: the suffix of each after the
/// state's name, and the word that a sole state may go by.
const STATE_COLUMNS: [(&str, &str); 4] = [("", "state"), ("_low", "low"), ("_high", "high"), ("_bin", "bin")];

/// The numbers of one state's [`STATE_COLUMNS`].
struct StateColumns {
    point: usize,
    low: usize,
    high: usize,
    bin: usize,
}

impl StateColumns {
    fn of(state: usize) -> Self {
        let first = STATE_COLUMNS.len() * state;
        Self { point: first, low: first + 1, high: first + 2, bin: first + 3 }
    }
}

/// A problem on the table's own bins, with the number of an action for each cell.
pub struct PolicyTable {
    pub problem: Problem,
    pub policy: Policy,
}

/// The three ways to give a state.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `x_low` and `x_high`.
    Range,
    /// `x`: a value, which for a real state stands for the points nearest to it.
    Point,
    /// `bin`: the number of one of so many equal bins.
    Bin,
}

struct TableLine {
    line: u64,
    /// The ends of each state.
    ranges: Vec<[f64; 2]>,
    action: Vec<f64>,
}

impl PolicyTable {
    /// The problem has the given actions, and any others that the table uses. It has only the reachable states if that
    /// is the `extent`, or if the table does not fit them all.
    pub async fn read(
        file: &str,
        bytes: Box<dyn Read + Send>,
        model: &Model,
        mut actions: Grid,
        extent: Extent,
    ) -> Result<Self> {
        let (forms, mut rows) = read_rows(file, bytes, model).await?;
        let in_file = |error: Error| Error { message: format!("{file}: {}", error.message), ..error };
        let mut states = Grid::spanning(&model.states, &[])?;
        for (at, state) in model.states.iter().enumerate().filter(|(_, state)| state.domain.is_interval()) {
            states.axes[at] = bins(state, forms[at], at, &mut rows).map_err(in_file)?;
        }
        if states.bins().iter().map(|bins| *bins as f64).product::<f64>() > MAX_CELLS as f64 {
            return Err(Error::too_large(format!(
                "{file} has more bins than the limit of {}",
                count(MAX_CELLS as u64)
            )));
        }
        for (at, axis) in actions.axes.iter_mut().enumerate() {
            let is_listed = |axis: &Axis, value: f64| {
                (axis.centre(axis.locate(value)) - value).abs() <= model.actions[at].domain.slack()
            };
            let others = rows.iter().map(|row| row.action[at]).filter(|value| !is_listed(axis, *value));
            if others.clone().next().is_some() {
                *axis =
                    Axis::Values(distinct(others.chain((0..axis.count()).map(|at| axis.centre(at))), 0.0));
            }
        }
        let on = async |extent: Extent| {
            let states = match extent {
                Extent::Whole => states.clone(),
                Extent::Reachable => reachable(model, &states, &actions, None, Depth::Full).await?,
            };
            let problem = Problem::new(model.clone(), states, actions.clone()).await?;
            let policy = fill(&problem, &rows).await.map_err(in_file)?;
            Ok(Self { problem, policy })
        };
        let first = if states.count() <= MAX_CELLS { extent } else { Extent::Reachable };
        first.or_reachable(&[ErrorKind::Fault, ErrorKind::Data, ErrorKind::TooLarge], &on).await
    }
}

/// The columns to look for: those of each state, and then one for each action.
fn columns(model: &Model) -> Vec<Column> {
    let (states, actions) = (&model.states, &model.actions);
    // A sole state or action may go by that word, unless a variable does.
    let names = |name: String, word: &str, among: &[Variable]| {
        let is_free = among.len() == 1 && !states.iter().chain(actions).any(|variable| variable.name == word);
        [name].into_iter().chain(is_free.then(|| word.to_owned())).collect::<Vec<_>>()
    };
    let column = |make: fn(&[&str]) -> Column, names: Vec<String>| {
        make(&names.iter().map(String::as_str).collect::<Vec<_>>())
    };
    let mut columns = Vec::new();
    for state in states {
        for (suffix, word) in STATE_COLUMNS {
            columns.push(column(Column::optional, names(format!("{}{suffix}", state.name), word, states)));
        }
    }
    for action in actions {
        columns.push(column(Column::required, names(action.name.clone(), "action", actions)));
    }
    columns
}

/// The form in which the header gives the state numbered `at`.
fn find_form(file: &str, sheet: &Sheet, at: usize, state: &Variable) -> Result<Form> {
    let columns = StateColumns::of(at);
    let has = |column: usize| sheet.found(column).is_some();
    if has(columns.low) && has(columns.high) {
        Ok(Form::Range)
    } else if has(columns.point) {
        Ok(Form::Point)
    } else if has(columns.bin) && state.domain.is_interval() {
        Ok(Form::Bin)
    } else {
        Err(Error::data(format!("{file} has no column for the state `{}`", state.name))
            .hint(format!("name one `{0}`, or two `{0}_low` and `{0}_high`", state.name)))
    }
}

fn read_row(sheet: &mut Sheet, model: &Model, forms: &[Form]) -> Result<TableLine> {
    let mut ranges = Vec::new();
    for (at, (state, form)) in model.states.iter().zip(forms).enumerate() {
        let columns = StateColumns::of(at);
        let [low, high] = match form {
            Form::Range => [sheet.value(columns.low, state)?, sheet.value(columns.high, state)?],
            Form::Point => [sheet.value(columns.point, state)?; 2],
            Form::Bin => [sheet.number(columns.bin)?; 2],
        };
        let needs_width = *form == Form::Range && state.domain.is_interval();
        if low > high || (needs_width && low == high) {
            return Err(sheet.locate(Error::data(format!("the range of `{}` is empty", state.name))));
        }
        ranges.push([low, high]);
    }
    let mut action = Vec::new();
    for (column, variable) in (STATE_COLUMNS.len() * model.states.len()..).zip(&model.actions) {
        action.push(sheet.value(column, variable)?);
    }
    Ok(TableLine { line: sheet.row(), ranges, action })
}

async fn read_rows(
    file: &str,
    bytes: Box<dyn Read + Send>,
    model: &Model,
) -> Result<(Vec<Form>, Vec<TableLine>)> {
    if model.actions.is_empty() {
        return Err(Error::data("the model has no action, so it takes no policy"));
    }
    let mut sheet = Sheet::open(file, bytes, &columns(model))?;
    let form = |(at, state)| find_form(file, &sheet, at, state);
    let forms = model.states.iter().enumerate().map(form).collect::<Result<Vec<_>>>()?;
    let mut rows = Vec::new();
    while sheet.next_row()? {
        rows.push(read_row(&mut sheet, model, &forms)?);
        if rows.len() > MAX_CELLS {
            return Err(Error::too_large(format!(
                "{file} has more rows than the limit of {}",
                count(MAX_CELLS as u64)
            )));
        }
        work::spend(500).await;
    }
    if rows.is_empty() {
        Err(Error::data(format!("{file} has no rows below its header")))
    } else {
        Ok((forms, rows))
    }
}

fn distinct(values: impl Iterator<Item = f64>, slack: f64) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.dedup_by(|later, earlier| *later - *earlier <= slack);
    values
}

/// The bins that the rows give a real state. Points and numbers of bins are turned into ranges.
fn bins(state: &Variable, form: Form, at: usize, rows: &mut [TableLine]) -> Result<Axis> {
    let (low, high) = state.domain.ends();
    let slack = state.domain.slack();
    let outer: &[f64] = if form == Form::Range { &[low, high] } else { &[] };
    let ends = rows.iter().flat_map(|row| row.ranges[at]).chain(outer.iter().copied());
    let marks = distinct(ends, if form == Form::Bin { 0.0 } else { slack });
    let (first, last, pieces) = (marks[0], marks[marks.len() - 1], marks.len());
    let mut edges = match form {
        Form::Range => marks.clone(),
        Form::Bin
            if (first == 0.0 || first == 1.0) && marks.windows(2).all(|pair| pair[1] - pair[0] == 1.0) =>
        {
            spaced(low, high, pieces)
        }
        Form::Bin => return Err(Error::data("bins must be numbered from 0 or from 1, with none left out")),
        Form::Point if (first - low - (high - last)).abs() <= SYMMETRY * (high - low) / pieces as f64 => {
            [low]
                .into_iter()
                .chain(marks.windows(2).map(|pair| pair[0].midpoint(pair[1])))
                .chain([high])
                .collect()
        }
        Form::Point => {
            let (name, first, last) = (&state.name, number(first), number(last));
            return Err(Error::data(format!(
                "`{name}` runs from {first} to {last}, which may be the middles or the ends of bins"
            ))
            .hint(format!("give each bin as `{name}_low` and `{name}_high`")));
        }
    };
    if form != Form::Range {
        for row in rows {
            let bin = marks.partition_point(|mark| *mark <= row.ranges[at][0]) - 1;
            row.ranges[at] = [edges[bin], edges[bin + 1]];
        }
    }
    let pieces = edges.len() - 1;
    edges[0] = low;
    edges[pieces] = high;
    let is_uniform =
        edges.iter().zip(spaced(low, high, pieces)).all(|(edge, even)| (edge - even).abs() <= slack);
    Ok(if is_uniform { Axis::uniform(low, high, pieces) } else { Axis::Bins { edges, is_uniform } })
}

/// Gives each cell the action of the rows that cover it.
async fn fill(problem: &Problem, rows: &[TableLine]) -> Result<Policy> {
    let Problem { model, states, actions, .. } = problem;
    let show = |cell: usize| show_values(&model.states, &states.centre(cell));
    let mut chosen: Vec<Option<(usize, u64)>> = vec![None; states.count()];
    for TableLine { line, ranges, action } in rows {
        let mut covered = Vec::new();
        for ((axis, state), &[low, high]) in states.axes.iter().zip(&model.states).zip(ranges) {
            let near = match state.domain {
                Domain::Set(_) => 0..=axis.count() - 1,
                _ => axis.locate(low)..=axis.locate(high),
            };
            covered.push(near.filter(|at| (low..=high).contains(&axis.centre(*at))).collect());
        }
        let cells = states.cells_among(&covered);
        let number = actions.locate(action);
        for &cell in &cells {
            if problem.find_pair(cell, number).is_none() {
                let action = show_values(&model.actions, action);
                return Err(Error::data(format!(
                    "row {line} takes {action}, which is not allowed at {}",
                    show(cell)
                )));
            }
            let (earlier, first) = *chosen[cell].get_or_insert((number, *line));
            if earlier != number {
                return Err(Error::data(format!(
                    "rows {first} and {line} give different actions at {}",
                    show(cell)
                )));
            }
        }
        work::spend(100 + 30 * cells.len()).await;
    }
    let missing = |cell| {
        Error::data(format!("no row gives the action at {}", show(cell))).hint("every state needs one")
    };
    chosen
        .iter()
        .enumerate()
        .map(|(cell, row)| row.map(|(action, _)| action).ok_or_else(|| missing(cell)))
        .collect()
}
