/** The game screen. A wide window shows every panel; a narrow one shows the chosen one. */

import { client } from "../app/connection.js";
import { redraw } from "../app/redraw.js";
import { reviewing, stepper } from "../ending/review.js";
import { icon } from "../ui/icons.js";
import { plural } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { boardView } from "./board/board.js";
import { dock } from "./dock.js";
import { chatPanel, unreadChat } from "./panels/chat.js";
import { deedsPanel } from "./panels/deeds.js";
import { logPanel } from "./panels/log.js";
import { playersPanel } from "./panels/players.js";

let chosen = "log";

/** @type {(name: string, label: unknown, shown: string) => unknown} */
function tab(name, label, shown) {
  const choose = () => {
    chosen = name;
    redraw();
  };
  return html`<button aria-pressed=${shown === name} data-means=${name} @click=${choose}>${label}</button>`;
}

function showChat() {
  chosen = "chat";
  redraw();
  queueMicrotask(() => document.querySelector(".chat")?.scrollIntoView({ block: "end" }));
}

/** For the bar, since a phone has the chat out of sight. */
export const unreadChatButton = () =>
  unreadChat()
    ? html`<button class="unread" data-means="chat" aria-label="Read ${plural(unreadChat(), "new line")}"
        @click=${showChat}>${icon("chat")}${unreadChat()}</button>`
    : "";

/** @param {import("../types.js").Scene} scene */
export function gameScreen(scene) {
  const has = {
    log: true,
    deeds: scene.me !== undefined && !scene.state.players[scene.me].out,
    chat: !!client?.table,
  };
  const shown = has[/** @type {keyof typeof has} */ (chosen)] ? chosen : "log";
  const unread = unreadChat()
    ? html`<span class="unread">${unreadChat()}<span class="unseen"> new</span></span>`
    : "";
  return html`<div class="game" data-panel=${shown}>
    <h1 class="unseen">${reviewing() ? "The game, move by move" : "The game"}</h1>
    <div class="stage">${boardView(scene)}${reviewing() ? stepper() : dock(scene)}</div>
    <div class="rail near">${playersPanel(scene)}${has.deeds ? deedsPanel(scene) : ""}</div>
    <div class="tabs" role="group" aria-label="Panels">
      ${tab("log", "Log", shown)}${has.deeds ? tab("deeds", "Your deeds", shown) : ""}
      ${has.chat ? tab("chat", html`Chat${unread}`, shown) : ""}
    </div>
    <div class="rail far">${logPanel(scene)}${has.chat ? chatPanel() : ""}</div>
  </div>`;
}
