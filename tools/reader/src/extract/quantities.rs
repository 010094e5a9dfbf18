//! The numbers in a limit's value, with their units and roles.

use bythebook_spec::{Dimension, Quantity, Role};

use crate::markdown::inline::mask_code;

/// Each unit of a [`Quantity`], and its other spellings.
const UNITS: [(&str, &[&str]); 12] = [
    ("bytes", &["byte", "b"]),
    ("KB", &["kilobyte", "kilobytes"]),
    ("KiB", &["kibibyte", "kibibytes"]),
    ("MB", &["megabyte", "megabytes"]),
    ("MiB", &["mebibyte", "mebibytes"]),
    ("GB", &["gigabyte", "gigabytes"]),
    ("GiB", &["gibibyte", "gibibytes"]),
    ("ms", &["millisecond", "milliseconds"]),
    ("seconds", &["second", "secs", "sec", "s"]),
    ("minutes", &["minute", "mins", "min"]),
    ("hours", &["hour", "hrs", "hr", "h"]),
    ("days", &["day", "d"]),
];

#[derive(Default)]
pub struct Quantities {
    pub found: Vec<Quantity>,
    /// Numbers that a quantity cannot hold, such as `1.5` and `10k`.
    pub unread: Vec<String>,
}

/// A quantity, and the words between it and its neighbours.
struct Mention<'a> {
    quantity: Quantity,
    before: &'a str,
    after: &'a str,
}

pub fn read(value: &str) -> Quantities {
    let prose = mask_code(value);
    let (mut mentions, unread) = mentions(&prose);
    for index in 1..mentions.len() {
        if let [.., low, high] = &mut mentions[..=index]
            && is_range(low)
        {
            low.quantity.role = Role::Min;
            low.quantity.unit = low.quantity.unit.take().or_else(|| high.quantity.unit.clone());
        }
    }
    assign_trailing_defaults(&mut mentions);
    Quantities { found: mentions.into_iter().map(|mention| mention.quantity).collect(), unread }
}

fn mentions(prose: &str) -> (Vec<Mention<'_>>, Vec<String>) {
    let number = regex!(r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?-u:\b)|[0-9]+)(?:\.[0-9]+)*");
    let numbers: Vec<_> = number.find_iter(prose).collect();
    let (mut mentions, mut unread) = (Vec::new(), Vec::new());
    let mut start = 0;
    for (index, number) in numbers.iter().enumerate() {
        let before = &prose[start..number.start()];
        let following = &prose[number.end()..numbers.get(index + 1).map_or(prose.len(), |next| next.start())];
        let (unit, after) = split_unit(following);
        start = number.end() + following.len() - after.len();
        if is_part_of_name(before) {
            continue;
        }
        let suffix = following.split(|character: char| !character.is_alphabetic()).next().unwrap_or_default();
        match number.as_str().replace(',', "").parse() {
            Ok(value) if unit.is_some() || suffix.is_empty() => {
                let mut quantity = Quantity::default();
                (quantity.value, quantity.unit, quantity.role) = (value, unit.map(str::to_owned), role(before, after));
                mentions.push(Mention { quantity, before, after });
            }
            _ => unread.push(format!("{}{suffix}", number.as_str())),
        }
    }
    (mentions, unread)
}

fn split_unit(text: &str) -> (Option<&'static str>, &str) {
    let rest = text.strip_prefix([' ', '-']).unwrap_or(text);
    let (word, after) = rest.split_at(rest.find(|character: char| !character.is_alphabetic()).unwrap_or(rest.len()));
    let spells = |spelling: &&str| spelling.eq_ignore_ascii_case(word);
    match UNITS.iter().find(|(unit, others)| spells(unit) || others.iter().any(spells)) {
        Some((unit, _)) => (Some(unit), after),
        None => (None, text),
    }
}

/// As in "UTF-8", "base64" and "HTTP 413".
fn is_part_of_name(before: &str) -> bool {
    regex!("(?:[A-Za-z_]-?|HTTP |status )$").is_match(before)
}

fn role(before: &str, after: &str) -> Role {
    if regex!("(?i)defaults?(?: is| to| of|:| =)? $").is_match(before) {
        Role::Default
    } else if regex!("(?i)(?:at least|(?:^|[ (])min(?:imum|\\.)?(?: is| of|:)?|no (?:less|fewer) than|≥|>=) ?$")
        .is_match(before)
        || regex!("^ (?:[a-z]+ )?or more").is_match(after)
    {
        Role::Min
    } else {
        Role::Max
    }
}

fn is_range(low: &Mention<'_>) -> bool {
    regex!(r"^(?: ?(?:[–-]|\.\.[.=]?|…) ?|—| (?:up )?to )$").is_match(low.after)
        || (low.after == " and " && low.before.to_lowercase().ends_with("between "))
}

/// "50 by default" is a default beside a maximum. Alone, it is the maximum that holds unless changed.
fn assign_trailing_defaults(mentions: &mut [Mention<'_>]) {
    let is_default =
        |mention: &Mention<'_>| regex!(r"^ (?:[a-z]+ )?(?:by default|\(default\))").is_match(mention.after);
    for dimension in [Dimension::Count, Dimension::Size, Dimension::Time] {
        let (defaults, maxima): (Vec<_>, Vec<_>) = (mentions.iter_mut())
            .filter(|mention| mention.quantity.dimension() == dimension && mention.quantity.role == Role::Max)
            .partition(|mention| is_default(mention));
        if !maxima.is_empty() {
            defaults.into_iter().for_each(|mention| mention.quantity.role = Role::Default);
        }
    }
}
