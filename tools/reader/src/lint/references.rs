//! References to headings of the README itself: `` `### Title` `` and `[text](#title)`.

use std::collections::{HashMap, HashSet};

use bythebook_spec::Position;
use percent_encoding::percent_decode_str;

use crate::diagnostic::Diagnostics;
use crate::markdown::inline::{fold, mask_code};
use crate::markdown::{Document, Kind};

/// How many words after a heading's marks may be its title, where no line break ends it.
const LONGEST_TITLE: usize = 24;

/// A missing heading is reported once, where it is first cited.
pub fn check(document: &Document, diagnostics: &mut Diagnostics) {
    let targets = targets(document);
    let mut missing: HashMap<String, (String, Position, usize)> = HashMap::new();
    let next_starts = document.blocks.iter().skip(1).map(|block| block.range.start).chain([usize::MAX]);
    for (block, next) in document.blocks.iter().zip(next_starts) {
        if matches!(block.kind, Kind::Code { .. }) {
            continue;
        }
        // An item's range includes the blocks inside it.
        let text = document.markdown().get(block.range.start..block.range.end.min(next)).unwrap_or_default();
        for (offset, written) in citations(text).into_iter().chain(links(text)) {
            let key = key(&percent_decode_str(&written).decode_utf8_lossy());
            if !targets.contains(&key) {
                let first = || (written, document.position(block, block.range.start + offset), 0);
                missing.entry(key).or_insert_with(first).2 += 1;
            }
        }
    }
    for (written, position, count) in missing.into_values() {
        let repeats = if count > 1 { format!(" (it is cited {count} times)") } else { String::new() };
        diagnostics.error("broken-reference", &position, format!("there is no heading `{written}`{repeats}"));
    }
}

/// Sites differ in how they make an anchor of a title, but all keep its letters and digits.
fn key(title: &str) -> String {
    title.to_lowercase().chars().filter(|character| character.is_alphanumeric()).collect()
}

fn targets(document: &Document) -> HashSet<String> {
    let mut targets = HashSet::from(["", "top", "readme"].map(str::to_owned));
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (index, block) in document.blocks.iter().enumerate() {
        let Some((_, title)) = block.heading() else { continue };
        let earlier = uses.entry(key(title)).or_default();
        targets.insert(if *earlier == 0 { key(title) } else { format!("{}{earlier}", key(title)) });
        *earlier += 1;
        // GitHub drops what it takes for a tag, such as `<id>`.
        targets.insert(key(&regex!("<[^<>]*>").replace_all(title, "")));
        if document.was_collapsed() {
            let following = document.blocks.get(index + 1).map_or("", |next| &next.text);
            let mut guess = String::new();
            for word in title.split(' ').chain(following.split(' ')).take(LONGEST_TITLE) {
                guess.push_str(&key(word));
                targets.insert(guess.clone());
            }
        }
    }
    let anchors = regex!(r#"[ \n](?:id|name)=["']?([^"' <>]+)|\{#([^{} ]+)\}"#).captures_iter(document.markdown());
    targets.extend(anchors.filter_map(|found| Some(key(found.get(1).or(found.get(2))?.as_str()))));
    targets
}

/// A heading in a code span is a reference where the words before it point at it. Otherwise it may be
/// a sample of output. One that follows the address of another document is that document's.
fn citations(text: &str) -> Vec<(usize, String)> {
    let other_document = regex!(r"(?:\.md|https?://[^ ]+|README|manual)[`)>]*(?:'s|,| →| ->| >| under)?$");
    let pointer = regex!(r"(?i-u:\b(?:see|in|under|of|to|from|per|at))$|(?:→|->|\()$");
    let mut found = Vec::new();
    let (mut end, mut is_ours) = (0, None);
    for citation in regex!("`(#{1,6} [^`]+)`").captures_iter(text) {
        let span = citation.get_match();
        let (before, after) = (fold(&text[end..span.start()]), text[span.end()..].trim_start());
        let continues = end > 0 && regex!("^(?:→|->|>|,|,? ?(?:and|or)|under)$").is_match(&before);
        if !continues {
            let is_elsewhere = other_document.is_match(&before)
                || regex!(r"^(?:in|of) (?:the [^ ]+ (?:README|manual)|[^ ]*(?:\.md|://))").is_match(after);
            is_ours = (pointer.is_match(&before) || after.starts_with('→')).then_some(!is_elsewhere);
        }
        if is_ours == Some(true) {
            found.push((span.start(), fold(&citation[1])));
        }
        end = span.end();
    }
    found
}

fn links(text: &str) -> Vec<(usize, String)> {
    let prose = mask_code(text);
    let anchors = regex!(r#"(?:\]\(|href=["'])(#[^ ()"'\x01]*)"#).captures_iter(&prose);
    anchors.filter_map(|found| found.get(1)).map(|anchor| (anchor.start(), anchor.as_str().to_owned())).collect()
}
