//! The model of one person's account: its traffic balance, its storage allowance and its clock.

use super::Size;
use crate::explore::Refusals;

pub const MINUTE: u64 = 60_000;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;
/// How long an owner who is over the allowance may still download.
const GRACE: u64 = 7 * DAY;
/// An account's clock also runs in real time, of which an episode is taken to need no more than this.
const REAL_TIME: u64 = 10 * MINUTE;

#[derive(Clone, Copy, Default)]
pub struct Account {
    pub traffic_used_up: bool,
    pub now: Time,
    limit: Limit,
}

/// How far a clock has been advanced, at least and at most. Some steps advance it until something has happened.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Time {
    pub min: u64,
    pub max: u64,
}

/// An allowance, in relation to the usage at the moment when it is set.
#[derive(Clone, Copy, PartialEq)]
pub enum Allowance {
    Lifted,
    Full,
    JustTooSmall,
    OneByte,
}

#[derive(Clone, Copy, Default)]
enum Limit {
    #[default]
    None,
    Room(Size),
    Over {
        since: Time,
        is_by_one_byte: bool,
    },
}

/// What a call asks of the paying account.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// It works whatever the state of the account.
    Free,
    /// It works for as long as the account is over the allowance.
    ListOrDelete,
    /// It works for the first days over the allowance.
    Download,
    Other,
}

impl Account {
    pub fn is_limited(&self) -> bool {
        !matches!(self.limit, Limit::None)
    }

    pub fn is_over(&self) -> bool {
        matches!(self.limit, Limit::Over { .. })
    }

    pub fn shuts_others_out(&self) -> bool {
        self.traffic_used_up || self.is_over()
    }

    /// `None` where the control API does not say whether the days over the allowance would start again.
    pub fn set_allowance(&mut self, allowance: Allowance) -> Option<()> {
        self.limit = match allowance {
            Allowance::Lifted => self.is_limited().then_some(Limit::None)?,
            Allowance::Full => Limit::Room(Size::default()),
            _ if self.is_over() => return None,
            _ => Limit::Over { since: self.now, is_by_one_byte: allowance == Allowance::JustTooSmall },
        };
        Some(())
    }

    pub fn advance(&mut self, min: u64, max: u64) {
        self.now = Time { min: self.now.min + min, max: self.now.max + max };
    }

    /// Whether this much time has passed since then. `None` near the edge.
    pub fn has_passed(&self, ms: u64, since: Time) -> Option<bool> {
        let Time { min, max } = self.elapsed(since);
        (min > ms + 2 * MINUTE || max < ms).then_some(min > ms)
    }

    /// Adds what the account's own holder is told. `None` near the end of the days of grace.
    pub fn add_refusals(&self, access: Access, refusals: &mut Refusals) -> Option<()> {
        let is_barred = match (self.limit, access) {
            (Limit::Over { .. }, Access::Other) => true,
            (Limit::Over { since, .. }, Access::Download) => self.has_passed(GRACE, since)?,
            _ => false,
        };
        refusals.add_if(self.traffic_used_up && access != Access::Free, "503 out_of_traffic_credits");
        refusals.add_if(is_barred, "402 storage_over_quota");
        Some(())
    }

    /// The step that checks the count of days in a refusal. A part of a day may be rounded either way, and the last
    /// day may be told in words.
    pub fn days_left_step(&self) -> Option<String> {
        let Limit::Over { since, .. } = self.limit else { return None };
        let elapsed = self.elapsed(since);
        let fewest = Some(GRACE.checked_sub(elapsed.max)? / DAY).filter(|days| *days > 1)?;
        let days = Vec::from_iter((fewest..=(GRACE - elapsed.min).div_ceil(DAY)).map(|days| days.to_string()));
        Some(format!(r#"Then the answer's reason matches "(^|\\D)({})(\\D|$)""#, days.join("|")))
    }

    /// Whether the allowance has room for a write. `None` if that depends on how the service measures it.
    pub fn has_room_for(&self, growth: Size) -> Option<bool> {
        let Limit::Room(room) = self.limit else { return Some(true) };
        (growth.max <= room.min || growth.min > room.max).then_some(growth.max <= room.min)
    }

    /// Takes in a write that has succeeded. `None`, with no change, if it may or may not end the days over the
    /// allowance. `keeps_data` tells that something which takes storage is still there afterwards.
    pub fn store(&mut self, growth: Size, keeps_data: bool) -> Option<()> {
        self.limit = match self.limit {
            Limit::Room(room) => Limit::Room(Size { min: (room - growth).min.max(0), ..room - growth }),
            Limit::Over { is_by_one_byte: true, .. } => {
                (growth.max < 0).then_some(Limit::Room(Size::between(0, -growth.min)))?
            }
            Limit::Over { .. } => keeps_data.then_some(self.limit)?,
            Limit::None => Limit::None,
        };
        Some(())
    }

    fn elapsed(&self, since: Time) -> Time {
        Time { min: self.now.min - since.min, max: self.now.max - since.max + REAL_TIME }
    }
}
