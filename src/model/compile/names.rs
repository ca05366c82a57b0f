//! Which statement each name refers to, and that every statement has its counterpart.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::syntax::{
    DomainSyntax, Expr, ExprKind, Keyword, ModelText, Name, Span, Statement, parse, parse_formula,
};
use crate::model::vocabulary::{VOCABULARY, callable};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// The position of the statement that declares it.
    Declared(usize),
    Number(f64),
}

/// A parsed model whose declarations are consistent.
pub struct Program {
    pub source: Arc<ModelText>,
    pub statements: Vec<Statement>,
    /// Values that replace those of params.
    pub overrides: Vec<(String, f64)>,
    declared: BTreeMap<String, usize>,
    labels: BTreeMap<String, usize>,
}

impl Program {
    pub fn new(text: &str, overrides: &[(String, f64)]) -> Result<Self> {
        let source = Arc::new(ModelText::new(text));
        let statements = parse(&source)?;
        Self::of_statements(source, statements, overrides)
    }

    pub fn with_report(&self, name: &str, formula: &str) -> Result<Self> {
        let (source, span) = self.source.with_formula(formula);
        let mut statements = self.statements.clone();
        statements.push(Statement::report(name, parse_formula(&source, span)?));
        Self::of_statements(Arc::new(source), statements, &self.overrides)
    }

    pub fn with_observations_reported(&self) -> Result<Self> {
        let mut statements = self.statements.clone();
        for (_, Statement { name, .. }) in self.each(&[Keyword::Observe]) {
            let formula = Expr { kind: ExprKind::Name(name.text.clone()), span: name.span };
            statements.push(Statement::report(&format!("observed {}", name.text), formula));
        }
        Self::of_statements(self.source.clone(), statements, &self.overrides)
    }

    fn of_statements(
        source: Arc<ModelText>,
        statements: Vec<Statement>,
        overrides: &[(String, f64)],
    ) -> Result<Self> {
        let (declared, labels) = Default::default();
        let mut program = Self { source, statements, overrides: overrides.to_vec(), declared, labels };
        program.declare()?;
        program.number_labels()?;
        program.check_subjects()?;
        for (name, _) in overrides {
            if program.find(Keyword::Param, name).is_none() {
                let known = program.names(&[Keyword::Param]).collect::<Vec<_>>();
                let hint = if known.is_empty() {
                    "it has none".into()
                } else {
                    format!("it has {}", known.join(", "))
                };
                return Err(Error::setting(format!("the model has no param `{name}`"))
                    .hint(hint)
                    .suggest(name, known));
            }
        }
        Ok(program)
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Error {
        self.source.error(span, message)
    }

    /// The statements with one of these keywords, with their positions.
    pub fn each<'a>(&'a self, keywords: &[Keyword]) -> impl Iterator<Item = (usize, &'a Statement)> {
        self.statements.iter().enumerate().filter(|(_, statement)| keywords.contains(&statement.keyword))
    }

    fn names<'a>(&'a self, keywords: &[Keyword]) -> impl Iterator<Item = &'a str> {
        self.each(keywords).map(|(_, statement)| statement.name.text.as_str())
    }

    pub fn find(&self, keyword: Keyword, name: &str) -> Option<&Statement> {
        self.statements.iter().find(|statement| statement.keyword == keyword && statement.name.text == name)
    }

    pub fn meaning(&self, name: &str, span: Span) -> Result<Meaning> {
        match (self.declared.get(name), self.labels.get(name)) {
            (Some(position), _) => Ok(Meaning::Declared(*position)),
            (_, Some(number)) => Ok(Meaning::Number(*number as f64)),
            _ if name == "pi" || name == "π" => Ok(Meaning::Number(std::f64::consts::PI)),
            _ => Err(self.unknown(name, span)),
        }
    }

    fn unknown(&self, name: &str, span: Span) -> Error {
        let error = self.error(span, format!("`{name}` is not declared"));
        if let Some(word) = callable(name) {
            return error.hint(format!("it is called as `{}`", word.form));
        }
        let factors = name.char_indices().map(|(at, _)| name.split_at(at));
        let product =
            { factors }.find(|(a, b)| self.declared.contains_key(*a) && self.declared.contains_key(*b));
        let error = error.hint(match name {
            "t" | "time" => {
                format!("there is no clock; declare `state {name} in 0..` and `next {name} = {name} + 1`")
            }
            "e" => "write `exp(x)` for e to the power x".into(),
            "true" | "false" => "write 1 for true and 0 for false".into(),
            _ => format!("declare it with `param {name} = …` or `let {name} = …`"),
        });
        match product {
            Some((a, b)) => error.hint(format!("a product needs its sign: `{a}*{b}`")),
            None => error.suggest(name, self.declared.keys().chain(self.labels.keys()).map(String::as_str)),
        }
    }

    pub fn unknown_function(&self, function: &Name) -> Error {
        let name = function.text.as_str();
        let error = self.error(function.span, format!("there is no function `{name}`"));
        let error = error
            .suggest(name, VOCABULARY.iter().filter_map(|word| callable(word.name)).map(|word| word.name));
        match name {
            _ if self.declared.contains_key(name) => error
                .hint(format!("write `{name}*(…)` for a product, or `{name}[…]` for an entry of a table")),
            "ln" => error.hint("`log` is the natural logarithm"),
            "pow" => error.hint("write `a^b`"),
            "clip" => error.hint("write `clamp(x, low, high)`"),
            "rand" | "random" | "runif" | "U" | "Unif" | "unif" => error.hint("write `uniform(a, b)`"),
            "randn" | "rnorm" | "N" | "gauss" | "gaussian" => error.hint("write `normal(mean, sd)`"),
            _ => error,
        }
    }

    fn declare(&mut self) -> Result<()> {
        use Keyword::*;
        let mut seen = BTreeMap::new();
        for (position, statement) in self.statements.iter().enumerate() {
            let name = statement.name.text.as_str();
            let what = match (statement.keyword, &statement.policy) {
                (Allow, _) => continue,
                (Param | State | Action | Let | Observe | Memory, _) => {
                    self.declared.insert(name.into(), position);
                    format!("`{name}`")
                }
                (Title, _) => "the title".into(),
                (Cost | Reward, _) => "the cost or reward".into(),
                (_, Some(policy)) => format!("`policy {}: {name}`", policy.text),
                (keyword, _) => format!("`{} {name}`", format!("{keyword:?}").to_lowercase()),
            };
            if let Some(first) = seen.insert(what.clone(), statement.name.span) {
                let line = self.source.place(first).line;
                return Err(
                    self.error(statement.name.span, format!("{what} is already defined on line {line}"))
                );
            }
        }
        Ok(())
    }

    /// The labels of a statement's domain: a set whose members are all names with no other meaning.
    pub fn labels_of<'a>(&self, statement: &'a Statement) -> Option<Vec<(&'a String, Span)>> {
        let Some((DomainSyntax::Set(members), _)) = &statement.domain else { return None };
        let label = |member: &'a Expr| match &member.kind {
            ExprKind::Name(name) if !self.declared.contains_key(name) => Some((name, member.span)),
            _ => None,
        };
        members.iter().map(label).collect::<Option<Vec<_>>>().filter(|labels| !labels.is_empty())
    }

    fn number_labels(&mut self) -> Result<()> {
        for statement in &self.statements {
            for (number, (label, span)) in self.labels_of(statement).into_iter().flatten().enumerate() {
                let first = *self.labels.entry(label.clone()).or_insert(number);
                if first != number {
                    let message =
                        format!("the label `{label}` is number {first} elsewhere and {number} here");
                    return Err(self
                        .error(span, message)
                        .hint("give it the same position everywhere, or rename one"));
                }
            }
        }
        Ok(())
    }

    /// Checks that `next x`, `policy u` and the like are about a variable of the right kind.
    fn check_subjects(&self) -> Result<()> {
        use Keyword::*;
        for (_, statement) in self.each(&[Next, Start, Policy, Explore]) {
            let Name { text: name, span } = &statement.name;
            let (kinds, kind): (&[_], _) = match statement.keyword {
                Next | Start => (&[State, Memory], "a state"),
                _ => (&[Action], "an action"),
            };
            if !self.names(kinds).any(|known| known == name) {
                let word = kind.rsplit(' ').next().unwrap_or(kind);
                let error = self.error(*span, format!("`{name}` is not {kind}"));
                return Err(error
                    .hint(format!("declare it with `{word} {name} in …`"))
                    .suggest(name, self.names(kinds)));
            }
        }
        Ok(())
    }
}
