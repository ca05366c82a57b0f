//! A table within a chart.

use super::geometry::Rect;
use super::scene::Scene;
use super::text::Font;
use crate::report::{Cell, Table};

/// What is left of the widest columns at each try to make a table fit.
const NARROWING: f64 = 0.97;

/// Draws a table from the top of `room`, and returns the y of its bottom.
pub fn draw_table(scene: &mut Scene, table: &Table, room: Rect) -> f64 {
    let theme = scene.theme;
    let heading = Font { bold: true, ..Font::LABEL };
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
        cap *= NARROWING;
    }
    for width in &mut widths {
        *width = width.min(cap);
    }
    let mut top = room.top;
    for (row, font) in rows() {
        let mut left = room.left;
        let mut bottom = top;
        for (cell, width) in row.iter().zip(&widths) {
            bottom = bottom.max(scene.paragraph(cell, [left, top + 4.0], width - 8.0, font, theme.strong));
            left += width;
        }
        let rule = Rect::new(room.left, bottom + 4.0, widths.iter().sum(), 1.0);
        scene.rect(rule, if font.bold { theme.faint } else { theme.grid });
        top = rule.bottom;
    }
    top
}
