//! The parser of formulas.
//!
//! ```text
//! formula = either { "or" either }          either  = negated { "and" negated }
//! negated = "not" negated | sum { ("==" | "!=" | "<" | "<=" | ">" | ">=") sum }
//! sum     = product { ("+" | "-") product } product = signed { ("*" | "/") signed }
//! signed  = ("-" | "+") signed | indexed [ "^" signed ]
//! indexed = atom { "[" formula "]" }
//! atom    = NUMBER | NAME | NAME "(" [ argument { "," argument } ] ")" | "(" formula ")"
//!         | "[" formula { "," formula } "]" | "if" formula "then" formula "else" formula
//! argument = [ NAME "=" ] formula
//! ```

use super::lexer::{Kind, Token};
use super::{Call, Comparison, Expr, ExprKind, MAX_DEPTH, ModelText, Name, Operator, Span};
use crate::{Error, Result};

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("<", Comparison::Less),
    ("<=", Comparison::AtMost),
    (">", Comparison::Greater),
    (">=", Comparison::AtLeast),
];

/// How tightly operators bind.
const OR: u8 = 1;
const AND: u8 = 2;
const COMPARE: u8 = 3;
const SUM: u8 = 4;
const PRODUCT: u8 = 5;
const POWER: u8 = 6;
const INDEX: u8 = 7;

/// What a symbol that follows a formula does.
enum Infix {
    Operator(Operator),
    Comparison,
}

/// The meaning of a symbol after a formula, and how tightly it binds.
fn infix(symbol: &str) -> Option<(Infix, u8)> {
    let (operator, binding) = match symbol {
        "or" => (Operator::Or, OR),
        "and" => (Operator::And, AND),
        "+" => (Operator::Add, SUM),
        "-" => (Operator::Subtract, SUM),
        "*" => (Operator::Multiply, PRODUCT),
        "/" => (Operator::Divide, PRODUCT),
        "^" => (Operator::Power, POWER),
        "[" => (Operator::Index, INDEX),
        _ if COMPARISONS.iter().any(|(known, _)| *known == symbol) => {
            return Some((Infix::Comparison, COMPARE));
        }
        _ => return None,
    };
    Some((Infix::Operator(operator), binding))
}

/// Walks over the tokens of one statement.
pub struct Parser<'a> {
    pub source: &'a ModelText,
    tokens: &'a [Token],
    /// What follows the last token.
    end: &'a Token,
    position: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a ModelText, tokens: &'a [Token], end: &'a Token) -> Self {
        Self { source, tokens, end, position: 0, depth: 0 }
    }

    pub fn peek(&self, ahead: usize) -> &'a Token {
        self.tokens.get(self.position + ahead).unwrap_or(self.end)
    }

    pub fn previous(&self) -> &'a Token {
        self.tokens.get(self.position.saturating_sub(1)).unwrap_or(self.end)
    }

    pub fn advance(&mut self) -> &'a Token {
        let token = self.peek(0);
        self.position = (self.position + 1).min(self.tokens.len());
        token
    }

    pub fn take(&mut self, symbol: &'static str) -> bool {
        let found = self.peek(0).kind == Kind::Symbol(symbol);
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, symbol: &'static str) -> Result<()> {
        if self.take(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.peek(0).kind == Kind::End { Ok(()) } else { Err(self.unexpected("the end of the statement")) }
    }

    pub fn name(&mut self) -> Result<Name> {
        match &self.peek(0).kind {
            Kind::Name(text) => Ok(Name { text: text.clone(), span: self.advance().span }),
            _ => Err(self.unexpected("a name")),
        }
    }

    /// The error for a token that is not what was `wanted`, with the usual reason as a hint.
    pub fn unexpected(&self, wanted: &str) -> Error {
        let (before, token) = (self.previous(), self.peek(0));
        let (first, second) = (self.source.at(before.span), self.source.at(token.span));
        let found =
            if token.kind == Kind::End { "the statement ends".into() } else { format!("found `{second}`") };
        let error = self.source.error(token.span, format!("expected {wanted}, but {found}"));
        let touches_digits = self.peek(1).span.start == token.span.end && before.span.end == token.span.start;
        match (&before.kind, &token.kind, &self.peek(1).kind) {
            (_, Kind::Symbol("="), _) => error.hint("compare with `==`"),
            (_, Kind::Symbol("=="), _) if wanted == "`=`" => error.hint("define with a single `=`"),
            (Kind::Number(_), Kind::Symbol(","), Kind::Number(_)) if touches_digits => {
                error.hint("write a number with no comma, as in `0.5` or `1500`")
            }
            (
                Kind::Number(_) | Kind::Name(_) | Kind::Symbol(")" | "]"),
                Kind::Number(_) | Kind::Name(_) | Kind::Symbol("("),
                _,
            ) if !matches!(wanted, "`=`" | "`in`" | "a name") => {
                let error = error.hint(format!("a product needs its sign: `{first}*{second}`"));
                if second.len() > 2 {
                    error.suggest(second, ["then", "else", "and", "bins", "levels", "clamped"])
                } else {
                    error
                }
            }
            _ => error,
        }
    }

    pub fn formula(&mut self) -> Result<Expr> {
        self.binding_at_least(OR)
    }

    /// The formulas up to `closer`, whose opening bracket has just been taken.
    pub fn list(&mut self, closer: &'static str) -> Result<Vec<Expr>> {
        self.separated(closer, &mut Self::formula)
    }

    fn separated(
        &mut self,
        closer: &'static str,
        item: &mut dyn FnMut(&mut Self) -> Result<Expr>,
    ) -> Result<Vec<Expr>> {
        let opener = self.previous().span;
        let mut items = Vec::new();
        while !self.take(closer) {
            if self.peek(0).kind == Kind::End {
                return Err(self
                    .source
                    .error(opener, "this bracket is never closed")
                    .hint(format!("add `{closer}`")));
            }
            if !items.is_empty() && !self.take(",") {
                return Err(self.unexpected(&format!("`,` or `{closer}`")));
            }
            if self.peek(0).kind != Kind::Symbol(closer) {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// The one formula up to `closer`.
    fn enclosed(&mut self, closer: &'static str, hint: &str) -> Result<Expr> {
        let opener = self.previous().span;
        let items = self.list(closer)?;
        let error =
            |_| self.source.error(self.since(opener), "expected one formula in these brackets").hint(hint);
        <[Expr; 1]>::try_from(items).map(|[inner]| inner).map_err(error)
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    fn check_depth(&self, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            let message =
                format!("this formula passes the limit of {MAX_DEPTH} nested or chained operations");
            return Err(self.source.too_large(self.peek(0).span, message).hint("put the numbers in a table"));
        }
        Ok(())
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        self.check_depth(self.depth)
    }

    /// The formula that has just been read, from `start`. A chain puts its first operand ever deeper, so a tree may
    /// be far higher than the parser has descended.
    fn finish(&self, kind: ExprKind, start: Span) -> Result<Expr> {
        let operands = match &kind {
            ExprKind::List(operands) | ExprKind::Operator(_, operands) | ExprKind::Chain(operands, _) => {
                &operands[..]
            }
            ExprKind::Call(call) => &call.arguments,
            ExprKind::Number(_) | ExprKind::Name(_) | ExprKind::Row(_) => &[],
        };
        let height = 1 + operands.iter().map(|operand| operand.height).max().unwrap_or(0);
        self.check_depth(height)?;
        Ok(Expr { kind, span: self.since(start), height })
    }

    fn binding_at_least(&mut self, least: u8) -> Result<Expr> {
        let (depth, start) = (self.depth, self.peek(0).span);
        self.descend()?;
        let mut left = self.operand()?;
        while let Kind::Symbol(symbol) = self.peek(0).kind
            && let Some((infix, binding)) = infix(symbol)
            && binding >= least
        {
            self.descend()?;
            let kind = match infix {
                Infix::Comparison => self.chain(left)?,
                Infix::Operator(operator) => {
                    self.advance();
                    let right = match operator {
                        Operator::Index => self.enclosed("]", "index a table as `P[i][j]`")?,
                        // Only powers group from the right.
                        Operator::Power => self.binding_at_least(binding)?,
                        _ => self.binding_at_least(binding + 1)?,
                    };
                    ExprKind::Operator(operator, vec![left, right])
                }
            };
            left = self.finish(kind, start)?;
        }
        self.depth = depth;
        Ok(left)
    }

    fn chain(&mut self, first: Expr) -> Result<ExprKind> {
        let (mut operands, mut comparisons) = (vec![first], Vec::new());
        while let Some((_, comparison)) = COMPARISONS.iter().find(|(symbol, _)| self.take(symbol)) {
            comparisons.push(*comparison);
            operands.push(self.binding_at_least(SUM)?);
        }
        Ok(ExprKind::Chain(operands, comparisons))
    }

    fn operand(&mut self) -> Result<Expr> {
        let token = self.peek(0);
        if !matches!(
            token.kind,
            Kind::Number(_)
                | Kind::Row(_)
                | Kind::Name(_)
                | Kind::Symbol("-" | "+" | "not" | "(" | "[" | "if")
        ) {
            return Err(self.unexpected("a number, a name or `(`"));
        }
        self.advance();
        let kind = match &token.kind {
            Kind::Number(value) => ExprKind::Number(*value),
            Kind::Row(entries) => ExprKind::Row(entries.clone()),
            Kind::Name(text) if self.take("(") => self.call(Name { text: text.clone(), span: token.span })?,
            Kind::Name(text) => ExprKind::Name(text.clone()),
            Kind::Symbol("-") => ExprKind::Operator(Operator::Negate, vec![self.binding_at_least(POWER)?]),
            Kind::Symbol("+") => return self.binding_at_least(POWER),
            Kind::Symbol("not") => ExprKind::Operator(Operator::Not, vec![self.binding_at_least(COMPARE)?]),
            Kind::Symbol("(") => {
                return self.enclosed(
                    ")",
                    "write a number with no comma, as in `0.5` or `1500`, and a list as `[a, b]`",
                );
            }
            Kind::Symbol("[") => ExprKind::List(self.list("]")?),
            _ => self.conditional()?,
        };
        self.finish(kind, token.span)
    }

    fn conditional(&mut self) -> Result<ExprKind> {
        let mut parts = vec![self.formula()?];
        for word in ["then", "else"] {
            self.expect(word).map_err(|error| match error.hint {
                None => error.hint("write `if … then … else …`, with all three parts"),
                Some(_) => error,
            })?;
            parts.push(self.formula()?);
        }
        Ok(ExprKind::Operator(Operator::If, parts))
    }

    fn call(&mut self, function: Name) -> Result<ExprKind> {
        let mut names = Vec::new();
        let arguments = self.separated(")", &mut |parser| {
            let named =
                matches!(parser.peek(0).kind, Kind::Name(_)) && parser.peek(1).kind == Kind::Symbol("=");
            if named {
                names.push(Some(parser.name()?));
                parser.advance();
            } else {
                names.push(None);
            }
            parser.formula()
        })?;
        Ok(ExprKind::Call(Box::new(Call { function, arguments, names })))
    }
}
