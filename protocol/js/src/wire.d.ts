/** What the server sends, in wire version 1. */

import type { Board, GameEvent, Legal, State } from "./game.js";

export type Level = "easy" | "normal" | "hard";
export type TableStatus = "lobby" | "running" | "finished";
export type Cause = "bot" | "clock" | "left" | "disconnected" | "idle" | "removed";
/** A client's label for a request. The answer repeats it. */
export type Ref = number | string;

export interface Settings {
  start_cash: 1000 | 1500 | 2000;
  /** Absent for no limit. */
  round_limit?: number;
  jackpot: boolean;
  max_players: number;
  /** 0 for no clock. */
  turn_seconds: number;
  private: boolean;
}

export interface SeatInfo {
  player: string;
  name: string;
  present: boolean;
  bot?: Level;
  entropy?: string;
  seat?: number;
  colour?: string;
}

export interface Deadline {
  seat: number;
  in_ms: number;
}

export interface Listing {
  table: string;
  status: TableStatus;
  host: string;
  players: number;
  spectators: number;
  settings: Settings;
  quick?: boolean;
}

export interface ChatLine {
  player: string;
  name: string;
  text: string;
}

export interface Welcome {
  type: "welcome";
  player: string;
  token: string;
  name: string;
  table?: string;
}

export interface Table {
  type: "table";
  table: string;
  status: TableStatus;
  settings: Settings;
  seats: SeatInfo[];
  spectators: number;
  commitment: string;
  host?: string;
  starts_in_ms?: number;
  secret?: string;
  rematch?: string;
}

export interface Snapshot {
  type: "snapshot";
  table: string;
  seq: number;
  seats: SeatInfo[];
  board: Board;
  state: State;
  legal: Legal;
  checksum: number;
  /** Recent events, to show but not to animate. */
  past: GameEvent[];
  seat?: number;
  last_id?: number;
  deadline?: Deadline;
}

export interface Update {
  type: "update";
  seq: number;
  seat: number;
  events: GameEvent[];
  patch: Record<string, unknown>;
  legal: Legal;
  id?: number;
  cause?: Cause;
  deadline?: Deadline;
}

export interface Tables {
  type: "tables";
  page: number;
  pages: number;
  total: number;
  tables: Listing[];
}

export interface ErrorMessage {
  type: "error";
  code: string;
  message: string;
  id?: number;
  ref?: Ref;
}

export type ServerMessage =
  | Welcome
  | Table
  | Snapshot
  | Update
  | Tables
  | ErrorMessage
  | { type: "left"; reason: "left" | "removed" | "expired" | "closed" | "broken" }
  | { type: "pong"; seq?: number; checksum?: number }
  | { type: "moved"; url: string; ref?: Ref }
  | { type: "ok"; ref: Ref }
  | { type: "chat"; lines: ChatLine[]; past?: boolean }
  | { type: "notice"; text: string }
  | { type: "paused"; message: string }
  | { type: "resumed" };
