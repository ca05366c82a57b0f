//! Certificates against closed forms, reference values and grading, and the interval arithmetic under them.

use longrun::grid::{Policy, Problem};
use longrun::model::{Interval, Model, enclose};
use longrun::theory::{Certificate, Refusal};
use longrun::truth::{Effort, Optimum, Performance};
use longrun::work::finish;
use longrun::{Experiment, Verb, experiment::Origin};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

fn problem(text: &str) -> Problem {
    finish(longrun::experiment::setup::problem(&Experiment::new(Verb::Solve, Origin::typed(text))))
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The certificate of the policy that always takes the first action.
fn certify(text: &str) -> Certificate {
    let problem = problem(text);
    finish(Certificate::of(&problem, &Policy::from_iter(vec![0; problem.states.count()]), Effort(0)))
}

#[track_caller]
fn assert_holds(text: &str, truth: f64, width: f64) {
    let certificate = certify(text);
    let [low, high] = certificate.interval().unwrap_or_else(|| panic!("{certificate:?}\n{text}"));
    assert!(low <= truth && truth <= high && high - low <= width, "{truth} against [{low}, {high}]\n{text}");
}

fn run(link: &str) -> serde_json::Value {
    Experiment::from_link(link).unwrap().run().unwrap().to_json()
}

fn ends(json: &serde_json::Value) -> [f64; 2] {
    [0, 1].map(|end| json["certificate"][end].as_f64().unwrap())
}

#[test]
fn the_case_study_is_certified_to_a_hundredth() {
    let [low, high] = ends(&run("#verb=solve&model=case-study&bins=20&levels=5&certify=1&no-grade=1"));
    assert!(low <= 0.3049415 && 0.3058565 <= high && high - low <= 0.01, "[{low}, {high}]");
}

#[test]
fn a_learned_policy_is_certified() {
    let json = run("#verb=learn&model=case-study&bins=4&levels=3&steps=20000&certify=1&effort=1");
    let ([low, high], earned) = (ends(&json), json["policy_average"].as_f64().unwrap());
    assert!(
        low <= 0.3256268 && low > 0.32 && earned <= high && high < earned + 0.005,
        "{earned}, [{low}, {high}]"
    );
}

#[test]
fn finite_models_are_certified_to_rounding_in_their_own_sign() {
    for (model, optimum, digits) in
        [("forest", 3.24, 1e-12), ("access-control", 2.747642, 1e-6), ("inventory", 35.0216, 1e-4)]
    {
        let [low, high] = ends(&run(&format!("#verb=solve&model={model}&certify=1&no-grade=1")));
        assert!(
            low <= high && high - low < 1e-8 && (low - optimum).abs() < digits,
            "{model}: [{low}, {high}]"
        );
    }
}

#[test]
fn every_law_has_its_mean_inside_unbounded_tails_and_all() {
    for (cost, mean, width) in [
        ("uniform(1, 3)", 2.0, 0.01),
        ("normal(1, 2)^2", 5.0, 0.1),
        ("lognormal(0, 1)", libm::exp(0.5), 0.05),
        ("exponential(rate = 2)^3", 0.75, 0.05),
        ("gamma(2.5, scale = 2)", 5.0, 0.05),
        ("gamma(0.3, scale = 1)", 0.3, 0.02),
        ("gamma(400, rate = 100)", 4.0, 0.02),
        ("beta(2, 5)", 2.0 / 7.0, 0.01),
        ("beta(0.5, 0.5)^2", 0.375, 0.01),
        ("binomial(20, 0.25)^2", 28.75, 1e-8),
        ("poisson(3)^2", 12.0, 1e-8),
        ("poisson(500)", 500.0, 1e-4),
        ("geometric(0.25)", 3.0, 1e-8),
        ("categorical(0.5, 0.25, 0.25)", 0.75, 1e-12),
        ("choice(1, 2, 6)", 3.0, 1e-12),
        ("poisson(uniform(0, 2))", 1.0, 0.2),
        ("(normal(0, 1) > 1)", 0.15865525393145707, 0.01),
    ] {
        assert_holds(&format!("state s in {{0}}\nnext s = 0\ncost = {cost}"), mean, width);
    }
}

#[test]
fn probabilities_that_vary_within_a_bin_are_enclosed() {
    let fresh = "state x in [0, 1]\nnext x = uniform(0, 1)\n";
    assert_holds(&format!("{fresh}cost = 1000 + bernoulli(x^2)"), 1000.0 + 1.0 / 3.0, 0.05);
    assert_holds(&format!("{fresh}cost = poisson(2*x)"), 1.0, 0.1);
    assert_holds(&format!("{fresh}reward = binomial(floor(3*x), 0.5)"), 0.5, 0.05);
}

#[test]
fn what_sampling_would_miss_is_found() {
    // A spike a millionth wide, at the point where the state ends up.
    let text = "state x in [0, 1]\nnext x = 0.123456\ncost = 5*(abs(x - 0.123456) < 1e-6)";
    let [low, high] = certify(text).interval().unwrap();
    assert!(low <= 5.0 && 5.0 <= high);
    // Two traps: the certificate is for every start.
    let [low, high] = certify("state x in [0, 1]\nnext x = (x > 0.5)\ncost = x").interval().unwrap();
    assert!((-0.01..=0.0).contains(&low) && (1.0..1.01).contains(&high), "[{low}, {high}]");
    // Clamping leaves an atom at the end.
    assert_holds("state x in [0, 1] clamped\nnext x = uniform(0, 2)\ncost = x", 0.75, 0.02);
}

#[test]
fn a_chain_that_barely_mixes_is_certified_within_the_effort() {
    let problem = problem(
        "state m in 0..1 \n state x in [0, 1] \n cost = 2*m*x \n next x = (x + uniform(0, 1))/2
        next m = if bernoulli(1e-7) then 1 - m else m",
    );
    let (policy, effort) = (Policy::from_iter(vec![0; problem.states.count()]), Effort(0));
    let proving = longrun::work::within(8 * effort.limits().work, Certificate::of(&problem, &policy, effort));
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let [low, high] = alone.install(|| finish(proving)).unwrap().0.interval().unwrap();
    assert!(low <= 0.5 && 0.5 <= high, "[{low}, {high}]");
}

#[test]
fn a_state_just_past_an_edge_takes_the_action_that_a_run_would() {
    for (offset, cost) in [("1e-11", 0.0), ("1e-8", 1.0)] {
        let problem = problem(&format!(
            "state x in [0, 1] bins 2\naction u in 0..1\ncost = u\nnext x = 0.5 + {offset}"
        ));
        let [_, high] =
            finish(Certificate::of(&problem, &Policy::from_iter([0, 1]), Effort(0))).interval().unwrap();
        assert!(cost <= high && high < cost + 1e-6, "{offset}: {high}");
    }
}

#[test]
fn estimates_are_brought_inside_the_proof() {
    // The proof is tighter than grading on this model.
    let json = run("#verb=solve&model=hidden-wear&certify=1");
    let [low, high] = ends(&json);
    let is_inside = |key: &&str| (low..=high).contains(&json[key].as_f64().unwrap());
    assert!(["optimal_average", "policy_average"].iter().all(is_inside));
}

#[test]
fn a_refusal_names_its_cause() {
    let fresh = "state x in [0, 1]\nnext x = uniform(0, 1)\n";
    let refusal = |cost: &str| certify(&format!("{fresh}cost = {cost}"));
    assert!(
        matches!(refusal("1/sqrt(x)"), Certificate::Refused(Refusal::UnboundedCost(near)) if near[0] < 0.01)
    );
    assert_eq!(refusal("gamma(1 + x, scale = 1)"), Certificate::Refused(Refusal::VaryingShape));
    assert_eq!(refusal("poisson(1e6)"), Certificate::Refused(Refusal::TooManyOutcomesOfADraw(5000)));
    let experiment = Experiment::new(Verb::Solve, Origin::typed(&format!("{fresh}cost = 1/sqrt(x)")));
    let report = experiment
        .with("certify", "1")
        .unwrap()
        .with("no-grade", "1")
        .unwrap()
        .with("effort", "1")
        .unwrap()
        .run()
        .unwrap();
    assert!(report.to_json()["certificate"].is_null() && report.notes()[0].contains("cannot be certified"));
}

fn generated_model(random: &mut Random) -> String {
    let mut pick = |options: &[&str]| {
        let mut text = options[random.random_range(0..options.len())].to_owned();
        while text.contains('#') {
            text = text.replacen('#', &format!("{:.2}", random.random_range(0.1..0.9)), 1);
        }
        text
    };
    let drift = pick(&[
        "#*x + #*u",
        "x*(1 - x) + #*u",
        "sin(5*x*#)^2 - #*u",
        "if x > # then # - u/2 else x + u",
        "sqrt(x)*# + u*x",
        "mod(x + # + u/3, 1)",
    ]);
    let noise = pick(&[
        "uniform(-#, #)",
        "normal(0, #/3)",
        "exponential(mean = #/4)",
        "choice(-#, 0, #)/2",
        "x*uniform(-1, #)",
        "poisson(#)/5",
        "#*bernoulli(#*x)",
        "0",
    ]);
    let payoff = pick(&[
        "(x - #)^2 + #*u",
        "abs(x - #) + #*u^2",
        "#*(x > #) - u*x",
        "exp(-x/#) + log(1 + u)",
        "floor(2.9*x)*# + tanh(u - x)",
        "min(x, #) - cos(4*u*x)",
    ]);
    let (objective, allow) =
        (pick(&["cost", "reward"]), pick(&["", "", "allow u <= x + #/2", "allow u > 0 or x > #"]));
    format!(
        "state x in [0, 1] bins {} clamped\naction u in [0, 1] levels 3\n{allow}\n{objective} = {payoff}\n\
         next x = if bernoulli(0.1 + {}/3) then uniform(0, 1) else ({drift}) + {noise}",
        pick(&["1", "2", "3", "7"]),
        pick(&["#"])
    )
}

/// Each end is checked against grading, which shares no arithmetic with it: it must never miss, and must
/// nearly always be near.
#[test]
fn no_certificate_of_a_generated_model_misses() {
    let mut loose = 0;
    for seed in 0..24 {
        let random = &mut Random::seed_from_u64(seed);
        let text = generated_model(random);
        let problem = problem(&text);
        let cells = 0..problem.states.count();
        let policy: Policy = cells.map(|cell| problem.random_offered(cell, random.random())).collect();
        let ends = finish(Certificate::of(&problem, &policy, Effort(0))).interval().expect(&text);
        let earned = finish(Performance::of(
            &longrun::simulate::System::under_table(&problem, &policy).unwrap(),
            Effort(0),
            1,
            None,
            &|_| (),
        ))
        .unwrap()
        .averages
        .payoff;
        let best = finish(Optimum::of(&problem, Effort(0), &|_| ())).unwrap().0.unwrap().average;
        let cost = |average: f64| problem.model.objective.signed(average);
        let [a, b] = ends.map(cost);
        let margins =
            [(cost(best.value) - a.min(b), best.error), (a.max(b) - cost(earned.value), earned.error)];
        for (margin, error) in margins {
            assert!(margin >= -error, "seed {seed}: {ends:?}, {best:?}, {earned:?}\n{text}");
            loose += u32::from(margin > 0.1);
        }
    }
    assert!(loose <= 2, "{loose} ends are loose");
}

#[test]
fn scalar_vector_and_interval_evaluators_agree() {
    let formulas = [
        "x + y",
        "x - y",
        "-x*y",
        "x*x",
        "x/y",
        "abs(x)",
        "sqrt(x)",
        "cbrt(x)",
        "exp(40*x*y)",
        "log(x)",
        "log2(x)",
        "sin(3*x)",
        "cos(x*y)",
        "tanh(x)",
        "floor(x)",
        "ceil(x)",
        "round(x)",
        "mod(x, y)",
        "sign(x)",
        "x^y",
        "x^5",
        "x^-2",
        "x^floor(y)",
        "2^x",
        "min(x, y)",
        "max(x, 1/y)",
        "clamp(x, -1, y)",
        "x == y",
        "x != y",
        "x < y",
        "x <= y",
        "if x > 0 then log(x) else y",
        "x > 0 and not y > 1",
        "table[floor(x)]",
        "uniform(x, y)",
        "normal(x, y)",
        "exp(-1/abs(x))",
    ];
    let random = &mut Random::seed_from_u64(1);
    for formula in formulas {
        let text = format!(
            "param table = [3, -1, 4]\nstate x in [-4, 4]\nstate y in [-4, 4]\nnext x = 0\nnext y = 0\ncost = {formula}"
        );
        let model = Model::parse(&text).unwrap();
        let (tape, mut defined) = (model.tapes().unwrap().0, 0);
        let (shape, mut batch) = (tape.shape(), tape.batch(1));
        let (given, cost, columns) =
            (shape.output(0), shape.output(2), shape.output(shape.outputs) + shape.scratch);
        for _ in 0..400 {
            let mut exact: Vec<Interval> =
                batch.lane(0, 0..columns).into_iter().map(Interval::from).collect();
            let mut boxes = exact.clone();
            for (column, values) in boxes.iter_mut().enumerate().take(given) {
                // Ends on whole and half numbers are where operations change their behaviour.
                let (low, high) = if column < shape.inputs { (-4.0, 4.0) } else { (0.0, 1.0) };
                let mut end = || {
                    let value: f64 = random.random_range(low..high);
                    if random.random() { (2.0 * value).round() / 2.0 } else { value }
                };
                *values = Interval::from(end()).hull(end().into());
                for (lane, value) in batch.column_mut(column).iter_mut().enumerate() {
                    let inside = values.low + (values.high - values.low) * random.random::<f64>();
                    *value =
                        [values.low, values.high, inside.min(values.high)][(lane >> (2 * column) & 3).min(2)];
                }
            }
            tape.step(&mut batch);
            enclose(tape.program(), tape.tables(), &mut boxes);
            for lane in 0..batch.lanes() {
                let mut scalars = batch.lane(lane, 0..columns);
                for step in tape.program() {
                    scalars[step.result] = step.op.apply(step.operands.map(|at| scalars[at]), tape.tables());
                }
                let (scalar, vector) = (scalars[cost], batch.column(cost)[lane]);
                assert!(
                    scalar == vector || (scalar.is_nan() && vector.is_nan()),
                    "{formula}: {scalar} and {vector}"
                );
                if scalar.is_finite() {
                    (0..given).for_each(|column| exact[column] = scalars[column].into());
                    enclose(tape.program(), tape.tables(), &mut exact);
                    let (point, whole) = (exact[cost], boxes[cost]);
                    assert!(
                        point.contains(scalar) && whole.contains(scalar),
                        "{formula}: {scalar}, {point:?}, {whole:?}"
                    );
                    let is_regular = scalars[..2].iter().all(|value| (2.0 * value).fract() != 0.0);
                    assert!(
                        !is_regular || point.high - point.low <= 1e-9 * (1.0 + scalar.abs()),
                        "{formula}: {point:?}"
                    );
                    defined += 1;
                }
            }
        }
        assert!(defined > 1000, "{formula}");
    }
}

#[test]
fn rounding_is_outwards_of_the_exact_result() {
    let random = &mut Random::seed_from_u64(2);
    for _ in 0..100_000 {
        let [a, b] = [(); 2]
            .map(|()| (random.random::<i64>() >> random.random_range(11..62)) << random.random_range(0..9));
        let ([x, y], [a, b]) = ([a, b].map(|whole| Interval::from(whole as f64)), [a, b].map(i128::from));
        for (exact, enclosure) in [(a + b, x + y), (a - b, x - y), (a * b, x * y)] {
            assert!(
                enclosure.low.ceil() as i128 <= exact && exact <= enclosure.high.floor() as i128,
                "{a}, {b}"
            );
            assert!(enclosure.is_point() || exact.abs() > 1 << 50, "{a}, {b}");
        }
    }
    let third = Interval::ONE / 3.0.into();
    assert!(third.low < 1.0 / 3.0 && third.high > 1.0 / 3.0 && (Interval::from(6.0) / 3.0.into()).is_point());
    assert!(!Interval::from(2.0).sqrt().is_point() && Interval::from(9.0).sqrt() == 3.0.into());
}
