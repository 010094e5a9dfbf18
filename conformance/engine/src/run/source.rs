//! The feature files of a service: built in, generated and the user's own.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bythebook_spec::slug;
use regex::Regex;
use walkdir::WalkDir;

use super::Options;
use crate::error::Error;
use crate::scenario::{FeatureText, SERVICE_TAG};

pub struct Source {
    pub file: String,
    pub topic: String,
    pub text: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    BuiltIn,
    Generated,
    User,
}

impl Source {
    pub fn built_in(service: &str, file: &str, text: &str) -> Self {
        Self::new(format!("features/{service}/{file}"), text, Origin::BuiltIn)
    }

    pub fn generated(service: &str, feature: &FeatureText) -> Self {
        Self::new(format!("generated/{service}/{}.feature", feature.topic), &feature.text, Origin::Generated)
    }

    fn new(file: String, text: &str, origin: Origin) -> Self {
        let topic = slug(&Path::new(&file).file_stem().unwrap_or_default().to_string_lossy());
        Self { file, topic, text: if origin == Origin::User { as_parsed(text) } else { text.into() }, origin }
    }

    /// The user's files, by service. One that could never run is an error.
    pub fn own(checked: &[&str], options: &Options) -> Result<HashMap<String, Vec<Self>>, Error> {
        let mut own: HashMap<String, Vec<Self>> = HashMap::new();
        for folder in &options.feature_folders {
            let mut is_used = false;
            for path in files_in(folder)? {
                let text = std::fs::read_to_string(&path)
                    .map_err(|error| Error::Input(format!("cannot read {}: {error}", path.display())))?;
                let source = Self::new(path.display().to_string(), &text, Origin::User);
                let service = source.service(path.strip_prefix(folder).unwrap_or(&path), checked, options)?;
                is_used |= checked.contains(&service.as_str());
                own.entry(service).or_default().push(source);
            }
            if !is_used {
                return Err(Error::Input(format!(
                    "{} holds no .feature file for {}",
                    folder.display(),
                    checked.join(" or ")
                )));
            }
        }
        Ok(own)
    }

    /// Parsing takes most of the time of a narrow run. A user's file is always parsed, so that its faults are told.
    pub fn may_be_selected(&self, service: &str, options: &Options) -> bool {
        self.origin == Origin::User || may_select(options, service, &self.topic)
    }

    /// By its tag, or else by the first folder of `path`, or else the only one that is checked.
    fn service(&self, path: &Path, checked: &[&str], options: &Options) -> Result<String, Error> {
        let folder = path.parent().and_then(|parent| parent.iter().next()).map(OsStr::to_string_lossy);
        let only = checked.first().copied().filter(|_| checked.len() == 1);
        let file = &self.file;
        match self.tagged_service().or(folder.as_deref()).or(only) {
            Some(name) if checked.contains(&name) || options.built_in(name).is_some() => Ok(name.into()),
            Some(name) => {
                Err(Error::Input(format!("by its tag or folder, {file} is for `{name}`, which is no known service")))
            }
            None => Err(Error::Input(format!(
                "put {file} in a folder per service, tag it @{SERVICE_TAG}NAME, or name one with --service"
            ))),
        }
    }

    /// The service that a tag above `Feature:` names.
    fn tagged_service(&self) -> Option<&str> {
        let lines = self.text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let mut tags = lines.take_while(|line| line.starts_with('@')).flat_map(str::split_whitespace);
        tags.find_map(|tag| tag.strip_prefix('@')?.strip_prefix(SERVICE_TAG))
    }
}

/// Whether the options can select any scenario of a topic.
pub fn may_select(options: &Options, service: &str, topic: &str) -> bool {
    let topic = format!("{service}/{topic}/");
    let may_name_it = |wanted: &String| {
        let (is_an_obligation, wanted) = (wanted.contains(':'), format!("{}/", wanted.trim_end_matches('/')));
        is_an_obligation || wanted.starts_with(&topic) || topic.starts_with(&wanted)
    };
    options.tags.is_some() || options.only.is_empty() || options.only.iter().any(may_name_it)
}

/// The files that these folders would bring into a run. A folder that cannot be read is reported by that run.
pub fn feature_files(folders: &[PathBuf]) -> Vec<PathBuf> {
    folders.iter().flat_map(|folder| files_in(folder)).flatten().collect()
}

/// Hidden files are those of editors and of macOS.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let paths: Result<Vec<_>, _> = visible.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect();
    let paths = paths.map_err(|error| Error::Input(format!("cannot read {}: {error}", folder.display())))?;
    Ok(paths
        .into_iter()
        .filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("feature")))
        .collect())
}

/// Gherkin as people save it, rewritten for a parser that is stricter than the language.
fn as_parsed(text: &str) -> String {
    static MEDIA_TYPE: LazyLock<Regex> = crate::pattern!(r#"^(\s*(?:"""|```))[\w/+.-]+\s*$"#);
    static ESCAPE: LazyLock<Regex> = crate::pattern!(r"\\.");
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut is_in_a_doc_string = false;
    let rewrite =
        |line: &str| {
            let is_a_delimiter = ["\"\"\"", "```"].iter().any(|delimiter| line.trim_start().starts_with(delimiter));
            is_in_a_doc_string ^= is_a_delimiter;
            let line = if is_in_a_doc_string && !is_a_delimiter { line.into() } else { with_plain_spaces(line) };
            if is_a_delimiter {
                MEDIA_TYPE.replace(&line, "$1").into_owned()
            } else if !is_in_a_doc_string && line.trim_start().starts_with('|') {
                // In a cell, a backslash before anything but `n`, `|` or another one stands for itself.
                let is_known = |escape: &str| matches!(escape, "\\n" | "\\|" | "\\\\");
                ESCAPE
                    .replace_all(&line, |found: &regex::Captures<'_>| {
                        if is_known(&found[0]) { found[0].to_owned() } else { format!("\\{}", &found[0]) }
                    })
                    .into_owned()
            } else {
                line
            }
        };
    text.split('\n').map(rewrite).collect::<Vec<_>>().join("\n")
}

/// Text that is pasted from a web page has no-break spaces. Inside quotes they may be meant.
fn with_plain_spaces(line: &str) -> String {
    let mut is_quoted = false;
    let plain = |character: char| {
        is_quoted ^= character == '"';
        if matches!(character, '\u{a0}' | '\u{202f}') && !is_quoted { ' ' } else { character }
    };
    line.chars().map(plain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_gherkin_is_read_as_it_is_meant() {
        let text = "Feature: F\r\n Scenario: S\r\n  When\u{a0}it says \"a\u{a0}b\"\r\n   \"\"\"json\r\n   {}\r\n   \"\"\"\r\n  Then rows\r\n   | \"x\\\"y\" \\| z |";
        let scenarios = super::super::outline::scenarios(&Source::new("f".into(), text, Origin::User)).unwrap();
        let [first, second] = &scenarios[0].steps[..] else { panic!() };
        assert_eq!((first.value.as_str(), first.docstring().unwrap().trim()), ("it says \"a\u{a0}b\"", "{}"));
        assert_eq!(second.table().unwrap().rows, [[r#""x\"y" | z"#]]);
    }
}
