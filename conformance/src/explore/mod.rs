//! Random operations, held against a model of the manual.
//!
//! The model runs first and alone: it turns each operation into Gherkin steps that name the answers
//! which the manual allows. An episode is then a scenario like any other, so what is printed for a
//! failure is exactly what ran.

mod dice;
mod episode;
mod offer;
mod operation;
mod platform;
mod reach;
mod search;
mod shrink;
mod trial;

pub use self::dice::Dice;
use self::episode::Episode;
pub use self::offer::Offer;
pub use self::operation::{Refusals, Request, Steps, enumeration, id_of};
pub use self::platform::Platform;
pub use self::reach::Reach;
pub use self::search::{Exploration, search};
use crate::gherkin_text::FeatureText;
use crate::session::Session;
use crate::subject::Subject;

pub const TOPIC: &str = "explore";
/// The seed of the episodes that are part of every check.
pub const CHECK_SEED: u64 = 0;

/// What a service's folder tells the explorer.
pub struct Terrain {
    /// Each with its weight, and the owner first.
    pub callers: &'static [(usize, &'static str)],
    /// The step that every sequence starts with.
    pub opening: Option<&'static str>,
    pub turns: usize,
    pub episodes_in_a_check: u64,
    pub new_model: fn() -> Box<dyn Model>,
    /// The steps of an episode of concurrent calls.
    pub race: fn(&mut Dice, &Offer) -> Vec<String>,
}

/// The data and the rules of one service, as far as its manual fixes them.
pub trait Model {
    /// A request that is worth making now. `turn` is there to make names from.
    fn choose(&self, dice: &mut Dice, offer: &Offer, platform: &Platform, turn: usize) -> Request;

    /// Takes the request in. `None` leaves it out of the episode, with nothing changed: it names
    /// something that is not there, or the manual does not say whether it would take effect.
    fn predict(&mut self, request: &Request, platform: &Platform) -> Option<Steps>;

    /// The step that compares all that is stored with the successes so far.
    fn audit(&self) -> &'static str;
}

/// The episodes that are part of every check, within what the target offers.
pub fn check_feature(subject: &Subject, session: Option<&Session>) -> Option<FeatureText> {
    let terrain = subject.service.terrain()?;
    Some(feature(terrain, &Offer::of(session, subject, terrain), CHECK_SEED, 1..terrain.episodes_in_a_check + 1))
}

fn feature(terrain: &Terrain, offer: &Offer, seed: u64, numbers: std::ops::Range<u64>) -> FeatureText {
    let mut feature = FeatureText::new(TOPIC, "Random operations get answers that the manual allows");
    for number in numbers {
        feature.scenario(&number.to_string(), &[], &format!("Episode {number} of seed {seed}"));
        feature.steps(&Episode::draw(terrain, offer, seed, number).steps(terrain));
    }
    feature
}

/// The steps that run `calls` side by side, read everything back and check the history.
pub fn race_steps(dice: &mut Dice, calls: &[String], answers: &str, reads: &[String]) -> Vec<String> {
    let rows: String = calls.iter().map(|call| format!("\n      | {call} |")).collect();
    let mut steps =
        vec![format!("When {} at a time:{rows}", dice.between(3, 8)), format!("Then every answer is {answers}")];
    steps.extend(reads.iter().map(|read| format!("When {read}")));
    steps.push("Then the calls took effect one at a time".into());
    steps
}
