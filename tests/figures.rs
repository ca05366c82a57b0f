//! Charts and figures. Each chart drawn here is left in `target/tmp/figures` to be looked at.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use longrun::experiment::gallery;
use longrun::experiment::report::{Body, Cell, Table};
use longrun::figure::{
    self, Axis, Chart, ChartOptions, Datum, Heat, Ink, Mark, Panel, Rect, Shape, Stroke, Theme, svg,
};
use longrun::{Experiment, Origin, Report, Verb};

const WIDTHS: [f64; 3] = [330.0, 640.0, 1100.0];

fn keep(name: &str, svg: &str) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("figures");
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
    let curves = Panel::new(Axis::log(name), Axis::linear(name))
        .titled(name)
        .with((0..4).map(|i| Mark::line(format!("{name} {i}"), decay(0.3 + 0.01 * i as f64)).series(i)))
        .with(Mark::level("limit", 0.3));
    let points = Panel::new(Axis::integer(name), Axis::log(name))
        .with(Mark::new(Shape::Rings, "rings", [Datum::at(2.0, 1e-2).within(1e-3, 0.1)]).series(1))
        .with(Mark::new(Shape::Joined, "joined", [(1.0, 0.3), (2.0, 1e-2), (3.0, 1e-4)]))
        .with(Mark::new(Shape::Ceilings, "at most", [(4.0, 1e-6)]))
        .with(Mark::moment("now", 3.0));
    let names = || vec![name.to_string(), "keep".into(), "replace".into()];
    let bars = Panel::new(Axis::categories(name, names()), Axis::linear(name)).with(Mark::binned(
        Shape::Bars,
        "bars",
        &[-0.5, 0.5, 1.5, 2.5],
        &[12e3, 30e3, -5e3],
    ));
    let steps = Panel::new(Axis::linear(name), Axis::categories(name, names()))
        .with(
            Mark::binned(Shape::Line, "behind", &edges(3), &[0.0, 1.0, 2.0])
                .ink(Ink::Faint)
                .stroke(Stroke::Broad),
        )
        .with(Mark::binned(Shape::Line, name, &edges(4), &[0.0, 0.0, 1.0, 2.0]));
    let map = |heat| Panel::new(Axis::linear(name), Axis::linear(name)).heat(heat);
    let smooth = Heat::new(edges(300), edges(300), Axis::linear(name), |i, j| (i * j) as f64);
    let kinds = Heat::new(edges(9), edges(7), Axis::categories(name, names()), |i, j| ((i + j) / 5) as f64);
    let (a, b) = ((0.0, 0.0), (1.0, 0.0));
    let diagram =
        Panel::diagram().with([Mark::new(Shape::Node, "0", [a]), Mark::new(Shape::Node, name, [b])]).with(
            [("p", [a, b]), ("1 − p", [b, a]), ("stay", [a, a])]
                .map(|(n, ends)| Mark::new(Shape::Arrow, n, ends)),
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
    let shapes = [Shape::Line, Shape::Joined, Shape::Rings, Shape::Ceilings, Shape::Bars, Shape::Level];
    for (case, values) in cases.into_iter().enumerate() {
        let panels =
            [Axis::linear("v"), Axis::log("v"), Axis::integer("v"), Axis::categories("v", Vec::new())].map(
                |axis| {
                    let data = || values.iter().map(|&v| Datum::at(v, v).within(v - 1.0, v * 2.0));
                    let heat = Heat::new(values.into(), values.into(), axis.clone(), |i, _| values[i]);
                    let empty = Panel::new(axis.clone(), axis);
                    [empty.clone().with(shapes.map(|shape| Mark::new(shape, "m", data()))), empty.heat(heat)]
                },
            );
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
    let chart =
        Chart::new([Panel::new(Axis::integer("step"), Axis::linear("x")).with(Mark::line("x", noise))]);
    assert!(svg(&chart, 1100.0, &Theme::LIGHT, "").len() < 60_000);
}

#[test]
fn read_out_summary_and_table_tell_the_data() {
    let panel = Panel::new(Axis::linear("x"), Axis::linear("cost"))
        .with(Mark::binned(Shape::Line, "steps", &[0.0, 0.5, 1.0], &[2.0, 3.0]))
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

/// An experiment with every run that its figures need.
struct Page {
    experiment: Experiment,
    reports: BTreeMap<String, Report>,
}

impl Page {
    fn new(experiment: Experiment) -> Self {
        let mut reports = BTreeMap::new();
        for need in figure::plan(&experiment).unwrap().into_iter().flat_map(|planned| planned.needs) {
            let run = || need.run().unwrap_or_else(|error| panic!("{}: {error}", need.link()));
            reports.entry(need.link()).or_insert_with(run);
        }
        Self { experiment, reports }
    }

    fn of(link: &str) -> Self {
        Self::new(Experiment::from_link(link).unwrap())
    }

    fn report(&self) -> &Report {
        &self.reports[&self.experiment.link()]
    }

    fn chart(&self, id: &str, options: &ChartOptions<'_>) -> Chart {
        figure::chart(id, &self.experiment, &self.reports, options)
            .unwrap_or_else(|| panic!("no chart `{id}`"))
    }

    fn assert_all_draw(&self, name: &str, options: &ChartOptions<'_>) {
        for planned in figure::plan(&self.experiment).unwrap() {
            let chart = self.chart(planned.id, options);
            assert!(!chart.table().rows.is_empty(), "{name}: `{}` is empty", planned.id);
            assert_draws(&format!("{name}.{}", planned.id), &chart);
        }
    }
}

const LOG: ChartOptions<'_> = ChartOptions { log_axes: true, frame: None, slice: 0, pinned: None };

#[test]
fn every_figure_of_the_gallery_draws() {
    for entry in gallery::entries() {
        let page =
            Page::new(Experiment::new(entry.verb, Origin::Gallery(entry)).with("effort", "1").unwrap());
        page.assert_all_draw(entry.id, &LOG);
        let thumbnail = figure::thumbnail(page.report(), &Theme::LIGHT);
        assert!(!thumbnail.contains("<text") && thumbnail.lines().count() > 4, "{}", entry.id);
        keep(&format!("thumbnail.{}", entry.id), &thumbnail);
    }
}

fn mark<'a>(panel: &'a Panel, name: &str) -> &'a Mark {
    panel.marks.iter().find(|mark| mark.name == name).unwrap_or_else(|| panic!("no mark `{name}`"))
}

fn heights(mark: &Mark) -> Vec<f64> {
    mark.data.iter().map(|datum| datum.y).collect()
}

fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 2e-5, "{found} is not {expected}");
}

fn typed(verb: Verb, text: &str) -> Page {
    Page::new(
        Experiment::new(verb, Origin::typed(text)).with("effort", "1").unwrap().with("steps", "2e4").unwrap(),
    )
}

#[test]
fn the_case_study_shows_its_known_values() {
    let page = Page::of("#verb=learn&model=case-study&steps=1e5");
    let Body::Learned(learned) = &page.report().body else { panic!("not learned") };

    let values = page.chart("values", &LOG);
    assert_near(mark(&values.panels[0], "limit for 0–0.2").data[0].y, 1.272576);
    let history: Vec<f64> = learned.history.iter().map(|at| at.relative_values[1].mean).collect();
    assert_eq!(heights(mark(&values.panels[1], "0.2–0.4")), history);
    assert!(values.summary().contains("δ = 1, step size 1/n"));

    let average = &page.chart("average", &LOG).panels[0];
    let names: Vec<&str> = average.marks.iter().map(|mark| mark.name.as_str()).collect();
    assert_eq!(names, ["from 0.5", "from 0.3", "from 0.8", "exact limit"]);
    assert_near(average.marks[3].data[0].y, 0.320429);
    assert_eq!(average.marks[0].data.last().unwrap().y, learned.latest().average.mean);

    let (cost, regret) = (page.chart("cost", &LOG), page.chart("regret", &LOG));
    for (name, with_four_bins, optimum) in
        [("3 actions", 0.3518498, 0.3256268), ("5 actions", 0.3468618, 0.3049415)]
    {
        let at = |chart: &Chart, x: f64| {
            mark(&chart.panels[0], name).data.iter().find(|datum| datum.x() == x).unwrap().y
        };
        assert_near(at(&cost, 4.0), with_four_bins);
        assert_near(mark(&cost.panels[0], &format!("optimum, {name}")).data[0].y, optimum);
        assert_near(at(&regret, 0.125), with_four_bins - optimum);
    }
    assert_eq!(heights(mark(&page.chart("policy", &LOG).panels[0], "learned")), [1.0, 1.0, 0.5, 0.5, 0.0]);
    let density = heights(mark(&page.chart("stationary", &LOG).panels[0], "under the learned policy"));
    assert_near(density.iter().sum::<f64>() * 0.2, 1.0);

    let pinned = Experiment::from_link("#verb=learn&model=case-study&bins=8&set=reset=0.3&steps=1e5")
        .unwrap()
        .run()
        .unwrap();
    let options = ChartOptions { pinned: Some(&pinned), ..ChartOptions::default() };
    assert_eq!(mark(&page.chart("policy", &options).panels[0], "pinned").data.len(), 8);
    page.assert_all_draw("pinned", &options);
    let unrelated = Page::of("#model=forest");
    assert_eq!(unrelated.chart("policy", &options), unrelated.chart("policy", &LOG));
}

#[test]
fn regret_within_the_numerical_error_is_only_bounded() {
    // Every grid finds the optimal policy, which is always to rest.
    let page =
        typed(Verb::Solve, "state x in [0, 1]\naction u in {0, 1}\ncost = x*x + u\nnext x = uniform(0, 1)");
    let marks = page.chart("regret", &LOG).panels.remove(0).marks;
    let shown: Vec<_> = marks.iter().filter(|mark| heights(mark).iter().any(|y| y.is_finite())).collect();
    assert!(!shown.is_empty() && shown.iter().all(|mark| mark.shape == Shape::Ceilings));
    page.assert_all_draw("no-regret", &LOG);
}

#[test]
fn previews_draw_on_the_final_horizontal_axis() {
    for (link, id) in [
        ("#verb=learn&model=case-study&steps=2e5", "values"),
        ("#verb=sweep&model=case-study&bins=2..12", "cost"),
    ] {
        let experiment = Experiment::from_link(link).unwrap();
        let (mut run, mut ticks) = (experiment.start(), Vec::new());
        assert!(figure::chart(id, &experiment, &BTreeMap::new(), &LOG).is_none());
        while !run.advance().unwrap() {
            let reports = run.report().into_iter().map(|report| (experiment.link(), report)).collect();
            for planned in figure::plan(&experiment).unwrap() {
                let Some(chart) = figure::chart(planned.id, &experiment, &reports, &LOG) else { continue };
                let words = chart.layout(640.0).words;
                let label = words.iter().position(|word| word.0 == chart.panels[0].x.label).unwrap();
                ticks.extend((planned.id == id).then(|| words[label - 1].0.clone()));
            }
        }
        assert!(ticks.len() > 2 && ticks.iter().all(|tick| *tick == ticks[0]), "{ticks:?}");
    }
}

#[test]
fn maps_and_slices_hold_the_right_cells() {
    let lines = [
        "state a in 0..4",
        "state b in {low, high}",
        "state c in 0..2",
        "action u in 0..40",
        "action v in {x, y}",
        "cost = abs(u - (a + 10*c + 7*b)) + (v != b)",
        "next a = choice(0, 1, 2, 3, 4)",
        "next b = bernoulli(0.5)",
        "next c = 1",
    ];
    let page = typed(Verb::Solve, &lines.join("\n"));
    for slice in [0, 1] {
        let chart = page.chart("policy", &ChartOptions { slice, ..LOG });
        assert_eq!(chart.slices, ["b = low", "b = high"]);
        let [u, v] = [0, 1].map(|action| chart.panels[action].heat.as_ref().unwrap());
        assert_eq!((u.value(3, 2), v.value(3, 2)), (23.0 + 7.0 * slice as f64, slice as f64));
    }
    assert_near(page.chart("stationary", &LOG).panels[0].heat.as_ref().unwrap().value(4, 1), 0.2);
    page.assert_all_draw("sliced", &ChartOptions { slice: 99, ..LOG });
}

#[test]
fn an_average_that_depends_on_the_start_is_shown_by_start() {
    let page = typed(Verb::Solve, "state island in {east, west} \ncost = 1 - island \nnext island = island");
    assert_eq!(heights(&page.chart("relative-values", &LOG).panels[0].marks[0]), [1.0, 0.0]);
    page.assert_all_draw("islands", &LOG);
    for verb in [Verb::Solve, Verb::Learn] {
        typed(verb, "state s in 0..0 \ncost = 0 \nnext s = 0").assert_all_draw("nothing", &LOG);
    }
}

#[test]
fn the_bracket_closes_frame_by_frame() {
    let page = Page::of("#model=forest");
    let upper = |frame| {
        heights(mark(
            &page.chart("iterations", &ChartOptions { frame, ..LOG }).panels[0],
            "value iteration, upper",
        ))
    };
    assert_eq!((upper(Some(0)).len(), upper(Some(2)).len()), (1, 3));
    assert_eq!(upper(None).len(), page.chart("iterations", &LOG).frames);
    assert_near(*upper(None).last().unwrap(), 3.24);
    page.assert_all_draw("early-frame", &ChartOptions { frame: Some(1), ..LOG });
}

#[test]
fn sweeps_and_other_learners_draw() {
    let links = [
        ("sweep-bins", "verb=sweep&model=case-study&bins=1..12", "cost regret value-gap"),
        ("sweep-learned", "verb=sweep&model=case-study&bins=2,4&learner=sync&steps=1e4", "cost regret"),
        ("sweep-ungraded", "verb=sweep&model=case-study&bins=2,4,8&no-grade=1", "bins"),
        (
            "sweep-levels",
            "verb=sweep&model=case-study&bins=4,8&levels=2,3,5,9",
            "cost regret levels value-gap",
        ),
        ("sweep-param", "verb=sweep&model=case-study&over=reset=0.1:0.5:0.2", "parameter"),
        ("sweep-reports", "verb=sweep&model=inventory&over=K=0,16,64", "parameter"),
        (
            "learn-map",
            "verb=learn&model=access-control&steps=1e5",
            "values average policy relative-values stationary path rates coverage assumptions",
        ),
        (
            "learn-sync",
            "verb=learn&model=inventory&learner=sync&replicas=1&steps=1e5&no-grade=1",
            "values average policy relative-values stationary rates coverage",
        ),
    ];
    for (name, link, ids) in links {
        let page = Page::of(&format!("#{link}&effort=1"));
        let planned: Vec<&str> =
            figure::plan(&page.experiment).unwrap().iter().map(|planned| planned.id).collect();
        assert_eq!(planned.join(" "), ids);
        page.assert_all_draw(name, &LOG);
        if name == "sweep-reports" {
            assert!((page.chart("parameter", &LOG).panels[0].marks[0].data[2].y - 35.0216).abs() < 1e-4);
        }
    }
}

#[test]
fn a_plot_has_the_chosen_figures_and_the_link() {
    let page = Page::of("#model=forest");
    let plot = |ids| figure::plot(&page.experiment, page.report(), ids);
    let text = plot(&["path", "policy"]).unwrap();
    assert!(text.contains("<title>A sample path; Policy</title>"));
    assert!(text.contains(&page.report().shared_link().unwrap().replace('&', "&amp;")));
    assert!(plot(&["regret"]).unwrap_err().message.contains("no figure `regret`"));
    keep("plot", &plot(&[]).unwrap());
}
