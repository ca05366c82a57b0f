//! Changes to an experiment, and the settings that they take with them.

use super::settings::value::{Textual, finite};
use super::settings::{Group, Params, refused};
use super::setup::{compiled, read_start};
use super::{Experiment, Origin, Verb, gallery, link};
use crate::Result;
use crate::model::{Model, Variable};

impl Experiment {
    /// The same experiment with one thing changed. Keys are those of links, and also `source` with a model's
    /// plain text and `set.NAME` for one param. Empty text restores a default.
    ///
    /// Another gallery model drops the settings that were about the old one. New text keeps those that still fit.
    pub fn with(&self, key: &str, text: &str) -> Result<Self> {
        let mut changed = self.clone();
        match (key, key.strip_prefix("set.")) {
            ("verb", _) => {
                changed.change_verb(Verb::from_text(text).map_err(|wanted| refused(key, text, &wanted))?)
            }
            ("model", _) => changed = self.for_another_model(Origin::Gallery(gallery::find(text)?)),
            ("source", _) => changed = self.for_edited_model(Origin::typed(text)),
            (_, Some(name)) if text.is_empty() => {
                changed.settings.grid.set.0.retain(|(known, _)| known != name)
            }
            (_, Some(name)) => changed.settings.grid.set.insert(name, self.read_param(name, text)?),
            _ if !changed.settings.set(key, text)? => return Err(link::unknown_key(key)),
            ("levels", _) if !text.is_empty() => changed.settings.grid.actions.clear(),
            ("actions", _) if !text.is_empty() => changed.settings.grid.levels.0.clear(),
            _ => {}
        }
        Ok(changed)
    }

    /// A number, or one of the param's labels.
    fn read_param(&self, name: &str, text: &str) -> Result<f64> {
        let range = || self.model().ok()?.params.into_iter().find(|param| param.name == name)?.range;
        finite(text).map_or_else(|| range().ok_or_else(|| refused(name, text, "a number"))?.read(text), Ok)
    }

    /// Lists of grids belong to sweeps, and so does the choice between solving and learning.
    fn change_verb(&mut self, verb: Verb) {
        let (grid, was) = (&mut self.settings.grid, std::mem::replace(&mut self.verb, verb));
        if verb != Verb::Sweep {
            [&mut grid.bins, &mut grid.levels]
                .into_iter()
                .filter(|counts| counts.0.len() > 1)
                .for_each(|counts| counts.0.clear());
        } else if was != Verb::Sweep {
            grid.bins.0.clear();
            grid.edges.clear();
            self.settings.learning.learner = None;
        }
    }

    fn for_another_model(&self, origin: Origin) -> Self {
        let mut other = Self::new(self.verb, origin);
        other.settings.learning.seed = self.settings.learning.seed;
        other
    }

    /// What was typed last wins: a setting goes if the edit changed its default, or if it no longer fits.
    fn for_edited_model(&self, origin: Origin) -> Self {
        let mut edited = Self { origin, ..self.clone() };
        let Ok(new) = compiled(&edited.origin, &Params::default()) else { return edited };
        let old = compiled(&self.origin, &Params::default()).unwrap_or_else(|_| new.clone());
        let grid = &mut edited.settings.grid;
        let param = |model: &Model, name: &str| model.params.iter().find(|param| param.name == name).cloned();
        grid.set.0.retain(|(name, value)| match (param(&old, name), param(&new, name)) {
            (Some(old), Some(new)) => {
                old.value == new.value && new.range.is_none_or(|range| range.domain.contains(*value))
            }
            _ => false,
        });
        grid.over.take_if(|over| param(&new, &over.param).is_none());
        let cuts = |variables: &[Variable]| {
            variables.iter().filter(|v| v.domain.is_interval()).map(|v| v.count).collect::<Vec<_>>()
        };
        if cuts(&old.states) != cuts(&new.states) || new.is_finite() {
            grid.bins.0.clear();
        }
        if read_start(&grid.start, &new.start.targets).is_err() {
            grid.start.clear();
        }
        if edited.given_axes(&new).is_err() {
            edited.settings.grid.edges.clear();
        }
        if cuts(&old.actions) != cuts(&new.actions) || edited.action_grid(&new).is_err() {
            edited.settings.grid.levels.0.clear();
            edited.settings.grid.actions.clear();
        }
        edited
    }
}
