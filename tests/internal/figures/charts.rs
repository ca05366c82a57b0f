//! Drawing and describing charts of made-up data.

use longrun::figure::{Chart, ChartAxis, Datum, Heat, Ink, Mark, MarkShape, Panel, Stroke, Theme, svg};
use longrun::report::{Cell, Table};

use super::assert_draws;

fn edges(count: usize) -> Vec<f64> {
    (0..=count).map(|edge| edge as f64 / count as f64).collect()
}

/// Every kind of mark, axis and block, with `name` wherever a user's text can go.
fn sampler(name: &str) -> Chart {
    let decay = |limit: f64| {
        (0..=50).map(move |step| {
            let (samples, gap) = (libm::exp10(f64::from(step) / 10.0), libm::exp(-f64::from(step) / 12.0));
            Datum::at(samples, limit + gap).within(limit + 0.6 * gap, limit + 1.4 * gap)
        })
    };
    let curves = Panel::new(ChartAxis::log(name), ChartAxis::linear(name))
        .titled(name)
        .with((0..4).map(|i| Mark::line(format!("{name} {i}"), decay(0.3 + 0.01 * i as f64)).series(i)))
        .with(Mark::level("limit", 0.3));
    let points = Panel::new(ChartAxis::integer(name), ChartAxis::log(name))
        .with(Mark::new(MarkShape::Rings, "rings", [Datum::at(2.0, 1e-2).within(1e-3, 0.1)]).series(1))
        .with(Mark::new(MarkShape::Joined, "joined", [(1.0, 0.3), (2.0, 1e-2), (3.0, 1e-4)]))
        .with(Mark::new(MarkShape::Ceilings, "at most", [(4.0, 1e-6)]))
        .with(Mark::moment("now", 3.0));
    let names = || vec![name.to_string(), "keep".into(), "replace".into()];
    let bars = Panel::new(ChartAxis::categories(name, names()), ChartAxis::linear(name)).with(Mark::binned(
        MarkShape::Bars,
        "bars",
        &[-0.5, 0.5, 1.5, 2.5],
        &[12e3, 30e3, -5e3],
    ));
    let steps = Panel::new(ChartAxis::linear(name), ChartAxis::categories(name, names()))
        .with(
            Mark::binned(MarkShape::Line, "behind", &edges(3), &[0.0, 1.0, 2.0])
                .ink(Ink::Faint)
                .stroke(Stroke::Broad),
        )
        .with(Mark::binned(MarkShape::Line, name, &edges(4), &[0.0, 0.0, 1.0, 2.0]));
    let map = |heat| Panel::new(ChartAxis::linear(name), ChartAxis::linear(name)).heat(heat);
    let smooth = Heat::new(edges(300), edges(300), ChartAxis::linear(name), |i, j| (i * j) as f64);
    let kinds =
        Heat::new(edges(9), edges(7), ChartAxis::categories(name, names()), |i, j| ((i + j) / 5) as f64);
    let (a, b) = ((0.0, 0.0), (1.0, 0.0));
    let diagram = Panel::diagram()
        .with([Mark::new(MarkShape::Node, "0", [a]), Mark::new(MarkShape::Node, name, [b])])
        .with(
            [("p", [a, b]), ("1 − p", [b, a]), ("stay", [a, a])]
                .map(|(n, ends)| Mark::new(MarkShape::Arrow, n, ends)),
        );
    Chart {
        title: name.into(),
        ..Chart::new([curves, points, bars, steps, map(smooth), map(kinds), diagram])
    }
    .block(Table { columns: names(), rows: vec![names().into_iter().map(Cell::Text).collect(); 2] })
    .note(name)
}

#[test]
fn every_kind_of_mark_draws() {
    assert_draws("sampler", &sampler("stock"));
    assert_draws("sampler-long", &sampler(&"Wide_and_unbroken".repeat(12)));
    assert_draws("sampler-wordy", &sampler(&"在庫 many words ".repeat(12)));
}

#[test]
fn hostile_text_stays_text() {
    let hostile = "</text><script>alert('&')</script>\"]]><rect \u{0}\u{1b}\u{ffff}\n";
    let text = svg(&sampler(hostile), 1100.0, &Theme::LIGHT, hostile);
    let tags = ["svg", "title", "desc", "metadata", "g", "rect", "polyline", "polygon", "circle", "text"];
    for piece in text.split('<').skip(1) {
        let tag = piece.trim_start_matches('/').split([' ', '>']).next().unwrap();
        assert!(tags.contains(&tag), "unexpected <{tag}>");
    }
    assert_eq!(text.matches("<text ").count(), text.matches("</text>").count());
    assert!(text.contains("<metadata>&lt;/text&gt;&lt;script&gt;alert('&amp;')"));
    assert!(!text.contains(['\u{0}', '\u{1b}', '\u{ffff}']) && !text.contains("]]>"));
}

#[test]
fn degenerate_data_draw() {
    let cases: [&[f64]; 10] = [
        &[],
        &[0.0],
        &[3.0, 3.0, 3.0],
        &[-2.0, -1.0],
        &[f64::NAN, f64::NAN],
        &[1.0, f64::NAN, 2.0, f64::INFINITY, f64::NEG_INFINITY, 3.0],
        &[f64::MIN, f64::MAX],
        &[5e-324, 1e-320],
        &[1.0, 1.0 + 1e-15],
        &[1e9, 1e9 + 3.0],
    ];
    let shapes = [
        MarkShape::Line,
        MarkShape::Joined,
        MarkShape::Rings,
        MarkShape::Ceilings,
        MarkShape::Bars,
        MarkShape::Level,
    ];
    for (case, values) in cases.into_iter().enumerate() {
        let panels = [
            ChartAxis::linear("v"),
            ChartAxis::log("v"),
            ChartAxis::integer("v"),
            ChartAxis::categories("v", Vec::new()),
        ]
        .map(|axis| {
            let data = || values.iter().map(|&v| Datum::at(v, v).within(v - 1.0, v * 2.0));
            let heat = Heat::new(values.into(), values.into(), axis.clone(), |i, _| values[i]);
            let empty = Panel::new(axis.clone(), axis);
            [empty.clone().with(shapes.map(|shape| Mark::new(shape, "m", data()))), empty.heat(heat)]
        });
        assert_draws(&format!("degenerate-{case}"), &Chart::new(panels.into_iter().flatten()));
    }
    assert_draws("empty", &Chart::default());
    for width in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(sampler("x").height_for(width).is_finite());
    }
}

#[test]
fn a_million_points_are_thinned() {
    let noise = (0..1_000_000).map(|step| (f64::from(step), libm::sin(f64::from(step))));
    let chart = Chart::new([
        Panel::new(ChartAxis::integer("step"), ChartAxis::linear("x")).with(Mark::line("x", noise))
    ]);
    assert!(svg(&chart, 1100.0, &Theme::LIGHT, "").len() < 60_000);
}

#[test]
fn read_out_summary_and_table_tell_the_data() {
    let panel = Panel::new(ChartAxis::linear("x"), ChartAxis::linear("cost"))
        .with(Mark::binned(MarkShape::Line, "steps", &[0.0, 0.5, 1.0], &[2.0, 3.0]))
        .with(Mark::level("limit", 2.5));
    let chart = Chart::new([panel]);
    assert_eq!(
        chart.layout(640.0).read_out(500.0, 100.0).unwrap().lines,
        ["x: 0.5 to 1", "steps: 3", "limit: 2.5"]
    );
    let summary = "Plot of cost against x. steps: from 2 at 0.25 to 3 at 0.75, between 2 and 3. limit: 2.5.";
    assert_eq!(chart.summary(), summary);
    assert_eq!(chart.table().to_csv(), "series,x,x (to),cost\nsteps,0,0.5,2\nsteps,0.5,1,3\nlimit,,,2.5\n");
}

#[test]
fn symbols_get_subscripts_and_names_keep_their_underscores() {
    let pieces = |note: &str| {
        let text = svg(&Chart::default().note(note), 640.0, &Theme::LIGHT, "");
        let content = |element: &str| element.split(['>', '<']).nth(1).unwrap().trim().to_owned();
        text.split("<text ").skip(1).map(content).collect::<Vec<_>>()
    };
    assert_eq!(pieces("K_c and L_X differ"), ["K", "c", "and L", "X", "differ"]);
    assert_eq!(pieces("fill_rate, a_b, MAX_N, K_max"), ["fill_rate, a_b, MAX_N, K_max"]);
}
