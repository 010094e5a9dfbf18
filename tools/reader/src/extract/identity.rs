//! The service's name and address.

use bythebook_spec::slug;

use crate::markdown::Document;

pub fn base_url(document: &Document) -> Option<String> {
    let labelled =
        regex!(r"(?i)(?:base[ _-]?url(?: is)?|URIs are relative to)[^a-z0-9]{0,8}(https?://[^ `<>()\[\]*\x22]+)");
    // The label may be a heading, with the address in the paragraph under it.
    let found = |text: String| Some(labelled.captures(&text)?[1].trim_end_matches(['.', ',', ';', '/']).to_owned());
    let next_texts = document.blocks.iter().skip(1).map(|block| block.text.as_str()).chain([""]);
    document.blocks.iter().zip(next_texts).find_map(|(block, next)| found(format!("{} {next}", block.text)))
}

pub fn service(document: &Document, base_url: Option<&str>) -> String {
    let title = document.blocks.iter().find_map(|block| block.heading()).map_or("", |(_, title)| title);
    // A name with capitals and one dot, such as "Node.js", is no host.
    let may_be_host = |word: &&str| word.matches('.').count() > 1 || !word.contains(char::is_uppercase);
    let host_label = title.split(' ').filter(may_be_host).chain(base_url).find_map(first_label);
    let name = slug(host_label.unwrap_or(title));
    if name.is_empty() { "unnamed".to_owned() } else { name }
}

fn first_label(address: &str) -> Option<&str> {
    let host = regex!(r"(?i)^\(?(?:https?://)?([a-z0-9-]+)(?:\.[a-z0-9-]+)*\.[a-z]{2,}(?:$|[:/,)])");
    Some(host.captures(address)?.get(1)?.as_str())
}
