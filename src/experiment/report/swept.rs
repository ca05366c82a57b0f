//! What `sweep` found.

use serde::{Deserialize, Serialize};

use super::outcome::one_or_many;
use super::{Cell, Findings, Headline, Learned, Object, Outcome, Report, Solved, Table, put};
use crate::format::{estimate, significant};
use crate::theory::Gap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swept {
    /// The param that is swept, if any.
    pub over: Option<String>,
    /// How many rows there will be.
    pub planned: u64,
    /// The finished rows in order: by the param's value, then by levels, then by bins.
    pub rows: Vec<Row>,
}

/// One solve or learn, without its Q-values, its sample path or the optimum's fine solution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub position: u32,
    /// One count for each real state, and for each real action.
    pub bins: Vec<u32>,
    pub levels: Vec<u32>,
    /// The value of the swept param.
    pub value: Option<f64>,
    pub found: Found,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Found {
    Solved(Solved),
    Learned(Learned),
}

impl Found {
    pub fn outcome(&self) -> &Outcome {
        let (Self::Solved(Solved { outcome, .. }) | Self::Learned(Learned { outcome, .. })) = self;
        outcome
    }

    pub(crate) fn outcome_mut(&mut self) -> &mut Outcome {
        let (Self::Solved(Solved { outcome, .. }) | Self::Learned(Learned { outcome, .. })) = self;
        outcome
    }

    /// The finite model's optimum, or the learner's estimate.
    pub fn average(&self) -> f64 {
        match self {
            Self::Solved(solved) => solved.model_average,
            Self::Learned(learned) => learned.latest().average.mean,
        }
    }

    /// The paper's bound on a gap. It says nothing of a learned policy.
    pub fn bound(&self, gap: Gap) -> Option<f64> {
        if let Self::Solved(solved) = self { solved.bound(gap) } else { None }
    }

    fn findings(&self) -> &dyn Findings {
        match self {
            Self::Solved(solved) => solved,
            Self::Learned(learned) => learned,
        }
    }
}

impl Findings for Swept {
    fn verb(&self) -> &'static str {
        "sweep"
    }

    fn numbers(&self, numbers: &mut Vec<f64>) {
        self.rows.iter().for_each(|row| row.found.findings().numbers(numbers));
    }

    fn json(&self, report: &Report, object: &mut Object) {
        let row = |row: &Row| {
            let mut object = Object::new();
            put!(object, "bins": one_or_many(row.bins.clone()), "levels": one_or_many(row.levels.clone()), "value": row.value);
            row.found.findings().json(report, &mut object);
            object
        };
        put!(object, "over": self.over.clone(), "rows": self.rows.iter().map(row).collect::<Vec<_>>());
    }

    fn headlines(&self, report: &Report) -> Vec<Headline> {
        let mut headlines = vec![Headline::new(
            "Rows",
            format!("{} of {}", self.rows.len(), self.planned),
            "How many are finished.",
        )];
        let optima: Vec<_> =
            self.rows.iter().filter_map(|row| Some(row.found.outcome().optimum.as_ref()?.average)).collect();
        if let Some(optimum) = optima.first().filter(|first| optima.iter().all(|optimum| optimum == *first)) {
            headlines.push(Headline::new(
                "Optimum",
                estimate(optimum.value, optimum.error),
                "The best average with these actions and no bins.",
            ));
            let regrets = self.rows.iter().filter_map(|row| row.found.outcome().regret(report.objective));
            let worst = regrets.map(|regret| regret.value).fold(0.0, f64::max);
            headlines.push(Headline::new(
                "Worst regret",
                significant(worst, 3),
                "The most that any row’s policy loses against the optimum.",
            ));
        }
        headlines
    }

    fn notes(&self, report: &Report) -> Vec<String> {
        // One note of each kind, which its first words tell.
        let mut kinds: Vec<(String, usize)> = Vec::new();
        for note in self.rows.iter().flat_map(|row| row.found.findings().notes(report)) {
            match kinds.iter_mut().find(|(first, _)| first.split(' ').take(4).eq(note.split(' ').take(4))) {
                Some((_, rows)) => *rows += 1,
                None => kinds.push((note, 1)),
            }
        }
        kinds
            .into_iter()
            .map(|(first, rows)| format!("In {rows} of the rows, as in the first of them: {first}"))
            .collect()
    }

    fn table(&self, report: &Report) -> Table {
        let mut table = Table::default();
        let mut column = |name: &str, cell: &dyn Fn(&Row) -> Cell| {
            if self.rows.iter().any(|row| cell(row) != Cell::Empty) {
                table.add(name, &mut self.rows.iter().map(cell));
            }
        };
        let counts = |counts: &[u32]| match counts {
            [] => Cell::Empty,
            [count] => f64::from(*count).into(),
            _ => Cell::Text(counts.iter().map(u32::to_string).collect::<Vec<_>>().join("x")),
        };
        let learned = |row: &Row, of: fn(&Learned) -> f64| {
            if let Found::Learned(found) = &row.found { of(found).into() } else { Cell::Empty }
        };
        column(self.over.as_deref().unwrap_or_default(), &|row| row.value.into());
        column("levels", &|row| counts(&row.levels));
        column("bins", &|row| counts(&row.bins));
        column("l_x", &|row| Some(row.found.outcome().l_x).filter(|l_x| *l_x > 0.0).into());
        column("model_average", &|row| {
            matches!(row.found, Found::Solved(_)).then(|| row.found.average()).into()
        });
        column("average", &|row| learned(row, |found| found.latest().average.mean));
        column("limit_average", &|row| learned(row, |found| found.limit_average));
        column("policy_average", &|row| {
            row.found.outcome().performance.as_ref().map(|graded| graded.average.value).into()
        });
        column("optimal_average", &|row| {
            row.found.outcome().optimum.as_ref().map(|optimum| optimum.average.value).into()
        });
        column("regret", &|row| {
            row.found.outcome().regret(report.objective).map(|regret| regret.value).into()
        });
        column("error", &|row| row.found.outcome().error().into());
        column("value_bound", &|row| row.found.bound(Gap::Value).into());
        column("regret_bound", &|row| row.found.bound(Gap::Regret).into());
        for (at, name) in report.reports.iter().enumerate() {
            column(name, &|row| {
                row.found.outcome().performance.as_ref().map(|graded| graded.reports[at].value).into()
            });
        }
        table
    }
}
