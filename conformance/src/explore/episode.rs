//! One random scenario: drawn from a seed, and worded with the answers that the model allows.

use super::operation::{Operation, Steps};
use super::{Dice, Model, Offer, Platform, Terrain};

/// Every so many episodes, one is a race.
const RACE_EVERY: u64 = 6;

pub enum Episode {
    Sequence(Vec<Operation>),
    /// The steps of concurrent calls. It is never shrunk, as fewer calls would fail less often.
    Race(Vec<String>),
}

/// The operations that apply, each with its steps.
pub struct Script {
    opening: Option<&'static str>,
    pub scenes: Vec<(Operation, Steps)>,
}

struct Player {
    model: Box<dyn Model>,
    platform: Platform,
    script: Script,
}

impl Episode {
    pub fn draw(terrain: &Terrain, offer: &Offer, seed: u64, number: u64) -> Self {
        let dice = &mut Dice::new(seed, number);
        let offer = &offer.narrowed(dice);
        if number.is_multiple_of(RACE_EVERY) {
            return Self::Race((terrain.race)(dice, offer));
        }
        let mut player = Player::new(terrain);
        for turn in 1..=terrain.turns {
            let operation = player.platform.choose(dice, offer, turn).unwrap_or_else(|| {
                let mut request = player.model.choose(dice, offer, &player.platform, turn);
                request.compares = dice.chance(15);
                Operation::Call(request)
            });
            player.play(operation);
        }
        player.play(Operation::Traffic { used_up: false });
        player.play(Operation::Audit);
        Self::Sequence(player.script.operations())
    }

    pub fn steps(&self, terrain: &Terrain) -> Vec<String> {
        match self {
            Self::Sequence(operations) => Script::of(terrain, operations).full(),
            Self::Race(steps) => steps.clone(),
        }
    }
}

impl Script {
    pub fn of(terrain: &Terrain, operations: &[Operation]) -> Self {
        let mut player = Player::new(terrain);
        operations.iter().for_each(|operation| player.play(operation.clone()));
        player.script
    }

    pub fn operations(&self) -> Vec<Operation> {
        self.scenes.iter().map(|(operation, _)| operation.clone()).collect()
    }

    pub fn full(&self) -> Vec<String> {
        self.with_opening(self.scenes.iter().flat_map(|(_, steps)| &steps.full))
    }

    /// Only the last operation is checked in full.
    pub fn brief(&self) -> Vec<String> {
        let Some(((_, last), lead_up)) = self.scenes.split_last() else { return self.full() };
        self.with_opening(lead_up.iter().flat_map(|(_, steps)| &steps.brief).chain(&last.full))
    }

    /// Drops the operations after the one that holds this step of [`Self::full`].
    pub fn end_at(&mut self, step: usize) {
        let mut start = usize::from(self.opening.is_some());
        self.scenes.retain(|(_, steps)| {
            let has_begun = start <= step;
            start += steps.full.len();
            has_begun
        });
    }

    fn with_opening<'a>(&self, steps: impl Iterator<Item = &'a String>) -> Vec<String> {
        self.opening.map(str::to_owned).into_iter().chain(steps.cloned()).collect()
    }
}

impl Player {
    fn new(terrain: &Terrain) -> Self {
        let script = Script { opening: terrain.opening, scenes: Vec::new() };
        Self { model: (terrain.new_model)(), platform: Platform::default(), script }
    }

    fn play(&mut self, operation: Operation) {
        let steps = match &operation {
            Operation::Call(request) => self.model.predict(request, &self.platform),
            Operation::Audit => (!self.platform.traffic_used_up).then(|| Steps::looking(self.model.audit().into())),
            other => self.platform.apply(other),
        };
        self.script.scenes.extend(steps.map(|steps| (operation, steps)));
    }
}
