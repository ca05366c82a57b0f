//! What `evaluate` found.

mod guarantee;
mod policy;

pub use guarantee::Guarantee;
pub use policy::Evaluation;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Cell, Findings, Headline, Object, Report, Table, put};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluated {
    /// In the order in which they were named. There is at least one.
    pub policies: Vec<Evaluation>,
}

impl Findings for Evaluated {
    fn verb(&self) -> &'static str {
        "evaluate"
    }

    fn numbers(&self, numbers: &mut Vec<f64>) {
        self.policies.iter().for_each(|policy| policy.numbers(numbers));
    }

    fn json(&self, report: &Report, object: &mut Object) {
        object.extend(self.policies[0].json(report));
        put!(object, "policies": self.policies.iter().map(|policy| policy.json(report)).collect::<Value>());
    }

    fn headlines(&self, report: &Report) -> Vec<Headline> {
        match &self.policies[..] {
            [only] => only.headlines(report),
            several => several.iter().map(Evaluation::brief).collect(),
        }
    }

    fn notes(&self, report: &Report) -> Vec<String> {
        let no_guarantee = |why: &String| format!("Nothing is guaranteed, because {why}.");
        let first = &self.policies[0].no_guarantee;
        let common_lack =
            first.as_ref().filter(|_| self.policies.iter().all(|policy| policy.no_guarantee == *first));
        let mut notes = Vec::new();
        for policy in &self.policies {
            let lack = policy.no_guarantee.as_ref().filter(|_| common_lack.is_none());
            let own = [policy.notes(report), lack.map(no_guarantee).into_iter().collect()].concat();
            match own {
                own if self.policies.len() == 1 || own.is_empty() => notes.extend(own),
                own => notes.push(format!("{}: {}", policy.name, own.join(" "))),
            }
        }
        if self.policies.iter().any(|policy| policy.limit.is_none() && policy.diagnosis.is_some()) {
            notes.push("A verdict from runs is a diagnostic. It describes the steps that were run, and no finite run can prove that a limit exists.".into());
        }
        notes.extend(common_lack.map(no_guarantee));
        notes
    }

    fn table(&self, report: &Report) -> Table {
        let mut table = Table::default();
        let mut add = |name: &str, cell: &dyn Fn(&Evaluation) -> Cell| {
            if self.policies.iter().any(|policy| cell(policy) != Cell::Empty) {
                table.add(name, &mut self.policies.iter().map(cell));
            }
        };
        add("policy", &|policy| Cell::Text(policy.name.clone()));
        add("verdict", &|policy| {
            policy.verdict().map_or(Cell::Empty, |verdict| Cell::Text(verdict.name().into()))
        });
        add("basis", &|policy| Cell::Text(policy.basis().into()));
        add("average", &|policy| policy.average().into());
        add("low", &|policy| policy.interval().map(|[low, _]| low).into());
        add("high", &|policy| policy.interval().map(|[_, high]| high).into());
        add("regret", &|policy| policy.regret(report).into());
        for (at, name) in report.reports.iter().enumerate() {
            add(name, &|policy| policy.averages().get(at + 1).map(|average| average.value).into());
        }
        table
    }
}
