/** Events in words. The past tense reads the same for "You" as for a name. */

import { isMuted } from "../app/muting.js";
import { isolated, listed, money, plainLine, plural } from "../ui/words.js";

/** @import { Cast, DrawnCard, GameEvent, Line, Move, Party, Side, Update } from "../types.js" */
/** @typedef {Update["cause"]} Cause Why the server made a move for someone. */

export const DECK_NAMES = { headline: "Headline", block_party: "Block Party" };
export const TOWER = 5;

const JAM_CAUSES = {
  road_works: "hit Road Works",
  doubles: "rolled a third double",
  card: "took a wrong turn",
};
const JAM_EXITS = { toll: "", card: " with a Green Light", double: " with a double" };
/** For each reason to be out: a label, and what the player did. */
const FATES = {
  bankrupt: ["Bankrupt", "went bankrupt"],
  resigned: ["Resigned", "resigned"],
  left: ["Left", "left the game"],
  disconnected: ["Disconnected", "lost the connection for too long and went out"],
  idle: ["Missed turns", "missed too many turns and went out"],
  removed: ["Removed", "got removed by the server’s operator"],
};

/** @type {(cast: Cast, party?: Party) => string} */
export function nameOf({ seats, me }, party = "bank") {
  if (typeof party !== "number") return `the ${party}`;
  return party === me ? "you" : isolated(seats[party].name);
}

/** The same, to begin a sentence. A player's own spelling is kept. @type {(cast: Cast, seat: number) => string} */
export const subject = (cast, seat) => (seat === cast.me ? "You" : nameOf(cast, seat));

/** @type {(cast: Cast, seat: number, cause?: string) => string[]} */
function fateWords({ seats }, seat, cause) {
  const reason = /** @type {keyof typeof FATES} */ (cause ?? seats[seat].out_because);
  if (reason === "idle" && seats[seat].bot) return ["Retired", "retired, with nobody left to watch"];
  return FATES[reason] ?? ["Out", "went out"];
}

/** Why a seat is out, in a word or two. @type {(cast: Cast, seat: number) => string} */
export const fateLabel = (cast, seat) => fateWords(cast, seat)[0];

/** The same, as a sentence. @type {(cast: Cast, seat: number) => string} */
export const fate = (cast, seat) => `${subject(cast, seat)} ${fateWords(cast, seat)[1]}.`;

/** @type {(cast: Cast, side: Side) => string} */
export function goods({ board }, { cash, squares, cards }) {
  const items = squares.map((at) => board.squares[at].name);
  if (cards) items.push(plural(cards, "Green Light"));
  if (cash) items.push(money(cash));
  return listed(items) || "nothing";
}

/** @type {(cast: Cast, event: GameEvent & { type: "card_drawn" }) => DrawnCard} */
export function drawnCard({ board }, { seat, deck, card }) {
  return { seat, deck, text: board[deck].find(({ id }) => id === card)?.text ?? "" };
}

/** Payments that another event tells of are left out. @type {(cast: Cast, paid: GameEvent & { type: "paid" }) => Line | undefined} */
function payment(cast, { payer, payee, amount, reason, square }) {
  const seat = typeof payer === "number" ? payer : payee;
  if (typeof seat !== "number") return undefined;
  const place = square === undefined ? "" : cast.board.squares[square].name;
  const sum = money(amount);
  /** @type {Partial<Record<typeof reason, string>>} */
  const phrases = {
    rent: `paid ${nameOf(cast, payee)} ${sum} rent${place && ` for ${place}`}`,
    tax: `paid ${sum} ${place ? `for ${place}` : "in tax"}`,
    toll: `paid the ${sum} toll`,
    payday: `collected ${sum} on Payday`,
    jackpot: `won the ${sum} jackpot`,
    card: seat === payer ? `paid ${nameOf(cast, payee)} ${sum}` : `collected ${sum}`,
    estate: `handed ${sum} to ${nameOf(cast, payee)}`,
  };
  return phrases[reason] ? { seat, text: `${subject(cast, seat)} ${phrases[reason]}.` } : undefined;
}

/** The reason given for a decline, in quotes. @type {(cast: Cast, event: GameEvent & { type: "declined" }) => string} */
export const remark = ({ seats }, { seat, reason }) =>
  reason && !isMuted(seats[seat].player) ? `“${isolated(plainLine(reason))}”` : "";

/** @type {(cast: Cast, event: GameEvent & { type: "declined" }) => string} */
function refusal(cast, event) {
  const { counter, no_more } = event;
  let words = no_more ? "declined the offer, and any more this turn" : "declined the offer";
  if (counter) words += `, but would give ${goods(cast, counter.take)} for ${goods(cast, counter.give)}`;
  return remark(cast, event) ? `${words}: ${remark(cast, event)}` : `${words}.`;
}

/** What a seat did, without its name. @type {(cast: Cast, event: GameEvent, cause?: Cause) => string | undefined} */
function deed(cast, event, cause) {
  const place = "square" in event && event.square !== undefined ? cast.board.squares[event.square].name : "";
  const sum = "amount" in event ? money(event.amount) : "";
  switch (event.type) {
    case "rolled": {
      const [a, b] = event.dice;
      return a === b ? `rolled a double ${a}.` : `rolled ${a} and ${b}.`;
    }
    case "moved":
      return `${event.direction === "back" ? "went back to" : "landed on"} ${cast.board.squares[event.to].name}.`;
    case "card_drawn":
      return `drew a ${DECK_NAMES[event.deck]} card: “${drawnCard(cast, event).text}”`;
    case "jammed":
      return `${JAM_CAUSES[event.cause]} and got stuck in the Traffic Jam.`;
    case "stayed_in_jam":
      return `missed the double (try ${event.tries}).`;
    case "left_jam":
      return `left the Traffic Jam${JAM_EXITS[event.by]}.`;
    case "bought":
      return `bought ${place} for ${sum}.`;
    case "passed":
      return `passed on ${place}.`;
    case "built":
      return `built a ${event.buildings === TOWER ? "tower" : "home"} on ${place} for ${sum}.`;
    case "sold":
      return `sold ${event.buildings ? "a building" : "what stood"} on ${place} for ${sum}.`;
    case "mortgaged":
      return `mortgaged ${place} for ${sum}.`;
    case "redeemed":
      return `redeemed ${place} for ${sum}.`;
    case "debt_opened":
      return `fell ${sum} into debt to ${nameOf(cast, event.to)}.`;
    case "debt_dropped":
      return `no longer had to pay ${sum}.`;
    case "offered":
      return `offered ${nameOf(cast, event.to)} ${goods(cast, event.give)} for ${goods(cast, event.take)}.`;
    case "accepted":
      return "accepted the offer.";
    case "declined":
      return cause === "clock" ? "did not answer the offer in time." : refusal(cast, event);
    case "withdrawn":
      return "withdrew the offer.";
    case "went_out":
      if (event.cause === "bankrupt") return `went bankrupt to ${nameOf(cast, event.to)}.`;
      return `${fateWords(cast, event.seat, cause ?? cast.seats[event.seat].out_because ?? "resigned")[1]}.`;
    default:
      return undefined;
  }
}

/** @type {(cast: Cast, winners: number[]) => string} */
export function victory(cast, winners) {
  const names = winners.map((seat, index) => (index ? nameOf : subject)(cast, seat));
  if (winners.length > 1) return `${listed(names)} share the win`;
  return `${names[0]} ${winners[0] === cast.me ? "win" : "wins"}`;
}

/** @type {(cast: Cast, seat: number) => string} */
export const whoseTurn = (cast, seat) => (seat === cast.me ? "Your turn" : `${nameOf(cast, seat)}’s turn`);

/** @type {(cast: Cast, event: GameEvent, cause?: Cause) => Line | undefined} */
export function narrate(cast, event, cause) {
  switch (event.type) {
    case "turn_started":
      return {
        seat: event.seat,
        tone: "turn",
        text: `${whoseTurn(cast, event.seat)} · round ${event.round}`,
      };
    case "paid":
      return payment(cast, event);
    case "offer_lapsed":
      return { text: "The offer lapsed." };
    case "game_over":
      return { tone: "grave", text: `The game is over. ${victory(cast, event.winners)}.` };
    case "deed_moved":
      return { text: `${cast.board.squares[event.square].name} went to ${nameOf(cast, event.to)}.` };
  }
  const words = deed(cast, event, cause);
  if (!words || !("seat" in event)) return undefined;
  const grave = event.type === "went_out" || event.type === "debt_opened";
  const tone = grave ? "grave" : event.type === "card_drawn" ? "card" : undefined;
  return { seat: event.seat, tone, text: `${subject(cast, event.seat)} ${words}` };
}

/** @type {(cast: Cast, move: Move) => Line | undefined} */
export function narrateTimeout(cast, { seat, cause, events }) {
  if (cause !== "clock" || events[0]?.type === "declined") return undefined;
  return { seat, text: `${subject(cast, seat)} ran out of time.` };
}

/** @type {(cast: Cast, move: Move) => Line[]} */
export const narrateMove = (cast, move) =>
  [narrateTimeout(cast, move), ...move.events.map((event) => narrate(cast, event, move.cause))].filter(
    (line) => !!line,
  );
