//! What is said once about the columns of several tables, as flags are, applies to the tables that have them.

use crate::import::names;
use crate::import::source::Part;
use crate::import::terms::Role;
use crate::model::same_name;

/// Takes each choice away from the parts that it is not about. One that is about none stays, and is refused.
pub fn share_out(parts: &mut [Part]) {
    let headings = |part: &Part| part.sources[0].open(&part.choices.reading).map(|sheet| sheet.names.clone());
    let Ok(headings) = parts.iter().map(headings).collect::<Result<Vec<_>, _>>() else { return };
    let may_be_activity = Vec::from_iter(parts.iter().map(|part| {
        let name = part.choices.table.as_deref().unwrap_or_default();
        names::file_of_activity(name) || !(names::file_of_users(name) || names::file_of_things(name))
    }));
    let has = |at: usize, column: &str| headings[at].iter().any(|heading| same_name(heading, column.trim()));
    let is_for =
        |at: usize, column: &str| has(at, column) || !(0..headings.len()).any(|other| has(other, column));
    // A formula may read looked-up columns too, so it goes to the tables that have the most of its own.
    let suits = |at: usize, text: &str| {
        let text = text.to_lowercase();
        let is_read = |heading: &&String| {
            let heading = heading.to_lowercase();
            let is_part_of_a_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            text.match_indices(&heading).any(|(start, _)| {
                !text[..start].ends_with(is_part_of_a_word)
                    && !text[start + heading.len()..].starts_with(is_part_of_a_word)
            })
        };
        let fit = |at: usize| (headings[at].iter().filter(is_read).count(), may_be_activity[at]);
        (0..headings.len()).all(|other| fit(other) <= fit(at))
    };
    for (at, Part { choices, .. }) in parts.iter_mut().enumerate() {
        let computes = |text: &String| suits(at, text.split_once('=').map_or(text, |(_, formula)| formula));
        let has_formulas = !choices.compute.is_empty();
        choices.compute.retain(computes);
        let lost_its_formulas = has_formulas && choices.compute.is_empty();
        for filter in [&mut choices.count_only, &mut choices.sales] {
            filter.take_if(|text| !same_name(text, "TRUE") && !suits(at, text));
        }
        for role in Role::ALL {
            let is_computed = |name: &str| {
                role == Role::Amount && !has(at, name) && (lost_its_formulas || !may_be_activity[at])
            };
            choices
                .role_mut(role)
                .take_if(|name| !name.is_empty() && (!is_for(at, name) || is_computed(name)));
        }
        choices.types.retain(|(name, _)| is_for(at, name));
        choices.same_columns.retain(|(name, _)| is_for(at, name));
        choices.blank_bad_cells.retain(|name| is_for(at, name));
        choices.answers.mixed_percentages.retain(|name| is_for(at, name));
    }
}
