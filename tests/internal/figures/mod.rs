//! Charts and figures. Each chart drawn here is left in `target/tmp/figures` to be looked at.

mod catalogue;
mod charts;
mod evaluation;

use std::fs;
use std::path::Path;

use longrun::figure::{Chart, Rect, Theme, svg};

const WIDTHS: [f64; 3] = [330.0, 640.0, 1100.0];

fn keep(name: &str, svg: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tmp/figures");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("{name}.svg")), svg).unwrap();
}

/// Draws at each width, and checks that every number is one and that no text is cut off or overlaps.
fn assert_draws(name: &str, chart: &Chart) {
    for (width, theme) in WIDTHS.into_iter().zip([Theme::LIGHT, Theme::DARK, Theme::LIGHT]) {
        let text = svg(chart, width, &theme, "");
        keep(&format!("{name}.{width}"), &text);
        assert!(!text.contains("NaN") && !text.contains("214748364"), "{name} at {width} has a wild number");
        assert!(text.len() < 2_000_000, "{name} at {width} takes {} bytes", text.len());
        let layout = chart.layout(width);
        let page = Rect::new(0.0, 0.0, width, layout.height).grown(0.01);
        for (index, (word, a)) in layout.words.iter().enumerate() {
            let whole = page.contains([a.left, a.top]) && page.contains([a.right, a.bottom]);
            assert!(whole, "{name} at {width}: `{word}` is cut off");
            for (other, b) in &layout.words[..index] {
                let apart = a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
                assert!(apart, "{name} at {width}: `{word}` overlaps `{other}`");
            }
        }
        for step in 0..20 {
            let share = f64::from(step) / 20.0;
            if let Some(read_out) = layout.read_out(width * share, layout.height * share) {
                assert!(page.contains([read_out.x, read_out.y]), "{name} at {width}: {read_out:?}");
            }
        }
    }
    let table = chart.table();
    assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
}
