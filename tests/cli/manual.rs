//! Help, the man page and completions.

use crate::support::Run;

/// The commands that a help text lists.
fn commands(help: &str) -> Vec<&str> {
    let listed = help
        .lines()
        .filter_map(|line| line.strip_prefix("  "))
        .filter(|line| line.starts_with(char::is_lowercase));
    listed
        .filter_map(|line| line.split(' ').next())
        .filter(|&name| name != "help" && name != "legger")
        .collect()
}

#[test]
fn every_command_has_an_example_in_its_help_and_an_entry_in_the_man_page() {
    let run = Run::unmade();
    let (help, man) = (run.sh("--help").ok(), run.sh("man").ok());
    assert!(commands(&help).len() > 30, "{help}");
    for command in commands(&help) {
        let help = run.call(&[command, "--help"]).says("Example");
        assert!(help.rsplit("Example").next().unwrap().contains(command), "{help}");
        assert!(man.contains(&format!(".SS \"legger {command}")), "{command}");
    }
    run.sh("completions zsh").says("--dry-run");
}

#[test]
fn a_usage_error_exits_2_also_in_json() {
    let said = Run::unmade().sh("veriify --json");
    assert_eq!((said.code, &said.json()["error"]["code"]), (2, &"usage".into()));
    said.exits(2, "verify");
}
