//! How many of one name's entries its owner has been told of.

use bythebook_engine::scenario::OperationSteps;
use serde_json::Value;

use super::DAY;
use super::call::Place;

/// "Soon" for an `each` email, which may first have to wait out the gap.
const SOON: u64 = 30;
/// The manual gives a stop link no lifetime, so only a recent one is followed.
const LINK_LIFE: u64 = 7 * DAY;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Notify {
    #[default]
    Off,
    Each,
    Daily,
    /// By the link, which need not show in the name's settings.
    Stopped,
    Unknown,
}

#[derive(Clone, Default)]
pub struct Mail {
    pub notify: Notify,
    arrived: usize,
    /// The emails count at least the entries that stayed until theirs was due, under one setting.
    pub at_least: usize,
    /// They may also count any entry from before the emails were turned on.
    at_most: usize,
    /// Each with the time of its arrival.
    waiting: Vec<(String, u64)>,
    /// When the latest entry that was surely told of arrived, under the current setting.
    latest_told: Option<u64>,
    /// Only `each` emails have to keep a gap.
    may_have_digests: bool,
}

impl Notify {
    pub fn named(word: &Value) -> Option<Self> {
        [Self::Off, Self::Each, Self::Daily].into_iter().find(|notify| notify.word() == word.as_str())
    }

    pub fn word(self) -> Option<&'static str> {
        match self {
            Self::Off => Some("off"),
            Self::Each => Some("each"),
            Self::Daily => Some("daily"),
            Self::Stopped | Self::Unknown => None,
        }
    }
}

impl Mail {
    pub fn set(&mut self, notify: Notify) {
        if notify != self.notify {
            self.waiting.clear();
            self.latest_told = None;
        }
        self.notify = notify;
        self.may_have_digests |= matches!(notify, Notify::Daily | Notify::Unknown);
        if !matches!(notify, Notify::Off | Notify::Stopped) {
            self.at_most = self.arrived;
        }
    }

    /// The owner's own entries have no name here, as they may go untold.
    pub fn arrive(&mut self, item: Option<&String>, now: u64) {
        self.arrived += 1;
        self.waiting.extend(item.map(|item| (item.clone(), now)));
        self.set(self.notify);
    }

    /// An entry that is removed before its email may go untold.
    pub fn forget(&mut self, item: &str) {
        self.waiting.retain(|(waiting, _)| waiting != item);
    }

    pub fn advance(&mut self, now: u64) {
        let delay = match self.notify {
            Notify::Each => SOON,
            Notify::Daily => 2 * DAY,
            _ => return,
        };
        for (_, arrival) in self.waiting.extract_if(.., |(_, arrival)| *arrival + delay <= now) {
            self.at_least += 1;
            self.latest_told = Some(arrival);
        }
    }

    pub fn count(&self, place: Place) -> OperationSteps {
        let Self { at_least, at_most, .. } = self;
        let count = if at_least == at_most { at_most.to_string() } else { format!("{at_least} to {at_most}") };
        let gap = if self.may_have_digests || *at_most < 2 { "" } else { ", ${mail_gap_ms} ms apart" };
        OperationSteps::looking(format!("Then the emails on {place} count {count} entries{gap}"))
    }

    pub fn stop(&mut self, place: Place, now: u64) -> Option<OperationSteps> {
        self.latest_told.take_if(|arrival| now - *arrival <= LINK_LIFE)?;
        let count = self.count(place).full.remove(0);
        self.set(Notify::Stopped);
        let follow = format!("When the owner follows the stop link on {place}");
        Some(OperationSteps::setting(count).and(follow.clone()).briefly(follow))
    }
}
