//! The steps that every service shares. `docs/steps.md` is their manual.

mod accounts;
mod calls;
mod histories;
mod platform;
mod races;
mod uniform;
mod values;

/// Splits `a, b and c`.
pub fn listed(phrase: &str) -> impl Iterator<Item = &str> {
    phrase.split(", ").flat_map(|part| part.split(" and ")).map(str::trim).filter(|part| !part.is_empty())
}

/// A part of a step that may be left out, or its default.
pub fn or<'a>(part: &'a str, default: &'a str) -> &'a str {
    if part.is_empty() { default } else { part }
}
