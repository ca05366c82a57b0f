//! Finds the params that no result depends on.

use super::program::{Program, Statement, Term};
use super::scope::Meaning;
use crate::model::Remark;
use crate::model::syntax::Keyword;

pub fn unused_params(program: &Program) -> Option<Remark> {
    // A param or a `let` counts only once some other statement reads it.
    let counts = |statement: &Statement| !matches!(statement.keyword, Keyword::Param | Keyword::Let);
    let mut is_used: Vec<bool> = program.statements.iter().map(counts).collect();
    let mut pending: Vec<_> = program
        .statements
        .iter()
        .filter(|statement| counts(statement))
        .flat_map(Statement::formulas)
        .collect();
    while let Some(formula) = pending.pop() {
        if let Term::Name(Meaning::Declared(id)) = formula.term
            && !std::mem::replace(&mut is_used[id.0], true)
        {
            pending.extend(program[id].formulas());
        }
        pending.extend(&formula.operands);
    }
    let unused = program.each(&[Keyword::Param]).filter(|(id, _)| !is_used[id.0]);
    let names: Vec<_> = unused.map(|(_, param)| param.name.text.clone()).collect();
    (!names.is_empty()).then_some(Remark::UnusedParams(names))
}
