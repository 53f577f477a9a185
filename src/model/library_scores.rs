//! The library's learnt scores.

use super::{Error, Item, Learnt, Library, Measure, MeasureId, NamedMeasure, Part, Result};

impl Library {
    pub fn learnt(&self, id: MeasureId) -> Option<&Learnt> {
        self.measure(id).ok()?.learnt.as_deref()
    }

    /// Whether a measure is a learnt score, or is made from one.
    pub fn is_predicted(&self, measure: &Measure) -> bool {
        let is_learnt = |part| matches!(part, Part::Named(Item::Measure(id)) if self.learnt(id).is_some());
        self.active_parts_behind(measure).into_iter().any(is_learnt)
    }

    /// Its name, marked where it is predicted.
    pub fn title_of(&self, named: &NamedMeasure) -> String {
        let mark = if self.is_predicted(&Measure::Named(named.id)) { " (predicted)" } else { "" };
        format!("{}{mark}", named.name)
    }

    /// A score takes the place of another score, and of no other measure.
    pub fn check_score_name(&self, name: &str) -> Result<()> {
        match self.measure_named(name) {
            _ if name.trim().is_empty() => Err(Error::invalid("a score needs a name")),
            Some(named) if named.learnt.is_none() => Err(Error::invalid(format!(
                "there is already a measure named \"{}\" that is no score; choose another name",
                named.name
            ))),
            _ => Ok(()),
        }
    }

    /// Replaces the measure of that name, which keeps its id, or adds one.
    pub fn save_score(&mut self, name: &str, formula: Measure, learnt: Learnt) -> MeasureId {
        let id = self.save_measure(name, formula);
        if let Some(named) = self.measures.iter_mut().find(|named| named.id == id) {
            named.learnt = Some(learnt.into());
        }
        id
    }
}
