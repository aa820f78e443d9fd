/** The table's chat. */

import { client, inPlainWords, mySeat, onNewClient } from "../../app/connection.js";
import { announce } from "../../ui/announcer.js";
import { icon } from "../../ui/icons.js";
import { toast } from "../../ui/toasts.js";
import { token } from "../../ui/token.js";
import { plainLine } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";

/** @import { ChatLine } from "../../types.js" */

const LINES_KEPT = 100;

/** @type {ChatLine[]} */
let lines = [];
let unread = 0;

export const unreadChat = () => unread;

export function markChatRead() {
  unread = 0;
}

onNewClient((client) => {
  /** @type {string | undefined} */
  let heardAt;
  client.on("table", ({ table }) => {
    if (table !== heardAt) [heardAt, lines, unread] = [table, [], 0];
  });
  client.on("chat", (chat) => {
    lines = [...(chat.past ? [] : lines), ...chat.lines].slice(-LINES_KEPT);
    for (const { player, name, text } of chat.past ? [] : chat.lines) {
      if (player === client.me?.player) continue;
      if (client.game) unread++;
      announce(`${name} says: ${text}`);
    }
  });
});

/** @param {SubmitEvent} event */
function send(event) {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (
    /** @type {HTMLElement} */ (event.target).querySelector("input")
  );
  const text = plainLine(input.value);
  if (!text) return;
  input.value = "";
  client?.say(text).catch((error) => {
    input.value ||= text;
    toast(inPlainWords(error), "bad");
  });
}

/** @param {ChatLine} line */
function chatLine({ player, name, text }) {
  const seats = client?.table?.seats ?? [];
  const seat = seats.find((info) => info.player === player)?.seat;
  return html`<li>${seat === undefined ? "" : token(seats, seat)}<bdi class="speaker">${name}</bdi> <bdi>${text}</bdi></li>`;
}

const chatForm = () => html`<form class="joined" @submit=${send}>
  <input aria-label="Message" placeholder="Say something" maxlength="300" autocomplete="off" enterkeyhint="send">
  <button aria-label="Send">${icon("send")}</button>
</form>`;

export const chatPanel = () => html`<section class="card panel chat">
  <h2 id="chat-title">Chat</h2>
  <div class="scroller" tabindex="0" role="region" aria-labelledby="chat-title">
    ${lines.length ? html`<ol>${lines.map(chatLine)}</ol>` : html`<p class="empty">Nobody has spoken yet.</p>`}
  </div>
  ${mySeat() ? chatForm() : html`<p class="quiet">Only the players can chat.</p>`}
</section>`;
