//! The values of params and assumptions, and the domains of variables.

use super::lower::{Lowerer, Value};
use super::program::{DomainFormula, Formula, Statement};
use crate::format::{count, number};
use crate::model::law::INTEGER_ROUNDING;
use crate::model::syntax::Keyword;
use crate::model::variable::{Domain, MAX_INTEGER, Variable};
use crate::model::{Assumption, Param};
use crate::{ErrorKind, Result};

/// What `assume` can state, and the largest value each may have.
const ASSUMPTIONS: [(&str, f64); 5] = [
    ("cost_lipschitz", f64::INFINITY),
    ("kernel_lipschitz", f64::INFINITY),
    ("action_cost_lipschitz", f64::INFINITY),
    ("action_kernel_lipschitz", f64::INFINITY),
    ("minorization", 1.0),
];

/// The most `bins` or `levels` that can be written, which fits the 32-bit sizes of WebAssembly.
const MAX_COUNT: f64 = 1e9;

impl Lowerer<'_> {
    pub fn params(&mut self) -> Result<Vec<Param>> {
        let program = self.program;
        let mut params = Vec::new();
        for (id, statement) in program.each(&[Keyword::Param]) {
            let (name, span) = (&statement.name.text, statement.name.span);
            let range = if statement.domain.is_some() { Some(self.variable(statement)?) } else { None };
            let value = match self.declared(id)? {
                Value::Number(node) => self.finite(node, span)?,
                _ if range.is_some() => return Err(program.error(span, "a table cannot have a range")),
                _ => continue,
            };
            if let Some(range) = &range
                && !range.domain.contains(value)
            {
                let message =
                    format!("`{name}` is {}, which is not in {}", number(value), range.show_domain());
                let kind =
                    if statement.replacement.is_some() { ErrorKind::Setting } else { ErrorKind::Model };
                return Err(program
                    .error(span, message)
                    .hint("change the value, or widen the range")
                    .blaming(kind));
            }
            params.push(Param { name: name.clone(), value, range });
        }
        Ok(params)
    }

    pub fn assumptions(&mut self) -> Result<Vec<Assumption>> {
        let program = self.program;
        let mut assumptions = Vec::new();
        for (id, statement) in program.each(&[Keyword::Assume]) {
            let (name, span) = (&statement.name.text, statement.name.span);
            let Some((_, most)) = ASSUMPTIONS.iter().find(|(known, _)| known == name) else {
                let known = ASSUMPTIONS.map(|(name, _)| name);
                let error = program.error(span, format!("`{name}` is not something that can be assumed"));
                return Err(error
                    .hint(format!("the assumptions are {}", known.join(", ")))
                    .suggest(name, known));
            };
            let value = self.declared(id)?;
            let value = self.finite(self.scalar(value, span)?, span)?;
            if !(0.0..=*most).contains(&value) {
                return Err(program.error(span, format!("`{name}` cannot be {}", number(value))));
            }
            assumptions.push(Assumption { name: name.clone(), value });
        }
        Ok(assumptions)
    }

    pub fn variables(&mut self, kind: Keyword) -> Result<Vec<Variable>> {
        let program = self.program;
        program.each(&[kind]).map(|(_, statement)| self.variable(statement)).collect()
    }

    fn variable(&mut self, statement: &Statement) -> Result<Variable> {
        let Some((written, span)) = &statement.domain else { unreachable!("the parser requires a domain") };
        let domain = self.domain(written)?;
        domain.check().map_err(|error| error.at(Some(self.program.source.place(*span))))?;
        let labels = if let DomainFormula::Labels(labels) = written { labels.clone() } else { Vec::new() };
        let count = statement.count.as_ref().map(|formula| self.count(formula, &domain)).transpose()?;
        Ok(Variable { name: statement.name.text.clone(), domain, labels, count, clamped: statement.clamped })
    }

    fn domain(&mut self, written: &DomainFormula) -> Result<Domain> {
        Ok(match written {
            DomainFormula::Labels(labels) => Domain::Integers { low: 0.0, high: (labels.len() - 1) as f64 },
            DomainFormula::Interval(low, high) => {
                Domain::Interval { low: self.constant(low)?, high: self.constant(high)? }
            }
            DomainFormula::Integers(low, Some(high)) => {
                Domain::Integers { low: self.integer(low)?, high: self.integer(high)? }
            }
            DomainFormula::Integers(low, None) => {
                Domain::Integers { low: self.integer(low)?, high: f64::INFINITY }
            }
            DomainFormula::Set(members) => {
                Domain::Set(members.iter().map(|member| self.constant(member)).collect::<Result<_>>()?)
            }
        })
    }

    /// The number of `bins` or `levels` of a domain.
    fn count(&mut self, formula: &Formula, domain: &Domain) -> Result<usize> {
        let value = self.integer(formula)?;
        if !domain.is_interval() {
            let message =
                "only a real interval such as `[0, 1]` is cut up; integers and sets are kept exactly";
            return Err(self.program.error(formula.span, message));
        }
        if !(1.0..=MAX_COUNT).contains(&value) {
            let message = format!("this count must be from 1 to {}", count(MAX_COUNT as u64));
            return Err(self.program.error(formula.span, message));
        }
        Ok(value as usize)
    }

    fn integer(&mut self, formula: &Formula) -> Result<f64> {
        let value = self.constant(formula)?;
        if value.abs() > MAX_INTEGER {
            let message = format!("this integer is past the limit of ±{MAX_INTEGER:e}");
            let error = self.program.source.too_large(formula.span, message);
            return Err(error.hint("integers with no upper end are written `0..`"));
        }
        if (value - value.round()).abs() > INTEGER_ROUNDING {
            let message = format!("this must be a whole number, but is {}", number(value));
            return Err(self
                .program
                .error(formula.span, message)
                .hint("a real interval is written `[a, b]`"));
        }
        Ok(value.round() + 0.0)
    }
}
