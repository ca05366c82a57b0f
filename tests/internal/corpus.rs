//! The corpus of shared links and files leaves nothing out.

use longrun::experiment::settings::{Group, Settings, View, Widget};
use longrun::experiment::{Link, gallery};

use super::*;

/// Each line's link or command, without its average. Commands are listed again with their signatures.
fn cases(file: &str) -> impl Iterator<Item = &str> {
    file.lines()
        .skip(1)
        .map(|line| line.split_once(' ').unwrap().1)
        .filter(|case| !case.contains(" &engine="))
}

#[test]
fn the_corpus_has_every_verb_gallery_model_setting_and_choice() {
    let (mut verbs, mut origins, mut used) = (Vec::new(), Vec::new(), Vec::new());
    for case in cases(include_str!("../corpus/links.txt")) {
        let Link { experiment, view, .. } = Link::parse(case).unwrap();
        let settings = experiment
            .settings
            .list()
            .into_iter()
            .filter(|(declared, ..)| experiment.is_affected_by(declared));
        used.extend(settings.chain(view.list()).map(|(declared, value, _)| (declared.key.to_owned(), value)));
        verbs.push(experiment.verb.name());
        origins.push(experiment.origin);
    }
    for case in cases(include_str!("../corpus/commands.txt")) {
        verbs.extend(case.split(' ').next().map(String::from));
        let flags = case.split(" --").skip(1).map(|flag| flag.split_once(' ').unwrap_or((flag, "1")));
        used.extend(flags.map(|(key, value)| (key.to_owned(), value.to_owned())));
    }
    Verb::ALL.iter().for_each(|verb| assert!(verbs.contains(&verb.name()), "{verb:?}"));
    gallery::entries()
        .iter()
        .for_each(|entry| assert!(origins.contains(&Origin::of_entry(entry)), "{}", entry.id));
    assert!(origins.contains(&Origin::typed(include_str!("../corpus/typed.mdp"))));
    for (declared, default, widget) in Settings::default().list().into_iter().chain(View::default().list()) {
        let values: Vec<&String> =
            used.iter().filter(|(key, _)| key == declared.key).map(|(_, value)| value).collect();
        assert!(values.iter().any(|value| **value != default), "no case changes `{}`", declared.key);
        if let Widget::Choice { choices } = widget {
            choices.iter().for_each(|choice| {
                assert!(values.contains(&choice), "no case has {}={choice}", declared.key)
            });
        }
    }
}
