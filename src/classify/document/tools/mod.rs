//! Steps that call an MCP or API tool by name.

mod short_names;

use serde_json::{Value, json};

use super::actions::effect_in_words;
use super::page::Page;
use super::stance::{self, Stance};
use super::{Form, Step, Steps, orders};
use crate::catalog::lists;
use crate::classify::command::{self, Context, ToolCall};
use crate::claude::tools::MCP_PREFIX;
use crate::lexicon::Cue;
use crate::parse::markdown::Kind;
use crate::source::Span;

/// How many bytes after a tool's name its input is looked for.
const INPUT_REACH: usize = 160;

pub fn find(page: &Page, context: &Context, steps: &mut Steps) {
    let full_names = full_names(&page.source.text);
    for name in &full_names {
        let block = page.outline.blocks.partition_point(|block| block.span.start <= name.start).checked_sub(1);
        let Some(block) = block.filter(|&block| is_called(page, block, name)) else { continue };
        let effect_of = |call: &ToolCall| command::analyze(call, context).effects.into_iter().next();
        let mut call = call_of(page.text(name));
        let mut by_name = effect_of(&call);
        if let Some(input) = by_name.is_none().then(|| action_given(&page.source.text[name.end..])).flatten() {
            call = ToolCall::Mcp { name: page.text(name).into(), input };
            by_name = effect_of(&call);
        }
        let by_purpose = || {
            let action = orders::action_in(page.sentence_at(block, name.start)?)?;
            may_write(short_name(page.text(name))).then(|| effect_in_words(action, vec![page.text(name).into()]))
        };
        if let Some(effect) = by_name.or_else(by_purpose) {
            steps.found.push((block, Step::new(page.source.place(name.clone()), Form::Mcp, effect, Some(call))));
        }
    }
    let declared = full_names.iter().map(|name| page.text(name)).map(|name| (short_name(name), name)).collect();
    short_names::find(page, context, &declared, steps);
}

/// The input of a tool that does several things, from the text after its name: `subCommand: "undo"`.
fn action_given(after: &str) -> Option<Value> {
    let near = &after[..after.floor_char_boundary(INPUT_REACH)];
    let own = near.split(MCP_PREFIX).next()?.split("\n#").next()?;
    let mut pairs = own.split([',', '(', '{', '\n']).filter_map(|field| field.split_once([':', '=']));
    pairs.find_map(|(key, value)| {
        let key = key.trim_matches(|c: char| !c.is_ascii_alphabetic());
        let value = value.trim().trim_end_matches([')', '}', '`']).trim_matches(['"', '\'', '`', ' ']);
        let is_one_word = !value.is_empty() && value.chars().all(is_name_character);
        (is_one_word && lists::ACTION_FIELDS.has(&key.replace('_', ""))).then(|| json!({ key: value }))
    })
}

/// Every `mcp__server__tool` in a file, its frontmatter too.
fn full_names(text: &str) -> Vec<Span> {
    let mut end = 0;
    let name_at = |start: usize| {
        if start < end {
            return None;
        }
        end = text[start..].find(|c| !is_name_character(c)).map_or(text.len(), |length| start + length);
        let names_a_tool =
            text[start + MCP_PREFIX.len()..end].split_once("__").is_some_and(|(_, tool)| !tool.is_empty());
        (names_a_tool && !text[end..].starts_with('*')).then_some(start..end)
    };
    memchr::memmem::find_iter(text.as_bytes(), MCP_PREFIX).filter_map(name_at).collect()
}

fn short_name(full_name: &str) -> &str {
    full_name.rsplit("__").next().unwrap_or(full_name)
}

pub fn call_of(full_name: &str) -> ToolCall {
    ToolCall::Mcp { name: full_name.into(), input: json!({}) }
}

/// What a tool of this name would do, on a server of which nothing is known.
pub fn effect_of_name(name: &str, context: &Context) -> Option<command::Effect> {
    let effect =
        command::analyze(&call_of(&format!("{MCP_PREFIX}server__{name}")), context).effects.into_iter().next()?;
    Some(command::Effect { words: vec![name.into()], ..effect })
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn may_write(name: &str) -> bool {
    const WRITING: [&str; 9] = ["create", "update", "set", "add", "run", "exec", "trigger", "start", "enable"];
    name.split(['_', '-']).any(|word| WRITING.iter().any(|verb| word.starts_with(verb)))
}

/// As opposed to named in a list of permissions, a matcher or a description.
fn is_called(page: &Page, block: usize, name: &Span) -> bool {
    let text = &page.source.text;
    if page.block(block).is_prose() {
        let cue_here = |cue| page.has_at(block, cue, name.start);
        let is_bare = !text[..name.start].ends_with('`');
        let is_offered = is_bare
            || page.is_numbered(block)
            || stance::is_to_be_run(page, block, name.start)
            || cue_here(Cue::Listed);
        let is_one_of_a_list = text[name.end..].starts_with("`, `") || text[..name.start].ends_with("`, `");
        return is_offered && !is_one_of_a_list && !cue_here(Cue::Mention) && stance::is_open(page, block, name.start);
    }
    let is_data = text[..name.start].ends_with(['"', '\'', '|']) || text[..name.start].ends_with("- ");
    let is_one_of_a_list = text[name.end..].starts_with(',') || text[..name.start].trim_end_matches(' ').ends_with(',');
    page.block(block).kind != Kind::Comment
        && !is_data
        && !is_one_of_a_list
        && stance::of_block(page, block) == Stance::Open
}
