//! Laying out a whole chart from the top down: key, rows of panels, table, notes.

use super::geometry::Rect;
use super::labels;
use super::marks::Frame;
use super::panel::Fitted;
use super::read_out::Layout;
use super::scene::Scene;
use super::table::draw_table;
use super::text::Font;
use super::theme::Theme;
use crate::figure::{Chart, Labelling, Mark, Panel};

const NARROWEST_PANEL: f64 = 270.0;
const COLUMN_GAP: f64 = 24.0;
const ROW_GAP: f64 = 14.0;
const NARROWEST_CHART: f64 = 160.0;
const WIDEST_CHART: f64 = 8000.0;
/// The usual height of a heat map and of a plot, as shares of the panel's width.
const MAP_ASPECT: f64 = 0.72;
const PLOT_ASPECT: f64 = 0.46;

impl Chart {
    /// Where everything goes at a width in CSS pixels.
    pub fn layout(&self, width: f64) -> Layout {
        compose(self, width, &Theme::LIGHT).1
    }

    pub fn height_for(&self, width: f64) -> f64 {
        self.layout(width).height
    }
}

/// Keeps a width that is absurd, or not a number, from making an absurd layout.
pub fn usable(width: f64) -> f64 {
    if width >= NARROWEST_CHART { width.min(WIDEST_CHART) } else { NARROWEST_CHART }
}

pub fn compose(chart: &Chart, width: f64, theme: &Theme) -> (Scene, Layout) {
    let page = Rect::new(1.0, 0.0, usable(width) - 2.0, 0.0);
    let mut scene = Scene::new(theme);
    let (frames, mut bottom) = draw_panels(&mut scene, chart, page);
    if let Some(table) = &chart.block {
        bottom = draw_table(&mut scene, table, Rect { top: bottom + 6.0, ..page });
    }
    for note in &chart.notes {
        bottom = scene.paragraph(note, [page.left, bottom + 4.0], page.width(), Font::LABEL, theme.muted);
    }
    let layout = Layout {
        width: usable(width),
        height: (bottom + 4.0).ceil(),
        #[cfg(test)]
        words: std::mem::take(&mut scene.words),
        frames,
    };
    (scene, layout)
}

/// As many columns as fit, or fewer if that takes no more rows.
fn column_count(chart: &Chart, width: f64) -> usize {
    if chart.stacked {
        return 1;
    }
    let panels = chart.panels.len().max(1);
    let fitting = ((width + COLUMN_GAP) / (NARROWEST_PANEL + COLUMN_GAP)) as usize;
    let rows = panels.div_ceil(fitting.max(1));
    panels.div_ceil(rows)
}

/// The height of a panel's plotting area.
fn area_height(panel: &Panel, width: f64) -> f64 {
    let usual = if panel.heat.is_some() {
        (width * MAP_ASPECT).min(300.0)
    } else {
        (width * PLOT_ASPECT).clamp(170.0, 270.0)
    };
    (usual * panel.height).clamp(64.0, 2000.0).round()
}

/// Draws the key and the panels. Returns each panel with its frame, and the y of their bottom.
fn draw_panels(scene: &mut Scene, chart: &Chart, page: Rect) -> (Vec<(Frame, Panel)>, f64) {
    let columns = column_count(chart, page.width());
    let cell_width = (page.width() + COLUMN_GAP) / columns as f64 - COLUMN_GAP;
    let mut fitted = Vec::new();
    for panel in &chart.panels {
        let sharing = if chart.shared_y { &chart.panels } else { std::slice::from_ref(panel) };
        fitted.push(Fitted::new(panel, sharing, cell_width, area_height(panel, cell_width)));
    }
    let margin = fitted.iter().map(Fitted::margin).fold(0.0, f64::max);
    let gutters =
        chart.panels.iter().zip(&fitted).map(|(panel, fit)| labels::gutter(panel, cell_width, fit.height));
    let gutters: Option<Vec<f64>> = gutters.collect();

    let keyed = |mark: &&Mark| {
        mark.labelling == Labelling::Key || (mark.labelling == Labelling::Direct && gutters.is_none())
    };
    let key: Vec<&Mark> = chart.panels.iter().flat_map(|panel| &panel.marks).filter(keyed).collect();
    let mut bottom = labels::draw_key(scene, &key, page);
    let mut frames = Vec::new();
    for row in fitted.chunks(columns) {
        let cell = |column: usize, top| {
            Rect::new(page.left + column as f64 * (cell_width + COLUMN_GAP), top, cell_width, 0.0)
        };
        let top = if frames.is_empty() {
            (bottom * 2.0).min(bottom + 6.0)
        } else {
            bottom + if chart.stacked { 8.0 } else { ROW_GAP }
        };
        let titles = row.iter().enumerate().map(|(column, panel)| panel.draw_title(scene, cell(column, top)));
        let top = titles.fold(top, f64::max);
        for (column, fit) in row.iter().enumerate() {
            let panel = &chart.panels[frames.len()];
            // Stacked panels share a gutter so that their horizontal axes line up.
            let own = |all: &Vec<f64>| {
                if columns == 1 { all.iter().copied().fold(0.0, f64::max) } else { all[frames.len()] }
            };
            let gutter = gutters.as_ref().map(own);
            let names_x = !chart.stacked || frames.len() + 1 == chart.panels.len();
            let (frame, end) = fit.draw(scene, cell(column, top), [margin, gutter.unwrap_or(0.0)], names_x);
            if let Some(gutter) = gutter {
                labels::draw_direct(scene, panel, &frame, gutter);
            }
            frames.push((frame, panel.clone()));
            bottom = bottom.max(end);
        }
    }
    (frames, bottom)
}
