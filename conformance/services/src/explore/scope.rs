//! The callers, features and awkward values that one episode uses.

use bythebook_engine::target::Session;

use super::{Awkward, Random, ServiceModel};

/// Stands among a feature's needs for accounts that hold no data of anyone else, as a control API makes them.
pub const NEW_ACCOUNTS: &str = "new accounts";

/// A part of a service that an episode may leave out. It then tests the other parts more deeply.
pub struct Feature {
    pub name: &'static str,
    /// The share of episodes that use it.
    pub percent: u32,
    /// The control API's capabilities.
    pub needs: &'static [&'static str],
}

/// All that a target lets a model use.
pub struct Offer {
    /// Each with whether the target has it, so that a seed draws the others alike on every target.
    callers: Vec<((usize, &'static str), bool)>,
    features: Vec<(&'static Feature, bool)>,
}

pub struct Scope {
    /// The callers, each with how often it is chosen.
    pub callers: Vec<(usize, &'static str)>,
    pub awkward: Awkward,
    features: Vec<(&'static str, bool)>,
}

impl Offer {
    pub fn of<M: ServiceModel>(session: Option<&Session>) -> Self {
        let has = |need: &&str| {
            session.is_none_or(|session| match *need {
                NEW_ACCOUNTS => session.target.ready_made.is_none(),
                capability => session.control.has(capability),
            })
        };
        let can_call = |caller| session.is_none_or(|session| M::can_call(session, caller));
        Self {
            callers: M::CALLERS.iter().map(|caller| (*caller, can_call(caller.1))).collect(),
            features: M::FEATURES.iter().map(|feature| (feature, feature.needs.iter().all(has))).collect(),
        }
    }

    pub fn draw(&self, random: &mut Random) -> Scope {
        let others = random.some(&self.callers[1..], 75).into_iter().filter(|(_, is_offered)| *is_offered);
        let callers = self.callers[..1].iter().chain(others).map(|(caller, _)| *caller).collect();
        let draw =
            |(feature, is_offered): &(&Feature, bool)| (feature.name, random.chance(feature.percent) && *is_offered);
        Scope { callers, features: self.features.iter().map(draw).collect(), awkward: Awkward::draw(random) }
    }
}

impl Scope {
    /// Whether the episode uses this one of the model's [`ServiceModel::FEATURES`].
    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().find(|(name, _)| *name == feature).expect("the model lists the feature").1
    }

    /// The weight of a choice that needs a feature.
    pub fn weight(&self, feature: &str, weight: usize) -> usize {
        if self.has(feature) { weight } else { 0 }
    }

    /// Prefers a caller who `is_admitted`, because a refused call tests little and changes nothing.
    pub fn choose_caller(&self, random: &mut Random, is_admitted: impl Fn(&str) -> bool) -> &'static str {
        let admitted: Vec<_> = self.callers.iter().filter(|(_, phrase)| is_admitted(phrase)).copied().collect();
        let is_anyone = admitted.is_empty() || random.chance(25);
        random.weighted(if is_anyone { &self.callers } else { &admitted })
    }
}
