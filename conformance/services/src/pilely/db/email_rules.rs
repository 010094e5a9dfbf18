//! The suite's own reading of `notify/set`: which emails one table's history allows, and which it requires.

const SECOND: u64 = 1_000;
const HOUR: u64 = 3_600 * SECOND;
const DAY: u64 = 24 * HOUR;
/// The manual's "about a minute".
const DELAY: u64 = 90 * SECOND;
const GAP: u64 = 600 * SECOND;
/// The time of a call on the account's clock is known only this well.
const MARGIN: u64 = 10 * SECOND;
/// Whatever the mode, a row is reported within this time or never.
const LONGEST_WAIT: u64 = DAY + HOUR + DELAY;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Off,
    Each,
    Daily,
}

#[derive(Clone, Copy)]
pub enum Event {
    Set(Mode),
    /// A create that counts.
    Row,
    Deleted,
    Email {
        rows: usize,
    },
}

#[derive(Default)]
struct Table {
    mode: Mode,
    /// When each row came that has yet to be reported.
    waiting: Vec<u64>,
    /// Rows that may or may not be reported. The manual does not say what a new setting does to those that wait.
    optional: usize,
    /// Until then an email may hold optional rows, and so only its total can be checked.
    optional_until: u64,
    last_email: Option<u64>,
    /// The time of the last email that is sure to have been sent for `each`.
    last_of_each: Option<u64>,
}

/// What the emails should have been, if they break a rule by the time `now`.
pub fn fault(mut events: Vec<(u64, Event)>, now: u64) -> Option<String> {
    // An email may leave at once, so a call is placed at the earliest time that it can have had.
    events
        .sort_by_key(|(at, event)| if matches!(event, Event::Email { .. }) { *at } else { at.saturating_sub(MARGIN) });
    let mut table = Table::default();
    let first = events.into_iter().find_map(|(at, event)| table.overdue(at).or_else(|| table.take(at, event)));
    first.or_else(|| table.overdue(now))
}

impl Table {
    fn overdue(&self, now: u64) -> Option<String> {
        let first = *self.waiting.first()?;
        let due = match self.mode {
            Mode::Daily => (first / DAY + 1) * DAY + HOUR,
            _ => first.max(self.last_email.map_or(0, |last| last + GAP)) + DELAY,
        };
        (now > due + MARGIN).then(|| format!("an email by {due} for the row that came at {first}"))
    }

    fn take(&mut self, at: u64, event: Event) -> Option<String> {
        match event {
            Event::Row if self.mode == Mode::Off => {}
            Event::Row if self.mode == Mode::Daily && (at + MARGIN) % DAY < 2 * MARGIN => self.make_optional(1, at),
            Event::Row => self.waiting.push(at),
            Event::Set(_) | Event::Deleted => {
                let waiting = std::mem::take(&mut self.waiting).len();
                self.make_optional(waiting, at);
                self.mode = if let Event::Set(mode) = event { mode } else { Mode::Off };
                if matches!(event, Event::Deleted) {
                    (self.optional_until, self.last_of_each) = (self.optional_until.min(at + MARGIN), None);
                }
            }
            Event::Email { rows } => return self.send(at, rows),
        }
        None
    }

    fn make_optional(&mut self, rows: usize, at: u64) {
        if rows > 0 {
            self.optional = rows + if at > self.optional_until { 0 } else { self.optional };
            self.optional_until = at + LONGEST_WAIT;
        }
    }

    fn send(&mut self, at: u64, rows: usize) -> Option<String> {
        let is_exact = at > self.optional_until;
        let most = self.waiting.len() + if is_exact { 0 } else { self.optional };
        if rows == 0 || rows > most {
            return Some(format!(
                "an email at {at} only for rows that were not yet reported, of which there were {most}"
            ));
        }
        self.last_email = Some(at);
        let reported = Vec::from_iter(self.waiting.drain(..rows.min(self.waiting.len())));
        if !is_exact {
            // The email may have held optional rows in their place, and then these are still to come.
            self.optional -= rows - reported.len();
            self.optional_until = self.optional_until.max(reported.last().map_or(0, |_| at + LONGEST_WAIT));
            return None;
        }
        let left = self.waiting.first();
        if self.mode == Mode::Daily {
            let day = reported[0] / DAY;
            let is_whole_day = reported[rows - 1] / DAY == day && left.is_none_or(|row| row / DAY > day);
            return (!is_whole_day || at / DAY == day)
                .then(|| format!("one digest of all rows of the UTC day, after {}", (day + 1) * DAY));
        }
        match self.last_of_each.replace(at) {
            Some(last) if at + SECOND < last + GAP => Some(format!("no email within 10 minutes of the one at {last}")),
            _ => left
                .filter(|row| **row + DELAY < at)
                .map(|row| format!("the email at {at} to report the row of {row} too")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Event::{Deleted, Row, Set};
    use super::Mode::{Daily, Each, Off};
    use super::*;

    /// The times are in seconds from noon.
    fn is_allowed(events: &[(u64, Event)], now: u64) -> bool {
        let time = |seconds| 10 * DAY + 12 * HOUR + seconds * SECOND;
        fault(events.iter().map(|(at, event)| (time(*at), *event)).collect(), time(now)).is_none()
    }

    fn email(rows: usize) -> Event {
        Event::Email { rows }
    }

    #[test]
    fn each_reports_every_row_once_and_ten_minutes_apart() {
        let start = [(0, Set(Each)), (0, Row), (60, email(1)), (100, Row), (200, Row)];
        let then = |more: &[(u64, Event)], now| is_allowed(&[&start, more].concat(), now);
        assert!(then(&[], 700) && then(&[(700, email(2))], 90_000));
        assert!(!then(&[], 800), "missing");
        assert!(!then(&[(300, email(2))], 700), "early");
        assert!(!then(&[(900, email(2))], 1_000), "late");
        assert!(!then(&[(700, email(1))], 700), "too few");
        assert!(!then(&[(700, email(3))], 700), "too many");
    }

    #[test]
    fn a_digest_holds_one_whole_day_and_comes_in_the_next_days_first_hour() {
        let start = [(0, Set(Daily)), (0, Row), (100, Row), (43_300, Row)];
        let then = |at, rows| is_allowed(&[&start[..], &[(at, email(rows))]].concat(), 60_000);
        assert!(then(44_000, 2));
        assert!(!then(44_000, 1) && !then(44_000, 3) && !then(40_000, 2) && !then(50_000, 2));
    }

    #[test]
    fn rows_that_wait_may_outlast_a_setting_but_not_their_database() {
        let after = |change, more: &[(u64, Event)]| {
            is_allowed(&[&[(0, Set(Daily)), (0, Row), (100, change)], more].concat(), 90_000)
        };
        assert!(after(Set(Off), &[]) && after(Set(Off), &[(44_000, email(1))]));
        assert!(!after(Set(Off), &[(200, Row), (44_000, email(2))]));
        assert!(after(Deleted, &[]) && !after(Deleted, &[(44_000, email(1))]));
    }
}
