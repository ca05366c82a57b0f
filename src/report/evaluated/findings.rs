//! The policies together, in each form.

use serde_json::Value;

use super::{guarantee, policy};
use crate::experiment::results::{Evaluated, Evaluation};
use crate::report::findings::{Findings, Headline};
use crate::report::json::{Object, basis_name, put};
use crate::report::{Cell, Table};
use crate::statistics::Estimate;
use crate::{Report, Verb};

impl Findings for Evaluated {
    fn verb(&self) -> Verb {
        Verb::Evaluate
    }

    fn json(&self, report: &Report, object: &mut Object) {
        object.extend(policy::json(&self.policies[0], report));
        put!(object, "policies": self.policies.iter().map(|one| policy::json(one, report)).collect::<Value>());
    }

    fn headlines(&self, report: &Report) -> Vec<Headline> {
        match &self.policies[..] {
            [only] => policy::headlines(only, report),
            several => several.iter().map(policy::brief).collect(),
        }
    }

    fn notes(&self, report: &Report) -> Vec<String> {
        // If all policies lack a guarantee for one reason, it is given once.
        let lack = |one: &Evaluation| one.guarantee.clone().and_then(Result::err);
        let first_lack = lack(&self.policies[0]);
        let common_lack = first_lack.filter(|_| self.policies.iter().all(|one| lack(one) == first_lack));
        let mut notes = Vec::new();
        for one in &self.policies {
            let mut own = policy::notes(one, report);
            if common_lack.is_none() {
                own.extend(lack(one).map(guarantee::lack));
            }
            if self.policies.len() == 1 {
                notes.extend(own);
            } else if !own.is_empty() {
                notes.push(format!("{}: {}", one.name, own.join(" ")));
            }
        }
        if self.policies.iter().any(|one| one.long_run().is_none() && one.diagnosis.is_some()) {
            notes.push("A verdict from runs is a diagnostic. It describes the steps that were run, and no finite run can prove that a limit exists.".into());
        }
        notes.extend(common_lack.map(guarantee::lack));
        notes
    }

    fn table(&self, report: &Report) -> Table {
        let mut table = Table::default();
        let mut add = |name: &str, cell: &dyn Fn(&Evaluation) -> Cell| {
            table.add_unless_empty(name, &self.policies, cell)
        };
        let regret = |one: &Evaluation| one.outcome.as_ref()?.regret(report.objective);
        let end = |one: &Evaluation, side: usize| {
            Cell::from(one.estimate().map(|average| Estimate { value: average.interval()[side], ..average }))
        };
        add("policy", &|one| Cell::Text(one.name.clone()));
        add("verdict", &|one| one.verdict().map_or(Cell::Empty, |verdict| Cell::Text(verdict.name().into())));
        add("basis", &|one| Cell::Text(basis_name(one.basis()).into()));
        add("average", &|one| one.estimate().map_or(one.average().into(), |average| Some(average).into()));
        add("low", &|one| end(one, 0));
        add("high", &|one| end(one, 1));
        add("regret", &|one| regret(one).into());
        for (at, name) in report.reports.iter().enumerate() {
            add(name, &|one| policy::report_averages(one).get(at).copied().into());
        }
        table
    }
}
