//! Lowers calls of the built-in functions and distributions.

use super::lower::{Lowerer, Value};
use super::program::{Formula, Term};
use crate::Result;
use crate::model::builtins::{Builtin, Convention, Lowering, Parameters};
use crate::model::law::Family;
use crate::model::syntax::Comparison;
use crate::model::tape::{Id, Op};

/// A choice among up to so many numbers tests for each, which vectors do faster than they read a table.
const MOST_TESTED: usize = 8;

impl Lowerer<'_> {
    pub fn call(&mut self, builtin: &Builtin, convention: Convention, arguments: &[Formula]) -> Result<Id> {
        let arguments = match (builtin.parameters, arguments) {
            (Parameters::Variadic(_), [only]) => self.number_or_row(only)?,
            _ => self.numbers(arguments)?,
        };
        let graph = &mut self.graph;
        Ok(match builtin.lowering {
            Lowering::Apply(op) => graph.apply(op, &arguments),
            Lowering::Fold(op) => {
                arguments[1..].iter().fold(arguments[0], |left, right| graph.apply(op, &[left, *right]))
            }
            Lowering::Draw(family) => graph.draw(family, arguments),
            Lowering::Expand(build) => build(graph, &arguments),
            Lowering::Scale(draw) => {
                let standard = draw(graph, &arguments);
                let factor = graph.apply(Op::NonNegative, &[arguments[arguments.len() - 1]]);
                let op = if convention == Convention::Rate { Op::Div } else { Op::Mul };
                graph.apply(op, &[standard, factor])
            }
            Lowering::Uniform => {
                let share = graph.draw(Family::Uniform, Vec::new());
                graph.apply(Op::Between, &[arguments[0], arguments[1], share])
            }
            Lowering::Choice => self.choice(arguments)?,
        })
    }

    /// A number by itself, or the entries of a row.
    fn number_or_row(&mut self, formula: &Formula) -> Result<Vec<Id>> {
        match self.value(formula)? {
            Value::Number(id) => Ok(vec![id]),
            row => self.entries(&row)?.into_iter().map(|entry| self.scalar(entry, formula.span)).collect(),
        }
    }

    fn choice(&mut self, values: Vec<Id>) -> Result<Id> {
        let share = self.graph.constant(1.0 / values.len() as f64);
        let index = self.graph.draw(Family::Categorical, vec![share; values.len()]);
        let constants: Option<Vec<f64>> = values.iter().map(|id| self.graph.value(*id)).collect();
        let list = match constants {
            Some(entries) if entries.len() > MOST_TESTED => self.row(&entries),
            _ => Value::List(values.into_iter().map(Value::Number).collect()),
        };
        let picked = self.index(&list, index)?;
        self.scalar(picked, self.graph.span)
    }

    /// Lowers `uniform(a, b) < t` as the Bernoulli draw that it is, so that it is enumerated exactly.
    pub fn as_bernoulli(&mut self, operands: &[Formula], comparisons: &[Comparison]) -> Result<Option<Id>> {
        let ([left, right], [comparison]) = (operands, comparisons) else { return Ok(None) };
        let left_is_below = match comparison {
            Comparison::Less | Comparison::AtMost => true,
            Comparison::Greater | Comparison::AtLeast => false,
            Comparison::Equal | Comparison::Unequal => return Ok(None),
        };
        let ((low, high), threshold, draw_is_below) = match (uniform_ends(left), uniform_ends(right)) {
            (Some(ends), None) => (ends, right, left_is_below),
            (None, Some(ends)) => (ends, left, !left_is_below),
            _ => return Ok(None),
        };
        let threshold = self.number(threshold)?;
        let graph = &mut self.graph;
        let [low, high, width, zero, one] =
            [low, high, high - low, 0.0, 1.0].map(|value| graph.constant(value));
        let length = graph.apply(Op::Sub, &if draw_is_below { [threshold, low] } else { [high, threshold] });
        let share = graph.apply(Op::Div, &[length, width]);
        let probability = graph.apply(Op::Clamp, &[share, zero, one]);
        Ok(Some(graph.draw(Family::Bernoulli, vec![probability])))
    }
}

/// The ends of a call of `uniform`, if they are written as numbers and in order.
fn uniform_ends(formula: &Formula) -> Option<(f64, f64)> {
    let Term::Call(Builtin { lowering: Lowering::Uniform, .. }, _) = formula.term else { return None };
    let [low, high] = &formula.operands[..] else { return None };
    match (&low.term, &high.term) {
        (&Term::Number(low), &Term::Number(high)) if low < high => Some((low, high)),
        _ => None,
    }
}
