//! Reads tables as people really save them, one row at a time and in bounded memory.

mod cells;
mod header;
mod lines;
mod number;

use std::borrow::Cow;
use std::io::{Cursor, Read};

use cells::{cell, excerpt, reader};
use csv::ByteRecord;
pub use header::Column;
use header::Header;
use lines::Lines;
use number::Notation;

use crate::model::Variable;
use crate::{Error, ErrorKind, Result};

/// The header must lie within so many bytes of the start, and no row may be much longer.
const HEAD_BYTES: u64 = 1 << 18;

type Bytes = Box<dyn Read + Send>;

/// An open table. Columns are numbered as in the list that it was opened with.
pub struct Sheet {
    name: String,
    reader: csv::Reader<std::io::Take<Bytes>>,
    header: Header,
    /// The most cells that a row may have, known from the first row on.
    width: Option<usize>,
    notation: Notation,
    record: ByteRecord,
}

impl Sheet {
    /// Finds the header, the separator and the decimal mark. `name` is the file's, for messages.
    pub fn open(name: &str, bytes: Bytes, columns: &[Column]) -> Result<Self> {
        let mut lines = Lines::new(bytes);
        let mut head = Vec::new();
        let read = (&mut lines).take(HEAD_BYTES).read_to_end(&mut head);
        read.map_err(|error| Error::io(format!("cannot read {name}: {error}")))?;
        let whole_lines = &head[..head.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1)];
        if whole_lines.is_empty() && !head.is_empty() {
            return Err(too_long(name, 1));
        }
        let header = Header::find(name, whole_lines, columns)?;

        let mut notation = Notation::new(header.separator);
        let mut preview = reader(header.separator, whole_lines);
        let mut record = ByteRecord::new();
        while preview.read_byte_record(&mut record).unwrap_or(false) {
            let row = preview.position().line() - 1;
            if row > header.row {
                for column in (0..columns.len()).filter(|column| columns[*column].required) {
                    notation.learn(&cell(&record, header.position(column)), row);
                }
            }
        }

        let bytes: Bytes = Box::new(Cursor::new(head).chain(lines));
        let reader = reader(header.separator, bytes.take(0));
        let mut sheet = Self { name: name.into(), reader, header, width: None, notation, record };
        while sheet.row() < sheet.header.row && sheet.read()? {}
        Ok(sheet)
    }

    /// Which of its names a column was found under, if it was.
    pub fn found(&self, column: usize) -> Option<&str> {
        self.header.places[column].as_ref().map(|place| place.name.as_str())
    }

    /// Moves to the next row that is not blank. Returns false at the end.
    pub fn next_row(&mut self) -> Result<bool> {
        while self.read()? {
            let is_filled = |position| !cell(&self.record, Some(position)).is_empty();
            if !(0..self.record.len()).any(is_filled) {
                continue;
            }
            let (cells, named) = (self.record.len(), self.header.width);
            let width = *self.width.get_or_insert(cells.max(named));
            if cells > width || (named..cells).any(is_filled) {
                let error = Error::data(format!("there are {cells} cells, but the header has {named}"));
                return Err(self.locate(error.hint("a cell that contains the separator needs quotes")));
            }
            if self.has_swallowed_rows() {
                let error = Error::data("a quote that opens in an earlier row is still open, and hides rows");
                return Err(self.locate(error.hint("close the quote, or remove it")));
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// The current row, counted as an editor counts lines.
    pub fn row(&self) -> u64 {
        self.reader.position().line() - 1
    }

    /// A cell without its padding. That of a column that was not found is empty.
    pub fn text(&self, column: usize) -> Cow<'_, str> {
        cell(&self.record, self.header.position(column))
    }

    /// A cell as a finite number.
    pub fn number(&mut self, column: usize) -> Result<f64> {
        let text = cell(&self.record, self.header.position(column));
        self.notation.read(&text, self.row()).map_err(|error| {
            let message = format!("`{}` {}", self.found(column).unwrap_or_default(), error.message);
            self.locate(Error { message, ..error })
        })
    }

    /// A cell as a value of a variable: one of its labels, in any letter case, or a number in its domain.
    pub fn value(&mut self, column: usize, variable: &Variable) -> Result<f64> {
        if !variable.labels.is_empty() {
            let text = self.text(column);
            if let [label] = header::matches(&variable.labels, &text)[..] {
                return Ok(label as f64);
            }
            variable.check_unambiguous(&text).map_err(|error| self.locate(error))?;
            if text.contains(char::is_alphabetic) {
                return variable.read(&excerpt(&text)).map_err(|error| self.locate(error));
            }
        }
        match self.number(column)? {
            value if variable.domain.contains(value) => Ok(variable.domain.nearest(value)),
            value => variable.read(&value.to_string()).map_err(|error| self.locate(error)),
        }
    }

    /// Adds the file and the current row to an error.
    pub fn locate(&self, error: Error) -> Error {
        error.about(format_args!("{}, row {}", self.name, self.row())).blaming(ErrorKind::Data)
    }

    fn read(&mut self) -> Result<bool> {
        let row = self.row() + 1;
        self.reader.get_mut().set_limit(HEAD_BYTES);
        match self.reader.read_byte_record(&mut self.record) {
            Err(error) => Err(Error::io(format!("cannot read {}: {error}", self.name))),
            Ok(_) if self.reader.get_ref().limit() == 0 => Err(too_long(&self.name, row)),
            Ok(more) => Ok(more),
        }
    }

    /// Whether a cell runs over several lines, one of which is shaped like a row.
    fn has_swallowed_rows(&self) -> bool {
        let is_row =
            |line: &[u8]| line.split(|byte| *byte == self.header.separator).count() == self.header.width;
        self.record.as_slice().contains(&b'\n')
            && self.record.iter().any(|cell| cell.split(|byte| *byte == b'\n').skip(1).any(is_row))
    }
}

fn too_long(name: &str, row: u64) -> Error {
    Error::too_large(format!(
        "{name}, row {row}: the row is longer than the limit of {} KB",
        HEAD_BYTES / 1024
    ))
    .hint("look for a quote that is never closed")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_separator_and_decimal_mark_are_found() -> Result<()> {
        let file = "Week 12\n\nNote;Cost;X\nfine;1.234,5;−0,5\n";
        let columns = [Column::required(&["x"]), Column::required(&["cost", "reward"])];
        let mut sheet = Sheet::open("week.csv", Box::new(file.as_bytes()), &columns)?;
        assert!(sheet.next_row()?);
        assert_eq!((sheet.number(0)?, sheet.number(1)?, sheet.row()), (-0.5, 1234.5, 4));
        Ok(())
    }
}
