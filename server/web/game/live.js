/** The game in progress, as the screen shows it. */

import { client, onNewClient } from "../app/connection.js";
import { redraw } from "../app/redraw.js";
import { play } from "../app/sounds.js";
import { announce } from "../ui/announcer.js";
import { closeAllDialogs } from "../ui/dialog.js";
import { clearToast, toast } from "../ui/toasts.js";
import { subject } from "./narration.js";
import { recallPast } from "./past.js";
import { Playback } from "./playback.js";
import { lastDeclined } from "./recent.js";

/** @import { GameEvent, Line, Scene } from "../types.js" */

const LAST_LOOK_MS = 1800;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {Playback | undefined} */
let playback;
let lastLook = false;

/** Whether the final position is being left on screen for a moment, before the results. */
export const showingTheEnd = () => lastLook;

const wantsMotion = () => !stillness.matches && !document.hidden;

function lingerOnTheEnd() {
  closeAllDialogs();
  lastLook = wantsMotion();
  setTimeout(() => {
    lastLook = false;
    redraw();
  }, LAST_LOOK_MS);
}

/** Whether an event ends an offer in a way that this player might otherwise miss. @param {GameEvent} [event] */
function endsMyOffer(event) {
  const me = client?.game?.seat;
  const offer = playback?.state.offer;
  if (event?.type === "withdrawn") return !!offer && offer.to === me;
  const answered = event?.type === "accepted" || (event?.type === "declined" && !event.counter);
  return answered && !!offer && offer.from === me;
}

/** @type {(line: Line, event?: GameEvent) => void} */
function told({ text }, event) {
  if (event?.type === "game_over") lingerOnTheEnd();
  // What became of the last offer would seem to be said of this one.
  if (event?.type === "offered" && [event.seat, event.to].includes(client?.game?.seat ?? -1)) clearToast();
  if (endsMyOffer(event)) toast(text);
  else announce(text);
}

/** A counter gets no answer of its own, so the end of the turn is the answer. */
function sayIfCounterLapsed() {
  const scene = liveScene();
  const last = scene && lastDeclined(scene);
  if (!last?.answer.counter || last.deal.to !== scene?.me) return;
  if (!last.since.some((event) => event.type === "offered" && event.to === scene.me))
    toast(`${subject(scene, last.deal.from)} did not take up your terms.`);
}

/** @param {GameEvent} event */
function began(event) {
  if (event.type === "turn_started") sayIfCounterLapsed();
  if (document.hidden) return;
  if (event.type === "rolled") play("dice");
  if (event.type === "paid" && event.payee === client?.game?.seat) play("gain");
  if (event.type === "paid" && event.payer === client?.game?.seat) play("loss");
}

onNewClient((client) => {
  client.on("snapshot", (snapshot) => {
    const { board, seats, seat, state } = snapshot;
    const cast = { board, seats, me: seat };
    playback?.stop();
    const fresh = new Playback(cast, state, { changed: redraw, told, began, wantsMotion });
    playback = fresh;
    recallPast(snapshot, (moves, whole) => {
      fresh.setPast(moves, whole);
      redraw();
    });
  });
  client.on("update", (update) => {
    if (client.game) playback?.add(update, client.game.state);
  });
  client.on("left", () => playback?.stop());
});

/** @returns {Scene | undefined} */
export function liveScene() {
  if (!client?.game || !client.table || !playback) return undefined;
  const { board, seat, deadline } = client.game;
  const { state, log, events, whole, card, news, rolling, gains, caughtUp } = playback;
  const current = caughtUp && client.status === "online" && !client.paused;
  // The clock waits while nobody is there to be held up.
  const attended = client.table.seats.some(
    ({ bot, present }, at) => !bot && present && !state.players[at].out,
  );
  return {
    ...{ board, seats: client.table.seats, me: seat, state, log, events, whole, card, news, rolling, gains },
    moves: current ? client.moves : {},
    deadline: current && attended ? deadline : undefined,
  };
}
