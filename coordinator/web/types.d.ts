// The parts of the API that the pages read. /api/v1/openapi.json describes them.
declare namespace Api {
  type Verdict = "black" | "white" | "draw" | "unknown";
  type Seat = "first" | "second";
  interface Game {
    rule: string;
    board: string;
  }
  interface PositionName extends Game {
    moves: string;
  }
  interface Position extends PositionName {
    turn: string;
    finished: boolean;
    foul: string | null;
    verdict: Verdict;
    cannot_win: string[];
    move: string | null;
    children: { move: string; verdict: Verdict; cannot_win: string[]; answer: string | null }[];
  }
  interface Forbidden {
    move: string;
    foul: string;
    explanation: string;
  }
  interface Forecast {
    least_seconds: number;
    most_seconds: number;
  }

  interface Weight {
    move: string;
    weight: number;
    cpu_seconds: number;
    is_working: boolean;
  }
  interface Study {
    position: Position;
    stones: string[];
    line: string[];
    zone: string[] | null;
    forbidden: Forbidden[];
    opening: string | null;
    colony: { winner: string; cpu_seconds: number; moves: Weight[] } | null;
    steering: {
      pins: string[];
      bans: string[];
      hints: string[];
      is_raised: boolean;
      is_paused: boolean;
      is_target: boolean;
    };
  }
  interface Map {
    turn: string;
    moves: Position["children"];
  }
  interface Queue {
    open: number;
    items: Request[];
  }
  interface Request extends PositionName {
    id: number | null;
    map: boolean;
    state: "waiting" | "running" | "solved" | "spent";
    place: number | null;
    cpu_seconds: number;
    budget_seconds: number;
  }
  interface Campaign {
    id: number;
    name: string;
    kind: string | null;
    state: "open" | "paused" | "finished" | "failed";
    failure: string | null;
    positions: number;
    settled: number;
    black: number;
    white: number;
    drawn: number;
    is_counted: boolean;
    round_seconds: number;
    cpu_seconds: number;
  }
  interface CampaignPage {
    items: (PositionName & { verdict: Verdict })[];
    next: number | null;
  }
  interface FourthMove {
    move: string;
    verdict: Verdict;
    winning: string[];
    offers: number;
    open: number;
  }
  interface Finding {
    verdict: Verdict;
  }
  interface Notes {
    setup?: Record<string, string | null>;
    turn?: string;
    title?: string;
    comment?: string;
    labels?: Record<string, string>;
  }
  interface TreeNode {
    parent: number | null;
    move: string | null;
    color: string | null;
    notes?: Notes;
  }
  interface GameTree {
    rule: string | null;
    board: string;
    black?: string;
    white?: string;
    result?: Verdict | null;
    details?: Record<string, string>;
    nodes: TreeNode[];
  }
  interface FileContents {
    games: GameTree[];
    remarks: string[];
  }
  interface Target extends Game {
    id: number;
    name: string;
    state: "open" | "paused" | "spent" | "given_up" | "proved" | "removed";
    share: number;
    budget_seconds: number | null;
    seek: "black" | "white" | null;
    cpu_seconds: number;
    near_replies: { proved: number; total: number } | null;
    failure: string | null;
    moves: string | null;
    black: string[];
    white: string[];
    turn: string;
    verdict: Verdict;
    cannot_win: string[];
    seeks_draw: boolean;
    favourite: string | null;
    move: string | null;
    ants_spent: number;
    forecast: Forecast | null;
  }
  interface Status {
    targets: Target[];
    removed_targets: Target[];
    built_in_wins: Game[];
    storage: { store_bytes: number; journal_bytes: number };
    nodes: { total: number; proved: number };
    jobs: { running: number; reported: number };
    proofs: { accepted: number; backlog: number };
    journal_damage: number;
    worker_counts: { present: number };
    workers: { id: number; name: string; standing: string; jobs: number; proofs: number }[];
    credits: { name: string; proofs: number; visits: number; search_seconds: number }[];
    engine_seconds: number | null;
    request_seconds: number | null;
  }
  interface Place extends Game {
    target: number;
    moves: string | null;
    steps: string[];
  }
  interface TargetProgress {
    status: Target;
    place: Place;
    replies: Record<"proved" | "covered" | "working" | "open", string[]>;
  }
  interface Sample {
    time: number;
    open: number;
    proved: number;
  }
  interface Job {
    place: Place;
    winner: string;
    worker: string;
    budget_seconds: number;
  }
  interface Progress {
    targets: TargetProgress[];
    history: Sample[];
    jobs: Job[];
  }
  interface Branch {
    place: Place;
    winner: string;
    cpu_seconds: number;
    jobs: number;
  }
  interface Order extends PositionName {
    id: number;
    action: string;
    move: string | null;
    name: string | null;
    hints: number;
    idle: string | null;
  }
  interface Opening {
    code: string;
    name: string;
    kanji: string;
    moves: string[];
  }
  interface Terms extends Game {
    opening: string;
    free_start: boolean;
    offers: number | null;
  }
  interface Due {
    seat: Seat;
    color: string;
    kind: string;
    square: number | null;
    total: number | null;
    options: string[];
  }
  interface GameState {
    moves: string[];
    history: { seat: Seat; color: string; action: string }[];
    black: Seat;
    request: Due | null;
    offers: string[];
    forbidden: Forbidden[];
    opening: string | null;
    is_in_opening: boolean;
    ending: { winner: Verdict; text: string } | null;
  }
  interface RatedMove {
    move: string;
    proved: string | null;
    estimate: number | null;
    line: string[];
  }
  interface Analysis {
    moves: RatedMove[];
    depth: number;
    nodes: number;
  }
  interface Review {
    mistakes: { number: number; text: string }[];
    verdicts: Verdict[];
    unknown: number;
    summary: string;
  }
}

declare namespace OpenApi {
  interface Schema {
    $ref?: string;
    type?: string | string[];
    format?: string;
    description?: string;
    enum?: string[];
    items?: Schema;
    oneOf?: Schema[];
    properties?: Record<string, Schema>;
  }
  interface Body {
    description?: string;
    content?: Record<string, { schema?: Schema }>;
  }
  interface Operation {
    tags: string[];
    summary: string;
    description?: string;
    security?: unknown;
    parameters?: { name: string; description?: string; schema: Schema }[];
    requestBody?: Body;
    responses: Record<string, Body>;
  }
  interface Document {
    info: { description: string };
    paths: Record<string, Record<string, Operation>>;
    components: { schemas: Record<string, Schema> };
  }
}
