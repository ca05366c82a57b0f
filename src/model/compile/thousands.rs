//! Refuses a comma that looks like a thousands separator, where it would be read as parting two numbers.
//!
//! `1,500` is two numbers to someone who types without spaces, so it takes a further sign: the zeros of `1,000`,
//! a space after every other comma, a call that has too many arguments, or two plain numbers in a `min` or `max`.

use super::program::{DomainFormula, Formula, Program, Term};
use crate::Result;
use crate::model::builtins::{Builtin, Lowering};
use crate::model::syntax::Span;

/// The digits between two separators.
const GROUP: usize = 3;

pub fn check(program: &Program) -> Result<()> {
    for statement in &program.statements {
        if let Some((DomainFormula::Set(members), _)) = &statement.domain {
            check_commas(program, &commas_between(program, members), Items::Any)?;
        }
        for formula in statement.formulas() {
            check_formula(program, formula)?;
        }
    }
    Ok(())
}

/// What a pair of brackets says of the number of items in it.
#[derive(Clone, Copy)]
enum Items<'a> {
    Any,
    /// The function takes at least as many.
    AllNeeded,
    TooMany,
    /// These are the arguments of `min` or `max`.
    Extreme(&'a [Formula]),
}

fn check_formula(program: &Program, Formula { term, operands, span }: &Formula) -> Result<()> {
    let items = match term {
        Term::Row(_) => {
            let commas = program.source.at(*span).match_indices(',').map(|(at, _)| span.start + at);
            return check_commas(program, &commas.collect::<Vec<_>>(), Items::Any);
        }
        Term::Call(Builtin { lowering: Lowering::Fold(_), .. }, _) => Some(Items::Extreme(operands)),
        Term::Call(builtin, _) => Some(match builtin.arity() {
            None => Items::Any,
            Some(arity) if operands.len() > arity => Items::TooMany,
            Some(_) => Items::AllNeeded,
        }),
        Term::List => Some(Items::Any),
        _ => None,
    };
    if let Some(items) = items {
        check_commas(program, &commas_between(program, operands), items)?;
    }
    operands.iter().try_for_each(|operand| check_formula(program, operand))
}

/// The positions of the commas between items, apart from any that follows a comment.
fn commas_between(program: &Program, items: &[Formula]) -> Vec<usize> {
    let comma = |pair: &[Formula]| {
        let gap = Span { start: pair[0].span.end, end: pair[1].span.start };
        Some(gap.start + program.source.at(gap).split('#').next()?.find(',')?)
    };
    items.windows(2).filter_map(comma).collect()
}

fn check_commas(program: &Program, commas: &[usize], items: Items<'_>) -> Result<()> {
    let text = program.source.text();
    let spacing = |comma: usize| {
        let rest = text[comma + 1..].trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
        // The end of a line shows no habit either way.
        (!rest.starts_with(['\n', '#'])).then_some(rest.len() < text.len() - comma - 1)
    };
    let mut others =
        commas.iter().filter(|comma| !could_separate(text, **comma)).filter_map(|comma| spacing(*comma));
    let others_are_spaced = others.next() == Some(true) && others.all(|is_spaced| is_spaced);

    for &comma in commas {
        let Some((before, after)) = digits_around(text, comma) else { continue };
        let digits = Span { start: comma - before.len(), end: comma + 1 + after.len() };
        let has_sign = match items {
            Items::Any => others_are_spaced,
            Items::AllNeeded => false,
            Items::TooMany => true,
            Items::Extreme(arguments) => others_are_spaced || has_needless_number(arguments, digits),
        };
        if after.starts_with('0') || (has_sign && could_separate(text, comma)) {
            let message = format!("the comma in `{before},{after}` looks like a thousands separator");
            let hint = format!("write `{before}{after}` for one number, or `{before}, {after}` for two");
            return Err(program.error(digits, message).hint(hint));
        }
    }
    Ok(())
}

/// Whether these digits are two whole arguments among more. One of them could then never be the extreme.
fn has_needless_number(arguments: &[Formula], digits: Span) -> bool {
    let is_plain = |argument: &Formula| match (&argument.term, &argument.operands[..]) {
        (Term::Number(_), _) => true,
        (Term::Operator(_), [negated]) => matches!(negated.term, Term::Number(_)),
        _ => false,
    };
    let after = arguments.partition_point(|argument| argument.span.start <= digits.start);
    arguments.len() > 2 && arguments.get(after - 1..=after).is_some_and(|pair| pair.iter().all(is_plain))
}

fn could_separate(text: &str, comma: usize) -> bool {
    digits_around(text, comma).is_some_and(|(before, _)| before.len() <= GROUP)
}

/// The whole number that touches a comma on the left, and the group of digits that touches it on the right.
fn digits_around(text: &str, comma: usize) -> Option<(&str, &str)> {
    let (left, right) = (&text[..comma], &text[comma + 1..]);
    let rest = left.trim_end_matches(|c: char| c.is_ascii_digit());
    let before = &left[rest.len()..];
    let after = &right[..right.find(|c: char| !c.is_ascii_digit()).unwrap_or(right.len())];
    // The digits may be the end of a name, of a decimal or of an exponent.
    let is_exponent = rest
        .strip_suffix(['+', '-', '−'])
        .and_then(|rest| rest.strip_suffix(['e', 'E']))
        .is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit() || c == '.'));
    let is_whole = !is_exponent && !rest.ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '.');
    (is_whole && before.starts_with(|c: char| c != '0') && after.len() == GROUP).then_some((before, after))
}
