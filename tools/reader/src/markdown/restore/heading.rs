//! Where a heading ends, when no line break says so.

use std::collections::HashSet;

use crate::markdown::inline::fold;

const LONGEST_TITLE: usize = 16;

/// Up to this many words before a list, a table or a code block are all title.
const SHORT_TITLE: usize = 6;

/// The titles that the text itself spells out, in references such as `` `## Rate limits` ``.
pub struct Titles(HashSet<String>);

impl Titles {
    pub fn cited_in(text: &str) -> Self {
        Self(regex!("`#{1,6} +([^`]+)`").captures_iter(text).map(|found| fold(&found[1])).collect())
    }

    /// How many of `words`, which follow a heading's marks, are its title.
    pub fn length(&self, words: &[&str]) -> usize {
        let block = words.iter().skip(1).position(|word| word.starts_with('|') || matches!(*word, "-" | "*" | "1."));
        let words = &words[..block.map_or(words.len(), |index| index + 1)];
        route(words)
            .or_else(|| self.cited(words))
            .or_else(|| is_bare_title(words).then_some(words.len()))
            .or_else(|| before_sentence(words))
            .unwrap_or(words.len().min(1))
    }

    /// A cited title that goes on in lower case is only the start of this one.
    fn cited(&self, words: &[&str]) -> Option<usize> {
        let ends_at = |length: usize| words.get(length).is_none_or(|next| opens_sentence(next));
        (1..=words.len().min(LONGEST_TITLE))
            .rev()
            .find(|&length| ends_at(length) && self.0.contains(&words[..length].join(" ")))
    }
}

/// One or more methods, and a path.
fn route(words: &[&str]) -> Option<usize> {
    let methods = words.iter().take_while(|word| regex!("^[`*]*[A-Z]+(?:[/|][A-Z]+)*[`*,]*$").is_match(word)).count();
    let path = words.get(methods)?.trim_start_matches(['`', '*']);
    (methods > 0 && path.starts_with('/')).then_some(methods + 1)
}

fn is_bare_title(words: &[&str]) -> bool {
    words.len() <= SHORT_TITLE && !words.iter().any(|word| word.ends_with(['.', ':']))
}

fn before_sentence(words: &[&str]) -> Option<usize> {
    let last_possible = words.iter().take(LONGEST_TITLE).take_while(|word| !word.ends_with('.')).count();
    let sentence = (1..words.len().min(last_possible + 1)).find(|&index| opens_sentence(words[index]))?;
    // Of "for Acme apps Base URL:", the label starts the sentence and the name does not.
    let label = (sentence..words.len().min(sentence + SHORT_TITLE)).find(|&index| is_label(&words[index..]));
    Some(label.unwrap_or(sentence))
}

fn is_label(words: &[&str]) -> bool {
    matches!(words, ["Base" | "**Base", url, ..] if url.starts_with("URL"))
}

fn opens_sentence(word: &str) -> bool {
    word.starts_with(|first: char| first.is_uppercase() || matches!(first, '`' | '*' | '[' | '>')) || word.contains('_')
}
