//! What holds of every model in the gallery.

use longrun::experiment::gallery;

use super::*;

#[test]
fn every_gallery_row_sums_to_one() {
    for entry in gallery::entries().iter().filter(|entry| entry.verb != Verb::Evaluate) {
        let model = experiment(Verb::Export, entry.id, "").export().unwrap();
        let sums = model.expect(&vec![1.0; model.state_count()]);
        assert!(sums.iter().all(|sum| (sum - 1.0).abs() < 1e-11), "{}", entry.id);
    }
}
