//! A report in each of its forms: JSON, CSV and text.

use serde_json::Value;

use super::findings::{Findings, Headline};
use super::json::{Object, put};
use super::{Table, policy_table, remarks};
use crate::experiment::results::Body;
use crate::experiment::{ENGINE_VERSION, Report};
use crate::format::{LONGEST_TITLE, excerpt, typeset};

/// The most rows of a policy, and of any other table, in a summary.
const POLICY_ROWS: usize = 24;
const OTHER_ROWS: usize = 200;

impl Report {
    /// What the command line prints with `--json`.
    pub fn to_json(&self) -> Value {
        let findings = self.findings();
        let mut object = Object::new();
        put!(object, "verb": findings.verb().name(), "title": self.title.clone(), "objective": self.objective.name());
        findings.json(self, &mut object);
        put!(object, "notes": self.notes(), "engine": ENGINE_VERSION);
        put!(object, "link": self.shared_link(), "fingerprint": self.fingerprint.clone());
        object.into()
    }

    /// What the command line prints with `--csv`: the policy with its values, or a line for each row of a sweep or
    /// policy that was evaluated.
    pub fn to_csv(&self) -> String {
        self.table().to_csv()
    }

    /// What a reader must know to read the numbers rightly.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.findings().notes(self);
        notes.extend(self.remarks.iter().map(remarks::note));
        notes
    }

    /// The result as text for a terminal.
    pub fn summary(&self) -> String {
        let mut text =
            self.title.as_ref().map_or_else(String::new, |title| excerpt(title, LONGEST_TITLE) + "\n\n");
        let headlines = self.findings().headlines(self);
        let width = headlines.iter().map(|headline| headline.label.chars().count()).max().unwrap_or(0);
        for Headline { label, value, .. } in headlines {
            text += &format!("  {label:width$}  {value}\n");
        }
        for note in self.notes() {
            text += &format!("\n{note}\n");
        }
        text.push('\n');
        text += &match self.outcome() {
            Some(outcome) => policy_table::brief_table(outcome, self).to_text(POLICY_ROWS),
            None => self.table().to_text(OTHER_ROWS),
        };
        if let Some(link) = self.shared_link() {
            text += &format!("\nlongrun run '{link}'\n");
        }
        text
    }

    /// These are for reading, and have true minus signs. The [summary](Self::summary) has hyphens, which programs take.
    pub(crate) fn headlines(&self) -> Vec<Headline> {
        let typeset = |headline: Headline| Headline { value: typeset(&headline.value), ..headline };
        self.findings().headlines(self).into_iter().map(typeset).collect()
    }

    pub(crate) fn table(&self) -> Table {
        self.findings().table(self)
    }

    fn findings(&self) -> &dyn Findings {
        match &self.body {
            Body::Begun(begun) => begun,
            Body::Solved(solved) => solved,
            Body::Learned(learned) => learned,
            Body::Swept(swept) => swept,
            Body::Evaluated(evaluated) => evaluated,
        }
    }
}
