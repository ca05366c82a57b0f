//! The verb `export`.

use crate::experiment::setup;
use crate::quantize::Quantized;
use crate::solve::FiniteModel;
use crate::{Experiment, Result};

pub async fn finite_model(experiment: Experiment) -> Result<FiniteModel> {
    let problem = setup::problem(&experiment).await?;
    let weights = setup::weights(&experiment, &problem).await?;
    Ok(Quantized::new(&problem, &weights).await?.finite)
}
