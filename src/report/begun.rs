//! A `solve` that has no policy yet.

use super::Table;
use super::findings::{Findings, Headline, OPTIMUM_HELP, show};
use super::json::{Object, put};
use crate::experiment::results::Begun;
use crate::{Report, Verb};

impl Findings for Begun {
    fn verb(&self) -> Verb {
        Verb::Solve
    }

    fn json(&self, _: &Report, object: &mut Object) {
        put!(object,
            "optimal_average": self.optimum.map(|optimum| optimum.value),
            "error": self.optimum.map(|optimum| optimum.error),
        );
    }

    fn headlines(&self, _: &Report) -> Vec<Headline> {
        Vec::from_iter(self.optimum.map(|optimum| Headline::new("Optimum", show(optimum), OPTIMUM_HELP)))
    }

    fn notes(&self, _: &Report) -> Vec<String> {
        Vec::new()
    }

    fn table(&self, _: &Report) -> Table {
        Table::default()
    }
}
