//! The words of the model language, each with its form and one line of help.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Statement,
    Keyword,
    Constant,
    Function,
    Distribution,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Word {
    pub name: &'static str,
    pub role: Role,
    /// How it is written. Calls are checked against this.
    pub form: &'static str,
    pub help: &'static str,
}

const fn word(role: Role, name: &'static str, form: &'static str, help: &'static str) -> Word {
    Word { name, role, form, help }
}

use Role::{Constant, Distribution, Function, Keyword, Statement};

#[rustfmt::skip]
pub const VOCABULARY: &[Word] = &[
    word(Statement, "title", "title \"…\"", "Shown above the figures."),
    word(Statement, "param", "param k = 2 in [0, 5]", "A constant or a table. With a range it gets a slider."),
    word(Statement, "state", "state x in [0, 1] bins 10", "Part of the state."),
    word(Statement, "action", "action u in [-1, 1] levels 5", "Part of the action."),
    word(Statement, "let", "let d = …", "A named value. A draw named this way is one draw wherever it is used."),
    word(Statement, "cost", "cost = …", "What a step costs. Its long-run average is minimised."),
    word(Statement, "reward", "reward = …", "What a step earns. Its long-run average is maximised."),
    word(Statement, "next", "next x = …", "The value of a state or memory after this step."),
    word(Statement, "allow", "allow u <= x", "Which actions are available in a state."),
    word(Statement, "start", "start x = …", "Where a run begins. May be random."),
    word(Statement, "report", "report name = …", "Another quantity whose long-run average is wanted."),
    word(Statement, "policy", "policy name: u = …", "A policy to evaluate."),
    word(Statement, "explore", "explore u = …", "How learners choose actions. Default: uniformly."),
    word(Statement, "observe", "observe y in 0..1 = …", "What policies see in place of the state."),
    word(Statement, "memory", "memory m in 0..3", "A policy's own state."),
    word(Statement, "assume", "assume minorization = …", "A constant that you vouch for, used by the bounds."),
    word(Keyword, "in", "in [0, 1]", "A domain: [a, b] real, a..b integers, {a, b} a set or labels."),
    word(Keyword, "bins", "bins 20", "How many equal bins a real state is cut into."),
    word(Keyword, "levels", "levels 5", "How many evenly spaced values a real action takes."),
    word(Keyword, "clamped", "clamped", "A next value outside the domain moves to the nearest end."),
    word(Keyword, "if", "if … then … else …", "Chooses a value. The other side is ignored."),
    word(Keyword, "then", "if … then … else …", "The value when the condition holds."),
    word(Keyword, "else", "if … then … else …", "The value when the condition fails."),
    word(Keyword, "and", "a and b", "1 if both are non-zero, else 0."),
    word(Keyword, "or", "a or b", "1 if either is non-zero, else 0."),
    word(Keyword, "not", "not a", "1 if zero, else 0."),
    word(Constant, "pi", "pi", "3.14159…"),
    word(Function, "min", "min(a, b, …)", "The least."),
    word(Function, "max", "max(a, b, …)", "The greatest."),
    word(Function, "clamp", "clamp(x, low, high)", "x, or the nearer end if it is outside."),
    word(Function, "abs", "abs(x)", "The absolute value."),
    word(Function, "sqrt", "sqrt(x)", "The square root."),
    word(Function, "cbrt", "cbrt(x)", "The cube root."),
    word(Function, "exp", "exp(x)", "e to the power x."),
    word(Function, "log", "log(x)", "The natural logarithm."),
    word(Function, "log2", "log2(x)", "The logarithm to base 2."),
    word(Function, "sin", "sin(x)", "The sine of x radians."),
    word(Function, "cos", "cos(x)", "The cosine of x radians."),
    word(Function, "tanh", "tanh(x)", "The hyperbolic tangent."),
    word(Function, "floor", "floor(x)", "The greatest integer not above x."),
    word(Function, "ceil", "ceil(x)", "The least integer not below x."),
    word(Function, "round", "round(x)", "The nearest integer; halves go away from zero."),
    word(Function, "mod", "mod(a, b)", "The remainder of a / b, with the sign of b."),
    word(Function, "sign", "sign(x)", "-1, 0 or 1."),
    word(Distribution, "uniform", "uniform(a, b)", "A real number between a and b."),
    word(Distribution, "normal", "normal(mean, sd)", "Normal, with standard deviation sd."),
    word(Distribution, "lognormal", "lognormal(mu, sigma)", "exp(normal(mu, sigma))."),
    word(Distribution, "exponential", "exponential(mean = m)", "Exponential. Name either its mean or its rate."),
    word(Distribution, "gamma", "gamma(shape, scale = s)", "Gamma. Name either its scale or its rate."),
    word(Distribution, "beta", "beta(a, b)", "Beta, between 0 and 1."),
    word(Distribution, "bernoulli", "bernoulli(p)", "1 with probability p, else 0."),
    word(Distribution, "binomial", "binomial(n, p)", "Successes in n trials."),
    word(Distribution, "poisson", "poisson(mean)", "A Poisson count."),
    word(Distribution, "geometric", "geometric(p)", "Failures before the first success."),
    word(Distribution, "choice", "choice(a, b, …)", "One of the values, all equally likely."),
    word(Distribution, "categorical", "categorical(p, q, …)", "An index from 0, by a list or table row of probabilities."),
];

/// The function or distribution of this name.
pub fn callable(name: &str) -> Option<&'static Word> {
    VOCABULARY.iter().find(|word| word.name == name && matches!(word.role, Function | Distribution))
}

/// What `assume` can state, and the largest value each may have.
pub const ASSUMPTIONS: [(&str, f64); 5] = [
    ("cost_lipschitz", f64::INFINITY),
    ("kernel_lipschitz", f64::INFINITY),
    ("action_cost_lipschitz", f64::INFINITY),
    ("action_kernel_lipschitz", f64::INFINITY),
    ("minorization", 1.0),
];
