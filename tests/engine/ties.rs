//! Policies where the average does not decide, and tables where it depends on the start.

use serde_json::json;

use super::*;

const PRIZE: &str =
    "state s in 0..1\naction a in {stay, go}\nreward = s == 0 and a == go\nnext s = s or a == go";
/// Reaching the corner earns 1, and ends all moves.
const GRIDWORLD: &str = "state x in 0..3\nstate y in 0..3\naction a in {up, down, left, right}
let done = x == 3 and y == 0
let nx = if done then x else clamp(x + (a == right) - (a == left), 0, 3)
let ny = if done then y else clamp(y + (a == up) - (a == down), 0, 3)
reward = not done and nx == 3 and ny == 0\nnext x = nx\nnext y = ny";
const GAMBLER: &str = "state s in 0..100\naction stake in 0..50\nallow stake <= min(s, 100 - s)\nstart s = 25
reward = s == 100\nnext s = if bernoulli(0.4) then s + stake else s - stake";

#[test]
fn a_single_prize_is_collected_and_the_remaining_tie_is_marked() {
    for method in ["", "method=value-iteration", "method=policy-iteration"] {
        let report = experiment(Verb::Solve, PRIZE, method).run().unwrap();
        let json = report.to_json();
        assert_eq!(numbers(&json["policy"]), [1.0, 0.0]);
        assert_eq!(json["ties"], json!([[], [1.0]]));
        assert_near(&json["relative_values"][0], 1.0, 1e-9);
        assert!(report.summary().contains("tied_with"));
        assert!(report.to_csv().lines().nth(2).unwrap().starts_with("1,stay,0,go,"), "{}", report.to_csv());
    }
    assert!(!experiment(Verb::Solve, "forest", "").run().unwrap().summary().contains("tied_with"));
}

#[test]
fn a_gridworld_takes_the_shortest_ways() {
    let experiment = experiment(Verb::Solve, GRIDWORLD, "");
    let report = experiment.run().unwrap();
    let json = report.to_json();
    for (cell, action) in numbers(&json["policy"]).into_iter().enumerate() {
        let (x, y) = (cell / 4, cell % 4);
        let towards = [(1.0, y > 0), (3.0, x < 3)].into_iter().filter(|(_, is_nearer)| *is_nearer);
        let towards: Vec<f64> = towards.map(|(action, _)| action).collect();
        let expected = if towards.is_empty() { vec![0.0, 1.0, 2.0, 3.0] } else { towards };
        assert_eq!([vec![action], numbers(&json["ties"][cell])].concat(), expected, "x = {x}, y = {y}");
    }
    let svg = longrun::figure::plot(&experiment, &report, &["policy"]).unwrap();
    assert!(svg.contains("In 10 of 16 states") && svg.contains("tied"));
}

#[test]
fn a_note_says_when_no_choice_matters() {
    // Every step costs 1, the restart too, so reaching the end gains nothing.
    let restarting =
        "state x in 0..3\naction a in {stay, go}\ncost = 1\nnext x = if x == 3 then 0 else x + (a == go)";
    let has_note = |text: &str| solve(text, "")["notes"].to_string().contains("All actions tie");
    assert!(has_note(restarting));
    assert!(!has_note(&restarting.replace("cost = 1", "cost = x < 3")) && !has_note(PRIZE));
}

#[test]
fn a_slippery_gridworld_does_not_wait_for_luck_to_reach_the_prize() {
    // Even moving away reaches the corner in the end, so every policy has the same average and bias.
    for last in [9, 13, 19] {
        let text = format!(
            "state x in 0..{last}\nstate y in 0..{last}\naction a in 0..3
let done = x == {last} and y == {last}
let way = if bernoulli(0.2) then choice(0, 1, 2, 3) else a
let nx = if done then x else clamp(x + (way == 3) - (way == 2), 0, {last})
let ny = if done then y else clamp(y + (way == 0) - (way == 1), 0, {last})
reward = not done and nx == {last} and ny == {last}\nnext x = nx\nnext y = ny"
        );
        let json = solve(&text, "no-grade=1");
        assert!(
            numbers(&json["policy"]).iter().all(|action| [0.0, 3.0].contains(action)),
            "{}",
            json["policy"]
        );
        assert_near(&json["relative_values"][0], 1.0, 1e-9);
        assert_eq!(numbers(&json["ties"][0]), [3.0]);
    }
}

#[test]
fn the_gamblers_table_agrees_with_the_policy() {
    let csv = experiment(Verb::Solve, GAMBLER, "").run().unwrap().to_csv();
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let value = |row: &[&str], quantity: &str, stake: &str| {
        let column = rows[0].iter().position(|name| *name == format!("{quantity}(stake={stake})"));
        row[column.unwrap()].parse::<f64>().ok()
    };
    assert_eq!(rows.len(), 102);
    for (row, quantity) in rows[1..].iter().flat_map(|row| [(row, "Q"), (row, "average")]) {
        let best = (0..=50).filter_map(|stake| value(row, quantity, &stake.to_string())).reduce(f64::max);
        assert_eq!(value(row, quantity, row[1]), best, "{quantity} at {}", row[0]);
    }
    // Bold play wins with chance 0.16, 0.4 and 0.64 from 25, 50 and 75. A stake of 1 at 50 does worse.
    for (capital, stake, chance) in [(25, "25", 0.16), (50, "50", 0.4), (75, "25", 0.64)] {
        assert_eq!(rows[capital + 1][1], stake);
        assert!((value(&rows[capital + 1], "average", stake).unwrap() - chance).abs() < 1e-12);
    }
    assert!(value(&rows[51], "Q", "1").is_none() && value(&rows[51], "average", "1").unwrap() < 0.399);
}
