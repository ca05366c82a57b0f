//! Finds the row that names the columns, and with it the separator.

use csv::ByteRecord;

use super::cells::{cell, excerpt, reader};
use crate::{Error, Result};

const SEPARATORS: [u8; 3] = *b",;\t";
/// The most names that a hint lists.
const SHOWN_COLUMNS: usize = 12;

/// A wanted column, which goes by any one of its names.
#[derive(Clone, Debug)]
pub struct Column {
    names: Vec<String>,
    pub(super) required: bool,
}

impl Column {
    pub fn required(names: &[&str]) -> Self {
        Self { names: names.iter().map(|name| name.to_string()).collect(), required: true }
    }

    pub fn optional(names: &[&str]) -> Self {
        Self { required: false, ..Self::required(names) }
    }

    fn show(&self) -> String {
        format!("`{}`", self.names.join("` or `"))
    }
}

#[derive(Clone)]
pub struct Found {
    pub name: String,
    pub position: usize,
}

pub struct Header {
    pub separator: u8,
    pub row: u64,
    pub width: usize,
    pub places: Vec<Option<Found>>,
}

impl Header {
    /// Takes the first row that names the most required columns, under the separator that does best.
    pub fn find(file: &str, head: &[u8], columns: &[Column]) -> Result<Self> {
        let required = || columns.iter().filter(|column| column.required);
        let mut record = ByteRecord::new();
        let mut best = None;
        let mut best_count = 0;
        for separator in SEPARATORS {
            let mut rows = reader(separator, head);
            while best_count < required().count() && rows.read_byte_record(&mut record).unwrap_or(false) {
                let cells: Vec<String> = (0..record.len()).map(|at| cell(&record, Some(at)).into()).collect();
                let count = required().filter(|column| !places(column, columns, &cells).is_empty()).count();
                if count > best_count {
                    best = Some((separator, rows.position().line() - 1, cells));
                    best_count = count;
                }
            }
        }
        let Some((separator, row, cells)) = best else {
            if head.trim_ascii().is_empty() {
                return Err(Error::data(format!("{file} has no rows")));
            }
            let wanted = required().map(Column::show).collect::<Vec<_>>().join(", ");
            return Err(Error::data(format!("{file} has no header with the columns {wanted}"))
                .hint("save it as CSV in UTF-8, with a row of column names above the data"));
        };
        let place = |column: &Column| match &places(column, columns, &cells)[..] {
            [] if column.required => {
                let there: Vec<String> = cells.iter().take(SHOWN_COLUMNS).map(|cell| excerpt(cell)).collect();
                Err(Error::data(format!("{file}, row {row}: the header has no column {}", column.show()))
                    .hint(format!("its columns are `{}`", there.join("`, `"))))
            }
            [first, second, ..] => Err(Error::data(format!(
                "{file}, row {row}: columns {} and {} could both be {}",
                first.position + 1,
                second.position + 1,
                column.show()
            ))
            .hint("rename or remove one")),
            found => Ok(found.first().cloned()),
        };
        Ok(Self {
            separator,
            row,
            width: cells.len(),
            places: columns.iter().map(place).collect::<Result<_>>()?,
        })
    }

    /// Where in a row a wanted column is, if it was found.
    pub fn position(&self, column: usize) -> Option<usize> {
        self.places[column].as_ref().map(|place| place.position)
    }
}

/// The cells that name a column. One that is exactly another column's name belongs to that one.
fn places(column: &Column, all: &[Column], cells: &[String]) -> Vec<Found> {
    let mut places = Vec::new();
    for name in &column.names {
        let is_free =
            |at: &usize| cells[*at] == *name || !all.iter().any(|other| other.names.contains(&cells[*at]));
        let positions = matches(cells, name).into_iter().filter(is_free);
        places.extend(positions.map(|position| Found { name: name.clone(), position }));
    }
    places
}

/// The positions of a word in a list. Unless it is there exactly, letter case does not count, and a space or hyphen
/// stands for an underscore.
pub fn matches(list: &[String], word: &str) -> Vec<usize> {
    let exact: Vec<usize> = (0..list.len()).filter(|at| list[*at] == word).collect();
    if !exact.is_empty() {
        return exact;
    }
    let loosely = |text: &str| text.to_lowercase().replace([' ', '-'], "_");
    let word = loosely(word);
    (0..list.len()).filter(|at| loosely(&list[*at]) == word).collect()
}
