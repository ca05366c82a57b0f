//! The functions and distributions that a formula can call. Each is one entry of [`BUILTINS`].

use super::law::Family;
use super::syntax::Name;
use super::tape::{Graph, Id, Op};
use crate::{Error, Result};

pub struct Builtin {
    pub name: &'static str,
    /// Whether a call draws.
    pub is_random: bool,
    pub parameters: Parameters,
    pub lowering: Lowering,
    pub help: &'static str,
}

/// The arguments that a built-in takes. Any of them may be given by its name, in its own position.
#[derive(Clone, Copy)]
pub enum Parameters {
    Fixed(&'static [&'static str]),
    /// One or more numbers, or one table row in their place. The names are those of the first few.
    Variadic(&'static [&'static str]),
    /// The last argument must be named, as either `scale` or `rate`, since conventions differ.
    ScaleOrRate {
        leading: &'static [&'static str],
        scale: &'static str,
        /// What stands for its value in the signature.
        symbol: &'static str,
    },
}

/// How a call becomes nodes of the graph, given those of its arguments.
#[derive(Clone, Copy)]
pub enum Lowering {
    Apply(Op),
    /// An operation on two numbers, applied from left to right.
    Fold(Op),
    /// A draw whose parameters are the arguments.
    Draw(Family),
    /// Whatever this function builds.
    Expand(fn(&mut Graph, &[Id]) -> Id),
    /// What this function draws, multiplied by the last argument if that is a scale, and else divided by it.
    Scale(fn(&mut Graph, &[Id]) -> Id),
    /// A point between the two arguments, which becomes a Bernoulli draw where it is only compared.
    Uniform,
    /// One of the arguments, at random.
    Choice,
}

use Lowering::{Apply, Choice, Draw, Expand, Fold, Scale, Uniform};
use Parameters::{Fixed, ScaleOrRate, Variadic};

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    function("min", Variadic(&["a", "b"]), Fold(Op::Min), "The least."),
    function("max", Variadic(&["a", "b"]), Fold(Op::Max), "The greatest."),
    function("clamp", Fixed(&["x", "low", "high"]), Apply(Op::Clamp), "x, or the nearer end if it is outside."),
    function("abs", Fixed(&["x"]), Apply(Op::Abs), "The absolute value."),
    function("sqrt", Fixed(&["x"]), Apply(Op::Sqrt), "The square root."),
    function("cbrt", Fixed(&["x"]), Apply(Op::Cbrt), "The cube root."),
    function("exp", Fixed(&["x"]), Apply(Op::Exp), "e to the power x."),
    function("log", Fixed(&["x"]), Apply(Op::Log), "The natural logarithm."),
    function("log2", Fixed(&["x"]), Apply(Op::Log2), "The logarithm to base 2."),
    function("sin", Fixed(&["x"]), Apply(Op::Sin), "The sine of x radians."),
    function("cos", Fixed(&["x"]), Apply(Op::Cos), "The cosine of x radians."),
    function("tanh", Fixed(&["x"]), Apply(Op::Tanh), "The hyperbolic tangent."),
    function("floor", Fixed(&["x"]), Apply(Op::Floor), "The greatest integer not above x."),
    function("ceil", Fixed(&["x"]), Apply(Op::Ceil), "The least integer not below x."),
    function("round", Fixed(&["x"]), Apply(Op::Round), "The nearest integer; halves go away from zero."),
    function("mod", Fixed(&["a", "b"]), Expand(remainder), "The remainder of a / b, with the sign of b."),
    function("sign", Fixed(&["x"]), Expand(sign), "-1, 0 or 1."),
    law("uniform", Fixed(&["a", "b"]), Uniform, "A real number between a and b."),
    law("normal", Fixed(&["mean", "sd"]), Expand(normal), "Normal, with standard deviation sd."),
    law("lognormal", Fixed(&["mu", "sigma"]), Expand(lognormal), "exp(normal(mu, sigma))."),
    law("exponential", ScaleOrRate { leading: &[], scale: "mean", symbol: "m" }, Scale(standard_exponential),
        "Exponential. Name either its mean or its rate."),
    law("gamma", ScaleOrRate { leading: &["shape"], scale: "scale", symbol: "s" }, Scale(standard_gamma),
        "Gamma. Name either its scale or its rate."),
    law("beta", Fixed(&["a", "b"]), Draw(Family::Beta), "Beta, between 0 and 1."),
    law("bernoulli", Fixed(&["p"]), Draw(Family::Bernoulli), "1 with probability p, else 0."),
    law("binomial", Fixed(&["n", "p"]), Draw(Family::Binomial), "Successes in n trials."),
    law("poisson", Fixed(&["mean"]), Draw(Family::Poisson), "A Poisson count."),
    law("geometric", Fixed(&["p"]), Draw(Family::Geometric), "Failures before the first success."),
    law("choice", Variadic(&["a", "b"]), Choice, "One of the values, all equally likely."),
    law("categorical", Variadic(&["p", "q"]), Draw(Family::Categorical),
        "An index from 0, by a list or table row of probabilities."),
];

const fn function(
    name: &'static str,
    parameters: Parameters,
    lowering: Lowering,
    help: &'static str,
) -> Builtin {
    Builtin { name, is_random: false, parameters, lowering, help }
}

const fn law(name: &'static str, parameters: Parameters, lowering: Lowering, help: &'static str) -> Builtin {
    Builtin { name, is_random: true, parameters, lowering, help }
}

fn remainder(graph: &mut Graph, arguments: &[Id]) -> Id {
    let (dividend, divisor) = (arguments[0], arguments[1]);
    let ratio = graph.apply(Op::Div, &[dividend, divisor]);
    let quotient = graph.apply(Op::Floor, &[ratio]);
    let multiple = graph.apply(Op::Mul, &[quotient, divisor]);
    graph.apply(Op::Sub, &[dividend, multiple])
}

fn sign(graph: &mut Graph, arguments: &[Id]) -> Id {
    let zero = graph.constant(0.0);
    let is_positive = graph.apply(Op::Lt, &[zero, arguments[0]]);
    let is_negative = graph.apply(Op::Lt, &[arguments[0], zero]);
    graph.apply(Op::Sub, &[is_positive, is_negative])
}

fn normal(graph: &mut Graph, arguments: &[Id]) -> Id {
    let deviation = graph.apply(Op::NonNegative, &[arguments[1]]);
    let standard = graph.draw(Family::Normal, Vec::new());
    let noise = graph.apply(Op::Mul, &[deviation, standard]);
    graph.apply(Op::Add, &[arguments[0], noise])
}

fn lognormal(graph: &mut Graph, arguments: &[Id]) -> Id {
    let logarithm = normal(graph, arguments);
    graph.apply(Op::Exp, &[logarithm])
}

fn standard_exponential(graph: &mut Graph, _: &[Id]) -> Id {
    let shape = graph.constant(1.0);
    graph.draw(Family::Gamma, vec![shape])
}

fn standard_gamma(graph: &mut Graph, arguments: &[Id]) -> Id {
    graph.draw(Family::Gamma, vec![arguments[0]])
}

/// What the names of a call's arguments say about their meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// As the signature shows.
    Usual,
    /// The last argument is a rate, in place of a scale.
    Rate,
}

impl Builtin {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    /// How many arguments it takes, unless any number will do.
    pub fn arity(&self) -> Option<usize> {
        match self.parameters {
            Fixed(names) => Some(names.len()),
            Variadic(_) => None,
            ScaleOrRate { leading, .. } => Some(leading.len() + 1),
        }
    }

    /// How a call is written, as in `normal(mean, sd)`.
    pub fn signature(&self) -> String {
        let parameters = match self.parameters {
            Fixed(names) => names.join(", "),
            Variadic(names) => format!("{}, …", names.join(", ")),
            ScaleOrRate { leading, scale, symbol } => {
                [leading, &[&format!("{scale} = {symbol}")]].concat().join(", ")
            }
        };
        format!("{}({parameters})", self.name)
    }

    /// Checks the arguments of a call, given the name that each has, if any.
    pub fn check_arguments(&self, given: &[Option<Name>]) -> Result<Convention> {
        let count = given.len();
        match self.parameters {
            Fixed(names) if count == names.len() => self.check_names(given, names)?,
            Variadic(names) if count > 0 => self.check_names(given, names)?,
            ScaleOrRate { leading, scale, .. } if count == leading.len() + 1 => {
                self.check_names(&given[..leading.len()], leading)?;
                return self.scale_or_rate(given[leading.len()].as_ref(), scale);
            }
            _ => {
                let plural = if count == 1 { "" } else { "s" };
                return Err(self.miscalled(&format!("does not take {count} argument{plural}")));
            }
        }
        Ok(Convention::Usual)
    }

    fn check_names(&self, given: &[Option<Name>], expected: &[&str]) -> Result<()> {
        for (position, name) in given.iter().enumerate() {
            if let Some(Name { text, .. }) = name
                && expected.get(position) != Some(&text.as_str())
            {
                return Err(self.miscalled(&format!("has no argument `{text}` in that position")));
            }
        }
        Ok(())
    }

    fn scale_or_rate(&self, given: Option<&Name>, scale: &str) -> Result<Convention> {
        match given {
            Some(name) if name.text == scale => Ok(Convention::Usual),
            Some(name) if name.text == "rate" => Ok(Convention::Rate),
            _ => {
                let error =
                    self.miscalled(&format!("needs its {scale} or its rate by name, as conventions differ"));
                Err(error.hint(format!("write `{}`, or `rate = r`", self.signature())))
            }
        }
    }

    fn miscalled(&self, complaint: &str) -> Error {
        Error::model(format!("`{}` {complaint}", self.name)).hint(format!("write `{}`", self.signature()))
    }
}
