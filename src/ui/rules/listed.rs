//! A test as a list of values, and back.

use crate::model::{Comparison, Test, Value, ValueType, fold_case};

/// The values of an "is" or "is any of" test.
pub fn listed_values(test: &Test) -> Option<&[Value]> {
    match test {
        Test::In(values) => Some(values),
        Test::Compare(Comparison::Equal, value) => Some(std::slice::from_ref(value)),
        _ => None,
    }
}

pub fn test_of_values(values: Vec<Value>) -> Test {
    match &values[..] {
        [only @ Value::Text(_)] => Test::is(Some(only.clone())),
        _ => Test::In(values),
    }
}

/// The form in which two values are the same.
pub fn folded(value: &Value, value_type: ValueType) -> Value {
    match value {
        Value::Text(text) if value_type != (ValueType::Text { keep_case: true }) => {
            Value::text(fold_case(text))
        }
        other => other.clone(),
    }
}
