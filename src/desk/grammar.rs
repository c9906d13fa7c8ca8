//! The analyst's verbs as they are typed. The doc comments here are their `--help`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// One call of a verb.
#[derive(Parser)]
#[command(name = "legger", bin_name = "legger", about = "The analyst's verbs")]
pub struct Call {
    #[command(flatten)]
    pub everywhere: Everywhere,
    #[command(subcommand)]
    pub verb: AnalystVerb,
}

/// The flags that every command takes.
#[derive(Args, Default)]
#[command(next_help_heading = "Everywhere")]
pub struct Everywhere {
    /// Find the run from DIR upward, not from the current folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Answer in JSON, errors too
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum AnalystVerb {
    #[command(flatten)]
    Verb(Verb),
    /// Serve the audit, in the audit stage
    #[command(after_help = "Example: legger audit --page 2")]
    Audit(Paging),
}

#[derive(Subcommand)]
pub enum Verb {
    /// Serve the head, the narrative of the argument
    #[command(after_help = "Example: legger head --page 2")]
    Head(Paging),
    /// Serve this stage's file
    #[command(after_help = "Example: legger stage")]
    Stage(Paging),
    /// List the literature that has been handed over, or serve one file of it
    #[command(after_help = "Example: legger shelf reading-before-naming")]
    Shelf(Named),
    /// Serve the operator's reply to an interview
    #[command(after_help = "Example: legger reply")]
    Reply(Paging),
    /// List the rooms, with how much of each has been served
    #[command(after_help = "Example: legger rooms")]
    Rooms(Paging),
    /// Serve a room, its lines numbered
    #[command(after_help = "Example: legger room r/harbour-kitchen --page 2")]
    Room(Room),
    /// Give a quote in the source's own words with its passage id, or refuse
    ///
    /// Typography, case, spacing, {tags} and speaker labels may differ from the source, and an
    /// ellipsis may mark a gap. Words may not differ.
    #[command(after_help = "Examples:
  legger cite r/harbour-kitchen 'nobody reads the folder'
  legger cite r/harbour-kitchen:12-15
  legger cite --resolve 'nobody reads the folder'
  legger cite --grep 'keys?|password'")]
    Cite(Cite),
    /// Write a diary line
    #[command(after_help = "Examples:
  legger log 'The folder is kept but not read. next: r/hill-choir on notes'
  legger log 'A rota, or a handover?' --kind opened --ids q/rota-or-handover
  legger log 'Both are access' --kind merged --ids c/keys,c/passwords --into c/access")]
    Log(Log),
    /// Serve the diary's last lines, or those that name an id or hold a text
    #[command(after_help = "Example: legger diary --grep q/rota-or-handover")]
    Diary(Diary),
    /// Make a category
    #[command(after_help = "Example: legger mint c/keys 'Access that one person holds'")]
    Mint(Definition),
    /// Give a category a new definition, as a move; the earlier ones are kept
    #[command(after_help = "Example: legger define c/keys 'Access that cannot be copied'")]
    Define(Definition),
    /// Place a passage, a room or a category in a category
    #[command(
        after_help = "Example: legger place r/harbour-kitchen:12-15 c/keys --why 'One set only'"
    )]
    Place(Place),
    /// Take an item out of a category, or out of all of them
    #[command(after_help = "Example: legger unplace r/harbour-kitchen:12-15 c/keys")]
    Unplace(Unplace),
    /// Serve or write one room's note
    #[command(
        after_help = "Example: legger note r/harbour-kitchen --write 'A handover by exhaustion'"
    )]
    Note(Note),
    /// List the views, or serve one
    #[command(after_help = "Example: legger view scheme --format csv")]
    View(View),
    /// List the wiki, or serve the page of a room, category or distinction
    #[command(after_help = "Example: legger wiki c/keys")]
    Wiki(Named),
    /// Make many writes from standard input, all or none
    ///
    /// Each line is a JSON array: the arguments of log, mint, define, place, unplace,
    /// note --write or snap take.
    #[command(
        after_help = r#"Example: echo '["place","r/harbour-kitchen:12-15","c/keys"]' | legger batch"#
    )]
    Batch(Batch),
    /// Hash the files in out/ under a name, and compare them later
    #[command(subcommand, after_help = "Example: legger snap take before-merge")]
    Snap(Snap),
    /// Report what would keep this leg from closing
    #[command(after_help = "Example: legger validate")]
    Validate(Validate),
    /// End the leg, or list every reason that it stays open
    #[command(after_help = "Example: legger done --finish")]
    Done(Done),
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Paging")]
pub struct Paging {
    /// Serve this page, from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub page: Option<u64>,
    /// Skip this many entries
    #[arg(long, value_name = "N")]
    pub offset: Option<u64>,
    /// Serve this piece of an entry that is too long for a page
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub piece: Option<u64>,
    /// Serve at most this many entries a page [default and most: 80]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub limit: Option<u64>,
    /// Serve the whole (not through the keeper)
    #[arg(long, conflicts_with_all = ["page", "offset", "piece", "limit"])]
    pub all: bool,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Writing")]
pub struct Care {
    /// Make a retry under the same KEY a no-op, with the first receipt
    #[arg(long, value_name = "KEY", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub once: Option<String>,
    /// Say what would be written, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Named {
    /// What to serve; without it, the list
    pub name: Option<String>,
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Args)]
pub struct Room {
    /// A room, or a passage of one
    pub id: String,
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Args)]
pub struct Cite {
    /// The room or passage to quote from
    #[arg(required_unless_present_any = ["resolve", "grep"])]
    pub source: Option<String>,
    /// The words to find there, or - for standard input
    #[arg(allow_hyphen_values = true, conflicts_with_all = ["resolve", "grep"])]
    pub words: Option<String>,
    /// Find these words in any room
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, conflicts_with = "grep")]
    pub resolve: Option<String>,
    /// List the lines that match a regular expression, in any letter case
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    pub grep: Option<String>,
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Args)]
pub struct Log {
    /// The line, or - for standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// note (the default), question, comparison, abductive, helper, pause, opened, kept, dropped,
    /// merged, split, move, or a kind that a stage added
    #[arg(long)]
    pub kind: Option<String>,
    /// What the kind acts on: ids, which must resolve, or tags
    #[arg(long, value_delimiter = ',', value_name = "ID,ID")]
    pub ids: Vec<String>,
    /// The successors of a merge or a split
    #[arg(long, value_delimiter = ',', value_name = "ID,ID")]
    pub into: Vec<String>,
    /// asking-questions, focusing-on-puzzles, dropping, merging, splitting, relating, sequencing
    /// or hypothesizing
    #[arg(long = "move", value_name = "NAME")]
    pub movement: Option<String>,
    /// The earlier event that this line puts right
    #[arg(long, value_name = "e/N")]
    pub corrects: Option<String>,
    #[command(flatten)]
    pub care: Care,
}

#[derive(Args)]
pub struct Diary {
    /// Serve the last N lines [default: 5]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "5",
          value_parser = clap::value_parser!(u64).range(1..))]
    pub last: Option<u64>,
    /// Serve the lines that name this id or tag, or hold this text; it is never a pattern
    #[arg(long, value_name = "ID-OR-TEXT", allow_hyphen_values = true)]
    pub grep: Option<String>,
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Args)]
pub struct Definition {
    /// The category, such as c/keys
    pub category: String,
    /// What belongs in it, or - for standard input
    #[arg(allow_hyphen_values = true)]
    pub definition: String,
    #[command(flatten)]
    pub care: Care,
}

#[derive(Args)]
pub struct Place {
    /// A passage, a room or a category
    pub item: String,
    /// The category to place it in
    pub category: String,
    /// Words of the item that show why; they are checked as by cite
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub quote: Option<String>,
    /// The reason, or - for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub why: Option<String>,
    /// The item speaks against the category
    #[arg(long)]
    pub contrary: bool,
    #[command(flatten)]
    pub care: Care,
}

#[derive(Args)]
pub struct Unplace {
    /// A passage, a room or a category, as it was placed
    pub item: String,
    /// The category to take it out of; without it, all
    pub category: Option<String>,
    /// The reason, or - for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub why: Option<String>,
    #[command(flatten)]
    pub care: Care,
}

#[derive(Args)]
pub struct Note {
    /// The room
    pub room: String,
    /// Write the note, or after the notes stage add to it; - for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub write: Option<String>,
    #[command(flatten)]
    pub paging: Paging,
    #[command(flatten)]
    pub care: Care,
}

#[derive(Args)]
pub struct View {
    /// The view; without it, the list
    pub name: Option<String>,
    /// Print only the table, for a file or a spreadsheet; the footer goes to standard error
    #[arg(long)]
    pub format: Option<Format>,
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Tsv,
    Csv,
    Json,
}

#[derive(Args)]
pub struct Batch {
    /// Standard input, which is read in any case
    #[arg(value_parser = ["-"], hide = true)]
    pub input: Option<String>,
    #[command(flatten)]
    pub care: Care,
}

#[derive(Subcommand)]
pub enum Snap {
    /// Hash every file in out/ and store the analyst's own, under a name used once
    #[command(after_help = "Example: legger snap take before-merge")]
    Take(SnapTake),
    /// List the snaps
    #[command(after_help = "Example: legger snap list")]
    List(Paging),
    /// Print a snap's hashes as `b3sum --check` reads them from out/
    #[command(after_help = "Example: legger snap show before-merge")]
    Show(SnapName),
    /// Show the files and the scheme, before and after
    ///
    /// Given one snap, it shows what that snap's move did, or else what has changed since.
    #[command(after_help = "Example: legger snap diff before-merge move-merging-2")]
    Diff(SnapDiff),
    /// Compare the files in out/ with a snap; exits 1 if any has changed or is gone
    #[command(after_help = "Example: legger snap check before-merge")]
    Check(SnapName),
}

#[derive(Args)]
pub struct SnapTake {
    /// Letters, digits, hyphens and dots
    pub name: String,
    #[command(flatten)]
    pub care: Care,
}

#[derive(Args)]
pub struct SnapName {
    /// The snap
    pub name: String,
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Args)]
pub struct SnapDiff {
    /// The snap before
    pub before: String,
    /// The snap after
    pub after: Option<String>,
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Args)]
pub struct Validate {
    /// Run the open check instead
    #[arg(long)]
    pub open: bool,
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Args)]
pub struct Done {
    /// The stage that you take yourself to be in, as a check
    pub stage: Option<String>,
    /// This leg completes its step
    #[arg(long)]
    pub finish: bool,
    /// Stop here, to go on from this leg's pause line
    #[arg(long, conflicts_with_all = ["finish", "cut"])]
    pub pause: bool,
    /// `interview` finishes an interview point; any other name halts the run for the operator
    #[arg(long, value_name = "NAME")]
    pub cut: Option<String>,
    #[command(flatten)]
    pub care: Care,
}

impl Verb {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Head(_) => "head",
            Self::Stage(_) => "stage",
            Self::Shelf(_) => "shelf",
            Self::Reply(_) => "reply",
            Self::Rooms(_) => "rooms",
            Self::Room(_) => "room",
            Self::Cite(_) => "cite",
            Self::Log(_) => "log",
            Self::Diary(_) => "diary",
            Self::Mint(_) => "mint",
            Self::Define(_) => "define",
            Self::Place(_) => "place",
            Self::Unplace(_) => "unplace",
            Self::Note(_) => "note",
            Self::View(_) => "view",
            Self::Wiki(_) => "wiki",
            Self::Batch(_) => "batch",
            Self::Snap(_) => "snap",
            Self::Validate(_) => "validate",
            Self::Done(_) => "done",
        }
    }

    /// The writing flags, if this call writes.
    pub fn care(&self) -> Option<&Care> {
        match self {
            Self::Log(Log { care, .. })
            | Self::Mint(Definition { care, .. })
            | Self::Define(Definition { care, .. })
            | Self::Place(Place { care, .. })
            | Self::Unplace(Unplace { care, .. })
            | Self::Note(Note { write: Some(_), care, .. })
            | Self::Batch(Batch { care, .. })
            | Self::Snap(Snap::Take(SnapTake { care, .. }))
            | Self::Done(Done { care, .. }) => Some(care),
            _ => None,
        }
    }

    /// The arguments that hold prose, for which `-` means standard input.
    pub fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Log(Log { text, .. }) => vec![text],
            Self::Mint(it) | Self::Define(it) => vec![&mut it.definition],
            Self::Place(it) => it.why.iter_mut().chain(&mut it.quote).collect(),
            Self::Unplace(it) => it.why.iter_mut().collect(),
            Self::Note(it) => it.write.iter_mut().collect(),
            Self::Cite(it) => {
                it.words.iter_mut().chain(&mut it.resolve).chain(&mut it.grep).collect()
            }
            Self::Diary(it) => it.grep.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}
