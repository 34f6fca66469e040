//! One word: its quotes, variables and substitutions.

use super::{Reader, Syntax, is_in_a_name};
use crate::parse::shell::{Part, Word, literal, prepare};

impl Reader<'_> {
    /// A variable ends where `=` follows it with no space.
    pub(super) fn first_word(&mut self) -> Word {
        let after_name = self.rest().strip_prefix('$').map(|rest| rest.trim_start_matches(is_in_a_name));
        if self.syntax != Syntax::PowerShell
            || !after_name.is_some_and(|it| it.trim_start_matches('+').starts_with('='))
        {
            return self.word();
        }
        let mut word = Vec::new();
        self.piece(&mut word, false);
        word
    }

    /// The length of a `<name>`. PowerShell has no use of its own for `<`.
    pub(super) fn placeholder(&self) -> Option<usize> {
        let rest = Some(self.rest()).filter(|rest| self.syntax == Syntax::PowerShell && rest.starts_with('<'))?;
        prepare::placeholder_length(rest.as_bytes())
    }

    pub(super) fn word(&mut self) -> Word {
        let powershell = self.syntax == Syntax::PowerShell;
        let mut word = Vec::new();
        while let Some(next) = self.peek() {
            if next.is_whitespace() || ";|&)>".contains(next) || (powershell && "{}".contains(next)) {
                break;
            }
            if next == '(' && matches!(word[..], [Part::Text { quoted: false, .. }]) && powershell {
                break;
            }
            if let Some(length) = self.placeholder() {
                word.push(literal(self.take(length), false));
            } else if powershell && self.eat("@'") {
                word.push(literal(self.take_through("\n'@"), true));
            } else if powershell && self.eat("@\"") {
                word.push(literal(self.take_through("\n\"@"), true));
            } else if powershell && self.eat("@{") {
                word.push(Part::Opaque(vec![vec![Part::Substitution { body: self.block(Some('}')), quoted: true }]]));
            } else if self.eat("@(") || self.eat("(") {
                word.push(Part::Substitution { body: self.block(Some(')')), quoted: true });
            } else if self.syntax != Syntax::Cmd && self.eat("'") {
                word.push(literal(self.take_through("'"), true));
            } else if self.eat("\"") {
                word.push(literal("", true));
                while self.peek().is_some_and(|next| next != '"') {
                    self.piece(&mut word, true);
                }
                self.close("\"");
            } else {
                self.piece(&mut word, false);
            }
        }
        word
    }

    /// One variable, substitution or character.
    fn piece(&mut self, word: &mut Word, quoted: bool) {
        let sigil = if self.syntax == Syntax::Cmd { '%' } else { '$' };
        if self.syntax != Syntax::Cmd && self.eat("$(") {
            return word.push(Part::Substitution { body: self.block(Some(')')), quoted: true });
        }
        // `@options` hands a variable's elements on.
        let splats = self.syntax == Syntax::PowerShell && word.is_empty() && self.peek() == Some('@') && {
            self.rest()[1..].trim_start_matches(is_in_a_name).chars().next().is_none_or(char::is_whitespace)
        };
        let sigil = if splats { '@' } else { sigil };
        if self
            .rest()
            .strip_prefix(sigil)
            .is_some_and(|rest| rest.starts_with(|next| is_in_a_name(next) || next == '{'))
        {
            self.take_char();
            let braced = self.eat("{");
            if self.rest().get(..4).is_some_and(|scope| scope.eq_ignore_ascii_case("env:")) {
                self.take(4);
            }
            let mut name = self.take_while(is_in_a_name).to_owned();
            if braced && self.syntax == Syntax::Fragment {
                self.take_while(|next| !"}$`\n".contains(next));
            }
            self.eat(if braced { "}" } else { "%" });
            if self.syntax != Syntax::Fragment {
                name.make_ascii_uppercase();
            }
            return word.push(Part::Variable { name, default: None, quoted: true });
        }
        if self.peek() == Some(self.escape()) {
            self.take_char();
        }
        let character = prepare::unmask(self.take_char());
        match word.last_mut() {
            Some(Part::Text { text, quoted: same }) if *same == quoted => text.push_str(&character),
            _ => word.push(Part::Text { text: character, quoted }),
        }
    }
}
