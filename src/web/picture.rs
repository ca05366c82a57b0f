//! Charts and tables that stay in the engine's memory while the page draws them and pages through them.

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use super::convert::{plain, theme};
use crate::figure::{self, Chart, Layout, Theme};
use crate::report::{Cell, Table};

/// A frame larger than this, in CSS pixels, magnifies its chart.
const NATURAL_SIZE: [f64; 2] = [500.0, 360.0];
/// How far the height of a panel may depart from the usual one.
const STRETCH: [f64; 2] = [0.55, 1.8];
const LEAST_ZOOM: f64 = 0.5;
/// What is left of the zoom at each try to make a chart fit.
const ZOOM_STEP: f64 = 0.94;
/// The panels' heights are rounded, so this many pixels are kept spare.
const SPARE: f64 = 4.0;

#[wasm_bindgen]
pub struct Picture {
    chart: Chart,
    /// Of the latest drawing.
    layout: Option<Layout>,
}

impl Picture {
    pub(super) fn new(chart: Chart) -> Self {
        Self { chart, layout: None }
    }
}

#[wasm_bindgen]
impl Picture {
    #[wasm_bindgen(getter)]
    pub fn panels(&self) -> usize {
        self.chart.panels.len()
    }

    #[wasm_bindgen(getter)]
    pub fn frames(&self) -> usize {
        self.chart.frames
    }

    #[wasm_bindgen(getter)]
    pub fn slices(&self) -> Vec<String> {
        self.chart.slices.clone()
    }

    /// Stretches the panels so that the chart fills a frame, and returns the magnification to draw it at:
    /// above 1 on a slide, and below 1 only where squashing is not enough.
    pub fn fit(&mut self, width: f64, height: f64) -> f64 {
        let usual: Vec<f64> = self.chart.panels.iter().map(|panel| panel.height).collect();
        let mut height_at = |stretch: f64, zoom: f64| {
            for (panel, usual) in self.chart.panels.iter_mut().zip(&usual) {
                panel.height = usual * stretch;
            }
            self.chart.height_for(width / zoom) * zoom
        };
        let [least, most] = STRETCH;
        let mut zoom = (width / NATURAL_SIZE[0]).min(height / NATURAL_SIZE[1]).max(1.0);
        while zoom > LEAST_ZOOM && height_at(least, zoom) > height {
            zoom *= ZOOM_STEP;
        }
        let (low, high) = (height_at(least, zoom), height_at(most, zoom));
        let share = ((height - SPARE * zoom - low) / (high - low).max(1.0)).clamp(0.0, 1.0);
        height_at(least + share * (most - least), zoom);
        zoom
    }

    pub fn draw(&mut self, canvas: &HtmlCanvasElement, width: f64, pixel_ratio: f64, dark: bool) {
        self.layout = Some(figure::canvas::draw(&self.chart, canvas, width, pixel_ratio, theme(dark)));
    }

    #[wasm_bindgen(js_name = readOut)]
    pub fn read_out(&self, x: f64, y: f64) -> JsValue {
        plain(&self.layout.as_ref().and_then(|layout| layout.read_out(x, y)))
    }

    pub fn summary(&self) -> String {
        self.chart.summary()
    }

    pub fn svg(&self, width: f64, link: &str) -> String {
        figure::svg(&self.chart, width, &Theme::LIGHT, link)
    }

    pub fn table(&self) -> Sheet {
        Sheet(self.chart.table())
    }
}

#[wasm_bindgen]
pub struct Sheet(pub(super) Table);

#[wasm_bindgen]
impl Sheet {
    #[wasm_bindgen(getter)]
    pub fn length(&self) -> usize {
        self.0.rows.len()
    }

    pub fn page(&self, first: usize, count: usize) -> JsValue {
        #[derive(Serialize)]
        struct Page<'a> {
            columns: &'a [String],
            rows: Vec<Vec<String>>,
        }
        let rows = self.0.rows.iter().skip(first).take(count).map(|row| row.iter().map(Cell::show).collect());
        plain(&Page { columns: &self.0.columns, rows: rows.collect() })
    }

    pub fn csv(&self) -> String {
        self.0.to_csv()
    }
}
