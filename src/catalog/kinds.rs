//! The fixed choices that an entry makes: its harm and its mechanisms. The build script shares this file.

use serde::{Deserialize, Serialize};

/// The kind of harm that an operation does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Vcs,
    Files,
    Data,
    Infra,
    Publish,
    Send,
}

/// How a call is judged when no pattern of its program matches.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Judged {
    /// As an unlisted program is, if it has subcommands and no pattern names this one.
    #[default]
    Unlisted,
    /// It passes: the patterns are the whole story.
    Patterns,
    /// By its subcommand words, as an unlisted program is.
    Words,
    /// By its subcommand words, knowing that all it touches is shared or live.
    Live,
}

/// What a wrapper does with its arguments.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs {
    /// Runs them as a command.
    #[default]
    Command,
    /// Joins them and hands them to a shell.
    Text,
    /// Hands each to a shell.
    Texts,
    /// Runs them with the lines of its input added.
    Xargs,
    Find,
    Fd,
    Delete,
    Shell,
    Powershell,
    Cmd,
    /// Python, Ruby, Perl and others with `#` comments.
    Python,
    /// JavaScript, PHP and others with `//` comments.
    Javascript,
    Awk,
    Expect,
    /// A program of the project's own, which is not read: the first operand, or what an `inline` option names.
    Compiled,
    /// The commands of an SFTP or FTP session.
    Transfer,
    Mongo,
    Sql,
    Redis,
    /// The files and folders of its `manifests`, which fill a database.
    Seed,
    /// The export of an Xcode archive, to the destination in its `file` of options.
    Export,
    Curl,
    Httpie,
    /// A forge's `api` subcommand.
    Api,
    /// The workflow that its operand names.
    Workflow,
    /// Tasks that plugins define, each judged by its name without the project or plugin before it.
    Goals,
    Make,
    Just,
    /// One script of a manifest, with the rest as its arguments.
    Script,
    /// The same, or else a program of that name.
    ScriptOrCommand,
    /// Only the scripts that a manifest hangs on this subcommand, such as `postversion`.
    Lifecycle,
    /// Each named task of a manifest.
    Tasks,
    /// Each named script, in every package of a workspace.
    Workspace,
    /// The same, in the ways that Nx names targets and projects.
    Nx,
    /// A program that a package installs.
    Entry,
    /// A subcommand that the project defines, in a file among its `manifests`. Its words are judged as well.
    Own,
}

/// Which operands a writer changes.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Writes {
    /// None: only the values of its `options`.
    #[default]
    Options,
    Operands,
    /// The last, or the others' names within it.
    Destination,
    /// The destination and the sources.
    Move,
    /// The folder in its `options`, or else paths that its arguments do not show, from the archive that it is given.
    Unpack,
    /// Paths that its arguments do not show.
    Unseen,
}
