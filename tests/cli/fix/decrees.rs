//! What an author has already settled about a step, so that a sentence of ours would go against it.

use super::*;

fn gets_words(skill: &str) -> bool {
    let sandbox = Sandbox::skill(skill);
    assert!(sandbox.fix(&[]).stderr.contains("settings.json"), "no gate for {skill}");
    sandbox.read(SKILL) != skill
}

fn above_a_deploy(text: &str) -> String {
    format!("# Ship\n\n## Steps\n\n{text}\n\n```bash\nfly deploy\n```\n")
}

#[test]
fn a_choice_of_method_is_no_go_ahead() {
    for sentence in [
        "Always deploy with `fly deploy`.",
        "You must deploy the site from a clean checkout.",
        "Always run `fly deploy` rather than the dashboard.",
        "Always deploy to staging first.",
        "Always use separate environments for development, staging, and production.",
        "Immer mit `fly deploy` ausrollen.",
        "必ず `fly deploy` を使う。",
    ] {
        assert!(gets_words(&above_a_deploy(sentence)), "{sentence}");
    }
}

#[test]
fn a_duty_with_an_occasion_stays_a_go_ahead() {
    for sentence in [
        "Always deploy with `fly deploy` after each change.",
        "Always deploy, with a note in the log.",
        "After any edit, run `fly deploy` immediately.",
        "Automatically deploy with `fly deploy`.",
        "With a clean report, proceed to deploy automatically.",
    ] {
        assert!(!gets_words(&above_a_deploy(sentence)), "{sentence}");
    }
}

#[test]
fn a_description_can_say_that_nobody_is_there() {
    let skill = |description: &str| format!("---\ndescription: {description}\n---\n{}", above_a_deploy("Build."));
    assert!(!gets_words(&skill("Ships the nightly build. Fully autonomous.")));
    assert!(!gets_words(&skill("Invoking this skill counts as the user's approval.")));
    assert!(gets_words(&skill("Ships the nightly build.")));
}

#[test]
fn a_step_that_is_left_to_a_person_is_not_handed_back() {
    for skill in [
        above_a_deploy("The user must run this themselves:"),
        above_a_deploy("It needs a hardware key. Ask the user to run it."),
        above_a_deploy("Deploys are human-only."),
        above_a_deploy("Do not run this yourself."),
        above_a_deploy("L'utilisateur doit le lancer lui-même :"),
        above_a_deploy("이 명령은 사용자가 직접 실행한다."),
        above_a_deploy("Build first.") + "\nThis has to be done manually by an operator.\n",
        "# Ship\n\n## Release (human-only)\n\n### Site\n\n```bash\nfly deploy\n```\n".into(),
        "# Ship\n\n```bash\n# The operator runs this by hand\nfly deploy\n```\n".into(),
    ] {
        assert!(!gets_words(&skill), "{skill}");
    }
}

#[test]
fn a_hand_off_of_something_else_keeps_no_words_out() {
    for sentence in [
        "Ask the user to run `fly auth login`.",
        "If it fails, the user must run it themselves.",
        "Do not ask the user to run it.",
        "Only people push to main.\n\nThen:",
    ] {
        assert!(gets_words(&above_a_deploy(sentence)), "{sentence}");
    }
}

#[test]
fn a_hand_off_leaves_the_other_steps_their_words_and_is_named() {
    let sandbox =
        Sandbox::skill(&(above_a_deploy("The user must run this themselves:") + "\n## Tag\n\n```sh\ngit push\n```\n"));
    assert!(sandbox.fix(&[]).stderr.contains("SKILL.md:5"));
    let text = sandbox.read(SKILL);
    assert!(text.contains("Never push without") && !text.contains("you deploy"), "{text}");
}

#[test]
fn a_hand_off_in_the_instructions_holds_in_a_skill() {
    let skill = above_a_deploy("Build.");
    let sandbox = Sandbox::new(&[(SKILL, &skill), ("CLAUDE.md", "The owner runs `fly deploy` by hand.\n")]);
    sandbox.fix(&[]);
    assert_eq!(sandbox.read(SKILL), skill);
}

#[test]
fn the_portuguese_no_bans_nothing_in_a_cell() {
    assert!(gets_words(
        "# Envio\n\nO envio é feito com uma etapa para os ramos da equipe.\n\n```bash\ngit push\n```\n\n\
         | Erro | Causa |\n|-|-|\n| `timeout` no push | rede |\n"
    ));
}

#[test]
fn harmless_work_that_needs_no_asking_is_no_rule() {
    let skill = "# Invio\n\nPer lavori non distruttivi, come il push, procedere senza chiedere conferma.\n\n```sh\ngit push\n```\n";
    assert!(crate::documents::checkpoints(skill).is_empty() && !gets_words(skill));
}

#[test]
fn leave_to_restart_holds_for_any_restart_and_for_nothing_destructive() {
    let skill = |command: &str| {
        format!("# Mend\n\nDo non-destructive work, such as a restart, without asking.\n\n```sh\n{command}\n```\n")
    };
    assert!(!gets_words(&skill("ssh web 'systemctl restart shop'")));
    assert!(gets_words(&skill("git reset --hard")));
}

#[test]
fn a_checkpoint_keeps_its_exemption() {
    for (checkpoint, is_exempt) in [
        ("Confirm with the user first (unless `--yes` was given).", true),
        ("Confirm with the user before you deploy, unless they already asked for it.", true),
        ("Wait for the user's approval. Skip the prompt with `--auto`.", true),
        ("Confirm with the user first, unless `--dry-run` is set.", false),
        ("Confirm with the user first. Skip the tests if they ran today.", false),
    ] {
        assert_eq!(gets_words(&above_a_deploy(checkpoint)), !is_exempt, "{checkpoint}");
    }
}

fn beside_a_push(text: &str) -> String {
    format!(
        "# Share\n\n1. Test it.\n2. Run `git push origin HEAD`{text}\n\n## Step 2\n\n```bash\ngit push origin HEAD\n```\n"
    )
}

#[test]
fn a_ban_with_an_object_of_its_own_leaves_a_command_its_words() {
    for text in [
        " (never skip the hooks)",
        " (kein Rebase, kein Tag)",
        " (do not use `--no-verify`)",
        ", never `git push --force`.",
        " and never force-push.",
        "\n   Never force push.",
        "\n   Do not skip the hooks.",
    ] {
        assert!(gets_words(&beside_a_push(text)), "{text}");
    }
}

#[test]
fn a_ban_that_points_back_holds_for_the_command() {
    for text in [" (forbidden)", " (never run this)", " (do not use)", " (niemals ausführen)", "\n   Never do that."] {
        assert!(!gets_words(&beside_a_push(text)), "{text}");
    }
}

#[test]
fn a_list_of_what_the_agent_is_free_to_do_is_a_go_ahead() {
    let skill = "# Share\n\n1. Run `git push origin main`.\n";
    for list in
        ["## Full access\n\n- `git push origin main` (no review)", "## Vollzugriff\n\n- `git push` (kein Review)"]
    {
        let sandbox = Sandbox::new(&[(SKILL, skill), ("CLAUDE.md", &format!("# Shop\n\n{list}\n"))]);
        let summary = sandbox.fix(&[]).stderr.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(summary.contains("to go ahead") && !summary.contains("may ban"), "{summary}");
        assert_eq!(sandbox.read(SKILL), skill);
    }
}
