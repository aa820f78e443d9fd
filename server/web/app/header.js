/** The bar at the top of every screen. */

import { archive } from "../ending/archive.js";
import { unreadChatButton } from "../game/screen.js";
import { openHelp } from "../screens/help.js";
import { confirmed } from "../ui/dialog.js";
import { icon, iconButton } from "../ui/icons.js";
import { copyLink } from "../ui/share.js";
import { html } from "../vendor/lit-html.js";
import { linkTo } from "./address.js";
import { ask, client, stillPlaying } from "./connection.js";
import { browserMemory } from "./memory.js";
import { notificationButton } from "./notifications.js";
import { redraw } from "./redraw.js";
import { goHome } from "./route.js";
import { soundButton } from "./sounds.js";

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  root.dataset.theme = browserMemory.get("theme") ?? (prefersDark.matches ? "dark" : "light");
  redraw();
}

prefersDark.addEventListener("change", applyTheme);
applyTheme();

function themeButton() {
  const other = root.dataset.theme === "dark" ? "light" : "dark";
  return iconButton(other, `Use the ${other} theme`, () => {
    browserMemory.set("theme", other);
    applyTheme();
  });
}

/** An icon, with its word beside it where there is room. @type {typeof iconButton} */
const wordButton = (name, word, press) =>
  html`<button class="round worded" aria-label=${word} @click=${() => press()}>${icon(name)}<span>${word}</span></button>`;

async function resign() {
  const text = "Your squares go back to the bank and the others play on. You can stay and watch.";
  const sure = await confirmed({ title: "Resign?", text, verb: "Resign" }, stillPlaying);
  if (sure) ask((client) => client.act({ type: "resign" }));
}

export function header() {
  const table = client?.status === "replaced" ? undefined : client?.table;
  return html`<header class="bar">
    <p class="brand"><img src="static/icon.svg" alt="" width="28" height="28"><span>Moguls</span></p>
    ${table ? unreadChatButton() : ""}
    <nav aria-label="Menu">
      ${table?.status === "running" ? iconButton("link", "Copy the link", () => copyLink(linkTo(table.table))) : ""}
      ${table ? [soundButton(), notificationButton()] : ""}
      ${themeButton()} ${wordButton("help", "Help", openHelp)}
      ${table && stillPlaying() ? wordButton("flag", "Resign", resign) : ""}
      ${table || (archive && !client?.table) ? wordButton("leave", "Leave", goHome) : ""}
    </nav>
  </header>`;
}
