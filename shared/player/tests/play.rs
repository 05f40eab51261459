//! The engine at the board, at every level.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use five_game::{Board, Color, Game, Outcome, Point, Position, Rule};
use five_player::{
    Analysis, Engine, Level, Limits, Line, NoMove, Options, Oracle, Request, Source, Verdict,
};
use five_proof::Certificate;

const LEVELS: [Level; 5] = [
    Level::Beginner,
    Level::Easy,
    Level::Classic,
    Level::Tuned,
    Level::Full,
];
const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];

fn engine(level: Level, seed: u64) -> Engine {
    Engine::new(Options {
        level,
        seed,
        memory_mb: 32,
        ..Options::default()
    })
}

fn limits(level: Level) -> Limits {
    match level {
        Level::Full => Limits::nodes(600),
        _ => Limits::default(),
    }
}

fn position(rule: Rule, moves: &str) -> Position {
    let board = Board::default();
    Position::parse(Game { rule, board }, moves).unwrap()
}

fn cell(name: &str) -> Point {
    name.parse().unwrap()
}

fn choice(level: Level, position: &Position) -> Line {
    engine(level, 0).choose(position, limits(level)).unwrap()
}

fn analysis(engine: &mut Engine, position: &Position, request: Request) -> Analysis {
    let stop = AtomicBool::new(false);
    engine
        .analyse(position, &request, &stop, &mut |_| {})
        .unwrap()
}

/// `None` if Black is left with forbidden cells only.
fn play_out(mut position: Position, levels: [Level; 2], seed: u64) -> Option<Outcome> {
    let mut engines = levels.map(|level| engine(level, seed));
    while position.outcome().is_none() {
        let side = position.turn() as usize;
        let line = match engines[side].choose(&position, limits(levels[side])) {
            Err(NoMove::AllForbidden) => return None,
            line => line.unwrap(),
        };
        assert!(side == 1 || !position.is_forbidden(line.point));
        position.play(line.point).unwrap();
    }
    position.outcome()
}

#[test]
fn blocks_a_four_even_when_lost() {
    let single = position(
        Rule::Freestyle,
        "h8h7i7g9h6g5g7i6g8f8f6e5f5j10i10i11k9h10j12l10",
    );
    let straight = position(Rule::Freestyle, "h8a1i8a3j8a5k8");
    for level in LEVELS {
        assert_eq!(choice(level, &single).point, cell("e7"), "{level}");
        let block = choice(level, &straight).point;
        assert!([cell("g8"), cell("l8")].contains(&block), "{level}");
    }
}

#[test]
fn makes_five_rather_than_block() {
    for (level, rule) in LEVELS
        .into_iter()
        .flat_map(|level| RULES.map(|rule| (level, rule)))
    {
        let line = choice(level, &position(rule, "a1h8a2i8a3j8a4k8"));
        assert_eq!((line.point, line.verdict), (cell("a5"), Some(Verdict::Win)));
    }
}

#[test]
fn a_forbidden_block_is_not_played() {
    // White's five is at h8, where Black would make two threes.
    let mut position = position(Rule::Renju, "f8d4g8e5h6f6h7g7c3a15");
    assert!(
        position.five_points(Color::White) == [cell("h8")] && position.is_forbidden(cell("h8"))
    );
    for level in LEVELS {
        assert!(
            !position.is_forbidden(choice(level, &position).point),
            "{level}"
        );
    }
    position.pass();
    assert_eq!(choice(Level::Full, &position).point, cell("h8"));
}

#[test]
fn plays_small_boards_to_the_end() {
    for (seed, rule) in (0..).zip(RULES.repeat(2)) {
        let board = Board::bounded(5 + seed as u8).unwrap();
        let levels = [LEVELS[seed as usize % 5], Level::Full];
        let outcome = play_out(Position::empty(Game { rule, board }), levels, seed);
        assert_ne!(outcome, Some(Outcome::Won(Color::Black)));
    }
}

#[test]
fn a_higher_level_wins_most_games_with_white() {
    for pair in [
        [Level::Beginner, Level::Easy],
        [Level::Easy, Level::Classic],
        [Level::Classic, Level::Full],
    ] {
        let outcomes =
            (0..6).map(|seed| play_out(position(RULES[seed % 3], "h8h9k11"), pair, seed as u64));
        let wins = outcomes.filter(|&outcome| outcome == Some(Outcome::Won(Color::White)));
        assert!(wins.count() >= 4, "{pair:?}");
    }
}

#[test]
fn says_why_there_is_no_move() {
    let mut engine = engine(Level::Full, 0);
    let mut error = |position: &Position| engine.choose(position, Limits::nodes(1)).unwrap_err();
    let won = position(Rule::Freestyle, "a1h8a2i8a3j8a4k8a5");
    assert_eq!(
        error(&won),
        NoMove::Finished(won.game().rule, Outcome::Won(Color::Black))
    );
}

#[test]
fn moves_with_no_time_at_all() {
    let position = position(Rule::Standard, "h8h9i9g7");
    for level in LEVELS {
        let line = engine(level, 0).choose(&position, Limits::time(Duration::ZERO));
        assert_eq!(position.at(line.unwrap().point), None);
    }
}

#[test]
fn analysis_keeps_proofs_apart_from_estimates() {
    // Only the two blocks beside Black's three do not lose at once.
    let position = position(Rule::Freestyle, "h8h9i8i9j8");
    let among = ["g8", "k8", "a1", "o15", "h8"].map(cell).to_vec();
    let request = Request::best(9, Limits::nodes(3000)).among(among);
    let lines = analysis(&mut engine(Level::Full, 0), &position, request).lines;
    assert_eq!(lines.len(), 4);
    assert!(lines.is_sorted_by_key(|line| -line.score));
    for line in &lines {
        assert_eq!(line.verdict.is_some(), line.score.abs() == Line::PROVED);
        assert_eq!(line.moves[0], line.point);
        let mut end = position.clone();
        line.moves
            .iter()
            .for_each(|&point| end.play(point).unwrap());
    }
    assert!(lines[..2].iter().all(|line| line.point.y == 7));
    assert!(
        lines[2..]
            .iter()
            .all(|line| line.verdict == Some(Verdict::Loss))
    );
}

#[test]
fn a_five_that_is_passed_over_still_has_to_be_blocked() {
    let position = position(Rule::Freestyle, "h8g8i8a1j8a3k8a5");
    let request = Request::best(1, Limits::nodes(50)).among(vec![cell("o15")]);
    let found = analysis(&mut engine(Level::Full, 0), &position, request);
    assert_eq!(found.best().moves[..2], [cell("o15"), cell("l8")]);
}

#[test]
fn distinct_moves_are_no_mirror_images() {
    let request = Request::best(300, Limits::nodes(100)).distinct();
    let found = analysis(
        &mut engine(Level::Full, 0),
        &position(Rule::Renju, "h8"),
        request,
    );
    assert_eq!(found.lines.len(), 35);
}

#[test]
fn a_limit_on_nodes_repeats_and_threads_agree_on_a_win() {
    let quiet = position(Rule::Renju, "h8h9j10g7");
    let run = || {
        analysis(
            &mut engine(Level::Full, 5),
            &quiet,
            Request::best(2, Limits::nodes(2000)),
        )
    };
    assert_eq!(run().lines, run().lines);

    let mut threaded = Engine::new(Options {
        threads: 3,
        ..Options::default()
    });
    let won = position(Rule::Freestyle, "h8a1i9a15");
    let line = threaded.choose(&won, Limits::nodes(1_000_000)).unwrap();
    assert_eq!(line.verdict, Some(Verdict::Win));
}

#[test]
fn balancing_gives_up_the_best_move() {
    let (position, mut engine) = (position(Rule::Freestyle, "h8h9"), engine(Level::Full, 0));
    let request = Request::best(1, Limits::nodes(3000));
    let even = engine.balance(&position, &request, 0, &AtomicBool::new(false));
    let best = analysis(&mut engine, &position, request);
    assert!(even.unwrap().score.abs() < best.best().score / 2);
}

#[test]
fn the_shipped_proof_wins_against_near_and_far_replies() {
    let bytes = include_bytes!("../../../proofs/freestyle-15.five");
    let mut engine = engine(Level::Full, 0);
    engine.add_certificate(Arc::new(Certificate::read(&bytes[..]).unwrap()));
    let mut random = fastrand::Rng::with_seed(2);
    for game in 0..60 {
        let (mut position, mut white) = (
            Position::empty(Game::default()),
            self::engine(Level::Easy, game),
        );
        loop {
            let line = engine.choose(&position, Limits::nodes(1)).unwrap();
            assert_eq!(
                (line.verdict, line.source),
                (Some(Verdict::Win), Source::Certificate)
            );
            position.play(line.point).unwrap();
            if position.outcome().is_some() {
                break;
            }
            let mut reply = white.choose(&position, Limits::default()).unwrap().point;
            if random.u64(..2) < game % 3 {
                let cells = position.game().board.cells().unwrap();
                let empty: Vec<Point> = cells.filter(|&cell| position.at(cell).is_none()).collect();
                reply = random.choice(empty).unwrap();
            }
            position.play(reply).unwrap();
        }
        assert_eq!(position.outcome(), Some(Outcome::Won(Color::Black)));
    }
}

#[test]
fn an_unchecked_tip_is_played_as_an_estimate_unless_it_loses() {
    struct Tipster;
    impl Oracle for Tipster {
        fn verdicts(
            &mut self,
            _: &Position,
            _: Option<&[Point]>,
            _: Duration,
        ) -> Vec<(Point, Verdict)> {
            Vec::new()
        }
        fn take_tip(&mut self) -> Option<Point> {
            Some(cell("f6"))
        }
    }
    let choose = |moves| {
        let mut engine = engine(Level::Full, 0);
        engine.add_oracle(Box::new(Tipster));
        let position = position(Rule::Freestyle, moves);
        engine.choose(&position, Limits::nodes(2000)).unwrap()
    };
    let line = choose("h8h9");
    assert_eq!((line.point, line.verdict), (cell("f6"), None));
    // White has an open three, and then a four.
    assert_ne!(choose("a1g12a3h12o1i12").point, cell("f6"));
    assert_eq!(choose("f12g12a3h12o1i12o3j12").point, cell("k12"));
}

#[test]
fn a_proved_move_is_listed_whichever_of_its_mirror_images_is_asked_for() {
    struct Knows(Point);
    impl Oracle for Knows {
        fn verdicts(
            &mut self,
            _: &Position,
            _: Option<&[Point]>,
            _: Duration,
        ) -> Vec<(Point, Verdict)> {
            vec![(self.0, Verdict::Win)]
        }
    }
    let images = ["g9", "i7"].map(cell);
    for known in images {
        let mut engine = engine(Level::Full, 0);
        engine.add_oracle(Box::new(Knows(known)));
        let (position, stop) = (position(Rule::Freestyle, "h8i9"), AtomicBool::new(false));
        let request = Request::best(1, Limits::nodes(1)).distinct();
        let analysis = engine
            .analyse(&position, &request, &stop, &mut |_| {})
            .unwrap();
        assert_eq!(analysis.best().verdict, Some(Verdict::Win));
        assert!(images.contains(&analysis.best().point));
    }
}

#[test]
fn an_oracle_is_believed_about_legal_moves_only() {
    struct Fixed;
    impl Oracle for Fixed {
        fn verdicts(
            &mut self,
            _: &Position,
            moves: Option<&[Point]>,
            _: Duration,
        ) -> Vec<(Point, Verdict)> {
            let moves = moves.unwrap();
            assert_eq!(moves, ["j9", "h9", "h8", "a1"].map(cell));
            [cell("h8"), cell("z9"), cell("c3")]
                .map(|point| (point, Verdict::Win))
                .to_vec()
        }
    }
    let mut engine = engine(Level::Full, 0);
    engine.add_oracle(Box::new(Fixed));
    engine.set_history(&["j9", "h9", "h8", "a1"].map(cell));
    let line = engine
        .choose(&position(Rule::Freestyle, "j9h9h8a1"), Limits::nodes(1))
        .unwrap();
    assert_eq!((line.point, line.source), (cell("c3"), Source::Coordinator));
}

#[test]
fn on_the_unbounded_board_only_the_rules_and_certificates_give_verdicts() {
    let (rule, board) = (Rule::Freestyle, Board::UNBOUNDED);
    let choice = |level, moves: &str| {
        let position = Position::parse(Game { rule, board }, moves).unwrap();
        let line = engine(level, 0)
            .choose(&position, Limits::nodes(2000))
            .unwrap();
        (line.point.to_string(), line.verdict)
    };
    let far_four = "h8(900,5)i9(901,5)g9(902,5)j8(903,5)(899,5)";
    for level in [Level::Classic, Level::Full] {
        assert_eq!(choice(level, "").0, "h8");
        assert_eq!(
            choice(level, far_four),
            ("(904,5)".into(), Some(Verdict::Win))
        );
        let (block, _) = choice(level, "h8(900,5)i9(901,5)g9(902,5)(899,5)(903,5)");
        assert_eq!(block, "(904,5)");
        let (play, verdict) = choice(level, "g8a1h8a3i8(5000,5000)");
        assert!(
            ["f8", "j8"].contains(&&*play) && verdict.is_none(),
            "{play}"
        );
    }
}

#[test]
fn a_given_draw_is_held_with_no_time_to_think() {
    let board = Board::bounded(7).unwrap();
    let start = Position::empty(Game {
        board,
        ..Game::default()
    });
    let mut claims = five_draws::Claims::new(&start, Color::Black.into(), 16).unwrap();
    (claims.seek(Color::Black, Default::default(), &false.into())).unwrap();
    let draw = claims.certificate(Color::Black.into()).unwrap();
    let book = Arc::new(five_proof::DrawBook::new(draw, &Default::default()).unwrap());
    for seed in 0..4 {
        let (mut black, mut white) = (engine(Level::Full, seed), engine(Level::Full, seed));
        white.add_draw_book(Arc::clone(&book));
        let mut position = start
            .after(Point::new(3 - seed as i32 % 2, 3 - seed as i32 / 2))
            .unwrap();
        while position.outcome().is_none() {
            let line = match position.turn() {
                Color::Black => black.choose(&position, Limits::nodes(300)),
                Color::White => white.choose(&position, Limits::nodes(1)),
            };
            position.play(line.unwrap().point).unwrap();
            let is_held = book
                .follow(&position, Color::Black, &Default::default())
                .is_some();
            assert!(is_held || position.outcome().is_some(), "{position:?}");
        }
        assert_ne!(position.outcome(), Some(Outcome::Won(Color::Black)));
    }
}
