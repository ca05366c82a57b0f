//! The values of params and assumptions, and the domains of variables.

use super::lower::{Lowerer, Value};
use crate::Result;
use crate::format::number;
use crate::model::syntax::{DomainSyntax, Expr, Keyword, Statement};
use crate::model::variable::{Domain, MAX_INTEGER, Variable};
use crate::model::vocabulary::ASSUMPTIONS;
use crate::model::{Assumption, Param};

impl Lowerer<'_> {
    pub fn params(&mut self) -> Result<Vec<Param>> {
        let mut params = Vec::new();
        for (position, statement) in { self.program }.each(&[Keyword::Param]) {
            let (name, span) = (&statement.name.text, statement.name.span);
            let range = statement.domain.as_ref().map(|_| self.variable(statement)).transpose()?;
            let value = match self.declared(position)? {
                Value::Number(id) => self.finite(id, span)?,
                _ if range.is_some() => return Err(self.program.error(span, "a table cannot have a range")),
                _ => continue,
            };
            if let Some(range) = range.as_ref().filter(|range| !range.domain.contains(value)) {
                let message =
                    format!("`{name}` is {}, which is not in {}", number(value), range.show_domain());
                return Err(self.program.error(span, message).hint("change the value, or widen the range"));
            }
            params.push(Param { name: name.clone(), value, range });
        }
        Ok(params)
    }

    pub fn assumptions(&mut self) -> Result<Vec<Assumption>> {
        let mut assumptions = Vec::new();
        for (position, statement) in { self.program }.each(&[Keyword::Assume]) {
            let (name, span) = (&statement.name.text, statement.name.span);
            let known = ASSUMPTIONS.map(|(name, _)| name);
            let Some((_, most)) = ASSUMPTIONS.iter().find(|(known, _)| known == name) else {
                let error =
                    self.program.error(span, format!("`{name}` is not something that can be assumed"));
                return Err(error
                    .hint(format!("the assumptions are {}", known.join(", ")))
                    .suggest(name, known));
            };
            let value = self.declared(position)?;
            let value = self.finite(self.scalar(value, span)?, span)?;
            if !(0.0..=*most).contains(&value) {
                return Err(self.program.error(span, format!("`{name}` cannot be {}", number(value))));
            }
            assumptions.push(Assumption {
                name: name.clone(),
                value,
                place: self.program.source.place(span),
            });
        }
        Ok(assumptions)
    }

    pub fn variables(&mut self, kind: Keyword) -> Result<Vec<Variable>> {
        { self.program }.each(&[kind]).map(|(_, statement)| self.variable(statement)).collect()
    }

    fn variable(&mut self, statement: &Statement) -> Result<Variable> {
        let Some((syntax, span)) = &statement.domain else { unreachable!("the parser requires a domain") };
        let labels: Vec<String> =
            self.program.labels_of(statement).into_iter().flatten().map(|(label, _)| label.clone()).collect();
        let domain = match syntax {
            _ if !labels.is_empty() => Domain::Integers { low: 0.0, high: (labels.len() - 1) as f64 },
            DomainSyntax::Interval(low, high) => {
                Domain::Interval { low: self.constant(low)?, high: self.constant(high)? }
            }
            DomainSyntax::Integers(low, high) => Domain::Integers {
                low: self.integer(low)?,
                high: high.as_ref().map_or(Ok(f64::INFINITY), |high| self.integer(high))?,
            },
            DomainSyntax::Set(members) => {
                Domain::Set(members.iter().map(|member| self.constant(member)).collect::<Result<_>>()?)
            }
        };
        domain.check().map_err(|error| error.at(Some(self.program.source.place(*span))))?;

        let mut count = None;
        if let Some(formula) = &statement.count {
            let value = self.integer(formula)?;
            let error = |message| Err(self.program.error(formula.span, message));
            if !domain.is_interval() {
                return error(
                    "only a real interval such as `[0, 1]` is cut up; integers and sets are kept exactly",
                );
            } else if !(1.0..=1e9).contains(&value) {
                return error("this count must be from 1 to 1,000,000,000");
            }
            count = Some(value as usize);
        }
        Ok(Variable { name: statement.name.text.clone(), domain, labels, count, clamped: statement.clamped })
    }

    fn integer(&mut self, formula: &Expr) -> Result<f64> {
        let value = self.constant(formula)?;
        if value.abs() > MAX_INTEGER {
            let error = self
                .program
                .error(formula.span, format!("this integer is past the limit of ±{MAX_INTEGER:e}"));
            return Err(error.hint("integers with no upper end are written `0..`"));
        } else if (value - value.round()).abs() > 1e-9 {
            let error = self
                .program
                .error(formula.span, format!("this must be a whole number, but is {}", number(value)));
            return Err(error.hint("a real interval is written `[a, b]`"));
        }
        Ok(value.round() + 0.0)
    }
}
