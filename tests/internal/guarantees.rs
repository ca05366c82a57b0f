//! The convergence test and the evaluator with resets hold at least as often as they say.

use longrun::experiment::results::Body;

use super::*;

/// Falls into one of two classes after a while: a sticky coin with average 1/2, or a constant 1/4.
const FORK: &str = "state x in 0..3
next x = if x == 0 then (if bernoulli(0.1) then (if bernoulli(0.6) then 1 else 3) else 0)
         else if x == 3 then 3 else if bernoulli(0.3) then 3 - x else x
cost = if x == 3 then 0.25 else x == 2";
/// Minorized, with a mean of 1/2.
const STICKY: &str =
    "state x in [0, 1]\nstart x = 1\nnext x = if bernoulli(0.5) then uniform(0, 1) else x\ncost = x
assume minorization = 0.5";

#[test]
fn the_test_holds_at_all_times_after_it_fires() {
    for (model, limits) in [(FORK, &[0.5, 0.25][..]), (STICKY, &[0.5])] {
        let (trials, mut held) = (trials(100), 0);
        for seed in 1..=trials {
            let settings = format!("accuracy=0.1 confidence=0.8 steps=2e4 replicas=1 seed={seed}");
            let Body::Evaluated(found) = experiment(Verb::Evaluate, model, &settings).run().unwrap().body
            else {
                panic!()
            };
            let (trace, guarantee) =
                (&found.policies[0].trace, found.policies[0].guarantee.clone().unwrap().unwrap());
            let (fires_at, ended) = (guarantee.fires_at.unwrap(), trace.path.last().unwrap()[0]);
            assert!(fires_at < 1e4);
            let limit = limits[usize::from(ended == 3.0)];
            let mut later = trace.times.iter().zip(&trace.averages).filter(|(time, _)| **time >= fires_at);
            let stays = later.all(|(_, averages)| (averages[0] - limit).abs() <= 0.1);
            held += u32::from(stays && (trace.finals[0] - limit).abs() <= guarantee.within.unwrap());
        }
        println!("the test held in {held} of {trials} trials");
        assert!(f64::from(held) >= 0.8 * f64::from(trials));
    }
}

#[test]
fn the_test_is_hoeffdings_bound_on_coin_tosses() {
    let coin = "state x in 0..0\nnext x = 0\ncost = bernoulli(0.5)";
    let guarantee = &run(Verb::Evaluate, coin, "steps=1e4 accuracy=0.01")["guarantee"];
    assert_near(&guarantee["within"], (libm::log(40.0) / 2e4).sqrt(), 1e-12);
    assert_near(&guarantee["fires_at"], (libm::log(40.0) / 2e-4).ceil(), 0.0);
}

#[test]
fn resets_find_the_expected_average() {
    let cases = [("stay-or-switch", "policy=stay", 0.5), (FORK, "", 0.4), (STICKY, "", 0.5)];
    for (model, settings, exact) in cases {
        let trials = trials(50);
        let holds = |seed: &u32| {
            let found = run(
                Verb::Evaluate,
                model,
                &format!("{settings} accuracy=0.1 confidence=0.9 steps=1 seed={seed}"),
            );
            (number(&found["guarantee"]["resets"]["average"]) - exact).abs() <= 0.1
        };
        let held = (1..=trials).filter(holds).count();
        println!("resets held in {held} of {trials} trials");
        assert!(held as f64 >= 0.9 * f64::from(trials));
    }
    // γ = 0.95, and limits range over 1.
    let found = run(Verb::Evaluate, "stay-or-switch", "accuracy=0.1 confidence=0.9 steps=1");
    assert_near(
        &found["guarantee"]["resets"]["runs"],
        (libm::log(2.0 / 0.05) / (2.0 * 0.05 * 0.05)).ceil(),
        0.0,
    );
}

#[test]
fn nothing_is_guaranteed_without_a_sound_test() {
    let remembering = format!("{STICKY}\nmemory m in 0..1\nnext m = m");
    for (model, why) in [
        ("infinite-queue", "no finite chain"),
        ("inventory", "no bound"),
        ("state x in 0..1\nnext x = 1 - x\ncost = normal(x, 1)", "no bound"),
        ("state x in [0, 1]\nnext x = uniform(0, 1)\ncost = 1/x\nassume minorization = 1", "no bound"),
        (
            "state x in [0, 1]\nstart x = uniform(0, 1)\nnext x = x\ncost = x\nassume minorization = 0.5",
            "contradict",
        ),
        (&remembering, "memory"),
    ] {
        let found = run(Verb::Evaluate, model, "accuracy=0.1 steps=1e4");
        assert!(
            found["guarantee"].is_null() && found["notes"].to_string().contains(why),
            "{}",
            found["notes"]
        );
    }
    let waiting =
        "state x in 0..2\nnext x = if x == 0 and bernoulli(1e-9) then choice(1, 2) else x\ncost = x";
    assert!(run(Verb::Evaluate, waiting, "steps=1e4")["guarantee"]["within"].is_null());
    assert!(
        run(Verb::Evaluate, "tiger", "accuracy=1e-6 steps=1")["guarantee"]["resets"]["average"].is_null()
    );
}
