/** The page's one client, and asking it for things. */

import { Client, MogulsError } from "../../../protocol/js/src/index.js";
import { toast } from "../ui/toasts.js";
import { identity, keepWitness, setIdentity } from "./identity.js";
import { redraw } from "./redraw.js";

export const BAD_LINK = "That sign-in link is not valid here, or has expired.";

/** @type {Client | undefined} Absent until we know who is playing. */
export let client;
/** @type {MogulsError | undefined} Why the server would not greet us. */
export let refusal;

/** @type {((client: Client) => void)[]} */
const setups = [];
/** @type {Set<Promise<unknown>>} */
const pending = new Set();

/** The text of `bad_message` is for programmers. @param {{ code: string, message: string }} error */
export const inPlainWords = ({ code, message }) =>
  code === "bad_message"
    ? "That cannot be used. It needs letters that can be seen, and not too many."
    : message;

/**
 * Run `setup` for each new client, before it connects.
 * @param {(client: Client) => void} setup
 */
export const onNewClient = (setup) => void setups.push(setup);

/** @param {string} [linkToken] From a sign-in link. It replaces who we are only if the server takes it. */
export function connect(linkToken) {
  disconnect();
  const { name, token, signedIn } = linkToken ? { token: linkToken, signedIn: true } : identity();
  if (!name && !token) return;
  const url = new URL("ws", location.href).href.replace(/^http/, "ws");
  const fresh = new Client({ url, name, token });
  client = fresh;
  fresh.on("change", redraw);
  fresh.on("witness", keepWitness);
  fresh.on("welcome", ({ player, name, token }) => setIdentity({ player, name, token, signedIn }));
  fresh.on("error", (error) => {
    if (fresh.status !== "closed") return toast(inPlainWords(error), "bad");
    disconnect();
    if (linkToken && !fresh.me) {
      toast(BAD_LINK, "bad");
      connect();
      if (client || error.code === "bad_token") return;
    }
    refusal = new MogulsError(error.code, inPlainWords(error));
  });
  for (const setup of setups) setup(fresh);
  takeSeat();
}

/** A refusal arrives as the `error` event. */
export const takeSeat = () => void client?.connect().catch(() => {});

export function disconnect() {
  client?.close();
  client = refusal = undefined;
  redraw();
}

/** Whether a request is on its way, so that a second press should wait. */
export const busy = () => pending.size > 0;

export const requestsAnswered = () => Promise.allSettled(pending);

/**
 * Make a request, and tell the player if it is refused.
 * @param {(client: Client) => Promise<unknown>} request
 * @returns {Promise<boolean>} Whether it was done.
 */
export async function ask(request) {
  if (!client) return false;
  const answer = (async () => request(client))();
  pending.add(answer);
  redraw();
  try {
    await answer;
    return true;
  } catch (error) {
    if (!(error instanceof MogulsError)) throw error;
    if (error.code !== "closed" && error.code !== "replaced") toast(inPlainWords(error), "bad");
    return false;
  } finally {
    pending.delete(answer);
    redraw();
  }
}

/** @param {import("../types.js").Action} action */
export const act = async (action) => !busy() && ask((client) => client.act(action));

/** Someone who left a game and now watches it is still among its seats, but not present. */
export const mySeat = () =>
  client?.table?.seats.find(({ player, present }) => present && player === client?.me?.player);

export const hosting = () => !!mySeat() && client?.table?.host === client?.me?.player;

/** Whether leaving now would be a resignation. */
export function stillPlaying() {
  const game = client?.game;
  return game?.seat !== undefined && game.state.phase !== "over" && !game.state.players[game.seat].out;
}

/** Whether leaving now would cost something. */
export const holdsSeat = () => (client?.table?.status === "lobby" ? !!mySeat() : stillPlaying());

addEventListener("online", () => client?.wake());
// A page that is kept for the Back button would keep its socket too, and the player would seem present.
addEventListener(
  "pagehide",
  ({ persisted }) => persisted && client?.status !== "replaced" && client?.close(),
);
addEventListener("pageshow", () => (client?.status === "closed" ? takeSeat() : client?.wake()));
document.addEventListener("visibilitychange", () => document.hidden || client?.wake());
