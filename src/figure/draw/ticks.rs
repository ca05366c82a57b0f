//! The ticks of a horizontal axis, under a panel or a colour bar.

use super::geometry::Rect;
use super::scale::Scale;
use super::scene::{Align, Scene};
use super::text::Font;
use crate::figure::{AxisKind, ChartAxis};

/// The most ticks that are tried, of categories and of numbers.
const MOST_CATEGORIES: usize = 40;
const MOST_NUMBERS: f64 = 10.0;
/// The least space between two labels.
const LABEL_GAP: f64 = 7.0;

struct Tick {
    x: f64,
    label: String,
    /// A label near an end moves inwards.
    label_centre: f64,
    half_width: f64,
}

impl Tick {
    fn is_clear_of(&self, next: &Self) -> bool {
        self.label_centre + self.half_width + LABEL_GAP <= next.label_centre - next.half_width
    }
}

/// Hangs as many ticks as fit from the top of `room`, and returns the y of their bottom.
pub fn draw_ticks_below(scene: &mut Scene, axis: &ChartAxis, scale: &Scale, room: Rect) -> f64 {
    let length = scale.pixels[1] - scale.pixels[0];
    let (most, widest) = match &axis.kind {
        AxisKind::Categories(names) => {
            (names.len().min(MOST_CATEGORIES), (length / names.len() as f64 - 8.0).max(64.0))
        }
        _ => ((length / 36.0).min(MOST_NUMBERS) as usize, length),
    };
    let place = |(value, label): (f64, String)| {
        let x = scale.pixel(value);
        let label = Font::TICK.shorten(&label, widest);
        let half_width = Font::TICK.width(&label) / 2.0;
        Tick {
            x,
            label,
            label_centre: x.max(room.left + half_width).min(room.right - half_width),
            half_width,
        }
    };
    let mut attempts =
        (1..=most).rev().map(|most| Vec::from_iter(scale.ticks(axis, most).into_iter().map(place)));
    let fitting = attempts.find(|ticks| ticks.windows(2).all(|pair| pair[0].is_clear_of(&pair[1])));
    for Tick { x, label, label_centre, .. } in fitting.unwrap_or_default() {
        scene.rect(Rect::new((x - 0.5).round(), room.top, 1.0, 5.0), scene.theme.faint);
        scene.text(&label, [label_centre, room.top + 13.0], Align::Centre, Font::TICK, scene.theme.muted);
    }
    room.top + 20.0
}
