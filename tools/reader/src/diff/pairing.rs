//! Tells which item of the new spec is which of the old one, whatever their order.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

pub struct Pairing<'a, T> {
    pub pairs: Vec<(&'a T, &'a T)>,
    pub removed: Vec<&'a T>,
    pub added: Vec<&'a T>,
}

impl<'a, T> Pairing<'a, T> {
    pub fn new(old: &'a [T], new: &'a [T]) -> Self {
        Self { pairs: Vec::new(), removed: old.iter().collect(), added: new.iter().collect() }
    }

    /// Pairs, of the items that are left, those with the same key.
    pub fn by<K: Eq + Hash>(mut self, key: impl Fn(&'a T) -> Option<K>) -> Self {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, key) in self.added.iter().enumerate().filter_map(|(index, item)| Some((index, key(item)?))) {
            waiting.entry(key).or_default().push_back(index);
        }
        let mut added: Vec<Option<&T>> = self.added.into_iter().map(Some).collect();
        self.removed.retain(|&old| {
            let new = key(old).and_then(|key| added[waiting.get_mut(&key)?.pop_front()?].take());
            self.pairs.extend(new.map(|new| (old, new)));
            new.is_none()
        });
        self.added = added.into_iter().flatten().collect();
        self
    }
}
