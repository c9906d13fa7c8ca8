//! Stages and their headers, shelves, pauses, interview points and room notes.

use crate::support::{Run, files_in};

fn leg_of(packet: &str) -> &str {
    packet.strip_prefix("# Leg ").and_then(|rest| rest.split(':').next()).unwrap()
}

#[test]
fn nothing_shows_a_later_stage_or_shelf_until_its_first_leg() {
    let run = Run::with_stages(&[
        ("A1", "Read."),
        ("Z9", "+++\nkinds = ['secretive']\n+++\nThe secret task."),
    ]);
    run.write("control/shelves/A1/method.md", "Read slowly.");
    run.write("control/shelves/Z9/secrets.md", "The secret book.");
    let mut seen = run.sh("open").ok();
    run.sh("shelf method").says("Read slowly.");
    for call in [
        "shelf",
        "shelf ecrets",
        "stage",
        "log x --kind ecretive",
        "done Z8",
        "validate",
        "wiki",
        "audit --help",
    ] {
        let said = run.sh(call);
        seen += &(said.out + &said.err);
    }
    run.rewrite_head();
    seen += &run.sh("done --finish").ok();
    run.sh("close").ok();
    for (name, bytes) in files_in(&run.path("work")) {
        seen += &(name + &String::from_utf8_lossy(&bytes));
    }
    assert!(!seen.contains("secret") && !seen.contains("Z9"), "{seen}");

    run.sh("open").says("The secret task.");
    run.sh("shelf secrets").says("The secret book.");
    run.sh("shelf method").says("Read slowly.");
    run.sh("log x --kind secretive").ok();
    assert_eq!(run.read("work/shelves/Z9/secrets.md"), "The secret book.");
}

#[test]
fn a_header_withholds_verbs_and_demands_inputs_and_outputs() {
    let header = "+++\nwithholds = ['mint']\ninputs = ['out/given.md']\n[[steps]]\nname = 'a'\noutputs = ['out/made.md']\n+++";
    let run = Run::with_stages(&[("A1", header)]);
    run.sh("open --repair").refuses("needs out/given.md");
    run.write("work/out/given.md", "Here.");
    run.sh("open").ok();
    run.sh("mint c/early 'Too soon'").refuses("stage A1 withholds `mint`");
    run.feed(&["batch"], r#"["mint","c/early","Too soon"]"#).refuses("withholds `mint`");
    run.rewrite_head();
    run.sh("validate").says("for `done --finish`: step a is not finished without out/made.md");
    run.sh("done --finish").refuses("out/made.md");
    run.write("work/out/made.md", "There.");
    run.sh("done --finish").ok();
}

#[test]
fn a_bad_header_fails_at_init_or_status_with_its_file_and_line() {
    let bad = "+++\nnotes = true\nwitholds = []\n+++\n";
    let run = Run::unmade();
    run.write("../stages/STAGE-B1-sort.md", bad);
    run.sh("init . --question Why --stages ../stages")
        .refuses("STAGE-B1-sort.md:3: unknown field `witholds`");
    assert!(!run.path("control").exists());
    let run = Run::in_a_leg();
    run.write("control/stages/STAGE-B1-sort.md", bad);
    run.sh("status").refuses("STAGE-B1-sort.md:3");
}

#[test]
fn status_warns_of_what_no_stage_will_get() {
    let run = Run::in_a_leg();
    for file in ["shelves/a1/book.md", "stages/B3-sort.md", "stages/STAGE-A0-late.md"] {
        run.write(&format!("control/{file}"), "Words.");
    }
    let said = run.sh("status").says("no stage gets the shelf a1");
    assert!(
        said.contains("B3-sort.md is no stage") && said.contains("A0-late.md sorts before"),
        "{said}"
    );
}

#[test]
fn a_withdrawn_shelf_leaves_the_analysts_folder_and_a_blocked_one_does_not_lose_the_packet() {
    let run = Run::with_stages(&[("A1", "+++\nwithholds = ['log']\n+++")]);
    run.write("control/shelves/A1/wrong.md", "The wrong book.");
    run.sh("open").ok();
    run.sh("log 'Stopping here' --kind pause").ok();
    run.end_leg("--pause");
    std::fs::remove_file(run.path("control/shelves/A1/wrong.md")).unwrap();
    std::fs::remove_dir_all(run.path("work/stages")).unwrap();
    run.write("work/stages", "A file in the way.");
    assert_eq!(leg_of(&run.sh("open").says("warning: work/ lacks")), "A1a-01-p2");
    assert!(!run.path("work/shelves/A1/wrong.md").exists());
}

#[test]
fn a_finished_run_says_so_and_a_later_stage_lets_it_go_on() {
    let run = Run::in_a_leg();
    run.rewrite_head();
    run.sh("done --finish").ok();
    run.sh("close").says("The run is finished");
    run.sh("open").refuses("the run is finished");
    run.write("control/stages/STAGE-R1-revision.md", "Answer the journal.");
    assert_eq!(leg_of(&run.sh("open").ok()), "R1a-01");
}

#[test]
fn an_edited_stage_file_is_recorded_when_it_takes_effect() {
    let run = Run::in_a_leg();
    run.write("control/stages/STAGE-A1-test.md", "Read again.");
    run.sh("stage").says("Read.\n");
    run.end_leg("");
    run.sh("open").says("Read again.");
    assert_eq!(run.bodies("stage.handed_over").len(), 2);
}

#[test]
fn a_pause_is_passed_on_by_every_verb_and_its_line_reaches_the_next_leg() {
    let run = Run::in_a_leg();
    run.sh("pause").ok();
    assert!(run.path("work/.pause").exists());
    run.sh("rooms").says("--kind pause");
    run.sh("log 'still here'").says("--kind pause");
    run.sh("room nowhere").refuses("--kind pause");
    run.rewrite_head();
    run.sh("done --pause").refuses("no pause line from this leg");
    run.sh("log 'Keys follow trust; on to the choir' --kind pause").ok();
    (0..5).for_each(|_| drop(run.sh("log 'an afterthought'").ok()));
    run.end_leg("--pause");

    let packet = run.sh("open").says("Keys follow trust");
    assert_eq!(leg_of(&packet), "A1a-01-p2");
    assert!(!run.sh("rooms").ok().contains("pause") && !run.path("work/.pause").exists());
    run.rewrite_head();
    run.sh("done --pause").refuses("no pause line from this leg");
    run.sh("pause").ok();
    run.sh("pause --clear").ok();
    assert!(!run.sh("rooms").ok().contains("pause"));
}

const INTERVIEW: &str = "+++\n[[steps]]\nname = 'a'\ninterview = true\n[[steps]]\nname = 'b'\n+++";

#[test]
fn an_interview_point_needs_a_brief_and_the_reply_is_read_whole_before_any_write() {
    let run = Run::with_stages(&[("A1", INTERVIEW)]);
    run.sh("open").ok();
    run.rewrite_head();
    run.sh("done --finish").refuses("out/interview/A1a-01.md");
    run.write("work/out/interview/A1a-01.md", "Ask me about keys.");
    run.end_leg("--cut interview");
    assert_eq!(run.json("status")["state"], "interview");
    run.write("../reply.md", "Look at the keys.\n".repeat(100));
    run.sh("interview --reply ../reply.md").ok();

    run.sh("open").says("legger reply");
    run.sh("room hill-choir").ok();
    run.sh("reply").says("next: legger reply --page 2");
    run.rewrite_head();
    for write in ["log early", "snap take early", "done"] {
        run.sh(write).refuses("read `legger reply` to its end");
    }
    run.sh("reply --page 2").says("end]");
    run.sh("done --cut interview").refuses("no interview point");
    run.sh("done --cut packets-out").ok();
    run.sh("close").says("halted the run at the cut packets-out");
}

#[test]
fn a_solo_run_has_no_briefs_and_no_probe() {
    let run = Run::unmade().made(&["--solo"]);
    run.sh("open").ok();
    run.sh("close --questions").refuses("no recall probe");
    run.end_leg("--finish");
    assert_eq!(run.json("status")["next_leg"], "A1b-01");
}

#[test]
fn the_built_in_protocol_has_five_stages_and_eleven_interview_points() {
    let stages = files_in(&Run::built_in().path("control/stages"));
    let names: Vec<_> = stages.keys().map(|name| &name[6..8]).collect();
    assert_eq!(names, ["A1", "B1", "C1", "D1", "E1"]);
    let points = stages
        .values()
        .map(|text| String::from_utf8_lossy(text).matches("interview = true").count());
    assert_eq!(points.sum::<usize>(), 11);
}

#[test]
fn eighteen_stages_run_in_natural_order_with_counted_and_continued_legs() {
    let names = "A1 B1 B2 B3 B4 C1 C2 C3 C4 C5 D1 D2 D3 D9 D10 D11 E1 E2".split(' ');
    let two_steps = "+++\n[[steps]]\nname = 'a'\n[[steps]]\nname = 'b'\n+++";
    let stages: Vec<_> =
        names.clone().map(|name| (name, if name == "B1" { two_steps } else { "" })).collect();
    let run = Run::with_stages(&stages);
    let mut legs = Vec::new();
    while let Some(leg) = run.json("open")["leg"].as_str() {
        legs.push(leg.to_owned());
        run.sh("log 'Where I am' --kind pause").ok();
        run.end_leg(match leg {
            "B1b-19" => "--pause",
            _ if leg.starts_with("B1b") && leg.len() == 6 => "",
            _ => "--finish",
        });
    }
    assert_eq!(legs[20..23], ["B1b-19", "B1b-19-p2", "B2a-01"]);
    assert!(legs.iter().filter_map(|leg| leg.strip_suffix("a-01")).eq(names));
}

#[test]
fn a_note_needs_the_whole_room_and_is_served_only_by_itself() {
    let run = Run::with_stages(&[
        ("A0", ""),
        ("A1", "+++\nnotes = true\n+++"),
        ("B1", ""),
        ("E1", "+++\naudit = true\n+++"),
    ]);
    let next_stage = || {
        run.end_leg("--finish");
        run.sh("open").ok();
    };
    run.sh("open").ok();
    run.sh("note hill-choir --write 'xylophone, too early'").refuses("takes no room notes");
    next_stage();
    run.sh("room harbour-kitchen").ok();
    run.sh("note harbour-kitchen --write 'xylophone of exhaustion'").refuses("--offset 80");
    run.sh("room harbour-kitchen --offset 80").ok();
    run.sh("note harbour-kitchen --write 'xylophone of exhaustion'").ok();
    next_stage();
    run.sh("note harbour-kitchen --write 'and of pride'").says("added to the note");
    let note = run.sh("note harbour-kitchen").says("xylophone of exhaustion\n\nAdded 20");
    assert!(note.contains("in B1a-01: and of pride"), "{note}");
    for verb in ["rooms", "wiki harbour-kitchen", "diary", "view coverage"] {
        assert!(!run.sh(verb).ok().contains("xylophone"), "{verb}");
    }
    run.end_leg("");
    assert!(
        !files_in(&run.path("work"))
            .values()
            .any(|it| String::from_utf8_lossy(it).contains("xylophone"))
    );
    run.sh("open").ok();
    run.sh("cite --resolve 'xylophone of exhaustion'").refuses("no room holds");
    next_stage();
    assert!(run.read("work/out/rooms/harbour-kitchen.md").starts_with("xylophone"));
    run.sh("replay --check").ok();
}

#[test]
fn after_three_rooms_without_a_line_the_footer_says_so() {
    let run = Run::in_a_leg();
    for room in ["hill-choir", "harbour-kitchen", "harbour-kitchen --page 2"] {
        assert!(!run.sh(&format!("room {room}")).ok().contains("rule 20"));
    }
    run.sh("room repair-cafe").says("rule 20");
    run.sh("log 'Three ways to leave'").ok();
    assert!(!run.sh("room river-rescue").ok().contains("rule 20"));
}
