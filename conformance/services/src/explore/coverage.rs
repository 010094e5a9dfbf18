//! Tests that the episodes of `check` bring each pair of a service's features together.

use std::collections::{BTreeMap, BTreeSet};

use bythebook_engine::scenario::OperationSteps;

use super::ServiceModel;
use super::episode::Episodes;

/// How far the search for further episodes goes.
const CANDIDATES: u64 = 2_000;

/// The table, set, site or collection that an operation was about, and the features that it used there. It gets the
/// model as the operation left it.
pub type Uses<M> = fn(&M, &<M as ServiceModel>::Operation, &OperationSteps) -> (String, Vec<&'static str>);

type Pairs = BTreeSet<(&'static str, &'static str)>;

/// Two features meet when one episode uses both on the same thing. A failure names the episodes to run instead.
pub fn assert_each_pair_meets<M: ServiceModel>(features: &[&'static str], uses: Uses<M>) {
    let met_in = |number| pairs_in::<M>(number, features, uses);
    let mut apart = pairs(features.iter().copied());
    for number in 1..=M::FIRST_CHECK_EPISODES {
        apart = &apart - &met_in(number);
    }
    if M::FURTHER_CHECK_EPISODES.iter().fold(apart.clone(), |apart, number| &apart - &met_in(*number)).is_empty() {
        return;
    }
    let candidates = Vec::from_iter((M::FIRST_CHECK_EPISODES + 1..=CANDIDATES).map(|number| (number, met_in(number))));
    let is_race = |number: &&u64| Episodes::<M>::new(None).sequence(0, **number).is_none();
    let mut further = BTreeSet::from_iter(M::FURTHER_CHECK_EPISODES.iter().filter(is_race));
    while !apart.is_empty() {
        let (number, met) = candidates.iter().rev().max_by_key(|(_, met)| met.intersection(&apart).count()).unwrap();
        assert!(!met.is_disjoint(&apart), "no episode brings these together: {apart:?}");
        apart = &apart - met;
        further.insert(number);
    }
    panic!("set FURTHER_CHECK_EPISODES to {:?}", Vec::from_iter(further));
}

fn pairs_in<M: ServiceModel>(number: u64, features: &[&'static str], uses: Uses<M>) -> Pairs {
    let Some(sequence) = Episodes::<M>::new(None).sequence(0, number) else { return Pairs::new() };
    let (mut model, mut used) = (M::default(), BTreeMap::<String, BTreeSet<&str>>::new());
    for operation in &sequence.operations {
        let steps = model.predict(operation).unwrap();
        let (thing, names) = uses(&model, operation, &steps);
        assert!(names.iter().all(|name| features.contains(name)), "one of {names:?} is not listed");
        used.entry(thing).or_default().extend(names);
    }
    used.into_values().flat_map(pairs).collect()
}

fn pairs(features: impl IntoIterator<Item = &'static str>) -> Pairs {
    let features = Vec::from_iter(features);
    let all = features.iter().flat_map(|first| features.iter().map(move |second| (*first, *second)));
    all.filter(|(first, second)| first < second).collect()
}
