/** All that one player owns. Your own estate is where you build, sell, mortgage and redeem. */

import { openDialog } from "../../ui/dialog.js";
import { token } from "../../ui/token.js";
import { money } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { fate } from "../narration.js";
import { estateList } from "../panels/deeds.js";
import { currentScene } from "../scene.js";
import { standingTags } from "../standing.js";
import { tradeButton } from "../trade/builder.js";

/** @param {number} seat */
export function openEstate(seat) {
  openDialog(() => {
    const scene = currentScene();
    if (!scene) return undefined;
    const { cash, worth, at, out } = scene.state.players[seat];
    const mine = seat === scene.me;
    return {
      kind: "estate",
      title: html`${token(scene.seats, seat)}<bdi>${mine ? "Your estate" : scene.seats[seat].name}</bdi>
        ${standingTags(scene, seat)}`,
      body: out
        ? html`<p>${fate(scene, seat)}</p>`
        : html`<dl class="sums">
            <div><dt>Cash</dt><dd>${money(cash)}</dd></div>
            <div><dt>Net worth</dt><dd>${money(worth)}</dd></div>
            <div><dt>Now at</dt><dd class="place">${scene.board.squares[at].name}</dd></div>
          </dl>
          ${estateList(scene, seat, mine ? ["spend", "raise"] : [], mine && scene.state.turn === seat)}
          <div class="buttons">${!mine && scene.moves.offer ? tradeButton(scene, seat) : ""}</div>`,
    };
  });
}
