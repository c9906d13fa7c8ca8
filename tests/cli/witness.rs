//! Witnesses, at a close and under `seal`.

use serde_json::json;

use crate::mock_witness::MockWitness;
use crate::support::*;

fn witnessed() -> (Run, MockWitness) {
    let (run, witness) = (Run::with_stages(&[("A1", "Read.")]), MockWitness::start("witness.test"));
    witness.register(&run.save("key", "key"));
    run.write("../witness", witness.key());
    run.set(&format!("[[witness]]\nurl = '{}'\nkey = '{}'\n", witness.url(), witness.key()));
    (run, witness)
}

#[test]
fn each_close_is_cosigned_and_a_stripped_cosignature_fails() {
    let (run, _witness) = witnessed();
    for line in ["first", "second"] {
        assert!(run.work_a_leg(line).contains("— witness.test "));
    }
    let seal = run.save("seal", "seal");
    assert_eq!(
        run.json("verify --seal ../seal --witness ../witness")["witnesses"],
        json!(["witness.test"])
    );
    run.save("proof", "prove 3");
    run.sh("verify ../proof --key ../key --witness ../witness").says("cosigned by witness.test");
    run.write("../seal", seal.split("— witness").next().unwrap());
    assert_eq!(run.failure("--seal ../seal --witness ../witness"), "cosignature-missing");
}

#[test]
fn a_witness_that_gives_no_answer_fails_no_close_and_is_asked_again() {
    let (run, witness) = witnessed();
    witness.answer_once(503, "down");
    assert!(
        run.work_a_leg("first").contains("warning: the witness witness.test gave no usable answer")
    );
    run.sh("close").says("— witness.test ");
    drop(witness);
    assert!(run.work_a_leg("second").contains("gave no usable answer"));
}

#[test]
#[ignore = "needs git"]
fn a_rollback_or_a_fork_is_an_alarm_and_nothing_is_published() {
    let (run, _witness) = witnessed();
    let older = run.copy();
    run.work_a_leg("first");
    older.sh("seal").exits(3, "ROLLED BACK");
    older.set(&(run.read("control/legger.toml") + "[publish]\nto = '../published'"));
    for line in ["as long", "longer"] {
        let printed = older.work_a_leg(line);
        assert!(printed.contains("ALARM") && printed.contains("REWRITTEN"), "{printed}");
    }
    older.sh("publish").exits(3, "REWRITTEN");
    assert!(!older.path("../published").exists());
}

#[test]
#[ignore = "needs git"]
fn a_clones_own_seal_counts_once_a_witness_has_cosigned_it() {
    let (run, _witness) = witnessed();
    run.work_a_leg("first");
    run.sh("publish --to ../published").ok();
    assert_eq!(run.json("verify ../published")["sealed_through"], json!(null));
    assert_eq!(
        run.json("verify ../published --witness ../witness")["sealed_through"],
        run.events()
    );
}

#[test]
fn a_mistyped_witness_key_is_refused_with_its_line() {
    let run = Run::bare();
    run.set("[[witness]]\nurl = 'http://127.0.0.1:1'\nkey = 'witness.test'\n");
    run.sh("seal").refuses("legger.toml:3: this is not a public key");
}
