//! What `$1` and the rest may be, as `shift` and `set --` change them, and the parameters that they give values to.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Walker;
use super::expand::{distinct, is_known};
use crate::parse::shell::Parameter;

/// How many lists are told apart. The rest count as unknown.
const LISTS: usize = 8;

/// Each possible list, or None for one that is not known. There is at least one.
#[derive(Debug, Clone)]
pub struct Arguments(Rc<[Option<Rc<[String]>>]>);

impl Default for Arguments {
    fn default() -> Self {
        Self([None].into())
    }
}

impl From<&[String]> for Arguments {
    fn from(words: &[String]) -> Self {
        Self([Some(words.into())].into())
    }
}

impl Arguments {
    pub fn lists(&self) -> &[Option<Rc<[String]>>] {
        &self.0
    }

    /// The list, if only one is possible.
    pub fn sure(&self) -> Option<&[String]> {
        if let [only] = &*self.0 { only.as_deref() } else { None }
    }

    /// The same, if there are some and each is known. A document often leaves them all out.
    pub fn plain(&self) -> Option<&[String]> {
        self.sure().filter(|all| are_plain(all))
    }

    /// The words that follow those which `is_the_option`.
    pub fn values_after(&self, is_the_option: impl Fn(&str) -> bool) -> Rc<[String]> {
        let pairs = self.0.iter().flatten().flat_map(|list| list.windows(2).take(LISTS * LISTS));
        distinct(
            pairs
                .filter(|pair| pair[0].starts_with('-') && is_the_option(&pair[0]))
                .map(|pair| pair[1].clone())
                .take(LISTS),
        )
        .into()
    }

    /// Either these or the `others`.
    pub fn or(&self, others: &Self) -> Self {
        Self::any_of(self.0.iter().chain(&*others.0).cloned())
    }

    pub fn shifted(&self, count: usize) -> Self {
        Self::any_of(self.0.iter().map(|list| Some(list.as_ref()?.get(count..).unwrap_or_default().into())))
    }

    /// After any number of shifts.
    pub fn tails(&self) -> Self {
        if self.sure().is_some_and(<[_]>::is_empty) {
            return self.clone();
        }
        let tails = self.0.iter().flatten().flat_map(|all| (0..=all.len()).map(|at| Some(all[at..].into())));
        Self::any_of(std::iter::once(None).chain(tails).take(LISTS * LISTS))
    }

    fn any_of(lists: impl Iterator<Item = Option<Rc<[String]>>>) -> Self {
        let mut kept = Vec::new();
        for list in lists {
            let is_one_too_many = kept.len() == LISTS;
            let list = list.filter(|_| !is_one_too_many);
            kept.extend((!kept.contains(&list)).then_some(list));
            if is_one_too_many {
                break;
            }
        }
        Self(kept.into())
    }
}

pub fn are_plain(arguments: &[String]) -> bool {
    !arguments.is_empty() && arguments.iter().all(|word| !word.is_empty() && is_known(word) && !word.contains('*'))
}

impl Walker<'_> {
    /// As PowerShell does: by the start of a name, and then in order. It has more ways, so each may have any value too.
    pub fn bind_by_name(&mut self, parameters: &[Parameter]) {
        let arguments = self.shell.arguments.clone();
        let valued = || parameters.iter().filter(|it| !it.is_switch);
        let (mut named, mut others) = (BTreeMap::new(), Vec::new());
        let mut words = arguments.sure().unwrap_or_default().iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix('-') else {
                others.push(word);
                continue;
            };
            let (start, value) = option.split_once(':').map_or((option, None), |(start, it)| (start, Some(it)));
            let start = start.trim_start_matches('-').to_ascii_uppercase();
            let exact = parameters.iter().find(|it| it.name == start);
            let parameter = exact.or_else(|| valued().find(|it| it.name.starts_with(&start)));
            named.extend(parameter.filter(|it| !it.is_switch).map(|it| (&it.name, value.or_else(|| words.next()))));
        }
        let mut others = others.into_iter();
        for Parameter { name, default, .. } in valued() {
            if let Some(value) = named.remove(name).unwrap_or_else(|| others.next()).or(default.as_deref()) {
                self.guessed = true;
                self.set(name, vec![value.to_owned(), format!("${{{name}}}")]);
            }
        }
    }
}
