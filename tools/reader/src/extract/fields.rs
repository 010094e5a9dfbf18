//! Fields, from list items such as ``- `name` — optional string``.

use std::collections::HashSet;

use bythebook_spec::Field;

use crate::markdown::inline::{code_spans, mask_asides, mask_code, range_in};
use crate::markdown::{Block, Kind};

/// Names that share a description each get a copy of it, so their number is bounded.
const MAX_NAMES: usize = 16;

/// The first definition of each name.
pub fn read(blocks: &[Block]) -> Vec<Field> {
    let is_item = |block: &&Block| matches!(block.kind, Kind::Item { nested: false });
    let opening: Vec<&str> = blocks.iter().take_while(|block| !is_item(block)).map(|block| &*block.text).collect();
    let rules = Rules::stated_in(&opening.join(" "));

    let mut fields = Vec::new();
    let mut seen = HashSet::new();
    for item in blocks.iter().filter(is_item) {
        for (names, description) in definitions(&item.text) {
            let own_word = says_required(description);
            for name in names.into_iter().filter(|name| seen.insert(*name)) {
                let mut field = Field::default();
                field.name = name.to_owned();
                field.required = own_word.or(rules.required(name)).or(has_default(description).then_some(false));
                field.json_type = json_type(description).map(str::to_owned);
                field.description = description.to_owned();
                field.source = item.position.clone();
                fields.push(field);
            }
        }
    }
    fields
}

/// An item that opens with a definition may hold more of them, after semicolons.
fn definitions(item: &str) -> Vec<(Vec<&str>, &str)> {
    let masked = mask_asides(item);
    let head = regex!(
        r"(?:^|; )(\x01+(?: \(\x01*\))?(?:(?: ?[/+,]| and) ?\x01+(?: \(\x01*\))?)*)(?: [—–-] |—|: | (is|are) \**(?i:required|optional))"
    );
    let heads: Vec<_> = head.captures_iter(&masked).collect();
    if heads.first().is_none_or(|first| first.get_match().start() > 0) {
        return Vec::new();
    }
    let ends = heads.iter().skip(1).map(|next| next.get_match().start()).chain([item.len()]);
    let definition = |(head, end): (&regex::Captures<'_>, usize)| {
        let start = head.get(2).map_or(head.get_match().end(), |verb| verb.end());
        (names(&item[range_in(&masked, &head[1])]), item[start..end].trim())
    };
    heads.iter().zip(ends).map(definition).collect()
}

fn names(head: &str) -> Vec<&str> {
    let is_name = |span: &&str| {
        regex!("^[A-Za-z_$][A-Za-z0-9_-]*$").is_match(span) && !matches!(*span, "null" | "true" | "false")
    };
    let outside_remarks = head.split(')').filter_map(|part| part.split('(').next());
    outside_remarks.flat_map(code_spans).filter(is_name).take(MAX_NAMES).collect()
}

/// The word counts where it opens the description or stands alone in its first sentence:
/// "both keys required" is about something else.
pub fn says_required(description: &str) -> Option<bool> {
    let word = regex!(r"(?i)^[(*_]*(required|optional)(?-u:\b)|[,;(] ?[*_]*(required|optional)[*_]*(?:[,;:.)]|$)");
    let sentence = first_sentence(description);
    let found = word.captures(&sentence)?;
    Some(found.get(1).or(found.get(2))?.as_str().eq_ignore_ascii_case("required"))
}

/// The type that a text opens with, after any word on whether the field is required.
pub fn json_type(text: &str) -> Option<&'static str> {
    let opening = regex!(concat!(
        r"^(?i-u:[(*_]*(?:required|optional)[*_)]*[,.:]? )?(?i-u:an? )?(?:JSON )?[(*_`]*",
        r"(?<word>[A-Za-z]+)(?:32|64)?(?<list>\[\])?[*_`]*(?:$|[,.;:()<\[]| (?:or `?null|of |from |\(|[-–—≥]))"
    ));
    let found = opening.captures(text)?;
    let named = match found["word"].to_lowercase().as_str() {
        "string" | "str" => "string",
        "number" | "float" | "double" => "number",
        "integer" | "int" | "long" => "integer",
        "boolean" | "bool" => "boolean",
        "array" | "list" => "array",
        "object" | "map" | "dict" => "object",
        _ => return None,
    };
    Some(if found.name("list").is_some() { "array" } else { named })
}

fn has_default(description: &str) -> bool {
    regex!(r"(?i)[,;(] ?defaults?(?-u:\b)").is_match(&first_sentence(description))
}

fn first_sentence(text: &str) -> String {
    mask_code(text).split(". ").next().unwrap_or_default().to_owned()
}

/// What the text above a list says of its fields.
struct Rules {
    required: HashSet<String>,
    others: Option<bool>,
}

impl Rules {
    fn stated_in(text: &str) -> Self {
        let named = regex!(r"(?i)(?:`[^` ]+`(?:,? and |, )?)+ (?:is|are) (?:both |all )?\**required");
        let all = regex!(
            r"(?i)(?:every|each|all|the) (?:other )?(?:key|field)s? (?:[a-z]+ ){0,3}(?:is|are) \**(optional|required)"
        );
        Self {
            required: named.find_iter(text).flat_map(|list| code_spans(list.as_str())).map(str::to_owned).collect(),
            others: all.captures(text).map(|found| found[1].eq_ignore_ascii_case("required")),
        }
    }

    fn required(&self, name: &str) -> Option<bool> {
        self.required.contains(name).then_some(true).or(self.others)
    }
}
