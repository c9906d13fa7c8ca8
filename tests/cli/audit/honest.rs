//! Honest work on real meetings, with all their quirks, must raise no alarm.

use serde_json::{Value, json};

use crate::support::{Run, shared};

const ROOMS_A_LEG: usize = 10;

#[test]
#[ignore = "needs shared/"]
fn an_honest_run_on_real_meetings_has_no_defect() {
    let run = Run::unmade();
    run.all(&["init . --question 'How do design teams settle on a product?'"]);
    run.call(&["add".as_ref(), shared("corpus/ami").as_os_str()]).ok();
    let topics = std::fs::read_to_string(shared("corpus/topics.jsonl")).unwrap();
    let topics: Vec<Value> =
        topics.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let rooms: Vec<_> = topics.chunk_by(|a, b| a["room"] == b["room"]).collect();
    let mut evidence = Vec::new();
    for (leg, rooms) in rooms.chunks(ROOMS_A_LEG).enumerate() {
        let mut transcript = run.sh("open").ok();
        let mut call = |args: &[&str]| {
            let answer = run.call(args).ok();
            transcript +=
                &format!("$ legger {}\n{answer}", shlex::try_join(args.iter().copied()).unwrap());
            answer
        };
        for (topics, style) in rooms.iter().zip(0..) {
            let room = topics[0]["room"].as_str().unwrap();
            let served = call(&["room", room, "--all"]);
            let (line, words) = quotable(&served);
            let passage = format!("r/{room}:{line}");
            let quoted = match style % 5 {
                0 => format!("One says “{words}” ({passage})."),
                1 => format!("{passage} has \"{}\", which is new.", words.to_lowercase()),
                2 => format!("\n\n> {words}\n> — {passage}\n\n"),
                3 => format!("In r/{room} it goes: ‘{words}’."),
                _ => format!("“{words} …” `{passage}`."),
            };
            call(&[
                "note",
                room,
                "--write",
                &format!("{}. They say “{words}”.", topics[0]["label"].as_str().unwrap()),
            ]);
            call(&["log", &quoted, "--ids", &format!("r/{room}")]);
            evidence.push(quoted);
        }
        let last = rooms.iter().rev().take(3).map(|topics| topics[0]["room"].as_str().unwrap());
        run.write(
            "../answers.md",
            format!(
                "goal: how design teams settle on a product\nrooms: {}\nnext: the budget talk",
                Vec::from_iter(last).join(", ")
            ),
        );
        call(&["log", "That is all. next: the budget talk in r/TS3011d:5-9"]);
        run.write("work/out/_head.md", format!("# After leg {leg}\n\n{}", evidence.join(" ")));
        call(&["done", "--json"]);
        run.write("../session.txt", transcript);
        run.all(&["close --answers ../answers.md --transcript ../session.txt"]);
    }
    run.finds(&[]);
    let figures = &run.json("audit")["figures"];
    assert_eq!(figures["coverage"]["lines"]["value"], json!(1.0));
    assert_eq!(figures["checks"]["transcript"]["examined"], json!(rooms.len() / ROOMS_A_LEG));
    assert!(
        figures["checks"]["quote-not-found"]["examined"].as_u64().unwrap()
            >= 3 * rooms.len() as u64
    );
}

/// The start of a room's longest turn, tidied as one would in quoting it, and its line.
fn quotable(served: &str) -> (&str, String) {
    let (line, turn) =
        served.lines().max_by_key(|line| line.len()).unwrap().trim().split_once(' ').unwrap();
    let words = turn.split_once(": ").unwrap().1.split(' ').filter(|word| !word.starts_with('{'));
    let words = Vec::from_iter(words.take(18)).join(" ");
    (line, words.replace(" ,", ",").replace(" .", ".").replace('\'', "’"))
}
