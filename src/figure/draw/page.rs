//! Laying out a whole chart from the top down: key, rows of panels, table, notes.

use super::geometry::Rect;
use super::labels;
use super::panel::Fitted;
use super::read_out::Layout;
use super::scene::Scene;
use super::text::Font;
use super::theme::Theme;
use crate::figure::{Chart, Labelling, Mark};
use crate::report::{Cell, Table};

const NARROWEST_PANEL: f64 = 270.0;
const COLUMN_GAP: f64 = 24.0;
const ROW_GAP: f64 = 14.0;

/// Keeps a width that is absurd, or not a number, from making an absurd layout.
pub fn usable(width: f64) -> f64 {
    if width >= 160.0 { width.min(8000.0) } else { 160.0 }
}

pub fn compose(chart: &Chart, width: f64, theme: &Theme) -> (Scene, Layout) {
    let page = Rect::new(1.0, 0.0, usable(width) - 2.0, 0.0);
    let mut scene = Scene::new(theme);
    let count = chart.panels.len().max(1);
    let fit = ((page.width() + COLUMN_GAP) / (NARROWEST_PANEL + COLUMN_GAP)) as usize;
    let columns = if chart.stacked { 1 } else { count.div_ceil(count.div_ceil(fit.max(1))) };
    let cell_width = (page.width() + COLUMN_GAP) / columns as f64 - COLUMN_GAP;

    let mut fitted = Vec::new();
    for panel in &chart.panels {
        let usual = if panel.heat.is_some() {
            (cell_width * 0.72).min(300.0)
        } else {
            (cell_width * 0.46).clamp(170.0, 270.0)
        };
        let sharing = if chart.shared_y { &chart.panels } else { std::slice::from_ref(panel) };
        fitted.push(Fitted::new(
            panel,
            sharing,
            cell_width,
            (usual * panel.height).clamp(64.0, 2000.0).round(),
        ));
    }
    let margin = fitted.iter().map(Fitted::margin).fold(0.0, f64::max);
    let gutters =
        chart.panels.iter().zip(&fitted).map(|(panel, fit)| labels::gutter(panel, cell_width, fit.height));
    let gutters: Option<Vec<f64>> = gutters.collect();

    let keyed = |mark: &&Mark| {
        mark.labelling == Labelling::Key || (mark.labelling == Labelling::Direct && gutters.is_none())
    };
    let key: Vec<&Mark> = chart.panels.iter().flat_map(|panel| &panel.marks).filter(keyed).collect();
    let mut bottom = labels::draw_key(&mut scene, &key, page);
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
        let titles =
            row.iter().enumerate().map(|(column, panel)| panel.draw_title(&mut scene, cell(column, top)));
        let top = titles.fold(top, f64::max);
        for (column, fit) in row.iter().enumerate() {
            let panel = &chart.panels[frames.len()];
            // Stacked panels share a gutter so that their horizontal axes line up.
            let own = |all: &Vec<f64>| {
                if columns == 1 { all.iter().copied().fold(0.0, f64::max) } else { all[frames.len()] }
            };
            let gutter = gutters.as_ref().map(own);
            let names_x = !chart.stacked || frames.len() + 1 == count;
            let (frame, end) =
                fit.draw(&mut scene, cell(column, top), [margin, gutter.unwrap_or(0.0)], names_x);
            gutter.into_iter().for_each(|gutter| labels::draw_direct(&mut scene, panel, &frame, gutter));
            frames.push((frame, panel.clone()));
            bottom = bottom.max(end);
        }
    }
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

/// Draws a table from the top of `room`, and returns the y of its bottom.
fn draw_table(scene: &mut Scene, table: &Table, room: Rect) -> f64 {
    let (theme, heading) = (scene.theme, Font { bold: true, ..Font::LABEL });
    let body: Vec<Vec<String>> = table.rows.iter().map(|row| row.iter().map(Cell::show).collect()).collect();
    let rows = || std::iter::once((&table.columns, heading)).chain(body.iter().map(|row| (row, Font::LABEL)));
    let widest = |column| {
        rows()
            .filter_map(|(row, font)| row.get(column).map(|cell: &String| font.width(cell)))
            .fold(0.0, f64::max)
    };
    let mut widths: Vec<f64> = (0..table.columns.len()).map(|column| widest(column) + 17.0).collect();
    // Narrow columns keep their width, and the wide ones share the rest and wrap.
    let mut cap = room.width();
    while widths.iter().map(|width| width.min(cap)).sum::<f64>() > room.width() {
        cap *= 0.97;
    }
    widths.iter_mut().for_each(|width| *width = width.min(cap));
    rows().fold(room.top, |top, (row, font)| {
        let (mut left, mut bottom) = (room.left, top);
        for (cell, width) in row.iter().zip(&widths) {
            bottom = bottom.max(scene.paragraph(cell, [left, top + 4.0], width - 8.0, font, theme.strong));
            left += width;
        }
        let rule = Rect::new(room.left, bottom + 4.0, widths.iter().sum(), 1.0);
        scene.rect(rule, if font.bold { theme.faint } else { theme.grid });
        rule.bottom
    })
}
