//! From formulas to the graph.

use std::rc::Rc;

use super::names::{Meaning, Program};
use crate::format::count;
use crate::model::syntax::{Expr, ExprKind, Keyword, MAX_DEPTH, Span};
use crate::model::tape::{Graph, Id, Op, explain_fault};
use crate::{Error, Result};

/// The most parts that are lowered, and the most entries in the tables.
const MAX_SIZE: usize = 1_000_000;

#[derive(Clone)]
pub enum Value {
    Number(Id),
    /// A rectangular block of constants in the graph's tables, which starts at a computed offset.
    Table(Id, Rc<[usize]>),
    List(Rc<[Value]>),
}

/// What a state, action or memory stands for.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Input(usize),
    Formula(&'a Expr),
}

pub struct Lowerer<'a> {
    pub program: &'a Program,
    pub graph: Graph,
    /// By the position of the declaring statement.
    bindings: Vec<Option<Binding<'a>>>,
    /// Each name is lowered once, which is what makes a named draw a single draw.
    values: Vec<Option<Value>>,
    underway: Vec<usize>,
    depth: usize,
    /// Parts lowered so far. Equal ones share a node, so the size of the graph does not bound the time.
    parts: usize,
}

impl<'a> Lowerer<'a> {
    /// The variables of the given kinds become the inputs, kind by kind.
    pub fn new(program: &'a Program, inputs: &[Keyword]) -> Self {
        let formula = |at: usize| program.statements[at].formula.as_ref().map(Binding::Formula);
        let mut bindings: Vec<_> = (0..program.statements.len()).map(formula).collect();
        let inputs = inputs.iter().flat_map(|kind| program.each(std::slice::from_ref(kind)));
        for (input, (position, _)) in inputs.enumerate() {
            bindings[position] = Some(Binding::Input(input));
        }
        let values = vec![None; bindings.len()];
        Self { program, graph: Graph::default(), bindings, values, underway: Vec::new(), depth: 0, parts: 0 }
    }

    pub fn bind(&mut self, position: usize, formula: &'a Expr) {
        self.bindings[position] = Some(Binding::Formula(formula));
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.program.error(self.graph.span, message)
    }

    /// Lowers a formula that must be a single number.
    pub fn number(&mut self, formula: &Expr) -> Result<Id> {
        let value = self.value(formula)?;
        self.scalar(value, formula.span)
    }

    pub fn scalar(&self, value: Value, span: Span) -> Result<Id> {
        match value {
            Value::Number(id) => Ok(id),
            _ => Err(self
                .program
                .error(span, "this is a table, where a number is needed")
                .hint("pick an entry with `[i]`")),
        }
    }

    /// The value of a formula of params.
    pub fn constant(&mut self, formula: &Expr) -> Result<f64> {
        let id = self.number(formula)?;
        self.finite(id, formula.span)
    }

    pub fn finite(&self, id: Id, span: Span) -> Result<f64> {
        let unexplained = || self.program.error(span, "this is not a finite number");
        let fault =
            || explain_fault(&self.graph, &self.program.source, id, &[], &[]).unwrap_or_else(unexplained);
        self.graph.value(id).ok_or_else(fault)
    }

    /// The value of the name that the statement at `position` declares.
    pub fn declared(&mut self, position: usize) -> Result<Value> {
        if let Some(value) = &self.values[position] {
            return Ok(value.clone());
        }
        let name_at = |position: usize| self.program.statements[position].name.text.as_str();
        if let Some(first) = self.underway.iter().position(|earlier| *earlier == position) {
            let cycle: Vec<_> =
                self.underway[first..].iter().chain([&position]).map(|at| name_at(*at)).collect();
            let error =
                self.error(format!("`{}` depends on itself: {}", name_at(position), cycle.join(" → ")));
            return Err(error.hint("a value carried from one step to the next is a `state`"));
        }
        let replaced = self.program.overrides.iter().find(|(name, _)| name == name_at(position));
        self.underway.push(position);
        let value = match (self.bindings[position], replaced) {
            (Some(Binding::Formula(formula)), Some((name, _)))
                if matches!(formula.kind, ExprKind::List(_) | ExprKind::Row(_)) =>
            {
                return Err(Error::setting(format!("`{name}` is a table, and cannot be set to a number")));
            }
            (_, Some((_, value))) => Value::Number(self.graph.constant(*value)),
            (Some(Binding::Input(input)), _) => Value::Number(self.graph.input(input)),
            (Some(Binding::Formula(formula)), _) => self.value(formula)?,
            // Only formulas that this tape does not use read such a variable.
            (None, _) => Value::Number(self.graph.input(0)),
        };
        self.underway.pop();
        Ok(self.values[position].insert(value).clone())
    }

    pub fn value(&mut self, formula: &Expr) -> Result<Value> {
        let outer = std::mem::replace(&mut self.graph.span, formula.span);
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(
                self.error(format!("formulas nest past the limit of {MAX_DEPTH} here, counting each `let`"))
            );
        }
        let value = match &formula.kind {
            ExprKind::Number(value) => Value::Number(self.graph.constant(*value)),
            ExprKind::Name(name) => match self.program.meaning(name, formula.span)? {
                Meaning::Number(value) => Value::Number(self.graph.constant(value)),
                Meaning::Declared(position) => self.declared(position)?,
            },
            ExprKind::List(items) => self.list(items)?,
            ExprKind::Row(entries) => self.row(entries),
            ExprKind::Operator(symbol, operands) => self.operator(symbol, operands)?,
            ExprKind::Chain(operands, comparisons) => Value::Number(self.chain(operands, comparisons)?),
            ExprKind::Call(call) => Value::Number(self.call(call)?),
        };
        self.spend(1)?;
        self.depth -= 1;
        self.graph.span = outer;
        Ok(value)
    }

    /// Counts parts that have been lowered, and refuses a model that has grown too large.
    pub fn spend(&mut self, parts: usize) -> Result<()> {
        self.parts += parts;
        if self.parts.max(self.graph.nodes.len()).max(self.graph.tables.len()) > MAX_SIZE {
            return Err(self.error(format!(
                "this passes the limit of {} operations or table entries",
                count(MAX_SIZE as u64)
            )));
        }
        Ok(())
    }

    pub fn numbers(&mut self, formulas: &[Expr]) -> Result<Vec<Id>> {
        formulas.iter().map(|formula| self.number(formula)).collect()
    }

    fn operator(&mut self, symbol: &str, operands: &[Expr]) -> Result<Value> {
        if symbol == "[]" {
            let (table, index) = (self.value(&operands[0])?, self.number(&operands[1])?);
            return self.index(&table, index);
        }
        if symbol == "if" {
            let condition = self.number(&operands[0])?;
            let (yes, no) = (self.value(&operands[1])?, self.value(&operands[2])?);
            return self.select(condition, &yes, &no);
        }
        let operands = self.numbers(operands)?;
        let graph = &mut self.graph;
        let (zero, one) = (graph.constant(0.0), graph.constant(1.0));
        Ok(Value::Number(match symbol {
            "neg" => graph.apply(Op::Neg, &operands),
            "+" => graph.apply(Op::Add, &operands),
            "-" => graph.apply(Op::Sub, &operands),
            "*" => graph.apply(Op::Mul, &operands),
            "/" => graph.apply(Op::Div, &operands),
            "^" => graph.apply(Op::Pow, &operands),
            "not" => graph.apply(Op::Eq, &[operands[0], zero]),
            _ => {
                // As choices, so that `x > 0 and log(x) < 1` is no fault at x = 0.
                let second = graph.apply(Op::Ne, &[operands[1], zero]);
                graph.apply(
                    Op::Select,
                    &if symbol == "and" { [operands[0], second, zero] } else { [operands[0], one, second] },
                )
            }
        }))
    }

    fn chain(&mut self, operands: &[Expr], comparisons: &[&str]) -> Result<Id> {
        if let Some(coin) = self.coin(operands, comparisons)? {
            return Ok(coin);
        }
        let operands = self.numbers(operands)?;
        let (zero, mut all) = (self.graph.constant(0.0), self.graph.constant(1.0));
        for (pair, symbol) in operands.windows(2).zip(comparisons) {
            let (a, b) = (pair[0], pair[1]);
            let holds = match *symbol {
                "==" => self.graph.apply(Op::Eq, &[a, b]),
                "!=" => self.graph.apply(Op::Ne, &[a, b]),
                "<" => self.graph.apply(Op::Lt, &[a, b]),
                "<=" => self.graph.apply(Op::Le, &[a, b]),
                ">" => self.graph.apply(Op::Lt, &[b, a]),
                _ => self.graph.apply(Op::Le, &[b, a]),
            };
            all = self.graph.apply(Op::Select, &[all, holds, zero]);
        }
        Ok(all)
    }
}
