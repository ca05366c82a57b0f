//! Where policies come from, and the rules that they must keep.

use std::sync::Arc;

use super::*;

fn with_table(model: &str, settings: &str, table: &str) -> Result<Value> {
    let table = table.to_owned();
    let experiment = experiment(model, &format!("policy=table.csv steps=1e4 {settings}"));
    let report =
        experiment.attach(Arc::new(move || Ok(Box::new(std::io::Cursor::new(table.clone()))))).run()?;
    Ok(report.to_json())
}

#[test]
fn a_policy_keeps_to_what_it_may_see_and_do() {
    let model = |lines: &str| {
        attempt(&format!("state x in 0..\naction u in 0..1\nnext x = x + 1\ncost = u\n{lines}"), "steps=100")
    };
    assert_refused(model("observe y in 0..1 = x > 3\npolicy u = x > 3"), "cannot read the state `x`");
    assert_refused(model("policy u = x"), "`policy u` is 2, which is not in 0..1, at x = 2");
    assert_refused(model("observe y in 0..1 = x\npolicy u = y > 0"), "`observe y` is 2");
    assert_refused(model("policy u = 1\nallow u == 0 or x < 5"), "not allowed, at x = 5, u = 1");
    assert_refused(model(""), "a policy must be a formula");
    assert_refused(attempt("stay-or-switch", "policy=swich"), "did you mean `switch`?");
    let rare = "state x in 0..1\naction u in 0..1\npolicy u = 1\nallow u <= 1 - x\nnext x = bernoulli(1e-12)\ncost = u";
    assert_refused(attempt(rare, "steps=100"), "not allowed, at x = 1");
}

#[test]
fn the_table_that_solve_writes_is_read_back() {
    for (model, bins) in [("case-study", "8"), ("machine-replacement", ""), ("inventory", "")] {
        let solved = experiment(model, &format!("verb=solve bins={bins}")).run().unwrap();
        let (found, solved) = (with_table(model, "", &solved.to_csv()).unwrap(), solved.to_json());
        assert_near(&found["policy_average"], number(&solved["policy_average"]), 1e-9);
        assert_near(&found["regret"], number(&solved["regret"]), 1e-5);
    }
}

#[test]
fn a_typed_table_is_graded_against_the_optimum() {
    for table in [
        "x_low,x_high,u\n0.8,1,0\n0,0.8,1",
        "bin,action\n1,1\n2,1\n3,1\n4,1\n5,0",
        "Homework 3\nX;U\n0,1;1\n0,3;1\n0,5;1\n0,7;1\n0,9;0",
    ] {
        let found = with_table("case-study", "levels=3", table).unwrap();
        assert_near(&found["policy_average"], 0.3421269, 1e-6);
        assert_near(&found["regret"], 0.3421269 - 0.3256268, 1e-5);
        assert_near(&found["average"], 0.3421269, 0.003);
    }
    let found = with_table("stay-or-switch", "", "state,action\n0,1\n1,1").unwrap();
    assert_near(&found["regret"], 0.5, 1e-12);
}

#[test]
fn a_faulty_table_is_refused_with_its_cause() {
    for (table, cause) in [
        ("x_low,x_high,u\n0,0.5,1", "no row gives the action at x = 0.75"),
        ("x_low,x_high,u\n0,0.6,1\n0.4,1,0", "rows 2 and 3 give different actions"),
        ("x,u\n0,1\n0.5,0", "may be the middles or the ends"),
        ("bin,u\n1,1\n3,0", "none left out"),
        ("x,u\n0.5,2", "row 2"),
        ("y,u\n0.5,1", "no column for the state `x`"),
        ("x,u", "no rows"),
    ] {
        assert_refused(with_table("case-study", "", table), cause);
    }
}
