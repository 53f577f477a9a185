//! Where a card was pinned from, and the way back there.

use serde::Deserialize;

use crate::model::{Catalog, Definition, Pin, Rule};
use crate::ui::work::{CrowdDraft, Tab, Work, Workspace};

/// Copies what is chosen on one tab.
fn copy_choices(tab: Tab, from: Work, to: &mut Work) {
    let (chosen, own) = (from.analysis, &mut to.analysis);
    match tab {
        Tab::Overview => to.overview = from.overview,
        Tab::Profile => own.cross = chosen.cross,
        Tab::Activity => own.activity = chosen.activity,
        Tab::Value => (own.rfm, own.score) = (chosen.rfm, chosen.score),
        Tab::Journeys => (own.journeys, own.activity) = (chosen.journeys, chosen.activity),
        Tab::Products => own.products = chosen.products,
        Tab::Compare => own.compare = chosen.compare,
        Tab::Members => own.members = chosen.members,
    }
}

/// With the tab and its choices. A saved crowd is pinned by name, so that the card follows its edits.
pub fn noted(pin: Pin, workspace: &Workspace, catalog: Catalog) -> Pin {
    let (work, mut origin) = (&workspace.work, Workspace { tab: workspace.tab, ..Workspace::default() });
    copy_choices(workspace.tab, work.clone(), &mut origin.work);
    let saved =
        work.saved_as.and_then(|id| catalog.library.crowd(id).ok()).filter(|saved| work.sheet.is(saved));
    Pin {
        crowd: saved.map_or(pin.crowd.clone(), |saved| Rule::saved(saved.id)),
        origin: serde_json::to_value(origin).unwrap_or_default(),
        ..pin
    }
}

/// The crowd that was on show is kept as a draft.
pub fn go_back(workspace: &mut Workspace, pin: &Pin, catalog: Catalog) {
    let saved = catalog.library.crowds.iter().find(|saved| Rule::saved(saved.id) == pin.crowd);
    let draft = match saved.map(|saved| (saved.id, &saved.definition)) {
        Some((id, Definition::Rule(rule))) => {
            CrowdDraft { saved_as: Some(id), ..CrowdDraft::of(rule.clone()) }
        }
        _ => CrowdDraft::of(pin.crowd.clone()),
    };
    workspace.work.switch_to(CrowdDraft { lens: pin.lens.clone(), ..draft }, catalog);
    let origin = Workspace::deserialize(&pin.origin).unwrap_or_default();
    workspace.tab = origin.tab;
    copy_choices(origin.tab, origin.work, &mut workspace.work);
}
