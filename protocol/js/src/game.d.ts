/** The game's documents, actions and events. What does not apply is absent, never null. */

export type Deck = "headline" | "block_party";
export type Ending = "last_standing" | "round_limit";
export type Charge = "rent" | "tax" | "toll" | "card";

export interface Square {
  at: number;
  kind: "payday" | "street" | "station" | "farm" | "tax" | Deck | "jam" | "park" | "road_works";
  name: string;
  price?: number;
  district?: number;
  /** The cost of each home, and of the tower. */
  building?: number;
  /** Bare, one to four homes, tower. */
  rent?: number[];
  amount?: number;
  mortgage?: number;
  redeem?: number;
  /** What one building sells for. */
  sale?: number;
}

export interface Card {
  id: string;
  effect: string;
  text: string;
}

export interface Board extends Record<Deck, Card[]> {
  squares: Square[];
  districts: { id: number; name: string; colour: string }[];
  payday: number;
  toll: number;
  station_rent: number[];
  farm_rent: number[];
}

export interface Player {
  cash: number;
  at: number;
  jam: boolean;
  tries: number;
  cards: Deck[];
  out: boolean;
  worth: number;
}

/** What one party to a trade hands over. */
export interface Side {
  cash: number;
  squares: number[];
  cards: number;
}

/** Both sides of a trade, as the offer's maker sees them. */
export interface Terms {
  give: Side;
  take: Side;
}

export interface State {
  phase: "roll" | "buy" | "debt" | "end" | "over";
  turn: number;
  round: number;
  dice?: [number, number];
  jackpot: number;
  players: Record<string, Player>;
  /** Owned squares only. Five `buildings` are a tower. */
  squares: Record<string, { owner: number; buildings: number; mortgaged: boolean }>;
  debt?: { seat: number; amount: number; to?: number; reason: Charge; can_raise: number };
  offer?: { id: number; from: number; to: number; give: Side; take: Side };
  /** The seats that refuse all further offers in this turn. */
  refusing?: number[];
  result?: { winners: number[]; reason: Ending; standings: { seat: number; place: number; worth: number }[] };
}

export type PlainMove = "roll" | "buy" | "pass" | "end_turn" | "pay_toll" | "use_card" | "pay" | "bankrupt";
export type SquareMove = "build" | "sell" | "mortgage" | "redeem";
export type OfferMove = "accept" | "decline" | "withdraw";

/** Exactly what one seat may do now, `resign` aside. */
export type Moves = Partial<Record<PlainMove | OfferMove | "offer", true> & Record<SquareMove, number[]>>;
export type Legal = Record<string, Moves | undefined>;

export type Action =
  | { type: PlainMove | "resign" }
  | { type: SquareMove; square: number }
  | { type: OfferMove; offer: number }
  | {
      type: "decline";
      offer: number;
      reason?: string;
      /** Terms that you would take, seen from the maker's side. */
      counter?: { give?: Partial<Side>; take?: Partial<Side> };
      /** Refuse this player's offers until the turn ends. It cannot go with `counter`. */
      no_more?: boolean;
    }
  | { type: "offer"; to: number; give?: Partial<Side>; take?: Partial<Side> };

/** What landing on an owned square costs now. With `times_dice`, `amount` multiplies the roll. */
export interface Rent {
  square: number;
  amount: number;
  times_dice?: true;
}

/** A move that is not legal now, with the refusal that trying it would get. */
export interface Blocked {
  move: SquareMove | "buy" | "pay_toll" | "use_card" | "pay" | "offer";
  /** With `offer`, a square that cannot be part of a trade. */
  square?: number;
  /** With `offer`, a seat that refuses offers. */
  to?: number;
  code: string;
  message: string;
}

export type Party = number | "bank" | "jackpot";
export type Purpose =
  | Charge
  | "payday"
  | "jackpot"
  | "purchase"
  | "building"
  | "sale"
  | "mortgage"
  | "redemption"
  | "trade"
  | "estate";

/** A later server may add others: ignore those you don't know. */
export type GameEvent =
  | { type: "turn_started"; seat: number; round: number }
  | { type: "rolled"; seat: number; dice: [number, number] }
  | { type: "moved"; seat: number; from: number; to: number; steps: number; direction: "forward" | "back" }
  | { type: "paid"; payer: Party; payee: Party; amount: number; reason: Purpose; square?: number }
  | { type: "card_drawn"; seat: number; deck: Deck; card: string }
  | { type: "jammed"; seat: number; from: number; to: number; cause: "road_works" | "doubles" | "card" }
  | { type: "stayed_in_jam"; seat: number; tries: number }
  | { type: "left_jam"; seat: number; by: "toll" | "card" | "double" }
  | { type: "bought" | "mortgaged" | "redeemed"; seat: number; square: number; amount: number }
  | { type: "passed"; seat: number; square: number }
  | { type: "built" | "sold"; seat: number; square: number; buildings: number; amount: number }
  | { type: "deed_moved"; square: number; from: number; to?: number }
  | { type: "green_light_moved"; deck: Deck; from?: number; to?: number }
  | { type: "debt_opened"; seat: number; amount: number; reason: Charge; to?: number }
  | { type: "debt_dropped"; seat: number; amount: number }
  | { type: "offered"; offer: number; seat: number; to: number; give: Side; take: Side }
  | { type: "accepted" | "withdrawn"; offer: number; seat: number }
  | { type: "declined"; offer: number; seat: number; reason?: string; counter?: Terms; no_more?: true }
  | { type: "offer_lapsed"; offer: number }
  | { type: "went_out"; seat: number; cause: "bankrupt" | "resigned"; to?: number }
  | { type: "game_over"; winners: number[]; reason: Ending };
