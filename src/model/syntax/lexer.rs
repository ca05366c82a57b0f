//! From text to tokens.

use super::characters::{
    FOREIGN, SYMBOLS, closing_quotes, continues_name, is_blank, plain_name, starts_name, superscript,
};
use super::{Source, Span};
use crate::Result;

const RESERVED: [&str; 7] = ["if", "then", "else", "and", "or", "not", "in"];

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number(f64),
    Name(String),
    Text(String),
    /// Punctuation, an operator or a reserved word.
    Symbol(&'static str),
    /// The end of a statement.
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

pub fn tokenize(source: &Source) -> Result<Vec<Token>> {
    let text = source.text();
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut starts_line = true;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        if first == '#' {
            start += length_while(rest, |c| c != '\n');
        } else if is_blank(first) {
            starts_line |= matches!(first, '\n' | '\u{2028}' | '\u{2029}');
            start += first.len_utf8();
        } else {
            let (kinds, length) = read(source, start, first)?;
            let span = Span { start, end: start + length };
            for kind in kinds {
                tokens.push(Token { kind, span, starts_line: std::mem::take(&mut starts_line) });
            }
            start = span.end;
        }
    }
    Ok(tokens)
}

/// Reads the tokens that the characters at `start` stand for, and how many bytes they take.
fn read(source: &Source, start: usize, first: char) -> Result<(Vec<Kind>, usize)> {
    let rest = &source.text()[start..];
    let error = |length: usize, message: String| source.error(Span { start, end: start + length }, message);

    if let Some(length) = number_length(rest) {
        let written = &rest[..length];
        return match written.replace('−', "-").parse::<f64>() {
            Ok(value) if value.is_finite() => Ok((vec![Kind::Number(value)], length)),
            _ => Err(error(length, format!("the number {written} is too large"))),
        };
    }
    if starts_name(first) {
        let length = length_while(rest, continues_name);
        if rest[length..].starts_with(['\'', '′', '’']) && !rest.starts_with("title") {
            let name = &rest[..length];
            return Err(error(length, format!("a name cannot carry a prime, as `{name}'` does"))
                .hint(format!("write `next {name} = …` for the next value")));
        }
        let name = plain_name(&rest[..length]);
        let reserved = RESERVED.into_iter().find(|word| *word == name);
        return Ok((vec![reserved.map_or(Kind::Name(name), Kind::Symbol)], length));
    }
    if let Some(closers) = closing_quotes(first) {
        let line = &rest[first.len_utf8()..length_while(rest, |c| c != '\n')];
        let (inside, closer) = line
            .match_indices(closers)
            .next()
            .ok_or_else(|| error(first.len_utf8() + line.len(), "this text has no closing quote".into()))?;
        return Ok((vec![Kind::Text(line[..inside].into())], first.len_utf8() + inside + closer.len()));
    }
    let raised = length_while(rest, |c| superscript(c).is_some());
    if let Ok(power) = rest[..raised].chars().filter_map(superscript).collect::<String>().parse() {
        return Ok((vec![Kind::Symbol("^"), Kind::Number(power)], raised));
    }
    if let Some((written, fix)) = FOREIGN.iter().find(|(written, _)| rest.starts_with(written)) {
        return Err(error(written.len(), format!("`{written}` has no meaning in a model")).hint(*fix));
    }
    match SYMBOLS.iter().find(|(written, _)| rest.starts_with(written)) {
        Some((written, plain)) => Ok((vec![Kind::Symbol(plain)], written.len())),
        None if first == '!' => Err(error(1, "`!` has no meaning in a model".into()).hint("write `not`")),
        None => Err(error(first.len_utf8(), format!("`{}` has no meaning in a model", first.escape_debug()))),
    }
}

fn length_while(text: &str, keep: impl Fn(char) -> bool) -> usize {
    text.find(|c| !keep(c)).unwrap_or(text.len())
}

/// The length of the number that `text` starts with. The `..` of `0..5` is no part of it.
fn number_length(text: &str) -> Option<usize> {
    let digits = |from: usize| length_while(&text[from..], |c| c.is_ascii_digit());
    let mut end = digits(0);
    if text[end..].starts_with('.') && !text[end..].starts_with("..") && end + digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    if end > 0 && text[end..].starts_with(['e', 'E']) {
        let sign = text[end + 1..].chars().next().filter(|c| "+-−".contains(*c)).map_or(0, char::len_utf8);
        if digits(end + 1 + sign) > 0 {
            end += 1 + sign + digits(end + 1 + sign);
        }
    }
    (end > 0).then_some(end)
}
