//! Mends the handlers for which the client would drop a settings file.

use crate::claude::layout::Scope;
use crate::claude::settings::{FaultKind, Settings};
use crate::fix::files::Draft;

/// Mends each bare string for a handler that would take the file's other hooks down. False if there is none.
pub fn mend_bare_handlers(draft: &mut Draft, scope: Scope) -> bool {
    let as_read = Settings::parse(&draft.source(), scope);
    let mut mends: Vec<_> = as_read
        .fatal_faults()
        .filter_map(|fault| match &fault.kind {
            FaultKind::BareHandler { mended } => Some((fault.place.span.clone(), mended)),
            _ => None,
        })
        .collect();
    mends.sort_by_key(|(span, _)| span.start);
    for (span, mended) in mends.iter().rev() {
        let mended = if matches!(scope, Scope::Project | Scope::Local) { anchored(mended) } else { (*mended).clone() };
        draft.text.get_or_insert_default().replace_range(span.clone(), &mended);
    }
    !mends.is_empty()
}

/// A handler's JSON with its script named from the project's root. After a `cd`, a relative path would make the hook
/// that we wake either let every call through or block them all.
fn anchored(handler: &str) -> String {
    let starts = [" .claude/", " ./.claude/", ": \".claude/", ": \"./.claude/"];
    starts.into_iter().fold(handler.into(), |json, start| {
        let before = start.trim_end_matches(".claude/").trim_end_matches("./");
        json.replace(start, &format!(r#"{before}\"$CLAUDE_PROJECT_DIR\"/.claude/"#))
    })
}
