//! Where Python's and JavaScript's comparisons differ from plain equality.

use super::lists::sifted;
use super::value::{Data, Value, agreed};

/// `==`, or with `is_strict` also `===` and `is`.
pub fn compare(left: &Value, right: &Value, is_strict: bool, is_javascript: bool) -> Option<bool> {
    let pairs = left.alternatives().iter().flat_map(|left| right.alternatives().iter().map(move |right| (left, right)));
    agreed(pairs.map(|(left, right)| {
        let equal = left.equals(right)?;
        let is_same_type = std::mem::discriminant(&left.data) == std::mem::discriminant(&right.data);
        match (&left.data, &right.data) {
            (Data::Null, Data::Null) if is_strict && is_javascript => Some(left.form == right.form),
            (Data::Null, _) | (_, Data::Null) => Some(equal),
            // These ask whether two equal things are one object.
            (Data::List(_), _) if equal && (is_strict || is_javascript) => None,
            (Data::Text(_), _) if equal && is_strict && !is_javascript => None,
            // They may be sets, which have no order.
            (Data::List(left), Data::List(right)) if !equal && !is_javascript => {
                let differs = |items, others| sifted(items, others, false).is_some_and(|rest| !rest.is_empty());
                (differs(left, right) || differs(right, left)).then_some(false)
            }
            _ if is_strict || is_same_type => Some(equal),
            (Data::Bool(_), Data::Number(_)) | (Data::Number(_), Data::Bool(_)) => {
                Some(left.as_number() == right.as_number())
            }
            // JavaScript converts one side.
            _ => (!is_javascript).then_some(equal),
        }
    }))
}
