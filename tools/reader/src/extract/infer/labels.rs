//! A route given in two parts, as in "**URL:** `/users`" and "**Method:** `POST`".

use super::{Found, Passage};
use crate::extract::outline::path_in_title;
use crate::extract::path::{self, Form};
use crate::extract::signature::{self, Signature};
use crate::markdown::Kind;

const PATH: &str = "(?i-u:url|uri|path|endpoint|route)|地址|路径";
const METHOD: &str = "(?i-u:methods?|verb)|方式|方法";

pub(super) fn pairs<'a>(passages: &[Passage<'a>]) -> Vec<Found<'a>> {
    let label =
        regex!(&format!("(?<other>(?i-u:base|callback|redirect) ?)?(?:(?<path>{PATH})|{METHOD})(?: ?[:：] ?| )"));
    let label_alone = regex!(&format!("^[^ ]{{0,8}} ?(?:{PATH}|{METHOD}) ?[:：]?$"));
    let mut found = Vec::new();
    let (mut title_path, mut path, mut methods) = (None, None, None);
    let mut label_above = "";
    for passage in passages.iter().filter(|passage| !matches!(passage.block.kind, Kind::Code { .. })) {
        let text = format!("{label_above} {}", passage.text);
        label_above = if label_alone.is_match(&passage.text) { &passage.text } else { "" };
        if passage.block.heading().is_some() && label_above.is_empty() {
            (title_path, path, methods) = (path_in_title(&passage.text), None, None);
        }
        for label in label.captures_iter(&text).filter(|label| label.name("other").is_none()) {
            let value = &text[label.get_match().end()..];
            if label.name("path").is_some() {
                let target = path::opening(value).filter(|target| target.form == Form::Rooted && !target.is_shortened);
                path = target.map(|target| target.path).or(path);
            } else {
                methods = signature::methods_at_edge(&value[..value.floor_char_boundary(64)]).or(methods);
            }
            if let (Some(whole), Some(named)) = (path.as_ref().or(title_path.as_ref()), &methods) {
                let signatures = Signature::each(named, whole).into_iter();
                found.extend(signatures.map(|signature| Found { signature, purpose: String::new(), at: passage.at }));
                (path, methods) = (None, None);
            }
        }
    }
    found
}
