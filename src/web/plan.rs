//! What an element shows for a link, and which runs that takes.

use serde::Serialize;

use super::view::{RESULTS, TABLE, chosen_figures};
use crate::experiment::Link;
use crate::experiment::limits::check_size;
use crate::experiment::settings::listed;
use crate::experiment::workload::{self, Workload};
use crate::format::{LONGEST_TITLE, excerpt};
use crate::report::describe_workload;
use crate::{Experiment, Result};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PagePlan {
    title: String,
    /// The experiment's own run.
    link: String,
    /// Every run that is needed, the most urgent first.
    jobs: Vec<Need>,
    figures: Vec<ListedFigure>,
    /// What the runs take, if that is too much to start unasked.
    long_work: Option<String>,
    shows_results: bool,
    shows_table: bool,
}

#[derive(Serialize)]
struct Need {
    link: String,
    /// The name of the file that it may read.
    file: Option<String>,
}

#[derive(Serialize)]
struct ListedFigure {
    id: &'static str,
    title: String,
    caption: String,
    needs: Vec<String>,
    wide: bool,
}

impl PagePlan {
    pub fn new(link: &Link) -> Result<Self> {
        let Link { experiment, view, .. } = link;
        let title = excerpt(experiment.model()?.title.as_deref().unwrap_or("Untitled model"), LONGEST_TITLE);
        let figures = chosen_figures(link)?;
        let own = experiment.link();
        let mut jobs: Vec<Need> = Vec::new();
        let mut workload = Workload::default();
        // What the first figure needs first gets something on screen; the experiment itself comes next.
        let mut needs: Vec<&Experiment> = figures.iter().flat_map(|figure| &figure.needs).collect();
        needs.insert(needs.len().min(1), experiment);
        for need in needs {
            let link = need.link();
            if jobs.iter().all(|job| job.link != link) {
                jobs.push(Need { link, file: need.named_file() });
                workload = workload.then(workload::estimate(need));
            }
        }
        if workload.is_long() {
            // Nobody should be asked to start what is then refused.
            check_size(experiment)?;
        }
        let shows = |part| view.figures.is_empty() || listed(&view.figures).any(|name| name == part);
        let figures = figures.into_iter().map(|planned| ListedFigure {
            id: planned.id,
            title: planned.title,
            caption: planned.caption,
            wide: planned.wide,
            needs: planned.needs.iter().map(Experiment::link).collect(),
        });
        Ok(Self {
            title,
            link: own,
            jobs,
            figures: figures.collect(),
            long_work: workload.is_long().then(|| describe_workload(workload)),
            shows_results: shows(RESULTS),
            shows_table: shows(TABLE),
        })
    }
}
