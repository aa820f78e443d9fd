/** What is going on with the connection and the server. */

import { iconButton } from "../ui/icons.js";
import { html } from "../vendor/lit-html.js";
import { client, disconnect, onNewClient, stillPlaying, takeSeat } from "./connection.js";
import { becomeSeparatePlayer } from "./identity.js";
import { redraw } from "./redraw.js";

/** @type {string | undefined} */
let notice;

onNewClient((client) => {
  client.on("notice", ({ text }) => {
    notice = text;
  });
});

function dismissNotice() {
  notice = undefined;
  redraw();
}

function playSeparately() {
  becomeSeparatePlayer();
  disconnect();
}

/** @param {unknown} content */
const banner = (content) => html`<div class="banner">${content}</div>`;

/** @param {string} text */
const trying = (text) =>
  banner(html`<span class="spinner"></span><p>${text}</p>
    <button class="small" @click=${() => client?.wake()}>Try now</button>`);

function connectionBanner() {
  if (client?.status === "replaced") {
    return banner(html`<p>You are playing in another tab or window.</p>
      <button class="small primary" @click=${takeSeat}>Play here</button>
      <button class="small" @click=${playSeparately}>Be another player</button>`);
  }
  if (client?.status === "restarting") {
    return trying(`The server is restarting. ${stillPlaying() ? "Your seat is safe." : "Back in a moment."}`);
  }
  if (client?.status === "reconnecting") {
    return trying(
      client.me ? "The connection dropped. Reconnecting…" : "The server is not answering. Trying again…",
    );
  }
  return client?.paused ? banner(html`<span class="spinner"></span><p>Paused. ${client.paused}</p>`) : "";
}

export const banners = () => html`<div class="banners" role="status">
  ${connectionBanner()}
  ${notice ? banner(html`<p><b>Notice:</b> ${notice}</p>${iconButton("close", "Dismiss", dismissNotice)}`) : ""}
</div>`;
