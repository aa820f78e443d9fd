/** The address bar: `#table=ID` joins or returns, `#watch=ID` watches, `#token=JWT` signs in, `#help`. */

import { MogulsError } from "../../../protocol/js/src/index.js";
import { archive, closeArchive, openArchive } from "../ending/archive.js";
import { openHelp } from "../screens/help.js";
import { closeAllDialogs, confirmFirst } from "../ui/dialog.js";
import { toast } from "../ui/toasts.js";
import { ask, BAD_LINK, client, connect, mySeat, onNewClient, stillPlaying } from "./connection.js";

/** @import { Client } from "../types.js" */

const FAREWELLS = {
  removed: "You were removed from the table.",
  expired: "That table is gone: it has ended or expired.",
  closed: "That table has been closed.",
  broken: "That table stopped because of a fault in the server.",
};

const fields = () => new URLSearchParams(location.hash.slice(1));

/** The table that the address names. */
export const wantedTable = () =>
  (fields().get("table") || fields().get("watch"))?.trim().toLowerCase() || undefined;

/** @param {string} table */
export const linkTo = (table) => new URL(`#${new URLSearchParams({ table })}`, location.href).href;

/** @param {URLSearchParams | Record<string, string>} route */
function show(route, remember = false) {
  const hash = `${new URLSearchParams(route)}`;
  const address = location.pathname + location.search + (hash && `#${hash}`);
  if (remember) history.pushState(null, "", address);
  else history.replaceState(null, "", address);
}

function showOwnTable() {
  const table = client?.table?.table;
  if (table) show({ [mySeat() ? "table" : "watch"]: table }, !wantedTable());
}

/** Leave the table or the finished game, after asking if that would be a resignation. */
export function goHome() {
  const leave = async () => {
    if (client?.table && !(await ask((client) => client.leave()))) return;
    show({});
    closeArchive();
  };
  if (!stillPlaying()) return leave();
  const text = "Leaving is resigning: your squares go back to the bank, and you cannot return to your seat.";
  return confirmFirst({ title: "Leave the game?", text, verb: "Resign and leave" }, leave);
}

/**
 * @param {Client} client
 * @param {string} table
 */
async function enter(client, table) {
  try {
    if (fields().has("watch")) await client.watch(table);
    else await joinOrWatch(client, table);
  } catch (error) {
    if (codeOf(error) === "no_such_table" && (await openArchive(table))) return;
    if (codeOf(error) !== "closed" && codeOf(error) !== "replaced") show({});
    throw error;
  }
}

const codeOf = (/** @type {unknown} */ error) => error instanceof MogulsError && error.code;

/** @type {(client: Client, table: string) => Promise<void>} */
async function joinOrWatch(client, table) {
  try {
    await client.join(table);
  } catch (error) {
    if (codeOf(error) !== "already_started" && codeOf(error) !== "table_full") throw error;
    const { status } = await client.watch(table);
    if (status !== "finished") toast("No seat is free at this table, so you are watching.");
  }
}

let travelling = false;

async function goWhereAsked() {
  const table = wantedTable();
  if (client?.status !== "online" || travelling) return;
  if (table === (client.table ?? archive)?.table) return;
  if (stillPlaying()) {
    showOwnTable();
    if (table) toast("You are still in this game. Leave it before you go to another table.");
    else goHome();
    return;
  }
  travelling = true;
  closeArchive();
  await ask(async (client) => {
    await client.leave();
    if (table) await enter(client, table);
  });
  travelling = false;
}

/** @returns {string | undefined} The address's sign-in token. Only a JWT counts, so no link swaps one guest for another. */
function takeExtras() {
  const route = fields();
  const token = route.get("token");
  if (route.has("help")) openHelp();
  route.delete("token");
  route.delete("help");
  show(route);
  if (token?.split(".").length === 3) return token;
  if (token) toast(BAD_LINK, "bad");
}

/** Connect, and keep the address and the table in step. */
export function startRouting() {
  onNewClient((client) => {
    /** @type {string | undefined} */
    let shown;
    client.on("status", goWhereAsked);
    client.on("table", ({ table }) => {
      if (table === shown) return;
      if (shown) closeAllDialogs();
      shown = table;
      // A link to some other table waits for `goWhereAsked`.
      if (client.status === "online" || !wantedTable()) showOwnTable();
    });
    client.on("left", ({ reason }) => {
      const table = shown;
      shown = undefined;
      closeAllDialogs();
      // A finished game stays on screen when its table expires.
      if (reason !== "left" && archive?.table === table) return;
      if (wantedTable() === table) show({});
      if (reason !== "left") toast(FAREWELLS[reason] ?? FAREWELLS.closed);
    });
  });
  addEventListener("hashchange", () => {
    const onlyExtras = !wantedTable() && (fields().has("help") || fields().has("token"));
    const token = takeExtras();
    if (token) connect(token);
    else if (onlyExtras) showOwnTable();
    else goWhereAsked();
  });
  connect(takeExtras());
}
