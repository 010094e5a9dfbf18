//! Destroys a record, and follows the `on_delete` of each reference to it.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::field::OnDelete;
use super::storage::{Context, Definitions, Edit, Record};
use crate::error::Result;

#[derive(Default)]
pub struct Plan {
    /// Each comes after the record that it cascades from.
    destroyed: IndexSet<String>,
    /// The records that stay, and lose a reference.
    cleared: BTreeSet<String>,
    /// A `restrict` refuses the purge, even from a record that the purge would destroy.
    pub is_restricted: bool,
    definitions: Definitions,
}

impl Plan {
    pub fn touches_only_its_record(&self) -> bool {
        self.destroyed.len() == 1 && self.cleared.is_empty()
    }
}

impl Context<'_> {
    pub async fn plan_purge(&self, id: &str) -> Result<Plan> {
        let mut plan = Plan { destroyed: [id.to_owned()].into(), ..Plan::default() };
        let mut unvisited = vec![id.to_owned()];
        while let Some(target) = unvisited.pop() {
            let mut scan = self.scan_referrers(&target, None);
            while let Some(pointers) = self.next_pointers(&mut scan).await? {
                for pointer in pointers {
                    let collection = plan.definitions.load(self, &pointer.collection).await?;
                    let field = collection.and_then(|collection| collection.field_in(&pointer.field));
                    // A dropped field has no say, and must not come back with the id of a record that is gone.
                    match field.map_or(OnDelete::SetNull, |field| field.options.on_delete.unwrap_or_default()) {
                        OnDelete::Cascade => {
                            if plan.destroyed.insert(pointer.id.clone()) && self.project.is_target(&pointer.collection)
                            {
                                unvisited.push(pointer.id);
                            }
                        }
                        OnDelete::SetNull => drop(plan.cleared.insert(pointer.id)),
                        OnDelete::Restrict => plan.is_restricted |= pointer.id != target,
                    }
                }
            }
        }
        plan.cleared.retain(|id| !plan.destroyed.contains(id));
        Ok(plan)
    }

    /// Goes from the leaves to the root, so that a new plan after a crash finds all that is left.
    pub(super) async fn destroy(&self, id: &str) -> Result {
        let Plan { destroyed, cleared, definitions, .. } = self.plan_purge(id).await?;
        let clear = |record: &Record| {
            let is_shown =
                |slot: &str| definitions.get(&record.collection).is_some_and(|its| its.field_in(slot).is_some());
            let shows = record.references.iter().any(|(slot, target)| destroyed.contains(target) && is_shown(slot));
            let mut new = if shows { record.next_version(self.now_ms) } else { record.clone() };
            new.references.retain(|_, target| !destroyed.contains(target));
            Edit::Save(new)
        };
        self.edit_all(&Vec::from_iter(cleared), clear).await?;
        self.edit_all(&Vec::from_iter(destroyed.into_iter().rev()), |_| Edit::Destroy).await
    }
}
