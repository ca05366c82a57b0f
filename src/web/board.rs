//! The reports that have arrived for one experiment, and what the page makes of them.

use std::collections::BTreeMap;

use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::convert::{decode, plain};
use super::picture::{Picture, Sheet};
use super::plan::PagePlan;
use super::setup::Setup;
use crate::experiment::Link;
use crate::experiment::settings::Axes;
use crate::figure::{self, ChartOptions};
use crate::report::Headline;
use crate::{Report, Result};

#[wasm_bindgen]
pub struct Board {
    link: Link,
    /// The key of the experiment's own report.
    own: String,
    reports: BTreeMap<String, Report>,
    pinned: Option<Report>,
}

#[derive(Serialize)]
struct Results {
    headlines: Vec<Headline>,
    notes: Vec<String>,
    pinned: Vec<Headline>,
}

#[wasm_bindgen]
impl Board {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &Setup) -> Board {
        Self { link: setup.0.clone(), own: setup.0.experiment.link(), reports: BTreeMap::new(), pinned: None }
    }

    pub fn plan(&self) -> Result<JsValue> {
        PagePlan::new(&self.link).map(|plan| plain(&plan))
    }

    pub fn accept(&mut self, link: String, report: &[u8]) -> Result<()> {
        self.reports.insert(link, decode(report)?);
        Ok(())
    }

    /// Sets or clears an earlier report to compare with.
    pub fn pin(&mut self, report: Option<Vec<u8>>) -> Result<()> {
        self.pinned = report.as_deref().map(decode).transpose()?;
        Ok(())
    }

    pub fn fingerprint(&self) -> Option<String> {
        self.reports.get(&self.own)?.fingerprint.clone()
    }

    pub fn results(&self) -> JsValue {
        plain(&self.reports.get(&self.own).map(|report| Results {
            headlines: report.headlines(),
            notes: report.notes(),
            pinned: self.pinned.as_ref().map_or(Vec::new(), Report::headlines),
        }))
    }

    pub fn table(&self) -> Option<Sheet> {
        self.reports.get(&self.own).map(|report| Sheet(report.table()))
    }

    pub fn picture(&self, id: &str, frame: Option<usize>, slice: usize) -> Option<Picture> {
        let log_axes = self.link.view.axes == Some(Axes::Log);
        let options = ChartOptions { log_axes, frame, slice, pinned: self.pinned.as_ref() };
        figure::chart(id, &self.link.experiment, &self.reports, &options).map(Picture::new)
    }
}
