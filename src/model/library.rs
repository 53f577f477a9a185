//! What the analyst has named and kept: crowds, lists and measures.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{
    BlobId, Board, Campaigns, ColumnId, Composed, Condition, CrowdId, Dictionary, Error, Item, Join, Learnt,
    Logic, Measure, MeasureId, Part, Result, Rule, Walk, limits, same_name,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Library {
    pub crowds: Vec<SavedCrowd>,
    pub measures: Vec<NamedMeasure>,
    pub campaigns: Campaigns,
    #[serde(default)]
    pub left_out: super::LeftOut,
    #[serde(default)]
    pub boards: Vec<Board>,
    /// Never goes back, so a rule on a deleted crowd cannot come to mean a new one.
    pub last_id: u32,
    /// See [`Manifest::home`].
    #[serde(default)]
    pub home: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedCrowd {
    pub id: CrowdId,
    pub name: String,
    pub notes: String,
    pub definition: Definition,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "a project has few, and most are rules")]
pub enum Definition {
    Rule(Rule),
    List(List),
}

/// A fixed set. It holds texts, so what matches nobody yet does when it arrives.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct List {
    pub uids: Dictionary,
    /// Values of a users column, such as e-mail addresses, whose holders belong too.
    pub values: Option<(ColumnId, Dictionary)>,
    /// The value that matched each of `uids`, who stay on the list for as long as it does. Empty where unknown.
    #[serde(default)]
    pub matched_by: Dictionary,
    /// The file that it was loaded from, which no export replaces.
    #[serde(default)]
    pub file: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedMeasure {
    pub id: MeasureId,
    pub name: String,
    pub measure: Measure,
    /// Where the measure is a score's formula.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub learnt: Option<Arc<Learnt>>,
}

impl NamedMeasure {
    /// A score's proof holds for its own formula alone.
    pub fn redefine(&mut self, measure: Measure) {
        if self.measure != measure {
            (self.measure, self.learnt) = (measure, None);
        }
    }
}

impl List {
    pub fn blobs(&self) -> impl Iterator<Item = BlobId> {
        let values = self.values.iter().map(|(_, values)| values);
        values.chain([&self.uids, &self.matched_by]).flat_map(|texts| &texts.chunks).copied()
    }
}

impl Library {
    pub fn crowd(&self, id: CrowdId) -> Result<&SavedCrowd> {
        let found = self.crowds.iter().find(|crowd| crowd.id == id);
        found.ok_or_else(|| Error::invalid("this uses a saved crowd or list that has been deleted"))
    }

    pub fn crowd_named(&self, name: &str) -> Option<&SavedCrowd> {
        self.crowds.iter().find(|crowd| same_name(&crowd.name, name.trim()))
    }

    /// The same, or else an error that suggests the nearest name.
    pub fn find_crowd(&self, name: &str) -> Result<&SavedCrowd> {
        let known = self.crowds.iter().map(|crowd| crowd.name.as_str());
        self.crowd_named(name).ok_or_else(|| super::text::no_such("saved crowd or list", name, known))
    }

    pub fn measure(&self, id: MeasureId) -> Result<&NamedMeasure> {
        let found = self.measures.iter().find(|named| named.id == id);
        found.ok_or_else(|| Error::invalid("this uses a named measure that has been deleted"))
    }

    pub fn measure_named(&self, name: &str) -> Option<&NamedMeasure> {
        self.measures.iter().find(|named| same_name(&named.name, name.trim()))
    }

    /// Replaces the crowd of that name, which keeps its id and notes, or adds one.
    pub fn save_crowd(&mut self, name: &str, definition: Definition) -> CrowdId {
        if let Some(crowd) = self.crowds.iter_mut().find(|crowd| same_name(&crowd.name, name.trim())) {
            crowd.definition = definition;
            return crowd.id;
        }
        self.last_id += 1;
        let id = CrowdId(self.last_id);
        self.crowds.push(SavedCrowd { id, name: name.trim().to_owned(), notes: String::new(), definition });
        id
    }

    /// Replaces the measure of that name, which keeps its id, or adds one.
    pub fn save_measure(&mut self, name: &str, measure: Measure) -> MeasureId {
        if let Some(named) = self.measures.iter_mut().find(|named| same_name(&named.name, name.trim())) {
            named.redefine(measure);
            return named.id;
        }
        self.last_id += 1;
        let id = MeasureId(self.last_id);
        self.measures.push(NamedMeasure { id, name: name.trim().to_owned(), measure, learnt: None });
        id
    }

    /// A rule's conditions, and those of all the saved crowds that it leads to.
    pub fn conditions_behind<'a>(&'a self, rule: &'a Rule) -> Vec<&'a Condition> {
        self.parts_behind(rule).into_iter().filter_map(Part::condition).collect()
    }

    /// Whether a rule depends on a saved crowd or list, however indirectly.
    pub fn leads_to(&self, rule: &Rule, wanted: CrowdId) -> bool {
        self.parts_behind(rule).contains(&Part::Named(Item::Crowd(wanted)))
    }

    /// The lists that by themselves put their members in the never-contact crowd. One of those who opted in does not.
    pub fn barring_lists(&self) -> Vec<(CrowdId, &List)> {
        let (mut lists, mut seen) = (Vec::new(), std::collections::HashSet::new());
        let mut parts = Vec::from_iter(self.campaigns.never_contact.map(Rule::saved));
        while let Some(part) = parts.pop() {
            match part {
                Logic::Group(Join::Any, any) => parts.extend(any),
                Logic::Leaf(Condition::Saved { id, .. }) if seen.insert(id) => {
                    match self.crowd(id).map(|saved| &saved.definition) {
                        Ok(Definition::List(list)) => lists.push((id, list)),
                        Ok(Definition::Rule(rule)) => {
                            parts.extend(rule.try_map(&mut |leaf| Ok::<_, Error>(Logic::Leaf(leaf.clone()))))
                        }
                        Err(_) => {}
                    }
                }
                _ => {}
            }
        }
        lists
    }

    pub fn lists_mut(&mut self) -> impl Iterator<Item = (CrowdId, &mut List)> {
        self.crowds.iter_mut().filter_map(|crowd| match &mut crowd.definition {
            Definition::List(list) => Some((crowd.id, list)),
            Definition::Rule(_) => None,
        })
    }

    pub fn lists(&self) -> impl Iterator<Item = &List> {
        self.crowds.iter().filter_map(|crowd| match &crowd.definition {
            Definition::List(list) => Some(list),
            Definition::Rule(_) => None,
        })
    }

    /// `name`, or else the first of "name 2", "name 3" and so on that no crowd has.
    pub fn free_name(&self, name: &str) -> String {
        let mut names =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
        names.find(|name| self.crowd_named(name).is_none()).unwrap_or_default()
    }

    /// The saved crowds whose own rules name this one.
    pub fn dependents(&self, id: CrowdId) -> Vec<&SavedCrowd> {
        self.crowds.iter().filter(|crowd| crowd.definition.names(Item::Crowd(id))).collect()
    }

    /// Refuses while another crowd, a measure, a board or the never-contact setting depends on it.
    pub fn delete_unused(&mut self, id: CrowdId) -> Result<SavedCrowd> {
        let deleted = self.crowd(id)?.clone();
        let mut users = Vec::from_iter(self.dependents(id).iter().map(|crowd| format!("\"{}\"", crowd.name)));
        let exports = self.campaigns.saved.iter().filter(|saved| saved.request.names(Item::Crowd(id)));
        users.extend(exports.map(|saved| format!("the export \"{}\"", saved.name)));
        let measures = self.measures.iter().filter(|named| named.measure.names(Item::Crowd(id)));
        users.extend(measures.map(|named| format!("the measure \"{}\"", named.name)));
        users.extend(
            (self.campaigns.never_contact == Some(id)).then(|| "the never-contact setting".to_owned()),
        );
        let boards = self.boards.iter().filter(|board| board.names(id));
        users.extend(boards.map(|board| format!("the board \"{}\"", board.name)));
        if !users.is_empty() {
            return Err(Error::InUse { name: deleted.name, by: users });
        }
        self.crowds.retain(|crowd| crowd.id != id);
        Ok(deleted)
    }

    /// The measure with each name replaced by what it stands for.
    pub fn expand(&self, measure: &Measure) -> Result<Measure> {
        let (mut inner, mut days_since) = (measure, 0);
        for _ in 0..limits::MAX_DEPTH {
            inner = match inner {
                Measure::Named(id) => &self.measure(*id)?.measure,
                Measure::DaysSince(date) => {
                    days_since += 1;
                    date
                }
                plain => {
                    return Ok((0..days_since).fold(plain.clone(), |m, _| Measure::DaysSince(Box::new(m))));
                }
            };
        }
        Err(Error::invalid("a named measure cannot be made from itself"))
    }

    /// Refuses empty or repeated names, and anything that is made from itself.
    pub fn validate(&self) -> Result<()> {
        check_names("saved crowd or list", self.crowds.iter().map(|crowd| &crowd.name))?;
        check_names("named measure", self.measures.iter().map(|named| &named.name))?;
        check_names("board", self.boards.iter().map(|board| &board.name))?;
        for crowd in &self.crowds {
            if matches!(&crowd.definition, Definition::Rule(rule) if self.leads_to(rule, crowd.id)) {
                return Err(Error::invalid(format!("\"{}\" cannot be made from itself", crowd.name)));
            }
        }
        for named in &self.measures {
            if self.parts_behind(&named.measure).contains(&Part::Named(Item::Measure(named.id))) {
                return Err(Error::invalid(format!("\"{}\" cannot be made from itself", named.name)));
            }
        }
        Ok(())
    }

    pub fn blobs(&self) -> Vec<BlobId> {
        self.lists().flat_map(List::blobs).chain(self.campaigns.blobs()).collect()
    }
}

fn check_names<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for name in names {
        if name.trim().is_empty() {
            return Err(Error::invalid(format!("a {what} needs a name")));
        }
        if !seen.insert(super::fold_case(name)) {
            return Err(Error::invalid(format!("there is already a {what} named \"{name}\"")));
        }
    }
    Ok(())
}

impl Library {
    /// The parts of something, and those of all the saved crowds and named measures that it leads to.
    pub fn parts_behind<'a>(&'a self, whole: &'a impl Composed) -> Vec<Part<'a>> {
        self.follow(whole, true)
    }

    /// The same, less what is switched off.
    pub fn active_parts_behind<'a>(&'a self, whole: &'a impl Composed) -> Vec<Part<'a>> {
        self.follow(whole, false)
    }

    fn follow<'a>(&'a self, whole: &'a impl Composed, takes_switched_off: bool) -> Vec<Part<'a>> {
        let mut walk = Walk { parts: Vec::new(), takes_switched_off };
        whole.walk(&mut walk);
        let (mut seen, mut next) = (HashSet::default(), 0);
        while let Some(&part) = walk.parts.get(next) {
            next += 1;
            match part {
                Part::Named(named) if !seen.insert(named) => {}
                Part::Named(Item::Crowd(id)) => {
                    self.crowd(id).into_iter().for_each(|saved| saved.definition.walk(&mut walk));
                }
                Part::Named(Item::Measure(id)) => {
                    self.measure(id).into_iter().for_each(|named| named.measure.walk(&mut walk));
                }
                Part::Condition(_) | Part::Column(_) | Part::CellTest(..) | Part::Uid(_) | Part::Orders => {}
            }
        }
        walk.parts
    }
}

impl Composed for Definition {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>) {
        match self {
            Self::Rule(rule) => rule.walk(walk),
            Self::List(_) => {}
        }
    }
}
