/** The front page: three ways to start, the public tables, and the player's finished games. */

import { usualPlayerButton } from "../app/banners.js";
import { ask, busy, client, disconnect } from "../app/connection.js";
import { identity } from "../app/identity.js";
import { icon } from "../ui/icons.js";
import { html } from "../vendor/lit-html.js";
import { hero } from "./hero.js";
import { GRACE_ALONE_S } from "./settings.js";
import { tableList } from "./tables.js";
import { yourGames } from "./your-games.js";

/** @import { Client } from "../types.js" */

/** @param {Client} client */
async function againstBots(client) {
  await client.create({ private: true, turn_seconds: 0, round_limit: 30 });
  for (const level of /** @type {const} */ (["easy", "normal", "normal"])) await client.addBot(level);
}

/** @type {(name: import("../ui/icons.js").IconName, title: string, text: string, go: Parameters<typeof ask>[0]) => unknown} */
const way = (name, title, text, go) => html`<button class="way ${name}" @click=${() => busy() || ask(go)}>
  <span class="badge">${icon(name)}</span><b>${title}</b><span>${text}</span>
</button>`;

export const homeScreen = () => html`${hero()}
  <div class="front">
    <div class="ways">
      ${way("bot", "Play the bots", "A game at your own pace", againstBots)}
      ${way("friends", "Host a table", "Invite friends with a link", (client) => client.create({ private: true }))}
      ${way("bolt", "Quick match", "Meet whoever is about", (client) => client.quickMatch({ grace_alone_seconds: GRACE_ALONE_S }))}
    </div>
    ${tableList()} ${yourGames()}
    <p class="whoami">
      Playing as <bdi>${client?.me?.name}</bdi>
      ${identity().signedIn ? "" : html`<button class="plain" @click=${disconnect}>Change name</button>`}
      ${usualPlayerButton()}
    </p>
  </div>`;
