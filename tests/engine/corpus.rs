//! What people have shared keeps opening: with the same bits in one engine version, and the same answer in any.

use longrun::experiment::{ENGINE_VERSION, Link, gallery};

use super::*;

fn corpus() -> impl Iterator<Item = (Option<f64>, Link)> {
    include_str!("../corpus/links.txt").lines().skip(1).map(|line| {
        let (average, link) = line.split_once(' ').unwrap();
        (average.parse().ok(), Link::parse(link).unwrap_or_else(|error| panic!("{link}\n{error}")))
    })
}

#[test]
fn every_shared_link_gives_its_result() {
    for (average, link) in corpus() {
        let report = link.experiment.run().unwrap_or_else(|error| panic!("{}\n{error}", link.write()));
        if link.engine == Some(ENGINE_VERSION) {
            assert_eq!(
                report.fingerprint,
                link.fingerprint,
                "raise ENGINE_VERSION, or mend {}",
                link.write()
            );
        }
        let json = report.to_json();
        let last = json["rows"]
            .as_array()
            .filter(|_| json["verb"] == "sweep")
            .map_or(&json, |rows| &rows[rows.len() - 1]);
        // Another engine may draw other random numbers.
        let (found, tolerance) =
            last.get("model_average").map_or((&last["average"], 0.1), |exact| (exact, 1e-4));
        average
            .into_iter()
            .for_each(|average| assert_near(found, average, tolerance * average.abs().max(0.5)));
    }
}

#[test]
fn the_corpus_has_every_gallery_model_and_a_saved_file() {
    let origins: Vec<Origin> = corpus().map(|(_, link)| link.experiment.origin).collect();
    gallery::entries()
        .iter()
        .for_each(|entry| assert!(origins.contains(&Origin::Gallery(entry)), "{}", entry.id));
    assert!(origins.contains(&Origin::typed(include_str!("../corpus/typed.mdp"))));
}
