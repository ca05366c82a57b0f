//! Tables, as CSV and as aligned text.

use crate::format::{all_digits, count, exact, number, number_within};
use crate::statistics::{Basis, Estimate};

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Empty,
    Number(f64),
    /// A number whose error decides its digits.
    Estimate(Estimate),
    Text(String),
}

/// Whatever is not a finite number is empty.
impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        if value.is_finite() { Self::Number(value + 0.0) } else { Self::Empty }
    }
}

impl From<Option<f64>> for Cell {
    fn from(value: Option<f64>) -> Self {
        value.map_or(Self::Empty, Self::from)
    }
}

impl From<Option<Estimate>> for Cell {
    fn from(estimate: Option<Estimate>) -> Self {
        match estimate {
            Some(found) if found.value.is_finite() => Self::Estimate(found),
            _ => Self::Empty,
        }
    }
}

impl Cell {
    /// The cell for a reader, with few digits.
    pub fn show(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Number(value) => number(*value),
            Self::Estimate(Estimate { value, error, basis: Basis::Exact }) => exact(*value, *error),
            Self::Estimate(Estimate { value, error, .. }) => number_within(*value, *error),
            Self::Text(text) => text.clone(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// Adds a column, and rows as needed.
    pub fn add(&mut self, name: impl Into<String>, cells: &mut dyn Iterator<Item = Cell>) {
        for (row, cell) in cells.enumerate() {
            if row == self.rows.len() {
                self.rows.push(vec![Cell::Empty; self.columns.len()]);
            }
            self.rows[row].push(cell);
        }
        self.columns.push(name.into());
        for row in &mut self.rows {
            row.resize(self.columns.len(), Cell::Empty);
        }
    }

    /// Adds a column with a cell for each item, unless all are empty.
    pub fn add_unless_empty<T>(&mut self, name: &str, items: &[T], cell: &dyn Fn(&T) -> Cell) {
        if items.iter().any(|item| cell(item) != Cell::Empty) {
            self.add(name, &mut items.iter().map(cell));
        }
    }

    /// Numbers have all their digits.
    pub fn to_csv(&self) -> String {
        let field = |cell: &Cell| match cell {
            Cell::Number(value) | Cell::Estimate(Estimate { value, .. }) => all_digits(*value),
            Cell::Text(text) => inert(text),
            Cell::Empty => String::new(),
        };
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        let header = self.columns.iter().map(|name| inert(name)).collect::<Vec<_>>();
        for record in [header].into_iter().chain(self.rows.iter().map(|row| row.iter().map(field).collect()))
        {
            writer.write_record(record).expect("memory can be written to");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    /// Aligned columns, with at most `most` rows.
    pub fn to_text(&self, most: usize) -> String {
        let shown = self.rows.iter().take(most).map(|row| row.iter().map(Cell::show).collect());
        let lines: Vec<Vec<String>> = [self.columns.clone()].into_iter().chain(shown).collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.columns.len()).map(width).collect();
        let mut text = String::new();
        for line in &lines {
            text.extend(line.iter().zip(&widths).map(|(cell, width)| format!("  {cell:>width$}")));
            text.push('\n');
        }
        if self.rows.len() > most {
            text += &format!(
                "  … and {} more rows; --csv prints them all\n",
                count((self.rows.len() - most) as u64)
            );
        }
        text
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn inert(text: &str) -> String {
    let guard = |part: &str| {
        if part.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{part}") } else { part.into() }
    };
    // Some spreadsheets split cells at semicolons.
    text.split(';').map(guard).collect::<Vec<_>>().join(";")
}
