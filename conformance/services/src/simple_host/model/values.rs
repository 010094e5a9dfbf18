//! Random documents, items, edits and operations.

use serde_json::{Value, json};

use crate::explore::{Awkward, Random, Scope};

/// Each is a prefix of the next, so that a careless key of one takes in the items of another.
pub const NAMES: [&str; 3] = ["note", "notes", "notes2"];

/// One fits into an entry or a board item, and two do not.
pub const LARGE_BYTES: usize = 9_000;
const MAX_TEXT_BYTES: usize = 1_101;

pub struct Values<'a> {
    pub random: &'a mut Random,
    pub scope: &'a Scope,
}

impl Values<'_> {
    pub fn item(&mut self) -> Value {
        let mut item = self.fields(false);
        if self.random.chance(self.scope.weight("bytes", 22) as u32 + 2) {
            let bytes = self.random.weighted(&[(12, LARGE_BYTES), (1, 2 * LARGE_BYTES)]);
            item[self.random.pick(&["large", "long"])] = Awkward::filler(bytes).into();
        }
        item
    }

    /// It mostly sets and removes fields that the item has.
    pub fn edit(&mut self, data: &Value) -> Value {
        let mut edit = self.item();
        for key in self.random.some(data.as_object().into_iter().flat_map(|fields| fields.keys()), 40) {
            edit[key] = if self.random.chance(50) { Value::Null } else { self.scalar(false) };
        }
        edit
    }

    pub fn with_forged_stamps(&mut self, mut body: Value) -> Value {
        body["_submitted_by"] = self.random.pick(&[json!("eve@example.org"), Value::Null]);
        body["_submitted_at"] = self.random.pick(&[json!("long ago"), Value::Null]);
        body
    }

    pub fn document(&mut self) -> Value {
        let mut document = self.item();
        document["n"] = self.number(true);
        document["nest"] = self.fields(true);
        document["list"] = (0..self.random.between(0, 4)).map(|_| self.element()).collect();
        document
    }

    /// One to three operations, each on a path that suits it in `document`.
    pub fn patch(&mut self, document: &Value) -> Value {
        json!({"ops": Value::from_iter((0..self.random.between(1, 3)).map(|_| self.op(document)))})
    }

    fn op(&mut self, document: &Value) -> Value {
        let parent = if document["nest"].is_object() && self.random.chance(40) { "nest." } else { "" };
        let object = if parent.is_empty() { document } else { &document["nest"] };
        let fields = object.as_object().into_iter().flatten().filter(|(key, _)| !key.contains('.'));
        let new_path = format!("{parent}{}", self.key());
        let Some((key, value)) = self.random.any(fields).filter(|_| self.random.chance(80)) else {
            return match self.random.weighted(&[(3, "inc"), (3, "set"), (self.scope.weight("bytes", 2), "large")]) {
                "inc" => json!({"op": "inc", "path": new_path, "by": self.amount()}),
                "set" => json!({"op": "set", "path": new_path, "value": self.value(true)}),
                _ => json!({"op": "set", "path": new_path, "value": Awkward::filler(LARGE_BYTES)}),
            };
        };
        let path = format!("{parent}{key}");
        match value {
            Value::Number(_) if self.random.chance(85) => json!({"op": "inc", "path": path, "by": self.amount()}),
            Value::Array(_) if self.random.chance(45) => json!({"op": "append", "path": path, "value": self.element()}),
            Value::Array(items) => json!({"op": "removeWhere", "path": path, "match": self.pattern(items)}),
            _ if self.random.chance(50) => json!({"op": "remove", "path": path}),
            _ => json!({"op": "set", "path": path, "value": self.value(true)}),
        }
    }

    /// Some fields of one of the items, or of a new one that may be nearly the same.
    fn pattern(&mut self, items: &[Value]) -> Value {
        let known = self.random.any(items.iter().filter(|item| item.is_object())).filter(|_| self.random.chance(70));
        let item = known.cloned().unwrap_or_else(|| self.element());
        let is_plain = |value: &Value| value.is_string() || value.is_number() || value.is_boolean();
        let fields = item.as_object().into_iter().flatten().filter(|(_, value)| is_plain(value));
        fields.take(self.random.between(1, 2)).map(|(key, value)| (key, value.clone())).collect()
    }

    /// An item of an array. Its fields have few values, so that a match takes some items and leaves others.
    fn element(&mut self) -> Value {
        let id = match self.random.between(0, 3) {
            0 => self.random.pick(&[json!(1), json!("1"), json!(true), json!(0), json!(false), json!("")]),
            1 => json!(self.random.pick(&[1_i64 << 53, (1 << 53) + 1])),
            _ => self.text().into(),
        };
        if self.random.chance(10) { id } else { json!({"id": id, "rank": self.random.between(1, 2)}) }
    }

    /// Only the state and Personal records are promised to keep every digit, which is what `is_exact` says.
    fn fields(&mut self, is_exact: bool) -> Value {
        (0..self.random.between(1, 2)).map(|_| (self.key(), self.value(is_exact))).collect()
    }

    /// Some are also the names of an item's own fields.
    fn key(&mut self) -> String {
        if self.random.chance(40) {
            return self.text();
        }
        self.random.weighted(&[(4, "text"), (3, "size"), (1, "id"), (1, "version"), (1, "data"), (1, "by")]).into()
    }

    fn text(&mut self) -> String {
        self.scope.awkward.text(self.random, MAX_TEXT_BYTES)
    }

    fn value(&mut self, is_exact: bool) -> Value {
        match self.random.between(0, 11) {
            0 => json!([self.scalar(is_exact), null]),
            1 => json!({self.key(): self.scalar(is_exact)}),
            2 => self.random.pick(&[json!(null), json!([]), json!({})]),
            _ => self.scalar(is_exact),
        }
    }

    fn scalar(&mut self, is_exact: bool) -> Value {
        match self.random.between(0, 9) {
            0..4 => self.text().into(),
            4..7 => self.number(is_exact),
            7 => self.random.chance(50).into(),
            _ => self.random.pick(&["", "tea", "a, \"b\"\r\nc", "<b>&amp;</b>"]).into(),
        }
    }

    fn number(&mut self, is_exact: bool) -> Value {
        let safe = (1_i64 << 53) - 1;
        match self.random.between(0, 9) {
            0 => self.random.pick(&[
                json!(safe),
                json!(-safe),
                json!(i32::MAX),
                json!(u32::MAX),
                json!(0.1),
                json!(-2.5),
            ]),
            1..4 if is_exact => self.random.pick(&[
                json!(safe + 2),
                json!(i64::MAX - 1),
                json!(i64::MIN + 1),
                json!(u64::MAX),
                json!(1.5e300),
                json!(0.5),
            ]),
            _ => self.random.between(0, 9).into(),
        }
    }

    fn amount(&mut self) -> Value {
        let amounts =
            [(5, json!(1)), (3, json!(-1)), (2, json!(7)), (1, json!(0)), (1, json!(0.25)), (1, json!(1_i64 << 53))];
        self.random.weighted(&amounts)
    }
}
