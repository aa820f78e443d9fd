/** The first visit: all that we need is a name. */

import { connect, refusal } from "../app/connection.js";
import { identity, setIdentity } from "../app/identity.js";
import { wantedTable } from "../app/route.js";
import { icon } from "../ui/icons.js";
import { html } from "../vendor/lit-html.js";
import { hero } from "./hero.js";

/** @param {SubmitEvent} event */
function begin(event) {
  event.preventDefault();
  const name = `${new FormData(/** @type {HTMLFormElement} */ (event.target)).get("name")}`.trim();
  setIdentity({ name, token: identity().token });
  connect();
}

const signIn = () => html`<section class="card welcome">
  <h2>Sign in to play</h2>
  <p>This server takes its players from its own site. Sign in there, and follow its link to the game.</p>
</section>`;

const nameForm = () => html`<form class="card welcome" @submit=${begin}>
  <h2>${wantedTable() ? "You are invited to a table" : "Welcome to the city"}</h2>
  <label for="name">Your name</label>
  <div class="joined">
    <input id="name" name="name" required maxlength="40" pattern=".*\\S.*" autocomplete="nickname" autofocus
      .defaultValue=${identity().name ?? ""}>
    <button class="primary">${wantedTable() ? "Join" : "Play"}</button>
  </div>
  ${refusal ? html`<p class="problem" role="alert">${refusal.message}</p>` : ""}
  <p class="quiet">For 2 to 12 players. No account needed.</p>
</form>`;

/** @type {(name: import("../ui/icons.js").IconName, title: string, text: string) => unknown} */
const step = (name, title, text) =>
  html`<li><span class="badge ${name}">${icon(name)}</span><b>${title}</b><span class="quiet">${text}</span></li>`;

const pitch = () => html`<ol class="pitch">
  ${step("payday", "Buy", "Snap up streets as you go round.")}
  ${step("trade", "Trade", "Strike deals to complete a district.")}
  ${step("home", "Build", "Put up towers and raise the rent.")}
</ol>`;

export const welcomeScreen = () =>
  html`${hero()}${refusal?.code === "sign_in_required" ? signIn() : nameForm()}${pitch()}`;
