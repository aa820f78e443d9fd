/** Events in words. The past tense reads the same for "You" as for a name. */

import { listed, money, plural } from "../ui/words.js";

/** @import { Cast, DrawnCard, GameEvent, Line, Party, Side, Update } from "../types.js" */

export const DECK_NAMES = { headline: "Headline", block_party: "Block Party" };
export const TOWER = 5;

const JAM_CAUSES = {
  road_works: "hit Road Works",
  doubles: "rolled a third double",
  card: "took a wrong turn",
};
const JAM_EXITS = { toll: "", card: " with a Green Light", double: " with a double" };
const ABSENCES = {
  clock: "ran out of time",
  left: "left the table",
  disconnected: "lost the connection for too long",
  idle: "missed too many turns",
  removed: "had to leave the table",
};

/** @type {(cast: Cast, party?: Party) => string} */
export function nameOf({ seats, me }, party = "bank") {
  if (typeof party !== "number") return `the ${party}`;
  return party === me ? "you" : seats[party].name;
}

/** The same, to begin a sentence. A player's own spelling is kept. @type {(cast: Cast, seat: number) => string} */
export const subject = (cast, seat) => (seat === cast.me ? "You" : nameOf(cast, seat));

/** @type {(cast: Cast, side: Side) => string} */
function goods({ board }, { cash, squares, cards }) {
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

/** What a seat did, without its name. @type {(cast: Cast, event: GameEvent) => string | undefined} */
function deed(cast, event) {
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
      return event.reason ? `declined the offer: “${event.reason}”` : "declined the offer.";
    case "withdrawn":
      return "withdrew the offer.";
    case "went_out":
      return event.cause === "resigned" ? "resigned." : `went bankrupt to ${nameOf(cast, event.to)}.`;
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

/** @type {(cast: Cast, event: GameEvent) => Line | undefined} */
export function narrate(cast, event) {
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
  const words = deed(cast, event);
  if (!words || !("seat" in event)) return undefined;
  const grave = event.type === "went_out" || event.type === "debt_opened";
  const tone = grave ? "grave" : event.type === "card_drawn" ? "card" : undefined;
  return { seat: event.seat, tone, text: `${subject(cast, event.seat)} ${words}` };
}

/** Why the server made a move for someone. @type {(cast: Cast, update: Update) => Line | undefined} */
export function narrateCause(cast, { seat, cause }) {
  const words = cause && cause !== "bot" && ABSENCES[cause];
  return words ? { seat, text: `${subject(cast, seat)} ${words}.` } : undefined;
}
