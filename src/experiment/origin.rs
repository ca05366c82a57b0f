//! Where a model's text comes from, and its compiled form.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use super::gallery::{self, Entry};
use super::settings::Params;
use crate::Result;
use crate::model::{Model, ModelText};

/// Links, controls and figures all ask for the model, so this many of the latest are kept, errors included.
const REMEMBERED: usize = 4;

/// Where an experiment's model comes from: the gallery, or a user's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin(Text);

#[derive(Clone, Debug, PartialEq)]
enum Text {
    Gallery(&'static Entry),
    Typed(Arc<Typed>),
}

#[derive(Debug)]
struct Typed {
    text: ModelText,
    /// The text as links carry it, once one has been written.
    packed: OnceLock<String>,
}

impl PartialEq for Typed {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// How a link gives a model.
pub enum InLink<'a> {
    Id(&'static str),
    Packed(&'a str),
}

impl Origin {
    /// A model from its text. One that is the same as a model of the gallery is that one.
    pub fn typed(text: &str) -> Self {
        let text = ModelText::new(text);
        match gallery::entries().iter().find(|entry| ModelText::new(entry.text) == text) {
            Some(entry) => Self::of_entry(entry),
            None => Self(Text::Typed(Arc::new(Typed { text, packed: OnceLock::new() }))),
        }
    }

    /// A model of the gallery, by an id such as `case-study`.
    pub fn gallery(id: &str) -> Result<Self> {
        gallery::find(id).map(Self::of_entry)
    }

    /// The model's text.
    pub fn text(&self) -> &str {
        match &self.0 {
            Text::Gallery(entry) => entry.text,
            Text::Typed(typed) => typed.text.text(),
        }
    }

    pub(crate) fn of_entry(entry: &'static Entry) -> Self {
        Self(Text::Gallery(entry))
    }

    pub(crate) fn gallery_entry(&self) -> Option<&'static Entry> {
        if let Text::Gallery(entry) = self.0 { Some(entry) } else { None }
    }

    /// `pack` is called at most once for a text.
    pub(super) fn in_link(&self, pack: fn(&str) -> String) -> InLink<'_> {
        match &self.0 {
            Text::Gallery(entry) => InLink::Id(entry.id),
            Text::Typed(typed) => InLink::Packed(typed.packed.get_or_init(|| pack(typed.text.text()))),
        }
    }

    pub(super) fn compiled(&self, params: &Params) -> Result<Model> {
        thread_local! {
            static RECENT: RefCell<Vec<(Origin, Params, Result<Model>)>> = const { RefCell::new(Vec::new()) };
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some((.., model)) =
                recent.iter().find(|(origin, values, _)| origin == self && values == params)
            {
                return model.clone();
            }
            let model = Model::with_params(self.text(), &params.0);
            recent.insert(0, (self.clone(), params.clone(), model.clone()));
            recent.truncate(REMEMBERED);
            model
        })
    }
}
