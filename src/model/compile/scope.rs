//! What each kind of statement may read. A step runs: observations, action, remaining draws, cost and next state.

use std::collections::BTreeSet;

use super::names::{Meaning, Program};
use crate::Result;
use crate::model::syntax::{DomainSyntax, Expr, ExprKind, Keyword, Span, Statement};
use crate::model::vocabulary::{Role, callable};

/// The rules for the formula of one statement.
struct Scope<'a> {
    /// What errors call it.
    name: &'static str,
    reads: &'a [Keyword],
    may_draw: bool,
    hint: &'static str,
}

/// Each `let` that has been checked, by the scope's name and its own position.
type Checked = BTreeSet<(&'static str, usize)>;

const CONSTANT: Scope =
    Scope { name: "a constant", reads: &[], may_draw: false, hint: "use `let` for a value that changes" };

pub fn check(program: &Program) -> Result<()> {
    use Keyword::*;
    let hides_states = program.each(&[Observe]).next().is_some();
    let (policy_reads, memory_reads, hint): (&[_], &[_], _) = if hides_states {
        (
            &[Observe, Memory],
            &[Observe, Memory, Action],
            "with any `observe`, states are hidden; read an observation",
        )
    } else {
        (&[State, Memory], &[State, Memory, Action], "a policy reads states and its own `memory`")
    };

    let (mut nature_draws, mut policy_draws) = (BTreeSet::new(), BTreeSet::new());
    let checked = &mut Checked::new();
    for statement in &program.statements {
        for constant in constants_in(program, statement) {
            draws_of(program, constant, &CONSTANT, checked)?;
        }
        let Some(formula) = &statement.formula else { continue };
        let mut walk = |name, reads, may_draw, hint| {
            draws_of(program, formula, &Scope { name, reads, may_draw, hint }, checked)
        };
        match statement.keyword {
            Param | Assume => _ = draws_of(program, formula, &CONSTANT, checked)?,
            Start => _ = walk("`start`", &[], true, "a start is made of params and draws")?,
            Allow => {
                _ = walk(
                    "`allow`",
                    &[State, Action],
                    false,
                    "if it must be known before acting, make it a state",
                )?
            }
            Observe => nature_draws.extend(walk(
                "an observation",
                &[State, Observe],
                true,
                "it comes before the action",
            )?),
            Explore => policy_draws.extend(walk("`explore`", &[State], true, "exploration reads states")?),
            Policy => policy_draws.extend(walk("a policy", policy_reads, true, hint)?),
            Next if program.find(Memory, &statement.name.text).is_some() => {
                policy_draws.extend(walk("a memory", memory_reads, true, hint)?);
            }
            Next | Cost | Reward | Report => {
                let hint = "a memory belongs to the policy, which acts through the action";
                nature_draws.extend(walk("the dynamics", &[State, Action, Observe], true, hint)?);
            }
            _ => {}
        }
    }
    match policy_draws.intersection(&nature_draws).next() {
        Some(shared) => Err(program
            .error(
                *shared,
                "this draw belongs to the dynamics, so it cannot be read when choosing the action",
            )
            .hint("if it is known before acting, make it a state")),
        None => Ok(()),
    }
}

fn constants_in<'a>(program: &Program, statement: &'a Statement) -> Vec<&'a Expr> {
    let mut constants: Vec<_> = statement.count.iter().collect();
    match &statement.domain {
        Some((DomainSyntax::Interval(low, high), _)) => constants.extend([low, high]),
        Some((DomainSyntax::Integers(low, high), _)) => constants.extend([low].into_iter().chain(high)),
        Some((DomainSyntax::Set(members), _)) if program.labels_of(statement).is_none() => {
            constants.extend(members)
        }
        _ => {}
    }
    constants
}

/// Checks a formula and the `let`s that it is the first to use against a scope, and returns where they draw.
fn draws_of(program: &Program, formula: &Expr, scope: &Scope, checked: &mut Checked) -> Result<Vec<Span>> {
    let mut draws = Vec::new();
    // Each part goes with the name in the statement itself that led to it.
    let mut pending = vec![(formula, None)];
    while let Some((part, via)) = pending.pop() {
        let refuse = |what: String| {
            let through =
                via.map_or(String::new(), |via| format!(" (here through `{}`)", program.source.at(via)));
            Err(program
                .error(via.unwrap_or(part.span), format!("{} cannot {what}{through}", scope.name))
                .hint(scope.hint))
        };
        match &part.kind {
            ExprKind::Call(call)
                if callable(&call.function.text).is_some_and(|word| word.role == Role::Distribution) =>
            {
                if !scope.may_draw {
                    return refuse("be random".into());
                }
                draws.push(part.span);
            }
            ExprKind::Name(name) => {
                let Meaning::Declared(position) = program.meaning(name, part.span)? else { continue };
                let statement = &program.statements[position];
                match statement.keyword {
                    Keyword::Let if checked.insert((scope.name, position)) => {
                        pending.extend(
                            statement.formula.iter().map(|formula| (formula, via.or(Some(part.span)))),
                        );
                    }
                    Keyword::Let | Keyword::Param => {}
                    keyword if scope.reads.contains(&keyword) => {}
                    Keyword::Observe => return refuse(format!("read the observation `{name}`")),
                    keyword => {
                        return refuse(format!(
                            "read the {} `{name}`",
                            format!("{keyword:?}").to_lowercase()
                        ));
                    }
                }
            }
            _ => {}
        }
        pending.extend(part.children().iter().rev().map(|child| (child, via)));
    }
    Ok(draws)
}
