//! The parts of the coordinator depend on each other only downwards, as `docs/architecture.md` shows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// Each may use those after it.
const PARTS: [&str; 17] = [
    "lab",
    "database",
    "http",
    "service",
    "agenda",
    "queries",
    "checking",
    "scheduler",
    "volunteers",
    "estimates",
    "approved",
    "storage",
    "graph",
    "tasks",
    "names",
    "settings",
    "error",
];
/// What a part may not name, although it lies below.
const UNKNOWN: [(&str, &[&str]); 6] = [
    (
        "scheduler",
        &[
            "Archive",
            "Store",
            "Journal",
            "Folder",
            "stitch",
            "Solver",
            "EngineBoard",
            "SpotChecker",
            "check",
        ],
    ),
    (
        "estimates",
        &["Archive", "Store", "Journal", "five_search", "check"],
    ),
    ("queries", &["scheduler", "estimates"]),
    ("volunteers", &["graph", "estimates"]),
    ("graph", &["Instant", "five_migrations", "five_search"]),
    ("http", &["estimates", "graph"]),
];

type Module = Vec<String>;

/// The library's modules, each with its code but for comments and tests.
fn modules() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&root).unwrap().with_extension("");
        let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
        let module: Module = names.filter(|name| name != "mod").collect();
        if entry.file_type().is_file()
            && !["bin", "lib"].contains(&&*module[0])
            && !path.ends_with("tests")
        {
            let text = fs::read_to_string(entry.path()).unwrap();
            let code = text
                .split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap()
                .lines();
            let code: Vec<&str> = code.filter(|line| !line.trim().starts_with("//")).collect();
            modules.insert(module, code.join("\n"));
        }
    }
    modules
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The modules that `code` names by a path. A list in braces stands for each of its words.
fn imports(own: &Module, code: &str, all: &BTreeMap<Module, String>) -> BTreeSet<Module> {
    let mut found = BTreeSet::new();
    for (start, base) in [
        ("crate::", &[][..]),
        ("super::", &own[..own.len() - 1]),
        ("self::", own),
    ] {
        for (at, _) in code.match_indices(start) {
            if code[..at].ends_with("pub(in ") {
                continue;
            }
            let rest = &code[at + start.len()..];
            let end = rest
                .find(|letter| !is_in_word(letter) && letter != ':')
                .unwrap();
            let list = match rest[end..].starts_with('{') {
                true => &rest[end..rest.find('}').unwrap()],
                false => "",
            };
            for last in list.split(',') {
                let words = rest[..end]
                    .split(':')
                    .chain(last.split(|letter| !is_in_word(letter)));
                let mut path = base.to_vec();
                path.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
                while !all.contains_key(&path) {
                    assert!(path.pop().is_some(), "{own:?} goes through lib.rs");
                }
                found.insert(path);
            }
        }
    }
    found.remove(own);
    found
}

#[test]
fn no_module_leads_back_to_itself() {
    let all = modules();
    let mut left: BTreeMap<_, _> = (all
        .iter()
        .map(|(module, code)| (module, imports(module, code, &all))))
    .collect();
    assert!(left.values().map(BTreeSet::len).sum::<usize>() > 300);
    while let Some(outside) = left.keys().copied().find(|&module| {
        left[module].iter().all(|used| !left.contains_key(used))
            || left.values().all(|used| !used.contains(module))
    }) {
        left.remove(outside);
    }
    assert!(left.is_empty(), "there is a circle among {:?}", left.keys());
}

#[test]
fn each_part_uses_only_those_below_it() {
    let (all, rank) = (modules(), |part: &str| {
        PARTS.iter().position(|known| *known == part)
    });
    for (module, code) in &all {
        for used in imports(module, code, &all)
            .iter()
            .filter(|used| used[0] != "locks")
        {
            let [own, other] = [module, used].map(|module| rank(&module[0]).unwrap());
            assert!(own <= other, "{module:?} uses {used:?}");
        }
    }
}

#[test]
fn the_scheduler_has_no_way_to_the_disk_the_evaluator_or_the_checker() {
    for (module, code) in modules() {
        let uses = code
            .split(';')
            .filter(|statement| statement.trim().starts_with("use "));
        let words: BTreeSet<&str> = uses
            .flat_map(|it| it.split(|letter| !is_in_word(letter)))
            .collect();
        for (_, unknown) in UNKNOWN.iter().filter(|(part, _)| *part == module[0]) {
            let known: Vec<_> = unknown
                .iter()
                .filter(|&word| words.contains(word))
                .collect();
            assert!(known.is_empty(), "{module:?} uses {known:?}");
        }
    }
}
