//! Finds a column that says who has agreed to marketing.

use std::sync::Arc;

use crate::model::{
    Column, CrowdId, Definition, Join, Library, Result, Rule, Table, TableKind, Test, Value, ValueType,
    fold_case,
};
use crate::table::Snapshot;

const AGREES: [&str; 12] = [
    "acceptsemail",
    "acceptsmarketing",
    "emailconsent",
    "marketingconsent",
    "emailmarketing",
    "marketingpermission",
    "optin",
    "optedin",
    "consent",
    "subscribed",
    "newsletter",
    "同意",
];
const REFUSES: [&str; 8] =
    ["unsubscribe", "optout", "optedout", "donotcontact", "donotemail", "donotmail", "nomarketing", "退订"];
const YES: [&str; 13] =
    ["yes", "y", "true", "t", "1", "subscribed", "opted in", "opt-in", "granted", "ja", "oui", "sí", "是"];
const NO: [&str; 11] =
    ["no", "n", "false", "f", "0", "unsubscribed", "opted out", "opt-out", "nein", "non", "否"];
/// A column with more values than this is no answer to a question.
const MOST_ANSWERS: u32 = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Consent {
    pub column: String,
    /// Holds for all who have not said yes, or who have asked to be left alone.
    pub has_not_agreed: Rule,
}

impl Consent {
    pub fn find(snapshot: &Arc<Snapshot>) -> Result<Option<Self>> {
        let manifest = &snapshot.manifest;
        let mut found = Vec::new();
        for table in manifest.tables_of(TableKind::Users).chain(manifest.tables_of(TableKind::Activity)) {
            for column in &table.columns {
                found.extend(has_not_agreed(snapshot, table, column)?.map(|rule| (table, column, rule)));
            }
        }
        // Consent to text messages is another matter, and counts only where there is no other.
        let best = found.into_iter().min_by_key(|(table, column, _)| {
            (table.recipe.consent != Some(column.id), fold_case(&column.name).contains("sms"))
        });
        Ok(best.map(|(_, column, has_not_agreed)| Self { column: column.name.clone(), has_not_agreed }))
    }

    /// Adds them to the never-contact crowd, as a rule that follows the data.
    pub fn bar(&self, library: &mut Library) {
        let refusers = Definition::Rule(self.has_not_agreed.clone());
        library.campaigns.refusers = Some(library.save_crowd(&library.free_name("Has not agreed"), refusers));
        choose_never_contact(library, library.campaigns.never_contact.or(library.campaigns.refusers));
    }
}

/// Those who were barred for not having agreed stay so beside any other crowd, until none is chosen.
pub fn choose_never_contact(library: &mut Library, chosen: Option<CrowdId>) {
    let refusers = library.campaigns.refusers.filter(|id| chosen.is_some() && library.crowd(*id).is_ok());
    let apart =
        chosen.zip(refusers).filter(|(chosen, refusers)| !library.leads_to(&Rule::saved(*chosen), *refusers));
    let both = apart.map(|both| {
        let both = Definition::Rule(Rule::join(Join::Any, <[_; 2]>::from(both).map(Rule::saved)));
        let known = library.crowds.iter().find(|saved| saved.definition == both).map(|saved| saved.id);
        known.unwrap_or_else(|| library.save_crowd(&library.free_name("Never contact"), both))
    });
    (library.campaigns.never_contact, library.campaigns.refusers) = (both.or(chosen), refusers);
}

fn has_not_agreed(snapshot: &Arc<Snapshot>, table: &Table, column: &Column) -> Result<Option<Rule>> {
    let name = fold_case(&column.name).replace(|c: char| !c.is_alphanumeric(), "");
    let is_named = |parts: &[&str]| parts.iter().any(|part| name.contains(part)) && !name.contains("cookie");
    let passes = |test: Test| Rule::test(table.attribute(column.id), test);
    let (yes, no) = match column.value_type {
        ValueType::Date => return Ok(is_named(&REFUSES).then(|| passes(Test::Blank).negated())),
        ValueType::Number { .. } => {
            let is_flag = (is_named(&REFUSES) || is_named(&AGREES))
                && snapshot
                    .written_column(column.id)?
                    .cells
                    .span()
                    .is_some_and(|(low, high)| low >= 0 && high <= 1);
            [1, 0].map(|flag| Vec::from_iter(is_flag.then(|| Value::number(flag)))).into()
        }
        _ if snapshot.spellings(column.id)?.len > MOST_ANSWERS => return Ok(None),
        _ => {
            let texts = snapshot.texts(snapshot.spellings(column.id)?)?;
            let among = |words: &[&str]| {
                let held = words.iter().filter(|word| texts.iter().any(|text| fold_case(text) == **word));
                Vec::from_iter(held.map(|word| Value::text(*word)))
            };
            (among(&YES), among(&NO))
        }
    };
    let says_so_itself =
        yes.contains(&Value::text("subscribed")) || no.contains(&Value::text("unsubscribed"));
    let or_else = |answers: Vec<Value>, usual| {
        Test::In(if answers.is_empty() { vec![Value::text(usual)] } else { answers })
    };
    Ok(match () {
        _ if yes.is_empty() && no.is_empty() => None,
        _ if is_named(&REFUSES) && !says_so_itself => {
            Some(passes(Test::Blank).negated().and(passes(or_else(no, "no")).negated()))
        }
        _ if is_named(&AGREES) || says_so_itself => {
            Some(passes(or_else(yes, if says_so_itself { "subscribed" } else { "yes" })).negated())
        }
        _ => None,
    })
}
