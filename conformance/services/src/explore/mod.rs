//! What the models of all services share: random episodes, awkward values, and ways to make an operation smaller.

mod awkward;
#[cfg(test)]
pub mod coverage;
mod episode;
mod race;
mod random;
mod request;
mod scope;
pub mod simplify;

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::target::Session;

pub use self::awkward::{Awkward, verbatim, verbatim_parts};
pub use self::episode::model;
pub use self::race::race_steps;
pub use self::random::Random;
pub use self::request::{Refusals, Request, enumeration, id_of};
pub use self::scope::{Feature, NEW_ACCOUNTS, Scope};

/// The data and the rules of one service, as far as its manual fixes them.
///
/// Operations name things as scenarios do (`"r1"`, `${alice.id}`), so an episode means the same on every target, and
/// with any of its operations left out.
pub trait ServiceModel: Default + 'static {
    type Operation: Clone;

    /// The callers, each with how often it is chosen. The first takes part in every episode.
    const CALLERS: &[(usize, &str)];
    /// What an episode may leave out.
    const FEATURES: &[Feature];
    /// The step that every sequence starts with.
    const OPENING: Option<&str> = None;
    /// How many operations a sequence draws.
    const TURNS: usize;
    /// `check` runs this many episodes of seed 0 from the first, and then [`Self::FURTHER_CHECK_EPISODES`].
    const FIRST_CHECK_EPISODES: u64;
    /// Races, and sequences for the pairs of features that the first episodes keep apart. A test names the sequences.
    const FURTHER_CHECK_EPISODES: &[u64];

    /// How many operations a sequence of seed 0 draws, so that `check` can have shorter ones.
    fn turns_in_a_check(_number: u64) -> usize {
        Self::TURNS
    }

    /// Whether the target has credentials for this caller.
    fn can_call(_session: &Session, _caller: &str) -> bool {
        true
    }

    /// Chooses an operation that suits the current state. `turn` counts from 1, and makes new names unique.
    fn choose(&self, random: &mut Random, scope: &Scope, turn: usize) -> Self::Operation;

    /// The operations that end a sequence by reading back all that is stored.
    fn closing(&self, scope: &Scope) -> Vec<Self::Operation>;

    /// Applies the operation and returns its steps. `None` changes nothing and leaves the operation out: it names
    /// something that is not there, or the manual does not say whether it would take effect.
    fn predict(&mut self, operation: &Self::Operation) -> Option<OperationSteps>;

    /// Strictly smaller variants, so that shrinking ends. Taking one must not reorder the variants before it.
    fn simpler(operation: &Self::Operation) -> Vec<Self::Operation>;

    /// The steps of an episode of concurrent calls.
    fn race(random: &mut Random, scope: &Scope) -> Vec<String>;
}
