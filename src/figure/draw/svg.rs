//! Charts as SVG documents.

use plotters::backend::SVGBackend;

use super::geometry::Rect;
use super::page::{compose, usable};
use super::panel::Fitted;
use super::scene::{GRID, Scene};
use super::text::{Font, printable};
use super::theme::Theme;
use crate::figure::{Chart, Panel};

/// Blank paper around a document.
const BORDER: f64 = 12.0;

/// One chart as a document `width` pixels wide, with `link` in its metadata.
pub fn svg(chart: &Chart, width: f64, theme: &Theme, link: &str) -> String {
    sheet(&[(chart, "")], width, theme, link)
}

/// Charts one under another, each below its title and above its caption.
pub fn sheet(charts: &[(&Chart, &str)], width: f64, theme: &Theme, link: &str) -> String {
    let inner = usable(width - 2.0 * BORDER);
    let mut body = String::new();
    let mut top = BORDER;
    for (chart, caption) in charts {
        let mut words = Scene::new(theme);
        let start =
            words.paragraph(&chart.title, [1.0, 0.0], inner, Font { size: 15.0, bold: true }, theme.strong);
        let start = words.paragraph(caption, [1.0, start + 2.0], inner, Font::LABEL, theme.strong) + 6.0;
        let (scene, layout) = compose(chart, inner, theme);
        body += &(group(&words, [BORDER, top]) + &group(&scene, [BORDER, top + start]));
        top += start + layout.height + 2.0 * BORDER;
    }
    let titles: Vec<&str> = charts.iter().map(|(chart, _)| chart.title.as_str()).collect();
    let summaries: Vec<String> = charts.iter().map(|(chart, _)| chart.summary()).collect();
    let [title, summary, link] = [&titles.join("; "), &summaries.join(" "), link].map(escape);
    let size = [inner + 2.0 * BORDER, top - BORDER];
    let mut paper = Scene::new(theme);
    paper.rect(Rect::new(0.0, 0.0, size[0], size[1]), theme.paper);
    let paper = group(&paper, [0.0; 2]);
    document(
        size,
        &format!(
            "<title>{title}</title>\n<desc>{summary}</desc>\n<metadata>{link}</metadata>\n{paper}{body}"
        ),
    )
}

/// Only the marks of a panel, on no background.
pub fn sketch(panel: &Panel, size: [f64; 2], theme: &Theme) -> String {
    let fitted = Fitted::new(panel, std::slice::from_ref(panel), size[0], size[1]);
    let mut scene = Scene::new(theme);
    fitted.draw_contents(&mut scene, &fitted.frame(Rect::new(0.0, 0.0, size[0], size[1]).grown(-6.0)));
    document(size, &group(&scene, [0.0; 2]))
}

fn document([width, height]: [f64; 2], body: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\" text-rendering=\"geometricPrecision\">\n{body}</svg>\n"
    )
}

/// What plotters writes for a scene, taken out of its root element and scaled down to pixels.
fn group(scene: &Scene, [x, y]: [f64; 2]) -> String {
    let mut text = String::new();
    scene.paint(&mut SVGBackend::with_string(&mut text, (0, 0))).expect("writing to a string cannot fail");
    let elements = text.split_once('\n').map_or("", |(_, rest)| rest.trim_end().trim_end_matches("</svg>"));
    let elements =
        elements.replace(" opacity=\"1\"", "").replace("<rect ", "<rect shape-rendering=\"crispEdges\" ");
    format!("<g transform=\"translate({x} {y}) scale({})\">\n{elements}</g>\n", 1.0 / GRID)
}

fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
