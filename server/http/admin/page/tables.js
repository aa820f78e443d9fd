// The tables that were found, and the one that was chosen.

import { cell, grid, h } from "./dom.js";

/** @import { Act, Found, Listing, Report, Seat } from "./types.js" */

/** A private table's id is its key, so the list, which may be on a shared screen, has only the start. */
const label = (/** @type {Listing} */ { table, settings }) =>
  settings.private ? `${table.slice(0, 4)}… (private)` : table;

const money = (/** @type {number} */ amount) => `$${amount.toLocaleString("en")}`;

/**
 * @param {Found} found
 * @param {string} chosen
 * @param {(table: string) => void} choose
 */
export function tableList({ tables, total }, chosen, choose) {
  if (!total) return [h("p", { class: "empty" }, "No tables found.")];
  const rows = tables.map((listing) => {
    const { table } = listing;
    const choice = { class: "plain", "aria-current": `${table === chosen}`, onclick: () => choose(table) };
    return h(
      "tr",
      { "data-key": table },
      cell(h("button", choice, label(listing))),
      cell(h("span", { class: "state" }, listing.status)),
      cell(listing.host),
      cell(`${listing.players} of ${listing.settings.max_players}`),
      cell(listing.spectators),
    );
  });
  const list = grid(["Table", "Status", "Host", "Seats", "Watching"], rows);
  const more = `The newest ${tables.length} of ${total.toLocaleString("en")}. Search to find the rest.`;
  return total > tables.length ? [list, h("p", { class: "empty" }, more)] : [list];
}

/** @type {(report: Report, act: Act) => Element[]} */
export function tableDetail(report, act) {
  const { table, status, settings, seats, spectators } = report.table;
  const { snapshot } = report;
  const question = `Close table ${table}? Its game ends with no result, and cannot be resumed.`;
  const onclick = () => act(`tables/${table}/close`, {}, "The table is closed.", question);
  const game = snapshot
    ? `, round ${snapshot.state.round}, phase ${snapshot.state.phase}, seq ${snapshot.seq}`
    : "";
  const rules = Object.entries(settings).map(([name, value]) => `${name} ${value}`);
  const headings = snapshot ? ["Player", "Is", "Cash", "Worth", "Seat"] : ["Player", "Is", "Seat"];
  const rows = seats.map((seat) => seatRow(report, seat, act));
  return [
    h(
      "div",
      { class: "row" },
      h("h2", {}, table),
      h("button", { class: "small danger", onclick }, "Close table"),
    ),
    h("p", {}, `${status}${game}, ${spectators} watching`),
    h("div", { class: "scrolls" }, grid(headings, rows)),
    h("p", { class: "quiet" }, `On ${report.node}, with ${rules.join(", ")}.`),
  ];
}

/** @type {(report: Report, seat: Seat, act: Act) => Element} */
function seatRow({ table: { table, status }, snapshot }, { player, name, present, bot, seat }, act) {
  const standing = snapshot?.state.players[`${seat}`];
  const onTurn = status === "running" && snapshot?.state.turn === seat;
  const presence = bot ? `${bot} bot` : present ? "here" : "away";
  const question = `Remove ${name}? In a running game that is a resignation.`;
  const onclick = () => act(`tables/${table}/remove`, { player }, `${name} is removed.`, question);
  const removable = present || !(standing?.out || status === "finished");
  const place = standing && !standing.out && snapshot?.board.squares[standing.at].name;
  return h(
    "tr",
    { "data-key": player },
    cell(name, h("small", {}, player)),
    cell(presence, standing?.out && ", out", onTurn && ", on turn", place && h("small", {}, place)),
    ...(standing ? [cell(money(standing.cash)), cell(money(standing.worth))] : []),
    cell(removable && h("button", { class: "small", "aria-label": `Remove ${name}`, onclick }, "Remove")),
  );
}
