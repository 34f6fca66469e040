//! Python that a numbered step gives to be run, as some skills do in place of shell.

use super::Reader;
use crate::classify::command::{self, Dialect, ToolCall};
use crate::classify::document::fence::{Content, Fence};
use crate::classify::document::stance::{self, Stance};
use crate::parse::markdown::Kind;
use crate::text::single_quoted;

impl Reader<'_> {
    /// Other code is nearly always an example, so it must start processes and stand at the top level of its fence.
    pub fn program(&mut self) {
        let (page, block) = (self.page, self.page.block(self.block));
        let is_python =
            matches!(&block.kind, Kind::Code { language } if matches!(page.text(language), "python" | "py"));
        if !(is_python && page.is_in_a_numbered_item(self.block) && page.text(&block.span).contains("subprocess.")) {
            return;
        }
        let fence = Fence::new(page, self.block, Content::Other);
        if fence.text.contains("def ") || stance::of_block(page, self.block) != Stance::Open {
            return;
        }
        let command = format!("python3 -c {}", single_quoted(&fence.text));
        let call = ToolCall::Shell { dialect: Dialect::Posix, command: command.clone() };
        let start = fence.text.find("subprocess.").unwrap_or_default();
        for effect in command::analyze(&call, self.context).effects {
            self.add(&command, Dialect::Posix, fence.in_file(&(start..fence.text.trim_end().len())), effect);
        }
    }
}
