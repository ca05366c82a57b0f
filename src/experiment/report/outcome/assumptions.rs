//! The assumptions panel: what holds, which theorems follow, and why not the others.

use serde_json::Value;

use super::{Object, Outcome, Report, put};
use crate::experiment::report::Body;
use crate::format::{number, significant};
use crate::model::show_values;
use crate::theory::{Bounds, Conditions, Constant, Constants, Coverage, Gap, Mixing, Obstacle, Roughness};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Fails,
    /// Sampled points speak against it.
    Unlikely,
    Unknown,
    /// Sampled points speak for it.
    Likely,
    /// It rests on `assume` lines.
    Assumed,
    Holds,
}

use Standing::*;

impl Standing {
    pub fn name(self) -> &'static str {
        ["fails", "unlikely", "unknown", "likely", "assumed", "holds"][self as usize]
    }
}

/// One line of the panel: an assumption or a theorem.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub name: &'static str,
    pub standing: Standing,
    pub detail: String,
}

fn check(name: &'static str, (standing, detail): (Standing, String)) -> Check {
    Check { name, standing, detail }
}

impl Report {
    /// The assumptions panel of `solve` or `learn`: the assumptions, then the theorems.
    pub fn checks(&self) -> Vec<Check> {
        // The bounds are about the exact policy of the finite model, not a learned one.
        let bounds = if let Body::Solved(solved) = &self.body { solved.bounds.as_ref() } else { None };
        self.outcome().map_or(Vec::new(), |outcome| outcome.checks(self, bounds))
    }
}

impl Outcome {
    fn checks(&self, report: &Report, bounds: Option<&Bounds>) -> Vec<Check> {
        let Some(constants) = &self.constants else { return Vec::new() };
        let [cost, kernel] = &constants.in_states;
        let mut checks = vec![
            check("Minorization (Assumption 1)", minorization(&constants.minorization)),
            check("K_c (Assumption 4)", lipschitz(cost)),
            check("K_T (Assumption 4)", lipschitz(kernel)),
        ];
        let minorized = checks[0].standing;
        if constants.action_error.is_some() {
            let names = ["K_c in actions (Assumption 3)", "K_T in actions (Assumption 3)"];
            checks.extend(
                names.into_iter().zip(&constants.in_actions).map(|(name, of)| check(name, lipschitz(of))),
            );
        }
        let too_large = || (Unknown, "not computed: ungraded, or too many bins".to_owned());
        let (mixing, coverage) =
            (self.conditions.as_ref().map(|of| &of.mixing), self.conditions.as_ref().map(|of| &of.coverage));
        let explored = |tell: &dyn Fn(&Coverage) -> (Standing, String)| match coverage {
            Some(Ok(coverage)) => tell(coverage),
            Some(Err(error)) => (Unknown, error.message.clone()),
            None => too_large(),
        };
        let one_step = check("Condition (26)", mixing.map_or_else(too_large, one_step));
        let many_steps = check("Multi-step (Proposition 21)", mixing.map_or_else(too_large, many_steps));
        let anchor = check("Assumption 6", explored(&|coverage| self.anchor(report, coverage)));
        let covered = check("Assumption 7", explored(&|coverage| self.covered(report, coverage)));
        let learners = [
            check("Theorem 17", follows(&[&one_step], "`sync` converges")),
            check("Theorem 19", follows(&[&anchor, &covered], "`async` converges, with δ below the limit")),
        ];
        checks.extend([one_step, many_steps, anchor, covered]);

        for (theorem, bound) in bounds.iter().flat_map(|bounds| &bounds.each) {
            if constants.action_error.is_none() && matches!(theorem.gap(), Gap::Actions | Gap::Total) {
                continue;
            }
            let on = ["value gap", "regret", "loss to levels", "total loss"][theorem.gap() as usize];
            let told = match bound {
                Ok(bound) => {
                    let standing = if theorem.is_estimated() { Likely } else { Assumed };
                    let exponent = format!(", exponent {}", significant(bound.exponent, 2));
                    let exponent = if bound.exponent < 1.0 { &exponent } else { "" };
                    (standing, format!("{on} ≤ {}{exponent}", significant(bound.value, 3)))
                }
                Err(Obstacle::Missing(why)) => (Unknown, why.clone()),
                Err(Obstacle::Broken(why)) => (Fails, why.clone()),
            };
            checks.push(check(theorem.name(), told));
        }
        if self.l_x > 0.0 {
            checks.push(check("Theorem 15", by_continuity(constants, minorized)));
        }
        checks.extend(learners);
        if self.l_x > 0.0 {
            checks.push(check("Theorem 20", by_contraction(constants)));
        }
        checks
    }

    pub(super) fn assumptions_json(&self, report: &Report) -> Value {
        let Some(constants) = &self.constants else { return Value::Null };
        let mut object = Object::new();
        for constant in constants.all() {
            let mut of = Object::new();
            put!(of, "assumed": constant.assumed, "estimate": constant.estimate, "contradicted": constant.is_contradicted);
            object.insert(constant.key.clone(), of.into());
        }
        if let Some(Conditions { mixing, coverage }) = &self.conditions {
            put!(object, "beta": mixing.beta, "mixing_steps": mixing.shared.map(|(steps, _)| steps));
            put!(object, "mixing_mass": mixing.shared.map(|(_, mass)| mass));
            if let Ok(Coverage { anchor, unvisited, untried, .. }) = coverage {
                put!(object, "reference_bin": anchor.map(|(cell, _)| cell), "largest_delta": anchor.map(|(_, least)| least));
                let untried = untried.iter().map(|(cell, action)| vec![*cell, *action]);
                put!(object, "unvisited_bins": &unvisited[..], "untried_pairs": untried.collect::<Value>());
            }
        }
        let line = |check: Check| {
            let mut line = Object::new();
            put!(line, "name": check.name, "standing": check.standing.name(), "detail": check.detail);
            line
        };
        if report.outcome().is_some() {
            put!(object, "checks": report.checks().into_iter().map(line).collect::<Value>());
        }
        object.into()
    }

    fn show_cell(&self, report: &Report, cell: u32) -> String {
        let along =
            report.states.iter().zip(self.grid.position(cell as usize)).map(|(state, (axis, at))| match axis
                .bounds(at)
            {
                (low, high) if low < high => format!(
                    "{} in {}{}, {}]",
                    state.name,
                    if at == 0 { '[' } else { '(' },
                    significant(low, 3),
                    significant(high, 3)
                ),
                (value, _) => format!("{} = {}", state.name, state.show(value)),
            });
        along.collect::<Vec<_>>().join(", ")
    }

    fn anchor(&self, report: &Report, coverage: &Coverage) -> (Standing, String) {
        match coverage.anchor {
            Some((cell, least)) => {
                (Holds, format!("{}, for δ < {}", self.show_cell(report, cell), significant(least, 3)))
            }
            None => (Fails, "no bin has a chance above 1e-9 after every pair".into()),
        }
    }

    fn covered(&self, report: &Report, coverage: &Coverage) -> (Standing, String) {
        let others =
            |count: usize| if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        let detail = match (&coverage.unvisited[..], &coverage.untried[..]) {
            _ if coverage.is_complete() => return (Holds, "every bin and action is explored".into()),
            _ if coverage.classes > 1 => format!("exploration has {} closed classes", coverage.classes),
            (all @ [cell, ..], _) => {
                format!("never returns to {}{}", self.show_cell(report, *cell), others(all.len()))
            }
            (_, all) => {
                let action = show_values(&report.actions, &self.actions.centre(all[0].1 as usize));
                format!("never tries {action} at {}{}", self.show_cell(report, all[0].0), others(all.len()))
            }
        };
        (Fails, detail)
    }
}

/// What an `assume` line and the estimate say, if there is such a line.
fn assumed(constant: &Constant) -> Option<(Standing, String)> {
    let found =
        constant.estimate.map_or("not checked".into(), |found| format!("estimate {}", significant(found, 3)));
    let standing = if constant.is_contradicted { Fails } else { Assumed };
    Some((standing, format!("{} assumed, {found}", number(constant.assumed?))))
}

fn minorization(constant: &Constant) -> (Standing, String) {
    assumed(constant).unwrap_or_else(|| match constant.estimate {
        Some(0.0) => (Unlikely, "estimate 0".into()),
        Some(mass) => (Likely, format!("estimate {}", significant(mass, 3))),
        None => (Unknown, "not estimated".into()),
    })
}

fn lipschitz(constant: &Constant) -> (Standing, String) {
    assumed(constant).unwrap_or_else(|| match (constant.estimate, constant.roughness) {
        (None, _) => (Unknown, "not estimated".into()),
        (Some(slope), Roughness::Lipschitz) => (Likely, format!("estimate {}", significant(slope, 3))),
        (_, Roughness::Steep) => (Unlikely, "the slope grows as points get closer".into()),
        (_, Roughness::Jump) => (Unlikely, "there seems to be a jump".into()),
    })
}

fn one_step(mixing: &Mixing) -> (Standing, String) {
    // β may be too near 1 for three digits to show that it is below.
    let beta = if mixing.beta < 0.999 {
        significant(mixing.beta, 3)
    } else {
        format!("1 − {}", significant(1.0 - mixing.beta, 2))
    };
    match (mixing.holds(), mixing.is_upper_bound) {
        (true, is_upper_bound) => (Holds, format!("β {} {beta}", if is_upper_bound { '≤' } else { '=' })),
        (false, true) => (Unknown, "too many rows to compare".into()),
        (false, false) => (Fails, "two rows share less than 1e-9".into()),
    }
}

fn many_steps(mixing: &Mixing) -> (Standing, String) {
    let steps = |steps: u32| format!("{steps} step{}", if steps == 1 { "" } else { "s" });
    match mixing.shared {
        Some((after, mass)) => {
            (Holds, format!("mass {} is shared after {}", significant(mass, 3), steps(after)))
        }
        None if mixing.holds() => (Holds, "by condition (26)".into()),
        None => (Unknown, format!("nothing is shared within {}", steps(mixing.steps_tried))),
    }
}

/// A theorem stands as well as the weakest of its assumptions.
fn follows(assumptions: &[&Check], conclusion: &str) -> (Standing, String) {
    match assumptions.iter().filter(|check| check.standing != Holds).min_by_key(|check| check.standing) {
        Some(weakest) => (weakest.standing, format!("needs {}", weakest.name)),
        None => (Holds, conclusion.into()),
    }
}

fn by_continuity(constants: &Constants, minorized: Standing) -> (Standing, String) {
    let is_continuous = |of: &Constant| of.trusted().is_ok() || of.roughness != Roughness::Jump;
    let is_vouched = constants.in_states.iter().all(|of| of.trusted().is_ok());
    match minorized {
        _ if constants.has_allow => (Fails, "`allow` limits the actions".into()),
        _ if constants.minorization.assumed == Some(0.0) => (Fails, "needs a minorization".into()),
        Fails | Unlikely | Unknown => (minorized, "needs a minorization".into()),
        _ if !constants.in_states.iter().all(is_continuous) => {
            (Unlikely, "needs a continuous cost and kernel".into())
        }
        _ => (if is_vouched { minorized } else { Likely }, "regret tends to 0 as bins shrink".into()),
    }
}

fn by_contraction(constants: &Constants) -> (Standing, String) {
    let kernel = &constants.in_states[1];
    let is_smooth =
        constants.in_states.iter().all(|of| of.trusted().is_ok() || of.roughness == Roughness::Lipschitz);
    match kernel.trusted().ok().or(kernel.estimate) {
        _ if constants.has_allow => (Fails, "`allow` limits the actions".into()),
        Some(k_t) if k_t < 0.999 && is_smooth => {
            (Unknown, "regret tends to 0 if Assumption 8 holds (not checked)".into())
        }
        Some(_) => (Unlikely, "needs a Lipschitz cost and K_T below 1".into()),
        None => (Unknown, "needs K_T below 1".into()),
    }
}

/// The JSON of each bound that applies.
pub(in crate::experiment::report) fn bounds_json(bounds: &Bounds) -> Value {
    let applying = bounds.each.iter().filter_map(|(theorem, bound)| {
        let (mut object, bound) = (Object::new(), bound.as_ref().ok()?);
        let on = match theorem.gap() {
            Gap::Value => "value",
            Gap::Regret => "regret",
            Gap::Actions => "actions",
            Gap::Total => "total",
        };
        put!(object, "source": theorem.name(), "on": on, "bound": bound.value, "exponent": bound.exponent);
        put!(object, "estimated": theorem.is_estimated());
        Some(object)
    });
    applying.collect()
}
