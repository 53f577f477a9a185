//! Groups of values and bands of numbers: the `CASE` formulas that the window puts together, and takes apart again.

use super::{
    ColumnId, Comparison, Condition, Expression, Filter, Formula, Logic, Measure, RowTest, Rule, Test,
    UserFormula, Value,
};

/// A column's values under new names.
#[derive(Clone, Debug, PartialEq)]
pub struct Grouping {
    pub column: ColumnId,
    pub groups: Vec<ValueGroup>,
    /// The name for all other values. With none, each keeps its own.
    pub others: Option<String>,
    /// The values that were there to be grouped, and were left out. By them, a later value is known to be new.
    pub passed_over: Option<Vec<Value>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ValueGroup {
    pub name: String,
    pub values: Vec<Value>,
}

impl Grouping {
    pub fn formula(&self) -> Formula {
        let among = |values: &Vec<Value>| Filter::cell(self.column, Test::In(values.clone()));
        let rest = self.others.clone().map_or(Formula::column(self.column), Formula::Text);
        let mut branches = Vec::from_iter(
            self.groups.iter().map(|group| (among(&group.values), Formula::Text(group.name.clone()))),
        );
        branches
            .extend(self.others.as_ref().map(|_| (Filter::cell(self.column, Test::Blank), Formula::Blank)));
        branches.extend(self.passed_over.as_ref().map(|values| (among(values), rest.clone())));
        Formula::Case(branches, Box::new(rest))
    }

    pub fn read(formula: &Formula) -> Option<Self> {
        let Formula::Case(branches, rest) = formula else { return None };
        let Logic::Leaf(RowTest::Cell(column, _)) = branches.first()?.0 else { return None };
        let others = rest.as_text().map(str::to_owned);
        let mut grouping = Self { column, groups: Vec::new(), others, passed_over: None };
        for (at, (condition, result)) in branches.iter().enumerate() {
            let Logic::Leaf(RowTest::Cell(_, Test::In(values))) = condition else { continue };
            match at + 1 == branches.len() && result == &**rest {
                true => grouping.passed_over = Some(values.clone()),
                false => grouping
                    .groups
                    .push(ValueGroup { name: result.as_text()?.to_owned(), values: values.clone() }),
            }
        }
        (grouping.formula() == *formula).then_some(grouping)
    }

    /// Passes the values that it has never seen; `None` where it does not know which it has.
    pub fn new_values(&self) -> Option<Filter> {
        let seen = self.groups.iter().flat_map(|group| &group.values).chain(self.passed_over.as_ref()?);
        let [seen, blank] =
            [Test::In(seen.cloned().collect()), Test::Blank].map(|test| Filter::cell(self.column, test));
        Some(seen.negated().and(blank.negated()))
    }
}

/// Named ranges of a number or a date. A blank is in none.
#[derive(Clone, Debug, PartialEq)]
pub struct Bands {
    /// Rising. Each is the lowest value of a band, from the second on.
    pub starts: Vec<Value>,
    pub names: Vec<String>,
}

impl Bands {
    fn formula<Term, Leaf>(&self, passes: impl Fn(Test) -> Logic<Leaf>) -> Expression<Term, Leaf> {
        let below = self.starts.iter().map(|start| Test::Compare(Comparison::Less, start.clone()));
        let last = self.starts.last().map(|start| Test::Compare(Comparison::AtLeast, start.clone()));
        Expression::labels(below.chain(last).map(passes).zip(self.names.iter().cloned()), None)
    }

    pub fn of_column(&self, column: ColumnId) -> Formula {
        self.formula(|test| Filter::cell(column, test))
    }

    pub fn of_measure(&self, measure: &Measure) -> UserFormula {
        self.formula(|test| Rule::test(measure.clone(), test))
    }

    pub fn read_of_column(formula: &Formula) -> Option<(ColumnId, Self)> {
        let (column, bands) = Self::read(formula, |leaf| {
            if let RowTest::Cell(column, test) = leaf { Some((column, test)) } else { None }
        })?;
        (bands.of_column(*column) == *formula).then_some((*column, bands))
    }

    pub fn read_of_measure(formula: &UserFormula) -> Option<(&Measure, Self)> {
        let (measure, bands) = Self::read(formula, |leaf| {
            if let Condition::Measure(measure, test) = leaf { Some((measure, test)) } else { None }
        })?;
        (bands.of_measure(measure) == *formula).then_some((measure, bands))
    }

    /// The bands that a formula would be, and what they would be of.
    fn read<'a, Term, Leaf, Subject>(
        formula: &'a Expression<Term, Leaf>,
        tested: impl Fn(&'a Leaf) -> Option<(&'a Subject, &'a Test)>,
    ) -> Option<(&'a Subject, Self)> {
        let (labels, _) = formula.as_labels()?;
        let (mut subject, mut bands) = (None, Self { starts: Vec::new(), names: Vec::new() });
        for (condition, name) in labels {
            let Logic::Leaf(leaf) = condition else { return None };
            let (own, Test::Compare(_, start @ (Value::Number(_) | Value::Day(_)))) = tested(leaf)? else {
                return None;
            };
            subject = Some(own);
            bands.starts.push(start.clone());
            bands.names.push(name.to_owned());
        }
        bands.starts.pop();
        subject.map(|subject| (subject, bands))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_and_bands_read_back_from_their_formulas() {
        let (column, group) =
            (ColumnId(1), ValueGroup { name: "DACH".to_owned(), values: vec![Value::text("Austria")] });
        for others in [None, Some("Rest".to_owned())] {
            for passed_over in [None, Some(Vec::new()), Some(vec![Value::text("Peru")])] {
                let grouping =
                    Grouping { column, groups: vec![group.clone()], others: others.clone(), passed_over };
                assert_eq!(Grouping::read(&grouping.formula()), Some(grouping));
            }
        }
        let bands = Bands {
            starts: [25, 35].map(Value::number).to_vec(),
            names: ["a", "b", "c"].map(str::to_owned).to_vec(),
        };
        assert_eq!(Bands::read_of_column(&bands.of_column(column)), Some((column, bands.clone())));
        assert_eq!(Grouping::read(&bands.of_column(column)), None);
    }
}
