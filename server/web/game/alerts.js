/** Calling the player, by a sound or a notification, when the game comes to wait for them. */

import { client } from "../app/connection.js";
import { notify, withdrawNotification } from "../app/notifications.js";
import { afterDrawing } from "../app/redraw.js";
import { play } from "../app/sounds.js";
import { liveScene } from "./live.js";

/** @import { Scene } from "../types.js" */

/** @type {string | undefined} What the player was last called for, so that a reconnect does not call again. */
let calledFor;

/** @param {Scene} scene @returns {{ id: string, title: string } | undefined} */
function occasion({ state: { offer, debt, turn, round, result }, me }) {
  if (result || (offer?.to ?? debt?.seat ?? turn) !== me) return undefined;
  if (offer) return { id: `offer ${offer.id}`, title: "An offer for you" };
  return { id: `turn ${round} ${turn}`, title: turn === me ? "Your turn" : "You have a debt to settle" };
}

afterDrawing(() => {
  const scene = client?.status === "online" ? liveScene() : undefined;
  const due = scene && occasion(scene);
  const id = due && `${client?.game?.table} ${due.id}`;
  if (!scene || id === calledFor) return;
  calledFor = id;
  withdrawNotification();
  if (!due) return;
  play("turn");
  if (document.hidden) notify(due.title);
});

document.addEventListener("visibilitychange", () => document.hidden || withdrawNotification());
