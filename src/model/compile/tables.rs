//! Lowers tables and lists, and picks from them.

use super::lower::{Lowerer, Value};
use super::program::Formula;
use crate::Result;
use crate::model::tape::{Id, Op};

impl Lowerer<'_> {
    /// A table of these entries.
    pub fn row(&mut self, entries: &[f64]) -> Value {
        let offset = self.graph.constant(self.graph.tables.len() as f64);
        self.graph.tables.extend(entries);
        Value::Table(offset, [entries.len()].into())
    }

    /// A table if the items are constants of one shape, and otherwise a list.
    pub fn list(&mut self, items: &[Formula]) -> Result<Value> {
        if items.is_empty() {
            return Err(self.error("a table needs at least one entry"));
        }
        let values = items.iter().map(|item| self.value(item)).collect::<Result<Vec<_>>>()?;
        let constant =
            |value: &Value| if let Value::Number(id) = value { self.graph.value(*id) } else { None };
        if let Some(entries) = values.iter().map(constant).collect::<Option<Vec<_>>>() {
            return Ok(self.row(&entries));
        }
        let Value::Table(_, inner) = &values[0] else { return Ok(Value::List(values.into())) };
        let start = |value: &Value| match value {
            Value::Table(offset, shape) if shape == inner => Some(self.graph.value(*offset)? as usize),
            _ => None,
        };
        let Some(starts) = values.iter().map(start).collect::<Option<Vec<_>>>() else {
            return Ok(Value::List(values.into()));
        };
        let (size, mut offset) = (inner.iter().product::<usize>(), starts[0]);
        // Rows that are written out in place already lie one after another.
        if starts.windows(2).any(|pair| pair[0] + size != pair[1]) {
            offset = self.graph.tables.len();
            for start in starts {
                self.graph.tables.extend_from_within(start..start + size);
                self.spend(0)?;
            }
        }
        let shape = [values.len()].iter().chain(&**inner).copied().collect();
        Ok(Value::Table(self.graph.constant(offset as f64), shape))
    }

    /// The entries of a table or list.
    pub fn entries(&mut self, value: &Value) -> Result<Vec<Value>> {
        match value {
            Value::Number(_) => Err(self.error("this needs a table, but has a single number")),
            Value::List(items) => self.spend(items.len()).map(|()| items.to_vec()),
            Value::Table(_, shape) => (0..shape[0])
                .map(|at| {
                    let index = self.graph.constant(at as f64);
                    self.index(value, index)
                })
                .collect(),
        }
    }

    pub fn index(&mut self, table: &Value, index: Id) -> Result<Value> {
        self.spend(1)?;
        let length = match table {
            Value::Number(_) => {
                return Err(self.error("only a table can be indexed").hint("group with round brackets"));
            }
            Value::Table(_, shape) => shape[0],
            Value::List(items) => items.len(),
        };
        let bound = self.graph.constant(length as f64);
        let index = self.graph.apply(Op::Index, &[index, bound]);
        if let Value::Table(offset, shape) = table {
            let stride = self.graph.constant(shape[1..].iter().product::<usize>() as f64);
            let skipped = self.graph.apply(Op::Mul, &[index, stride]);
            let offset = self.graph.apply(Op::Add, &[*offset, skipped]);
            return Ok(match &shape[1..] {
                [] => Value::Number(self.graph.apply(Op::Lookup, &[offset])),
                inner => Value::Table(offset, inner.into()),
            });
        }
        let items = self.entries(table)?;
        let mut picked = items[length - 1].clone();
        // The last item needs no test, unless it is the only one.
        let tested = if length > 1 { &items[..length - 1] } else { &items[..] };
        for (at, item) in tested.iter().enumerate().rev() {
            let position = self.graph.constant(at as f64);
            let is_this = self.graph.apply(Op::Eq, &[index, position]);
            picked = self.select(is_this, item, &picked)?;
        }
        Ok(picked)
    }

    /// `yes` where the condition holds and `no` elsewhere, entry by entry.
    pub fn select(&mut self, condition: Id, yes: &Value, no: &Value) -> Result<Value> {
        self.spend(1)?;
        let mismatch = |lowerer: &Self| {
            lowerer.error("the alternatives here are not all numbers, or not all of one length")
        };
        match (self.graph.value(condition), yes, no) {
            (Some(known), ..) => Ok(if known == 0.0 { no } else { yes }.clone()),
            (_, Value::Number(yes), Value::Number(no)) => {
                Ok(Value::Number(self.graph.apply(Op::Select, &[condition, *yes, *no])))
            }
            (_, Value::Number(_), _) | (_, _, Value::Number(_)) => Err(mismatch(self)),
            _ => {
                let (yes, no) = (self.entries(yes)?, self.entries(no)?);
                if yes.len() != no.len() {
                    return Err(mismatch(self));
                }
                yes.iter()
                    .zip(&no)
                    .map(|(yes, no)| self.select(condition, yes, no))
                    .collect::<Result<_>>()
                    .map(Value::List)
            }
        }
    }
}
