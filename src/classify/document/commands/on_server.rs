//! Commands that a document gives for a server that the reader has logged in to.
//!
//! An agent keeps no session open, so it runs each through `ssh`, where more is destructive than on a laptop.

use super::{Reader, analyze};
use crate::classify::command::{Dialect, Effect};
use crate::classify::document::actions::{action_of, effect_in_words};
use crate::classify::document::fence::lines_with_ends;
use crate::lexicon::{Cue, Sought};
use crate::source::Span;
use crate::text::single_quoted;

/// How many blocks back the login can stand.
const LOGIN_REACH: usize = 8;

impl Reader<'_> {
    pub fn is_on_a_server(&self) -> bool {
        *self.is_on_a_server.get_or_init(|| self.follows_a_login())
    }

    fn follows_a_login(&self) -> bool {
        let page = self.page;
        let section = page.block(self.block).section;
        let nearby = (0..=self.block).rev().take(LOGIN_REACH).take_while(|&it| page.block(it).section == section);
        nearby.chain(page.subheadings(self.block).next()).any(|block| {
            page.sentences_for(block, Sought::OnServer).any(|sentence| sentence.has(Cue::OnServer))
                || page
                    .outline
                    .pieces(page.block(block))
                    .iter()
                    .flat_map(|code| lines_with_ends(page.text(code)))
                    .any(is_a_login)
        })
    }

    pub fn add_from_the_server(&mut self, statement: &str, span: Span) {
        let command = through_ssh(statement);
        for effect in analyze(&command, Dialect::Posix, self.context).effects {
            if self.page.speaks_of_ssh() {
                self.add(&command, Dialect::Posix, span.clone(), effect);
            } else {
                // The agent may be on the server itself, where the guard sees only the plain command.
                let in_words = effect_in_words(action_of(&effect), effect.words);
                self.add(statement, Dialect::Posix, span.clone(), Effect { span: 0..statement.len(), ..in_words });
            }
        }
    }
}

pub fn through_ssh(statement: &str) -> String {
    format!("ssh <server> {}", single_quoted(statement))
}

/// `ssh host` with no command for it, or the opening of a call such as `ssh_execute(`.
fn is_a_login(code: &str) -> bool {
    let code = code.trim_start_matches(['`', '$', ' ']);
    let words = code.split_whitespace().take_while(|word| !word.starts_with('#'));
    let operands = || words.map(|word| if word.starts_with('-') { -1 } else { 1 }).sum::<i32>();
    code.starts_with("ssh_") || (code.starts_with("ssh ") && operands() == 2)
}
