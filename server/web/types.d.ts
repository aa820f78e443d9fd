/** The client's types, and the page's own. */

import type {
  Board,
  Deck,
  Game,
  GameEvent,
  Moves,
  SeatInfo,
  Side,
  State,
  Update,
} from "../../protocol/js/src/index.js";

export type * from "../../protocol/js/src/index.js";

/** Who is playing what: all that is needed to put an event into words. */
export interface Cast {
  board: Board;
  /** In seat order. */
  seats: SeatInfo[];
  /** This browser's seat. */
  me?: number;
}

/** One line of the game log. */
export interface Line {
  text: string;
  seat?: number;
  tone?: "turn" | "card" | "grave";
}

export interface DrawnCard {
  seat: number;
  deck: Deck;
  text: string;
}

/** What the game screen shows. During an animation it is a little behind the server. */
export interface Scene extends Cast {
  state: State;
  log: Line[];
  /** The events shown so far, oldest first. Only a live game has them. */
  events?: GameEvent[];
  /** Whether `events` go back to the start. */
  whole?: boolean;
  /** What `me` may do. Empty while the screen is behind, or the server out of reach. */
  moves: Moves;
  deadline?: Game["deadline"];
  card?: DrawnCard;
  /** That someone has just gone out. */
  news?: Line;
  rolling?: boolean;
  /** By seat, the latest change of cash. */
  gains?: Record<number, number>;
}

/** `from` would hand `give` to the seat `to`, and receive `take`. */
export interface Deal {
  from: number;
  to: number;
  give: Side;
  take: Side;
}

/** What the dock shows. */
export interface Prompt {
  /** Whom the title is about. */
  seat: number;
  /** Who must act, if that is someone else. */
  awaited?: number;
  title: string;
  hint?: string;
  body?: unknown;
  buttons?: unknown;
}

export type Move = Pick<Update, "seat" | "cause" | "events">;

/** A finished game, move by move, from `/records/TABLE/steps`. */
export interface Steps {
  table: string;
  seats: SeatInfo[];
  board: Board;
  state: State;
  evicted?: boolean;
  steps: (Move & Pick<Update, "seq" | "patch">)[];
}
