//! Draws one random scenario from a seed, and writes its steps with the answers that the model allows.

use std::marker::PhantomData;

use bythebook_engine::scenario::{Edit, Episode, Model, OperationSteps, Sequence};
use bythebook_engine::target::Session;

use super::awkward::legible;
use super::scope::Offer;
use super::{Random, ServiceModel};

/// One episode in this many is a race of concurrent calls.
const RACE_EVERY: u64 = 6;

pub struct Episodes<M> {
    offer: Offer,
    model: PhantomData<M>,
}

/// The operations that have applied so far, and the model's state after them.
pub struct OperationSequence<M: ServiceModel> {
    model: M,
    pub operations: Vec<M::Operation>,
    steps: Vec<OperationSteps>,
}

/// Without a session, as when scenarios are only listed, every capability is assumed.
pub fn model<M: ServiceModel>(session: Option<&Session>) -> Box<dyn Model> {
    Box::new(Episodes::<M>::new(session))
}

impl<M: ServiceModel> Episodes<M> {
    pub fn new(session: Option<&Session>) -> Self {
        Self { offer: Offer::of::<M>(session), model: PhantomData }
    }

    /// `None` for the number of a race.
    pub fn sequence(&self, seed: u64, number: u64) -> Option<OperationSequence<M>> {
        if number.is_multiple_of(RACE_EVERY) {
            return None;
        }
        let random = &mut Random::new(seed, number);
        let scope = &self.offer.draw(random);
        let mut sequence = OperationSequence::<M>::new();
        for turn in 1..=if seed == 0 { M::turns_in_a_check(number) } else { M::TURNS } {
            sequence.add(sequence.model.choose(random, scope, turn));
        }
        sequence.model.closing(scope).into_iter().for_each(|operation| sequence.add(operation));
        Some(sequence)
    }
}

impl<M: ServiceModel> Model for Episodes<M> {
    fn episodes_in_a_check(&self) -> Vec<u64> {
        (1..=M::FIRST_CHECK_EPISODES).chain(M::FURTHER_CHECK_EPISODES.iter().copied()).collect()
    }

    fn draw(&self, seed: u64, number: u64) -> Episode {
        if let Some(sequence) = self.sequence(seed, number) {
            return Episode::Sequence(Box::new(sequence));
        }
        let random = &mut Random::new(seed, number);
        let scope = &self.offer.draw(random);
        Episode::Race(M::race(random, scope))
    }
}

impl<M: ServiceModel> OperationSequence<M> {
    fn new() -> Self {
        Self { model: M::default(), operations: Vec::new(), steps: Vec::new() }
    }

    fn add(&mut self, operation: M::Operation) {
        if let Some(mut steps) = self.model.predict(&operation) {
            steps.full.iter_mut().chain(&mut steps.brief).for_each(|step| *step = legible(step));
            self.operations.push(operation);
            self.steps.push(steps);
        }
    }
}

impl<M: ServiceModel> Sequence for OperationSequence<M> {
    fn opening(&self) -> Option<&str> {
        M::OPENING
    }

    fn operations(&self) -> &[OperationSteps] {
        &self.steps
    }

    fn simplifications(&self, operation: usize) -> usize {
        M::simpler(&self.operations[operation]).len()
    }

    fn edited(&self, edits: &[(usize, Edit)]) -> Box<dyn Sequence> {
        let mut operations = self.operations.clone();
        for &(index, edit) in edits {
            match edit {
                Edit::Drop => drop(operations.remove(index)),
                Edit::Simplify(way) => {
                    if let Some(simpler) = M::simpler(&operations[index]).into_iter().nth(way) {
                        operations[index] = simpler;
                    }
                }
            }
        }
        let mut sequence = Self::new();
        operations.into_iter().for_each(|operation| sequence.add(operation));
        Box::new(sequence)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use bythebook_engine::scenario::Service;
    use regex::Regex;

    use super::*;
    use crate::{Sch3ma, SimpleDb, SimpleEnv, SimpleHost};

    /// A step that names something unknown would fail on any service, and shrinking would chase that failure.
    #[test]
    fn an_edited_sequence_uses_only_the_names_that_it_still_gives() {
        static USED: LazyLock<Regex> = crate::pattern!(r#"(?:\$\{| on ")([a-z]\d+\w*)"#);
        for model in [SimpleDb.model(None), SimpleEnv.model(None), SimpleHost.model(None), Sch3ma.model(None)] {
            for number in 1..=20 {
                let Episode::Sequence(sequence) = model.as_ref().unwrap().draw(1, number) else { continue };
                let random = &mut Random::new(2, number);
                let edit = |index| {
                    let way = random.any(0..sequence.simplifications(index)).filter(|_| random.chance(60));
                    random.chance(25).then(|| (index, way.map_or(Edit::Drop, Edit::Simplify)))
                };
                let edited = sequence.edited(&Vec::from_iter((0..sequence.operations().len()).rev().filter_map(edit)));
                for text in [edited.full().join("\n"), edited.brief().join("\n")] {
                    for name in USED.captures_iter(&text).filter_map(|found| found.get(1)) {
                        let is_given = text[..name.start()].contains(&format!("\"{}\"", name.as_str()));
                        assert!(is_given, "{} is unknown in:\n{}", name.as_str(), &text[..name.end()]);
                    }
                }
            }
        }
    }
}
