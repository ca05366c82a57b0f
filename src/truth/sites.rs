//! The sites that a model has been found to reach: states in which each real variable is at one value or anywhere.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use crate::integrate::Landing;
use crate::model::Variable;

/// Values that differ by less than this share of the range are one, but for rounding.
const SAME: f64 = 1e-13;
/// Values that are closer than this share of the range, and not the same, gather at a limit. A list of them would end
/// only by rounding, which could make a trap of the last.
pub const CROWDED: f64 = 1e-9;
/// The most sites that are followed.
const MAX_SITES: usize = 30_000;
/// The point masses that are kept of a list that has no end.
const MOST_OF_ENDLESS: usize = 24;
/// In a site, in place of the bits of a value.
pub const ANYWHERE: u64 = u64::MAX;

pub fn is_real(variable: &Variable) -> bool {
    variable.domain.is_interval()
}

pub fn bounds(bits: u64, variable: &Variable) -> [f64; 2] {
    if bits == ANYWHERE { variable.domain.ends().into() } else { [f64::from_bits(bits); 2] }
}

/// The sites that have been found.
pub struct Sites<'a> {
    variables: &'a [Variable],
    values: Vec<Values>,
    known: BTreeSet<Vec<u64>>,
    /// Those still to be followed, each after the bits of the probability of the way to it.
    waiting: BinaryHeap<(u64, Vec<u64>)>,
}

/// The values that one real state has taken.
#[derive(Default)]
struct Values {
    /// By their distance from the lower end in units of [`SAME`], and then by their bits.
    atoms: BTreeMap<(u64, u64), Atom>,
    is_spread: bool,
    is_crowded: bool,
    low: f64,
    range: f64,
}

struct Atom {
    value: f64,
    /// The probability of a way to it.
    weight: f64,
    is_crowded: bool,
}

impl<'a> Sites<'a> {
    pub fn new(variables: &'a [Variable]) -> Self {
        let values = variables.iter().map(|variable| variable.domain.ends());
        let values =
            values.map(|(low, high)| Values { low, range: high - low, ..Values::default() }).collect();
        Self { variables, values, known: BTreeSet::new(), waiting: BinaryHeap::new() }
    }

    /// The likeliest site that is yet to be followed, after the probability of a way to it.
    pub fn next(&mut self) -> Option<(f64, Vec<u64>)> {
        self.waiting.pop().map(|(weight, site)| (f64::from_bits(weight), site))
    }

    pub fn is_full(&self) -> bool {
        self.known.len() > MAX_SITES
    }

    /// The point masses of a state, the likeliest first, and whether it takes no other values. That depends on whether
    /// all sites were followed, and on whether any step had more than one way to go.
    pub fn atoms(&self, state: usize, is_complete: bool, branches: bool) -> (Vec<f64>, bool) {
        let values = &self.values[state];
        let has_end = is_complete && !(branches && values.is_crowded);
        let is_listed = has_end && !values.is_spread && is_real(&self.variables[state]);
        // A grid could not tell a crowded value from its neighbour, and would make a trap of it.
        let mut atoms: Vec<&Atom> =
            values.atoms.values().filter(|atom| is_listed || !atom.is_crowded).collect();
        atoms.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        if !is_listed && (!has_end || values.is_crowded) {
            atoms.truncate(MOST_OF_ENDLESS);
        }
        (atoms.into_iter().map(|atom| atom.value).collect(), is_listed)
    }

    /// Whether every real state has all the point masses that will be kept of it.
    pub fn is_hopeless(&self) -> bool {
        let mut reals = self.values.iter().zip(self.variables).filter(|(_, variable)| is_real(variable));
        reals.all(|(values, _)| values.is_crowded && values.atoms.len() >= MOST_OF_ENDLESS)
    }

    /// Adds the sites of a landing from a site of some probability. Returns the work done.
    pub fn add(&mut self, landing: &Landing<'_>, source: &[u64], weight: f64) -> u64 {
        let weight = weight * landing.weight;
        let mut sites = vec![Vec::with_capacity(self.variables.len())];
        for (target, variable) in self.variables.iter().enumerate() {
            let (ends, values) = (landing.ends[target], &mut self.values[target]);
            let (mut options, from) = (
                Vec::new(),
                source.get(target).filter(|bits| **bits != ANYWHERE).map(|bits| f64::from_bits(*bits)),
            );
            if !is_real(variable) {
                options.push((variable.domain.nearest(ends[0]) + 0.0).to_bits());
            } else if landing.fixed >> target & 1 == 1 {
                options.push(values.atom(variable.domain.nearest(ends[0]), from, weight));
            } else {
                let [one, other] = ends.map(|end| variable.domain.nearest(end));
                options.extend((one != other).then_some(ANYWHERE));
                values.is_spread |= one != other;
                // What is clamped gathers at the end.
                for end in ends.into_iter().filter(|end| one == other || variable.is_outside(*end)) {
                    options.push(values.atom(variable.domain.nearest(end), from, weight));
                }
            }
            let extended = |site: &Vec<u64>| {
                options.iter().map(|bits| [&site[..], &[*bits]].concat()).collect::<Vec<_>>()
            };
            sites = sites.iter().flat_map(extended).take(MAX_SITES + 1).collect();
        }
        let work = 300 * sites.len() as u64;
        for site in sites {
            if !self.is_full() && self.known.insert(site.clone()) {
                self.waiting.push((weight.to_bits(), site));
            }
        }
        work
    }
}

impl Values {
    /// The bits of the atom at a value, which is added unless there is one already. A step that is itself as small as
    /// rounding is a step all the same, so it matters what value it came `from`.
    fn atom(&mut self, value: f64, from: Option<f64>, weight: f64) -> u64 {
        let (value, unit) = (value + 0.0, SAME * self.range.max(self.low.abs()));
        let rounding =
            from.map_or(unit, |from| unit.min(SAME.sqrt() * (value - from).abs()).max(SAME * value.abs()));
        let key = ((value - self.low) / unit) as u64;
        let (at, units) = ((key, value.to_bits()), (CROWDED * self.range / unit) as u64 + 1);
        let (first, last) = ((key.saturating_sub(units), 0), (key + units, u64::MAX));
        let before = self.atoms.range(first..at).next_back();
        let neighbours: Vec<_> =
            before.into_iter().chain(self.atoms.range(at..=last).next()).map(|(key, _)| *key).collect();
        for key in &neighbours {
            if let Some(known) =
                self.atoms.get_mut(key).filter(|known| (known.value - value).abs() <= rounding)
            {
                known.weight = known.weight.max(weight);
                return known.value.to_bits();
            }
        }
        for key in &neighbours {
            self.atoms.entry(*key).and_modify(|known| known.is_crowded = true);
        }
        self.is_crowded |= !neighbours.is_empty();
        self.atoms.insert(at, Atom { value, weight, is_crowded: !neighbours.is_empty() });
        value.to_bits()
    }
}
