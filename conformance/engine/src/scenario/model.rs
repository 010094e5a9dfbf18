//! A service's model, as `explore` sees it: a source of random scenarios that can be made smaller.

pub trait Model {
    /// The numbers of the episodes that are part of every check.
    fn episodes_in_a_check(&self) -> Vec<u64>;

    /// The same seed and number give the same episode.
    fn draw(&self, seed: u64, number: u64) -> Episode;
}

pub enum Episode {
    Sequence(Box<dyn Sequence>),
    /// The steps of concurrent calls. It is never shrunk, as fewer calls would fail less often.
    Race(Vec<String>),
}

/// Operations, worded with the answers that the model allows.
pub trait Sequence {
    /// The step that comes before all operations.
    fn opening(&self) -> Option<&str>;

    fn operations(&self) -> &[OperationSteps];

    /// The number of ways to simplify an operation. Each makes it smaller, so that shrinking comes to an end.
    fn simplifications(&self, operation: usize) -> usize;

    /// The edits come from the back, so that none moves what a later one points at. An operation that no longer
    /// applies is left out.
    fn edited(&self, edits: &[(usize, Edit)]) -> Box<dyn Sequence>;

    fn full(&self) -> Vec<String> {
        let steps = self.operations().iter().flat_map(|operation| &operation.full);
        self.opening().map(str::to_owned).into_iter().chain(steps.cloned()).collect()
    }

    /// Only the last operation is checked in full.
    fn brief(&self) -> Vec<String> {
        let Some((last, lead_up)) = self.operations().split_last() else { return self.full() };
        let steps = lead_up.iter().flat_map(|operation| &operation.brief).chain(&last.full);
        self.opening().map(str::to_owned).into_iter().chain(steps.cloned()).collect()
    }

    /// Without the operations after the one that holds this step of [`Self::full`].
    fn up_to(&self, step: usize) -> Box<dyn Sequence> {
        let mut start = usize::from(self.opening().is_some());
        let mut later = Vec::new();
        for (index, operation) in self.operations().iter().enumerate() {
            later.extend((start > step).then_some((index, Edit::Drop)));
            start += operation.full.len();
        }
        later.reverse();
        self.edited(&later)
    }
}

#[derive(Clone, Copy)]
pub enum Edit {
    Drop,
    /// One of [`Sequence::simplifications`], by its index.
    Simplify(usize),
}

/// The Gherkin steps of one operation, each with its keyword.
pub struct OperationSteps {
    /// They assert all that the model knows of the answer.
    pub full: Vec<String>,
    /// They have the same effect, for the lead-up to a failure.
    pub brief: Vec<String>,
    /// Whether later answers can depend on it, on a correct service.
    pub has_effect: bool,
}

impl OperationSteps {
    pub fn setting(step: String) -> Self {
        Self { full: vec![step.clone()], brief: vec![step], has_effect: true }
    }

    pub fn looking(step: String) -> Self {
        Self { has_effect: false, ..Self::setting(step) }
    }

    pub fn and(mut self, step: String) -> Self {
        self.full.push(step);
        self
    }

    /// Adds steps that later ones rely on, so that they stay in the lead-up too.
    pub fn and_always(mut self, steps: impl IntoIterator<Item = String>) -> Self {
        for step in steps {
            self.brief.push(step.clone());
            self.full.push(step);
        }
        self
    }

    pub fn briefly(self, step: String) -> Self {
        Self { brief: vec![step], ..self }
    }
}
