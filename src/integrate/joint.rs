//! The joint law of what several discrete draws come to, listed once for many rows.
//!
//! Draws are often combined before they meet most of the state, as two demands are added up. The *head* of a step is
//! the part that reads only the draws and what their laws read. Its outcomes are listed, and the equal ones merged,
//! once for each value of those inputs. A row then runs only the rest of the step, on that shorter list.

use fnv::FnvHashMap;

use super::inspect::{Inspector, Later};
use super::kinds::mix;
use super::landing::{FAINT, Landing};
use super::mean::{Mean, UNLISTED_SHARE};
use super::outcomes::{Outcomes, Range};
use super::program::{Program, parameters};
use super::regions::{Bounds, Regions};
use super::span::width;
use super::{Patches, Task, bits};
use crate::model::{Depth, Instruction, Law};
use crate::{Result, work};

/// Laws are listed if each serves so many rows on average, and if merging leaves at most this share of the outcomes.
const LEAST_ROWS_A_LAW: usize = 4;
const LARGEST_SHARE_LEFT: f64 = 0.5;
/// The most numbers that all laws together may hold.
const MAX_SIZE: usize = 8_000_000;

type Key = [u64; 2];

pub struct JointLaws {
    /// The certain columns that the head reads, and its columns that the rest reads.
    read: Vec<usize>,
    handed_on: Vec<usize>,
    /// The noisy steps after the head.
    rest: Vec<Instruction>,
    /// The number of the law for each value of the columns that are read.
    numbers: FnvHashMap<Key, usize>,
    laws: Vec<JointLaw>,
}

#[derive(Default)]
struct JointLaw {
    /// For each outcome, its probability and then the value of each column that is handed on.
    outcomes: Vec<f64>,
    /// Where each outcome starts, while they are being listed.
    starts: FnvHashMap<Key, usize>,
    /// The outcomes before merging, and about the most probability that they leave out.
    combinations: usize,
    unlisted: f64,
}

impl JointLaws {
    /// The laws for some outputs in all rows of a task, if they save work.
    pub async fn new(
        task: Task<'_>,
        outputs: u64,
        rows: usize,
        patches: Patches<'_>,
    ) -> Result<Option<Self>> {
        let dynamics = &task.kernel.dynamics;
        let draws = || dynamics.draws().iter().filter(|draw| draw.influence.total & outputs != 0);
        let is_listed = task.spread_states().is_empty() && draws().all(|draw| draw.is_discrete());
        if !is_listed || draws().count() < 2 || task.depth == Depth::Full || dynamics.tape().is_none() {
            return Ok(None);
        }
        let mut program = Program::new(task.kernel, outputs, &[], 0);
        let Some(mut joint) = Self::without_laws(&program) else { return Ok(None) };

        let mut regions = Regions::new(task.kernel, task.problem);
        let (mut examples, mut listed) = (Vec::new(), Vec::new());
        for row in 0..rows {
            listed.clear();
            patches(row, &mut listed);
            for patch in &listed {
                regions.of_patch(&task, *patch, |bounds, _| {
                    let key = joint.begin(&mut program, bounds);
                    if *joint.numbers.entry(key).or_insert(examples.len()) == examples.len() {
                        examples.push(bounds.to_vec());
                    }
                    Ok(())
                })?;
            }
            if LEAST_ROWS_A_LAW * examples.len() > rows {
                return Ok(None);
            }
            work::spend_many(std::mem::take(&mut program.work)).await;
        }

        let (mut outcomes, mut size, mut combinations) = (Outcomes::unmerged(&program), 0, 0.0);
        for bounds in examples {
            let mut law = JointLaw::default();
            program.begin(&bounds);
            outcomes.taken = 0;
            joint.list(&mut law, &mut program, &mut outcomes, 0, 1.0)?;
            size += law.outcomes.len();
            combinations += law.combinations as f64;
            joint.laws.push(JointLaw { starts: FnvHashMap::default(), ..law });
            work::spend_many(std::mem::take(&mut program.work)).await;
            if size > MAX_SIZE {
                return Ok(None);
            }
        }
        let merged = size / (1 + joint.handed_on.len());
        Ok((merged as f64 <= LARGEST_SHARE_LEFT * combinations).then_some(joint))
    }

    /// Finds the head of a program. `None` if it hands on every draw, so that no outcomes could merge.
    fn without_laws(program: &Program<'_>) -> Option<Self> {
        let first_input = |column: usize| if column < program.bounds.len() { 1_u64 << column } else { 0 };
        let mut inputs: Vec<u64> = (0..program.values.len()).map(first_input).collect();
        let mut is_noisy = vec![false; inputs.len()];
        let mut of_laws = Vec::new();
        for dimension in &program.dimensions {
            is_noisy[dimension.column] = true;
            of_laws.extend(dimension.draw.into_iter().flat_map(parameters).copied().chain(dimension.guard));
        }
        for &Instruction { result, operands, .. } in &program.steps {
            inputs[result] = operands.iter().fold(0, |set, operand| set | inputs[*operand]);
            is_noisy[result] = operands.iter().any(|operand| is_noisy[*operand]);
        }
        let head_inputs = of_laws.iter().fold(0, |set, column| set | inputs[*column]);
        let is_in_head = |column: usize| is_noisy[column] && inputs[column] & !head_inputs == 0;

        let (mut read, mut rest) = (of_laws, Vec::new());
        let mut handed_on: Vec<usize> = bits(program.outputs).map(|at| program.output_column(at)).collect();
        for step in program.steps.iter().filter(|step| is_noisy[step.result]) {
            if is_in_head(step.result) {
                read.extend(step.operands);
            } else {
                handed_on.extend(step.operands);
                rest.push(*step);
            }
        }
        let columns = 0..inputs.len();
        let read =
            columns.clone().filter(|at| inputs[*at] != 0 && !is_noisy[*at] && read.contains(at)).collect();
        let handed_on: Vec<usize> = columns.filter(|at| is_in_head(*at) && handed_on.contains(at)).collect();
        let may_merge = program.dimensions.iter().any(|dimension| !handed_on.contains(&dimension.column));
        may_merge.then(|| Self { read, handed_on, rest, numbers: FnvHashMap::default(), laws: Vec::new() })
    }

    /// Sets the inputs, and returns the key of their law.
    fn begin(&self, program: &mut Program<'_>, bounds: &Bounds) -> Key {
        program.begin(bounds);
        key(&self.read, &program.values)
    }

    /// Adds to a law the outcomes of the dimensions from one on. The way here has this `weight`.
    fn list(
        &self,
        law: &mut JointLaw,
        program: &mut Program<'_>,
        outcomes: &mut Outcomes,
        dimension: usize,
        weight: f64,
    ) -> Result<()> {
        if weight <= FAINT * Depth::Usual.tail() {
            law.unlisted += weight;
        } else if dimension == program.dimensions.len() {
            let start =
                *law.starts.entry(key(&self.handed_on, &program.values)).or_insert(law.outcomes.len());
            if start == law.outcomes.len() {
                law.outcomes.push(0.0);
                law.outcomes.extend(self.handed_on.iter().map(|column| program.values[*column]));
            }
            law.outcomes[start] += weight;
            law.combinations += 1;
        } else if let Range::Listed(listing) = outcomes.range(program, dimension, true, Depth::Usual)? {
            let tailed = program.dimensions[dimension].draw.filter(|_| listing.has_tails);
            if let Some(Law::Discrete(own)) = tailed.and_then(|draw| program.law(draw)) {
                law.unlisted += weight * own.unlisted();
            }
            for outcome in &listing.outcomes {
                program.set(dimension, outcome.value);
                self.list(law, program, outcomes, dimension + 1, weight * outcome.probability)?;
            }
            outcomes.put_back(listing);
        } else {
            self.list(law, program, outcomes, dimension + 1, weight)?;
        }
        Ok(())
    }

    /// Finishes the step for each outcome of a row's law, and visits it with its probability. Returns that law.
    #[inline]
    fn each(
        &self,
        program: &mut Program<'_>,
        bounds: &Bounds,
        mut visit: impl FnMut(&Program<'_>, f64) -> Option<()>,
    ) -> Option<&JointLaw> {
        let law = &self.laws[*self.numbers.get(&self.begin(program, bounds))?];
        for outcome in law.outcomes.chunks_exact(1 + self.handed_on.len()) {
            let values = &mut program.values[..];
            for (column, value) in self.handed_on.iter().zip(&outcome[1..]) {
                values[*column] = *value;
            }
            for &Instruction { op, result, operands: [a, b, c] } in &self.rest {
                values[result] = op.apply([values[a], values[b], values[c]], program.tables);
            }
            program.work += 20 + 10 * self.rest.len() as u64;
            visit(program, outcome[0])?;
        }
        Some(law)
    }

    /// Visits every way in which a step can go, for a program whose outputs are the targets. `None` if one is a fault,
    /// which the plain way then explains.
    pub fn land(
        &self,
        program: &mut Program<'_>,
        bounds: &Bounds,
        weight: f64,
        visit: &mut dyn FnMut(&Landing<'_>) -> u64,
    ) -> Option<()> {
        let (kernel, fixed, mut work) = (program.kernel, program.outputs, 0);
        let mut ends = vec![[f64::NAN; 2]; fixed.count_ones() as usize];
        let mut pending = 0.0;
        let mut place = |ends: &[[f64; 2]], share: f64| {
            work += visit(&Landing { weight: weight * share, fixed, lines: &[], ends });
        };
        // Neighbouring outcomes often land alike, as all demands above the stock do.
        self.each(program, bounds, |program, probability| {
            if ends.iter().enumerate().any(|(target, [value, _])| *value != program.output(target)) {
                if pending > 0.0 {
                    place(&ends, std::mem::take(&mut pending));
                }
                for (target, ends) in ends.iter_mut().enumerate() {
                    let value = program.output(target);
                    if value != ends[0] && !kernel.admits(target, value) {
                        return None;
                    }
                    *ends = [value; 2];
                }
            }
            pending += probability;
            Some(())
        })?;
        place(&ends, pending);
        program.work += work;
        Some(())
    }

    /// The mean of a program's one output. `None` if it has a fault, or if the tails that are not listed may matter.
    pub fn mean(
        &self,
        inspector: &mut Inspector<'_>,
        bounds: &Bounds,
        counts_rounding: bool,
    ) -> Option<Mean> {
        let (output, mut mean) = (bits(inspector.program.outputs).next()?, Mean::default());
        let law = self.each(&mut inspector.program, bounds, |program, probability| {
            let value = program.output(output);
            mean.value += probability * value;
            mean.square += probability * value * value;
            program.kernel.admits(output, value).then_some(())
        })?;
        let range = inspector.enclose(Later::Anywhere(Depth::Full)).range;
        let in_tails = if law.unlisted > 0.0 { law.unlisted * width(range) } else { 0.0 };
        mean.doubt = in_tails + if counts_rounding { inspector.program.rounding(output) } else { 0.0 };
        (in_tails <= UNLISTED_SHARE * mean.value.abs()).then_some(mean)
    }
}

fn key(columns: &[usize], values: &[f64]) -> Key {
    columns.iter().fold([0; 2], |key, column| mix(key, values[*column]))
}
