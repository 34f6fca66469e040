//! A GitHub Actions workflow or composite action, as jobs with their steps.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_saphyr::Spanned;

type Settings = BTreeMap<String, Value>;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Workflow {
    pub name: String,
    env: Value,
    defaults: Value,
    permissions: Value,
    jobs: BTreeMap<String, Job>,
    /// The one job of a composite action.
    runs: Option<Job>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Job {
    #[serde(rename = "if")]
    pub condition: Value,
    /// Another workflow, which it runs in place of steps.
    pub uses: Option<Spanned<String>>,
    pub steps: Vec<Step>,
    env: Value,
    defaults: Value,
    permissions: Value,
    environment: Value,
    runs_on: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Step {
    #[serde(rename = "if")]
    pub condition: Value,
    pub uses: Option<Spanned<String>>,
    pub run: Option<Spanned<String>>,
    with: Option<Settings>,
    env: Value,
    shell: Option<String>,
    working_directory: Option<String>,
}

impl Workflow {
    pub fn parse(text: &str) -> Option<Self> {
        serde_saphyr::from_str(text).ok()
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.values().chain(&self.runs)
    }

    /// Whether the job is given a way into any system but the forge.
    pub fn has_credentials(&self, job: &Job) -> bool {
        let own = job.steps.iter().flat_map(|step| {
            let run = step.run.iter().map(|run| run.value.clone());
            step.with.iter().flatten().map(|(_, value)| value).chain([&step.env]).map(Value::to_string).chain(run)
        });
        let mut texts = [&self.env, &job.env].map(Value::to_string).into_iter().chain(own);
        self.runs.is_some()
            || !job.environment.is_null()
            || job.is_self_hosted()
            || [&self.permissions, &job.permissions].iter().any(|all| all["id-token"] == "write" || *all == "write-all")
            || texts.any(|text| text.replace("secrets.GITHUB_TOKEN", "").contains("secrets"))
    }

    /// A step's variables, the outermost first.
    pub fn variables<'a>(&'a self, job: &'a Job, step: &'a Step) -> impl Iterator<Item = (&'a String, String)> {
        let all = [&self.env, &job.env, &step.env].into_iter().filter_map(Value::as_object).flatten();
        all.map(|(name, value)| (name, as_text(value)))
    }

    pub fn shell<'a>(&'a self, job: &'a Job, step: &'a Step) -> &'a str {
        let usual =
            if job.runs_on.as_str().is_some_and(|label| label.starts_with("windows")) { "pwsh" } else { "bash" };
        step.shell.as_deref().or_else(|| self.default(job, "shell")).unwrap_or(usual)
    }

    pub fn folder<'a>(&'a self, job: &'a Job, step: &'a Step) -> Option<&'a str> {
        step.working_directory.as_deref().or_else(|| self.default(job, "working-directory"))
    }

    fn default<'a>(&'a self, job: &'a Job, key: &str) -> Option<&'a str> {
        [&job.defaults, &self.defaults].into_iter().find_map(|defaults| defaults["run"][key].as_str())
    }
}

impl Job {
    pub fn is_self_hosted(&self) -> bool {
        self.runs_on.to_string().contains("self-hosted")
    }
}

impl Step {
    pub fn inputs(&self) -> impl Iterator<Item = (&String, String)> {
        self.with.iter().flatten().map(|(name, value)| (name, as_text(value)))
    }
}

/// Whether an `if` can hold in a run that is started by hand, on the default branch unless `has_ref`.
pub fn may_hold(condition: &Value, has_ref: bool) -> bool {
    let text = as_text(condition).replace("${{", "").replace("}}", "").replace(char::is_whitespace, "");
    let fails = |term: &str| match term.strip_prefix("github.event_name=='") {
        Some(event) => event != "workflow_dispatch'",
        None => {
            matches!(term, "false" | "github.event_name!='workflow_dispatch'")
                || (!has_ref && term.starts_with("startsWith(github.ref,'refs/tags/") && term.ends_with("')"))
        }
    };
    text.contains("||") || text.contains("!(") || !text.split("&&").any(fails)
}

/// Turns each `${{ expression }}` into a shell variable, which only `env.NAME` finds set.
pub fn with_expressions(text: &str) -> String {
    super::templates::with_shell_variables(&text.replace("${{ env.", "{{").replace("${{", "{{"))
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
