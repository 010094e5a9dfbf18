//! The requests that an example makes, as curl commands or as raw HTTP.

use super::path::{self, Form};
use super::signature;
use crate::markdown::inline::fold;

pub struct Request {
    pub method: String,
    /// Empty if the example leaves it out, or has a variable for it.
    pub host: String,
    pub path: String,
}

pub fn in_example(code: &str) -> Vec<Request> {
    // A placeholder that was stripped as HTML may have left a line break in the address.
    let text = fold(code).replace("/ /", "//");
    let raw = signature::mentions(&text).next().filter(|first| first.range.start == 0 && first.in_capitals);
    let raw = raw.filter(|first| first.target.form == Form::Rooted && !first.target.is_shortened).map(|first| {
        Request { method: first.methods[0].to_owned(), host: first.target.host.to_owned(), path: first.target.path }
    });
    raw.into_iter().chain(regex!(r"(?:^|[ (])curl ").split(&text).skip(1).filter_map(curl)).collect()
}

fn curl(arguments: &str) -> Option<Request> {
    let with_value = regex!(
        r#"(?:^| )(?:-[HdFuobce]|--(?:header|data[a-z-]*|json|form|user))[ =]?(?:'[^']*'|"(?:[^"\\]|\\.)*"|[^ ]+)"#
    );
    let bare = with_value.replace_all(arguments, "").replace(['"', '\''], "");
    let address = bare.split(' ').filter(|word| word.contains('/')).find_map(|word| {
        let variable = regex!(r"^(?:\$\{?[A-Za-z_]+\}?|\{\{[A-Za-z_]+\}\}|:[0-9]+)/").find(word);
        let target = path::opening(&word[variable.map_or(0, |variable| variable.end() - 1)..])?;
        (variable.is_some() || !target.host.is_empty()).then_some(target)
    })?;
    let has = |option: &regex::Regex| option.is_match(arguments);
    let method = match regex!("(?:^| )(?:-[a-zA-Z]*X|--request)[ =]?([A-Za-z]+)").captures(&bare) {
        Some(stated) => stated[1].to_uppercase(),
        None if has(regex!("(?:^| )(?:-I|--head) ")) => "HEAD".to_owned(),
        None if has(regex!("(?:^| )(?:-G|--get) ")) => "GET".to_owned(),
        None if has(regex!("(?:^| )(?:-T|--upload-file) ")) => "PUT".to_owned(),
        None if has(regex!("(?:^| )(?:-[dF]|--data|--json|--form)")) => "POST".to_owned(),
        None => "GET".to_owned(),
    };
    Some(Request { method, host: address.host.to_owned(), path: address.path })
}
