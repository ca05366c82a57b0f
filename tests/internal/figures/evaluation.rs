//! What the figures derive from a model.

use std::collections::BTreeMap;

use longrun::figure::{self, Chart, ChartOptions, MarkShape};
use serde_json::json;

use crate::Verb;
use crate::tests::support::{experiment, run};

fn chart(id: &str, model: &str, settings: &str) -> Chart {
    let experiment = experiment(Verb::Evaluate, model, settings);
    let planned = figure::plan(&experiment).unwrap().into_iter().find(|figure| figure.id == id).unwrap();
    let reports: BTreeMap<_, _> =
        planned.needs.iter().map(|need| (need.link(), need.run().unwrap())).collect();
    figure::chart(id, &experiment, &reports, &ChartOptions::default()).unwrap()
}

#[test]
fn ranks_are_exact() {
    let ranks = |model: &str, settings: &str| {
        run(Verb::Evaluate, model, &format!("steps=1 {settings}"))["ranks"].clone()
    };
    // Tests of length m span the polynomials of degree m in α^k. Floating point stalls at 7.
    for alpha in ["0.5", "0.9"] {
        assert_eq!(
            ranks("fading-signal", &format!("set.alpha={alpha}")),
            json!((2..=13).collect::<Vec<_>>())
        );
    }
    assert_eq!(ranks("hidden-markov", ""), json!([2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]));
    // From Gaussian elimination on the whole matrix, in fractions.
    assert_eq!(ranks("slow-seasons", "").as_array().unwrap()[..4], [3, 7, 10, 13]);
    assert_eq!(ranks("rare-signal", "").as_array().unwrap()[..4], [2, 4, 6, 7]);

    let process = |chance: &str| {
        format!("state t in 0..\nnext t = t + 1\nobserve o in 0..1 = bernoulli({chance})\ncost = o")
    };
    assert_eq!(ranks(&process("(0.1*t + 0.1)/(t + 1)"), "")[11], 1);
    assert!(ranks(&process("exp(-t - 1)"), "").is_null());
}

#[test]
fn the_corner_of_the_matrix_is_that_of_figure_4() {
    let corner = chart("rank", "fading-signal", "steps=1").block.unwrap();
    assert_eq!(corner.columns, ["history", "a", "b", "a a", "a b", "a a a"]);
    assert_eq!(
        corner.rows[1].iter().map(|cell| cell.show()).collect::<Vec<_>>(),
        ["b", "0.25", "0.75", "0.031", "0.22", "0.002"]
    );
}

#[test]
fn the_diagram_is_the_models_chain() {
    let marks = chart("chain", "infinite-queue", "steps=1 set.p=0.3").panels.remove(0).marks;
    let arrows = marks.iter().filter(|mark| mark.shape == MarkShape::Arrow);
    assert_eq!(arrows.clone().count(), 9);
    for arrow in arrows {
        assert_eq!(arrow.name, if arrow.data[1].x() > arrow.data[0].x() { "0.3" } else { "0.7" });
    }
}

#[test]
fn the_sweep_changes_its_verdict_at_one_half() {
    let marks = chart("across", "infinite-queue", "").panels.remove(0).marks;
    let values =
        |name: &str| marks.iter().find(|mark| mark.name == name).unwrap().data.iter().map(|datum| datum.x());
    assert!(values("settles").count() == 10 && values("settles").all(|p| p < 0.5));
    assert!(values("drifts").count() == 10 && values("drifts").all(|p| p > 0.5));
}
