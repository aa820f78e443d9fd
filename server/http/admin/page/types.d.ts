// The answers of /admin/api/, as far as the page reads them.

export interface Sample {
  at: number;
  connections: number;
  tables: number;
  commands_per_s: number;
  refusals_per_s: number;
  cpu_percent: number;
  command_p99_ms?: number;
  commit_p99_ms?: number;
  lag_p99_ms?: number;
}

export interface NodeStatus {
  node: string;
  version: string;
  uptime_s: number;
  draining: boolean;
  overloaded: boolean;
  paused: boolean;
  connections: number;
  tables: Record<string, number>;
  samples: Sample[];
}

export interface NodeFailure {
  node: string;
  error: string;
  message: string;
}

export interface Listing {
  table: string;
  status: string;
  host: string;
  players: number;
  spectators: number;
  settings: { max_players: number; private: boolean };
}

export interface Found {
  total: number;
  tables: Listing[];
}

export interface Seat {
  player: string;
  name: string;
  present: boolean;
  bot?: string;
  seat?: number;
}

export interface Report {
  node: string;
  table: {
    table: string;
    status: string;
    settings: Record<string, unknown>;
    seats: Seat[];
    spectators: number;
  };
  snapshot?: {
    seq: number;
    board: { squares: { name: string }[] };
    state: {
      phase: string;
      turn: number;
      round: number;
      players: Record<string, { cash: number; worth: number; at: number; out: boolean }>;
    };
  };
}

/** Asks `question` if there is one, posts `body`, and then says `done`. Resolves to whether it went through. */
export type Act = (path: string, body: object, done: string, question?: string) => Promise<boolean>;
