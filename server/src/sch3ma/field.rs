//! One field of a collection: its options, and the values that they allow.

use serde::{Deserialize, Serialize};

use super::access::Rule;
use super::value::{Kind, Scalar};
use crate::error::{Error, Result, require, shown};
use crate::raw_json::RawJson;
use crate::web::Object;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    /// The key of its values in records, so that a later field of the same name finds none of them.
    pub slot: String,
    pub options: Options,
}

/// As a definition spells them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<RawJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visible: Option<Rule>,
    #[serde(rename = "maxLength", skip_serializing_if = "Option::is_none")]
    max_length: Option<usize>,
    #[serde(rename = "enum", skip_serializing_if = "Option::is_none")]
    choices: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<RawJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<RawJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_delete: Option<OnDelete>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touch: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnDelete {
    #[default]
    Restrict,
    Cascade,
    SetNull,
}

impl Options {
    pub fn of(kind: Kind) -> Self {
        RawJson::of(&serde_json::json!({"type": kind})).parse().expect("all other options are optional")
    }

    pub fn parse(given: &Object, max_json_bytes: usize) -> Result<Self> {
        let kind = given.required_word("type", "text, integer, number, boolean, timestamp, json or reference")?;
        let own: &[&str] = match kind {
            Kind::Text => &["default", "maxLength", "enum"],
            Kind::Integer | Kind::Number => &["default", "min", "max"],
            Kind::Boolean | Kind::Timestamp | Kind::Json => &["default"],
            Kind::Reference => &["to", "on_delete", "touch"],
        };
        if let Some(option) = given.unknown_key(&[&["type", "required", "visible"], own].concat()) {
            return Err(Error::bad_request(format!("its type has no option {}", shown(option))));
        }
        let mut options = Self {
            kind,
            required: given.optional("required", "true or false")?,
            default: None,
            visible: given.optional("visible", Rule::EXPECTED)?,
            max_length: given.optional("maxLength", "a whole number")?,
            choices: given.optional("enum", "an array of strings")?,
            min: given.optional("min", "a number")?,
            max: given.optional("max", "a number")?,
            to: given.optional("to", "the name of a collection")?,
            on_delete: given.word("on_delete", "cascade, set_null or restrict")?.flatten(),
            touch: given.optional("touch", "true or false")?,
        };
        options.require_consistent()?;
        if let Some(default) = given.optional("default", "a value")? {
            let default = options.accept(&default, max_json_bytes);
            options.default =
                Some(default.map_err(|broken| Error::bad_request(format!("`default` fails `{broken}`")))?);
        }
        Ok(options)
    }

    fn require_consistent(&self) -> Result {
        let [min, max] = [&self.min, &self.max].map(|bound| bound.as_ref().map(|bound| self.kind.scalar(bound)));
        require(min != Some(None) && max != Some(None), || "`min` and `max` must be of the field's type".into())?;
        require(max.is_none() || min <= max, || "`min` is above `max`".into())?;
        require(self.choices.as_ref().is_none_or(|choices| !choices.is_empty()), || "`enum` is empty".into())?;
        require(self.kind != Kind::Reference || self.to.is_some(), || "a reference needs `to`".into())?;
        require(!(self.is_required() && self.on_delete == Some(OnDelete::SetNull)), || {
            "`set_null` cannot go with `required`".into()
        })
    }

    pub fn is_required(&self) -> bool {
        self.required == Some(true)
    }

    /// The value as it is stored, or the name of the constraint that it breaks.
    pub fn accept(&self, given: &RawJson, max_json_bytes: usize) -> std::result::Result<RawJson, &'static str> {
        if given.is_null() {
            return if self.is_required() { Err("required") } else { Ok(given.clone()) };
        }
        let stored = self.kind.normalize(given).ok_or("type")?;
        let bound = |bound: &Option<RawJson>| bound.as_ref().and_then(|bound| self.kind.scalar(bound));
        match self.kind.scalar(&stored) {
            None if stored.get().len() > max_json_bytes => Err("size"),
            Some(Scalar::Text(text)) if self.max_length.is_some_and(|most| text.chars().count() > most) => {
                Err("maxLength")
            }
            Some(Scalar::Text(text)) if self.choices.as_ref().is_some_and(|choices| !choices.contains(&text)) => {
                Err("enum")
            }
            Some(number) if bound(&self.min).is_some_and(|min| number < min) => Err("min"),
            Some(number) if bound(&self.max).is_some_and(|max| number > max) => Err("max"),
            _ => Ok(stored),
        }
    }
}
