//! What the window was showing, as it is saved in the project.

use serde::{Deserialize, Serialize};

use super::Sheet;
use super::tab::Tab;
use crate::analysis::Ranking;
use crate::model::{
    Catalog, ColumnId, Composed, CrowdId, Day, Definition, Item, Lens, Measure, Rule, SavedCrowd, Value,
};
use crate::ui::analysis;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub work: Work,
    pub tab: Tab,
    /// The fields that are unfolded; `None` until the analyst folds or unfolds one.
    pub unfolded: Option<Vec<(Option<ColumnId>, String)>>,
    /// In a linked project, the server is asked only on a click.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub asks_on_click: bool,
}

/// All that undo covers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub sheet: Sheet,
    /// The saved crowd that the sheet was opened from.
    pub saved_as: Option<CrowdId>,
    /// `None` follows the latest date in the data.
    pub as_of: Option<Day>,
    pub lens: Lens,
    /// The lens has the rows of a rule, and keeps to them as the rule changes.
    pub follows_rule: bool,
    /// The crowds that were left unsaved or edited, the latest last.
    pub drafts: Vec<CrowdDraft>,
    /// How each saved crowd was last looked at.
    pub lenses: Vec<(CrowdId, Lens)>,
    pub overview: OverviewSettings,
    pub analysis: analysis::Settings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OverviewSettings {
    /// Typed bin edges; none means automatic bins.
    pub edges: Vec<Value>,
    pub top: u32,
    /// The breakdown's column, and its name among the fields of that column.
    pub by: Option<(Option<ColumnId>, String)>,
    /// Of a breakdown by a column of the rows.
    pub order: Option<Ranking>,
}

impl Work {
    /// Whether the saved crowd is open, is the baseline, or is in a rule.
    pub fn refers_to(&self, crowd: CrowdId) -> bool {
        [self.saved_as, self.lens.baseline].contains(&Some(crowd))
            || self.sheet.rule().names(Item::Crowd(crowd))
    }

    pub fn set_measure(&mut self, measure: Measure, catalog: Catalog) {
        self.set_lens(self.lens.with_measure(measure, catalog), catalog);
    }

    /// Typed bin edges belong to what is measured, so only a change of its rows keeps them.
    pub fn set_lens(&mut self, lens: Lens, catalog: Catalog) {
        if lens.focus(catalog).bare_measure != self.lens.focus(catalog).bare_measure {
            self.overview.edges.clear();
        }
        (self.lens, self.follows_rule) = (lens, false);
    }

    /// Has the lens take the rows of the crowd's first rule that names any, or else all rows.
    pub fn follow_rule(&mut self, catalog: Catalog) {
        let focus = self.lens.focus(catalog);
        let measures = focus.as_in_rules(&self.sheet.rule());
        if !measures.iter().any(|measure| focus.has_rows_of(measure)) {
            let measure = measures.first().cloned().or(focus.bare_measure);
            self.lens = Lens { measure, baseline: self.lens.baseline, ..Lens::default() };
        }
        self.follows_rule = !measures.is_empty();
    }

    /// Puts another crowd on show, and keeps the one that was.
    pub fn switch_to(&mut self, next: CrowdDraft, catalog: Catalog) {
        let left = CrowdDraft { sheet: self.sheet.clone(), saved_as: self.saved_as, lens: self.lens.clone() };
        let saved = left.saved_as.and_then(|id| catalog.library.crowd(id).ok());
        self.drafts.retain(|draft| ![&left, &next].iter().any(|own| own.is_same_crowd(draft)));
        self.lenses.retain(|(id, _)| Some(*id) != left.saved_as && catalog.library.crowd(*id).is_ok());
        self.lenses.extend(saved.map(|saved| (saved.id, left.lens.clone())));
        if !saved.map_or(left.sheet.is_empty(), |saved| left.sheet.is(saved)) && !left.is_same_crowd(&next) {
            self.drafts.push(left);
        }
        (self.sheet, self.saved_as) = (next.sheet, next.saved_as);
        self.set_lens(next.lens, catalog);
    }

    /// Opens a saved crowd as it was last looked at. A list opens as a new crowd of its users.
    pub fn open(&mut self, saved: &SavedCrowd, catalog: Catalog) {
        let Definition::Rule(rule) = &saved.definition else {
            return self.switch_to(CrowdDraft::of(Rule::saved(saved.id)), catalog);
        };
        let kept = self.lenses.iter().find(|(id, _)| *id == saved.id).map(|(_, lens)| lens);
        let lens = if self.saved_as == Some(saved.id) { Some(&self.lens) } else { kept };
        let lens = lens.cloned().unwrap_or_default();
        self.switch_to(
            CrowdDraft { saved_as: Some(saved.id), lens, ..CrowdDraft::of(rule.clone()) },
            catalog,
        );
    }
}

/// A crowd that is not on show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrowdDraft {
    pub sheet: Sheet,
    /// The saved crowd that it is an edit of.
    pub saved_as: Option<CrowdId>,
    pub lens: Lens,
}

impl CrowdDraft {
    /// A new crowd starts clean.
    pub fn of(rule: Rule) -> Self {
        Self { sheet: Sheet::of(rule), ..Self::default() }
    }

    fn is_same_crowd(&self, other: &Self) -> bool {
        (&self.sheet, self.saved_as) == (&other.sheet, other.saved_as)
    }
}

impl Default for OverviewSettings {
    fn default() -> Self {
        Self { edges: Vec::new(), top: 10, by: None, order: None }
    }
}
