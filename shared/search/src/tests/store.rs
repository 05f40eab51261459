//! The store of strategies.

use std::collections::HashMap;
use std::thread;

use crate::board::bits::Cell;
use crate::board::mix;
use crate::strategies::store::{Answer, Answers, Plan, Store};

fn answer(reply: u16, then: Answers) -> Answer {
    let play = Cell(reply + 1);
    Answer::new(Cell(reply), Plan { play, then })
}

/// Of all that a record leads to, and not of where it lies.
fn fingerprint(store: &Store, answers: Answers, known: &mut HashMap<Answers, u64>) -> u64 {
    if let Some(&print) = known.get(&answers) {
        return print;
    }
    let mut print = u64::from(store.size(answers));
    for answer in store.read(answers) {
        let Plan { play, then } = answer.plan();
        print = mix(print ^ u64::from(answer.reply().0) << 16 ^ u64::from(play.0));
        print = mix(print ^ fingerprint(store, then, known));
    }
    known.insert(answers, print);
    print
}

#[test]
fn equal_lists_are_kept_once_in_whatever_order_they_come() {
    let store = Store::new(1 << 16);
    let [a, b, c] = [1, 2, 3].map(|reply| answer(reply, Answers::NONE));
    let kept = store.keep(&mut [a, b], 7).unwrap();
    let load = store.load();
    assert_eq!(store.keep(&mut [b, a], 7), Some(kept));
    assert_eq!(store.load(), load);
    assert_ne!(store.keep(&mut [a, c], 7), Some(kept));
    assert_eq!(store.keep(&mut [], 7), Some(Answers::NONE));

    assert_eq!(store.size(kept), 7);
    assert_eq!(store.plan_for(kept, b.reply()), b.plan());
    assert_eq!(store.plan_for(kept, c.reply()), Plan::NONE);
}

#[test]
fn a_chain_gives_its_answers_back_latest_first() {
    let store = Store::new(1 << 16);
    let answers = [5, 1, 9].map(|reply| answer(reply, Answers::NONE));
    let link = |chain, &answer| store.chain(chain, answer).unwrap();
    let chain = answers.iter().fold(Answers::NONE, link);
    assert!(store.unchain(chain).eq(answers.into_iter().rev()));
}

#[test]
fn a_full_store_declines_until_it_is_collected() {
    let mut store = Store::new(1 << 12);
    let keep = |store: &Store, reply| store.keep(&mut [answer(reply, Answers::NONE)], 1);
    let kept: Vec<Answers> = (0..1 << 12).map_while(|at| keep(&store, at)).collect();
    assert!(kept.len() * 16 <= 1 << 12 && store.load() > 1.0);
    for (reply, &answers) in (0..).zip(&kept) {
        assert!(store.read(answers).eq([answer(reply, Answers::NONE)]));
    }

    let mut root = kept[20];
    store.collect(|visit| visit(&mut root));
    assert!(store.load() < 0.05);
    assert_eq!(keep(&store, 20), Some(root), "still shared");
    assert!(keep(&store, 4000).is_some());
}

#[test]
fn collecting_keeps_all_that_the_roots_lead_to() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut store = Store::new(1 << 20);
        let mut roots = vec![Answers::NONE];
        for _ in 0..4 {
            for size in 0..300 {
                let length = random.u16(1..5);
                let mut earlier = || roots[random.usize(..roots.len())];
                let mut list = Vec::from_iter((0..length).map(|at| answer(size + at, earlier())));
                let record = match length {
                    1 => store.chain(earlier(), list[0]),
                    _ => store.keep(&mut list, size.into()),
                };
                roots.push(record.unwrap());
            }
            random.shuffle(&mut roots);
            roots.truncate(10);

            let prints = |store: &Store, roots: &[Answers]| -> Vec<u64> {
                let known = &mut HashMap::new();
                let print = |&root| fingerprint(store, root, known);
                roots.iter().map(print).collect()
            };
            let (before, load) = (prints(&store, &roots), store.load());
            store.collect(|visit| roots.iter_mut().for_each(visit));
            assert_eq!(prints(&store, &roots), before, "seed {seed}");
            assert!(store.load() < load, "seed {seed}");
        }
    }
}

#[test]
fn collecting_merges_the_copies_that_the_index_has_let_in() {
    const LENGTH: u16 = 500;
    let mut store = Store::new(1 << 20);
    // Chains never ask the index.
    let chain = |store: &Store| {
        (0..LENGTH).fold(Answers::NONE, |earlier, at| {
            store.chain(earlier, answer(at, Answers::NONE)).unwrap()
        })
    };
    let mut roots = [(); 3].map(|()| chain(&store));
    let (before, load) = (Vec::from_iter(store.unchain(roots[2])), store.load());
    store.collect(|visit| roots.iter_mut().for_each(visit));
    assert!(store.load() < load * 0.34, "{} of {load}", store.load());
    assert!(
        roots
            .iter()
            .all(|&root| store.unchain(root).eq(before.iter().copied()))
    );
}

#[test]
fn threads_read_back_what_they_keep() {
    let store = Store::new(1 << 20);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut last = Answers::NONE;
                for reply in 0..3000 {
                    let mut list = [answer(reply, last), answer(reply + 1, Answers::NONE)];
                    last = store.keep(&mut list, 1).unwrap();
                    assert!(store.read(last).eq(list));
                }
            });
        }
    });
}
