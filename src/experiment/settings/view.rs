//! The keys of a link that change what is shown, but no number.

use super::group::settings;
use super::value::choices;

settings! {
    /// How an experiment is shown.
    pub struct View {
        /// The figures to show, by id: `policy,regret`. All by default.
        figures: String = "", "figures", "Figures", &[];
        /// The controls to show, by key: `bins,seed`.
        controls: String = "", "controls", "Controls", &[];
        /// The colours. The reader's own preference by default.
        theme: Option<ThemeName> = "", "theme", "Theme", &[];
        /// The scale of the figure of regret.
        axes: Option<Axes> = "", "axes", "Axes", &[];
        /// Show the figures without the playground around them, as in an iframe.
        embed: bool = "0", "embed", "Embed", &[];
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThemeName {
    Light,
    Dark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axes {
    Linear,
    Log,
}

/// The names in a list of figures or controls.
pub fn listed(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty())
}

choices!(ThemeName: "light" => Light, "dark" => Dark);
choices!(Axes: "linear" => Linear, "log" => Log);
