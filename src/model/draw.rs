//! The random inputs of a step, and which outputs they affect.

use super::law::{Family, Law};
use crate::Result;

/// The outputs that a value affects, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Influence {
    /// Those that change with it while all draws stay fixed.
    pub direct: u64,
    /// Those of them that may not be affine in it.
    pub nonlinear: u64,
    /// Those whose distribution depends on it, through the law of a draw too.
    pub total: u64,
}

impl Influence {
    pub const UNKNOWN: Self = Self { direct: u64::MAX, nonlinear: u64::MAX, total: u64::MAX };

    /// Whether the distribution of an output depends on the value.
    pub(crate) fn reaches(self, output: usize) -> bool {
        self.total >> output & 1 == 1
    }
}

#[derive(Clone, Debug)]
pub enum DrawLaw {
    Fixed(Law),
    /// A law whose parameters are in these columns.
    Varying(Family, Vec<usize>),
}

/// A random input. Draws are independent, given the parameters of their laws.
#[derive(Clone, Debug)]
pub struct Draw {
    pub(crate) law: DrawLaw,
    /// A column that is zero where the draw is on an untaken branch.
    pub(crate) guard: Option<usize>,
    pub(crate) influence: Influence,
    /// Whether the law of a later draw depends on it.
    pub(crate) is_parameter: bool,
}

impl Draw {
    /// A draw that always has the same law. It is an error if the parameters do not suit the family.
    ///
    /// ```
    /// use longrun::model::{Draw, Family};
    /// assert!(Draw::new(Family::Categorical, &[0.333333, 0.333333, 0.333333]).is_ok());
    /// assert!(Draw::new(Family::Bernoulli, &[1.2]).is_err());
    /// ```
    pub fn new(family: Family, parameters: &[f64]) -> Result<Self> {
        let law = DrawLaw::Fixed(family.law(parameters)?);
        Ok(Self { law, guard: None, influence: Influence::UNKNOWN, is_parameter: false })
    }

    pub(crate) fn is_discrete(&self) -> bool {
        match &self.law {
            DrawLaw::Fixed(law) => matches!(law, Law::Discrete(_)),
            DrawLaw::Varying(family, _) => family.is_discrete(),
        }
    }
}
