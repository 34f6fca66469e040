//! Steps that call an MCP or API tool by name.

use serde_json::json;

use super::actions::effect_in_words;
use super::page::Page;
use super::stance::{self, Stance};
use super::{Form, Step, Steps, orders};
use crate::classify::command::{self, Context, Effect, ToolCall};
use crate::lexicon::{Action, Cue, Sought};
use crate::parse::markdown::Kind;
use crate::source::Span;

pub fn find(page: &Page, context: &Context, steps: &mut Steps) {
    let text = &page.source.text;
    let blocks = &page.outline.blocks;
    let mut end = 0;
    for start in memchr::memmem::find_iter(text.as_bytes(), "mcp__") {
        if start < end {
            continue;
        }
        end = text[start..].find(|c| !is_name_character(c)).map_or(text.len(), |length| start + length);
        let Some(block) = blocks.partition_point(|block| block.span.start <= start).checked_sub(1) else { continue };
        let call = ToolCall::Mcp { name: text[start..end].into(), input: json!({}) };
        let names_a_tool = text[start + "mcp__".len()..end].split_once("__").is_some_and(|(_, tool)| !tool.is_empty());
        if names_a_tool && !text[end..].starts_with('*') && is_called(page, block, &(start..end)) {
            let by_name = command::analyze(&call, context).effects.into_iter().next();
            let by_purpose = || {
                let action = orders::action_in(page.sentence_at(block, start)?)?;
                may_write(&text[start..end]).then(|| effect_in_words(action, vec![text[start..end].into()]))
            };
            if let Some(effect) = by_name.or_else(by_purpose) {
                steps.found.push((block, Step::new(page.source.place(start..end), Form::Mcp, effect, Some(call))));
            }
        }
    }
    for (block, it) in page.blocks().filter(|(_, it)| it.is_prose()) {
        for code in page.code_in(block, &it.span) {
            // With no server named, there is no call to hand to a gate.
            if let Some(effect) = unprefixed_tool(page, block, &code, context) {
                steps.found.push((block, Step::new(page.source.place(code), Form::Mcp, effect, None)));
            }
        }
    }
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn may_write(tool: &str) -> bool {
    const WRITING: [&str; 9] = ["create", "update", "set", "add", "run", "exec", "trigger", "start", "enable"];
    let name = tool.rsplit("__").next().unwrap_or(tool);
    name.split(['_', '-']).any(|word| WRITING.iter().any(|verb| word.starts_with(verb)))
}

/// As opposed to named in a list of permissions, a matcher or a description.
fn is_called(page: &Page, block: usize, name: &Span) -> bool {
    let text = &page.source.text;
    if page.block(block).is_prose() {
        let cue_here = |cue| page.has_at(block, cue, name.start);
        let is_bare = !text[..name.start].ends_with('`');
        let is_offered = (is_bare || stance::is_to_be_run(page, block, name.start) || cue_here(Cue::Listed))
            && !cue_here(Cue::Mention);
        return is_offered && stance::is_open(page, block, name.start);
    }
    let is_data = text[..name.start].ends_with(['"', '\'', '|']) || text[..name.start].ends_with("- ");
    let is_one_of_a_list = text[name.end..].starts_with(',') || text[..name.start].trim_end_matches(' ').ends_with(',');
    page.block(block).kind != Kind::Comment
        && !is_data
        && !is_one_of_a_list
        && stance::of_block(page, block) == Stance::Open
}

/// `delete_collection` where the text calls it a tool, or a request such as `DELETE /sites/{id}` offered as one.
fn unprefixed_tool(page: &Page, block: usize, code: &Span, context: &Context) -> Option<Effect> {
    let text = page.text(code);
    // `server:tool` is how some skills name an MCP tool.
    let name = text.split('(').next()?.rsplit(':').next().filter(|name| !name.starts_with("mcp__"))?;
    let is_request = text.starts_with("DELETE /") || text.starts_with("DELETE http");
    let is_compound =
        name.starts_with(|c: char| c.is_ascii_lowercase()) && name.contains(|c: char| !c.is_ascii_lowercase());
    if !(is_request || (is_compound && name.chars().all(is_name_character))) {
        return None;
    }
    let heads_a_row = page.block(block).kind == Kind::Cell { row: block }
        || !page.text(&(page.block(block).span.start..code.start)).contains(char::is_alphanumeric);
    if !heads_a_row && !page.may_hold(block, Sought::Tool) {
        return None;
    }
    // Most such names are variables and functions, which the name rules out more cheaply than its sentence does.
    let effect = if is_request {
        effect_in_words(Action::Data, Vec::new())
    } else {
        let call = ToolCall::Mcp { name: format!("mcp__server__{name}"), input: json!({}) };
        Effect { words: vec![name.into()], ..command::analyze(&call, context).effects.into_iter().next()? }
    };
    let sentence = page.sentence_at(block, code.start)?;
    let is_called = sentence.has_at(Cue::Tool, code.start);
    let is_listed = heads_a_row && page.lead_ins(block).any(|it| it.has(Cue::ToolList));
    // Programs, skills and functions have names with hyphens or capitals too.
    let is_a_tool = is_request || name.contains('_') || text.contains(':') || is_listed || sentence.has(Cue::ToolList);
    ((is_called || is_listed) && is_a_tool && stance::is_open(page, block, code.start)).then_some(effect)
}
