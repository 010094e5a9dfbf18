//! The grammar of a recipe's cells.

use bythebook_spec::{Setting, slug};

use crate::markdown::inline::{is_dash, mask_asides, split_outside};

/// One part of a cell, with the setting's name if the part gives it.
pub struct Term {
    pub name: Option<String>,
    pub setting: Setting,
}

/// The parts of a cell, without its remarks.
pub fn parts(cell: &str) -> Vec<&str> {
    let before_remark = split_outside(cell, &[';'])[0];
    let parts = split_outside(before_remark, &['+', ',']).into_iter().map(without_parenthesis);
    parts.filter(|part| !is_dash(part)).collect()
}

/// The remarks that would be settings, had a comma stood for the semicolon before them.
pub fn settings_in_remarks(cell: &str) -> impl Iterator<Item = &str> {
    split_outside(cell, &[';'])
        .into_iter()
        .skip(1)
        .filter(|remark| term(remark).is_some_and(|term| term.name.is_some()))
}

pub fn term(part: &str) -> Option<Term> {
    let named = regex!("^(?:`([A-Za-z0-9_]+): ?([^`]+)`|`?([A-Za-z0-9_]+)`?: ?(.+))$");
    match named.captures(part) {
        Some(found) => {
            let mut groups = found.iter().skip(1).flatten().map(|group| group.as_str());
            Some(Term { name: Some(groups.next()?.to_owned()), setting: setting(groups.next()?)? })
        }
        None => Some(Term { name: None, setting: setting(part)? }),
    }
}

fn setting(text: &str) -> Option<Setting> {
    if let Ok(value) = serde_json::from_str(text.trim_matches('`')) {
        return Some(Setting::Value { value });
    }
    if text.eq_ignore_ascii_case("any") {
        return Some(Setting::Any);
    }
    if let Some(found) = regex!("(?i)^an? `([a-z]+)` column,? such as `([a-z0-9_]+)`$").captures(text) {
        return Some(Setting::Column { name: found[2].to_owned(), column_type: found[1].to_owned() });
    }
    let name = slug(&regex!("(?i)^(?:an?|the) ([^ ]+(?: [^ ]+)?) group$").captures(text)?[1]);
    match name.split('-').next()? {
        "empty" => Some(Setting::EmptyGroup),
        // These point at another cell, and name nothing.
        "same" | "other" | "different" | "" => None,
        _ => Some(Setting::Group { name }),
    }
}

fn without_parenthesis(part: &str) -> &str {
    let masked = mask_asides(part);
    masked.rfind('(').filter(|_| masked.ends_with(')')).map_or(part, |start| part[..start].trim_end())
}
