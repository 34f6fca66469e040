fn main() -> std::process::ExitCode {
    skill_audit::cli::run()
}
