//! The two things whose continuity the paper assumes.

use serde::{Deserialize, Serialize};

/// Something of the cost, such as K_c, and the same of the transition kernel, such as K_T.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CostAndKernel<T> {
    pub cost: T,
    pub kernel: T,
}

impl<T> CostAndKernel<T> {
    pub fn both(&self, is_so: impl Fn(&T) -> bool) -> bool {
        is_so(&self.cost) && is_so(&self.kernel)
    }
}
