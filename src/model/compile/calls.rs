//! Lowers calls of the built-in functions and distributions.

use super::lower::{Lowerer, Value};
use crate::Result;
use crate::model::law::Family;
use crate::model::syntax::{Call, Expr, ExprKind, Name};
use crate::model::tape::{Id, Op};
use crate::model::vocabulary::{Word, callable};

impl Lowerer<'_> {
    pub fn call(&mut self, Call { function, arguments, names }: &Call) -> Result<Id> {
        let word = callable(&function.text).ok_or_else(|| self.program.unknown_function(function))?;
        let is_rate = self.check_arguments(word, names)?;
        let arguments =
            if word.form.contains('…') { self.spread(arguments)? } else { self.numbers(arguments)? };
        if word.name == "choice" {
            let share = self.graph.constant(1.0 / arguments.len() as f64);
            let index = self.graph.draw(Family::Categorical, vec![share; arguments.len()]);
            let picked =
                self.index(&Value::List(arguments.into_iter().map(Value::Number).collect()), index)?;
            return self.scalar(picked, function.span);
        }

        let graph = &mut self.graph;
        let (a, last) = (arguments[0], arguments[arguments.len() - 1]);
        let simple = match word.name {
            "abs" => Op::Abs,
            "sqrt" => Op::Sqrt,
            "cbrt" => Op::Cbrt,
            "exp" => Op::Exp,
            "log" => Op::Log,
            "log2" => Op::Log2,
            "sin" => Op::Sin,
            "cos" => Op::Cos,
            "tanh" => Op::Tanh,
            "floor" => Op::Floor,
            "ceil" => Op::Ceil,
            "round" => Op::Round,
            "clamp" => Op::Clamp,
            "min" | "max" => {
                let op = if word.name == "min" { Op::Min } else { Op::Max };
                return Ok(arguments[1..].iter().fold(a, |best, next| graph.apply(op, &[best, *next])));
            }
            "mod" => {
                let ratio = graph.apply(Op::Div, &arguments);
                let times = graph.apply(Op::Floor, &[ratio]);
                let whole = graph.apply(Op::Mul, &[times, last]);
                return Ok(graph.apply(Op::Sub, &[a, whole]));
            }
            "sign" => {
                let zero = graph.constant(0.0);
                let sides = [graph.apply(Op::Lt, &[zero, a]), graph.apply(Op::Lt, &[a, zero])];
                return Ok(graph.apply(Op::Sub, &sides));
            }
            _ => return Ok(self.distribution(word.name, arguments, is_rate)),
        };
        Ok(graph.apply(simple, &arguments))
    }

    fn distribution(&mut self, name: &str, arguments: Vec<Id>, is_rate: bool) -> Id {
        let graph = &mut self.graph;
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        let family = match name {
            "uniform" => {
                let share = graph.draw(Family::Uniform, Vec::new());
                return graph.apply(Op::Between, &[first, last, share]);
            }
            "normal" | "lognormal" => {
                let scaled = [graph.apply(Op::NonNegative, &[last]), graph.draw(Family::Normal, Vec::new())];
                let noise = graph.apply(Op::Mul, &scaled);
                let value = graph.apply(Op::Add, &[first, noise]);
                return if name == "normal" { value } else { graph.apply(Op::Exp, &[value]) };
            }
            "exponential" | "gamma" => {
                let shape = if name == "gamma" { first } else { graph.constant(1.0) };
                let scaled = [graph.draw(Family::Gamma, vec![shape]), graph.apply(Op::NonNegative, &[last])];
                return graph.apply(if is_rate { Op::Div } else { Op::Mul }, &scaled);
            }
            "beta" => Family::Beta,
            "bernoulli" => Family::Bernoulli,
            "binomial" => Family::Binomial,
            "poisson" => Family::Poisson,
            "geometric" => Family::Geometric,
            _ => Family::Categorical,
        };
        graph.draw(family, arguments)
    }

    /// Lowers `uniform(a, b) < t` as the Bernoulli draw that it is, so that it is enumerated exactly.
    pub fn coin(&mut self, operands: &[Expr], comparisons: &[&str]) -> Result<Option<Id>> {
        let ([left, right], [symbol @ ("<" | "<=" | ">" | ">=")]) = (operands, comparisons) else {
            return Ok(None);
        };
        let ends = |side: &Expr| match &side.kind {
            ExprKind::Call(call) if call.function.text == "uniform" => match &call.arguments[..] {
                [Expr { kind: ExprKind::Number(low), .. }, Expr { kind: ExprKind::Number(high), .. }]
                    if low < high =>
                {
                    Some((*low, *high))
                }
                _ => None,
            },
            _ => None,
        };
        let ((low, high), threshold, is_below) = match (ends(left), ends(right)) {
            (Some(ends), None) => (ends, right, symbol.starts_with('<')),
            (None, Some(ends)) => (ends, left, symbol.starts_with('>')),
            _ => return Ok(None),
        };
        let threshold = self.number(threshold)?;
        let graph = &mut self.graph;
        let [low, high, width, zero, one] =
            [low, high, high - low, 0.0, 1.0].map(|value| graph.constant(value));
        let length = graph.apply(Op::Sub, &if is_below { [threshold, low] } else { [high, threshold] });
        let share = graph.apply(Op::Div, &[length, width]);
        let probability = graph.apply(Op::Clamp, &[share, zero, one]);
        Ok(Some(graph.draw(Family::Bernoulli, vec![probability])))
    }

    /// The arguments of a call that takes any number of them, or one table row in their place.
    fn spread(&mut self, arguments: &[Expr]) -> Result<Vec<Id>> {
        let [only] = arguments else { return self.numbers(arguments) };
        match self.value(only)? {
            Value::Number(id) => Ok(vec![id]),
            row => self.entries(&row)?.into_iter().map(|entry| self.scalar(entry, only.span)).collect(),
        }
    }

    /// Checks the number and names of the arguments against the word's form. Returns whether the last is a rate.
    fn check_arguments(&self, word: &Word, names: &[Option<Name>]) -> Result<bool> {
        let formal: Vec<&str> = word.form[word.name.len() + 1..word.form.len() - 1].split(", ").collect();
        let wrong = |message: String| Err(self.error(message).hint(format!("write `{}`", word.form)));
        if names.is_empty() || (names.len() != formal.len() && !word.form.contains('…')) {
            return wrong(format!(
                "`{}` does not take {} argument{}",
                word.name,
                names.len(),
                if names.len() == 1 { "" } else { "s" }
            ));
        }
        let mut is_rate = false;
        for (given, formal) in names.iter().zip(formal) {
            match (given.as_ref().map(|name| name.text.as_str()), formal.split_once(" = ")) {
                (Some("rate"), Some(_)) => is_rate = true,
                (Some(name), Some((formal, _))) if name == formal => {}
                (_, Some((formal, _))) => {
                    let error = self.error(format!(
                        "`{}` needs its {formal} or its rate by name, as conventions differ",
                        word.name
                    ));
                    return Err(error.hint(format!("write `{}`, or `rate = r`", word.form)));
                }
                (Some(name), None) if name != formal => {
                    return wrong(format!("`{}` has no argument `{name}` in that position", word.name));
                }
                _ => {}
            }
        }
        Ok(is_rate)
    }
}
