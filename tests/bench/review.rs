//! What the reviewer waits for: `verify` and `audit`.

use std::path::Path;

use crate::Bench;
use crate::measure::Target::{Faster, Within};
use crate::measure::{bound, compare, legger, part, race, row, usage};
use crate::peers;

fn events(run: &Path) -> f64 {
    legger::bench::Builder::open(run).unwrap().events().unwrap() as f64
}

pub fn verify(bench: &Bench) {
    let (usual, large) = (bench.usual(), bench.large());
    let (ours, floor) =
        (usage(&part("verify-events", &usual)), usage(&part("batch-and-scan", &usual)));
    let (count, git) = (events(&usual), peers::signed_commit_check(&bench.peers()));
    compare(
        "`verify`, CPU an event",
        ours.cpu / count,
        ("batch verification and scan", floor.cpu / count),
        Within(1.3),
    );
    let busy = ours.cpu / ours.wall;
    row(["`verify`, cores busy", &format!("{busy:.2}"), "", "", "both"], busy > 1.7);
    compare("`verify`, an event", ours.wall / count, ("git, a signed commit", git), Faster(1000.0));
    bound(
        "`verify`, memory on the large run",
        usage(legger(&large).arg("verify")).megabytes,
        100.0,
        "MB",
    );
    let [files, unpacking] = race(
        3,
        [&mut |_| legger::bench::verify_files(&usual).unwrap(), &mut |_| {
            peers::unpack_and_hash(&usual)
        }],
    );
    compare(
        "`verify`, the stored files",
        files.median(),
        ("unpacking and hashing", unpacking.median()),
        Within(2.0),
    );
    let (full, quick) =
        (usage(legger(&usual).arg("verify")), usage(legger(&usual).args(["verify", "--quick"])));
    compare("`verify --quick`", quick.wall, ("`verify`", full.wall), Faster(4.0));
}

pub fn audit(bench: &Bench) {
    let (usual, large) = (bench.usual(), bench.large());
    let (verify, audit) = (usage(legger(&usual).arg("verify")), usage(legger(&usual).arg("audit")));
    compare("`audit`", audit.wall, ("`verify`", verify.wall), Within(3.0));
    bound("`audit`, memory", audit.megabytes, 500.0, "MB");
    let on_large = usage(legger(&large).arg("audit")).wall / events(&large);
    compare(
        "`audit`, an event of the large run",
        on_large,
        ("usual run", audit.wall / events(&usual)),
        Within(1.2),
    );
}
