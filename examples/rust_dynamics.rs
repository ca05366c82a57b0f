//! Solves a model whose dynamics are Rust code: `cargo run --release --example rust_dynamics`.

use longrun::model::{Batch, Draw, Dynamics, Family};
use longrun::{Experiment, Origin, Verb};

/// A room that cools towards the weather outside, with a heater that costs money.
struct Room {
    draws: Vec<Draw>,
}

impl Dynamics for Room {
    fn draws(&self) -> &[Draw] {
        &self.draws
    }

    fn step(&self, batch: &mut Batch) {
        // Inputs are the states and then the actions. Outputs are the next states, the cost and the reports.
        batch.map_lanes(|inputs, draws, outputs| {
            let (temperature, heat, outside) = (inputs[0], inputs[1], 8.0 + 3.0 * draws[0]);
            outputs[0] = temperature + 0.15 * (outside - temperature) + heat;
            outputs[1] = (temperature - 20.0).abs() + 0.5 * heat;
            outputs[2] = heat;
        });
    }
}

fn main() -> longrun::Result<()> {
    let variables =
        Origin::typed("state temperature in [10, 26] bins 16 clamped \n action heat in {0, 1.5, 3}");
    let room = Room { draws: vec![Draw::new(Family::Normal, &[])?] };
    let report = Experiment::new(Verb::Solve, variables).with_dynamics(room, &["heating"]).run()?;
    print!("{}", report.summary());
    Ok(())
}
