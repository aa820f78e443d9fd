// Signing in, asking the API every two seconds, and carrying out the operator's acts.

import { call, forgetToken, hasToken, keepToken, WrongToken } from "./api.js";
import { h, show } from "./dom.js";
import { nodeList } from "./nodes.js";
import { plots } from "./plots.js";
import { tableDetail, tableList } from "./tables.js";

/** @import { Act, NodeFailure, NodeStatus } from "./types.js" */

const REFRESH_MS = 2000;
const TYPING_MS = 200;
const NEWS_MS = 8000;

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const field = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (part(id));

let plottedNode = "";
let chosenTable = "";
let round = 0; // An answer from an earlier round is out of date.
let nextRound = 0;
let newsEnds = 0;

function refreshIn(/** @type {number} */ ms) {
  round += 1;
  clearTimeout(nextRound);
  nextRound = setTimeout(refresh, ms);
}

async function refresh() {
  if (!hasToken()) return showSignIn();
  const mine = round;
  try {
    const draw = document.hidden ? undefined : await askAll();
    if (mine !== round) return;
    draw?.();
    part("trouble").textContent = "";
  } catch (error) {
    if (mine !== round) return;
    if (error instanceof WrongToken) forgetToken();
    part("trouble").textContent = /** @type {Error} */ (error).message;
  }
  refreshIn(hasToken() ? REFRESH_MS : 0);
}

/** Returns what draws the answers. The first call goes alone, so that a wrong token counts as one guess. */
async function askAll() {
  /** @type {{nodes: (NodeStatus | NodeFailure)[]}} */
  const { nodes } = await call("status");
  const query = new URLSearchParams({ q: field("search").value, status: field("status").value });
  const [found, detail] = await Promise.all([call(`tables?${query}`), askDetail()]);
  return () => {
    // Behind a load balancer, a different node comes first each time.
    nodes.sort((one, other) => one.node.localeCompare(other.node));
    const answering = nodes.filter((node) => "samples" in node);
    const plotted = answering.find(({ node }) => node === plottedNode) ?? answering[0];
    part("sign-in").hidden = true;
    part("console").hidden = part("sign-out").hidden = false;
    show(part("nodes"), nodeList(nodes, plotted.node, plot, act));
    show(part("plots"), ...plots(plotted));
    show(part("tables"), ...tableList(found, chosenTable, choose));
    show(part("detail"), ...detail);
  };
}

async function askDetail() {
  const note = (/** @type {string} */ text) => [h("p", { class: "empty" }, text)];
  if (!chosenTable) return note("Choose a table to see who is at it.");
  return call(`tables/${chosenTable}`).then(
    (report) => tableDetail(report, act),
    (error) => note(error.message),
  );
}

function showSignIn() {
  for (const id of ["nodes", "plots", "tables", "detail"]) show(part(id));
  part("console").hidden = part("sign-out").hidden = true;
  part("sign-in").hidden = false;
  field("token").focus();
}

function plot(/** @type {string} */ node) {
  plottedNode = node;
  refreshIn(0);
}

function choose(/** @type {string} */ table) {
  chosenTable = table;
  part("detail").focus();
  refreshIn(0);
}

/** @type {Act} */
async function act(path, body, done, question) {
  if (question && !confirm(question)) return false;
  /** @type {{nodes?: Partial<NodeFailure>[]}} */
  const answer = await call(path, body).catch((error) => ({ nodes: [{ message: error.message }] }));
  const failures = (answer.nodes ?? []).flatMap(({ message }) => message ?? []).join(" ");
  part("done").textContent = failures || done;
  part("done").classList.toggle("failed", failures !== "");
  clearTimeout(newsEnds);
  if (!failures) newsEnds = setTimeout(() => part("done").replaceChildren(), NEWS_MS);
  refreshIn(0);
  return !failures;
}

part("sign-in").onsubmit = (event) => {
  event.preventDefault();
  keepToken(field("token").value.trim());
  field("token").value = "";
  refreshIn(0);
};
part("sign-out").onclick = () => {
  forgetToken();
  refreshIn(0);
};
part("announce").onsubmit = async (event) => {
  event.preventDefault();
  if (await act("announce", { text: field("notice").value }, "Announced.")) field("notice").value = "";
};
part("search").oninput = part("status").onchange = () => refreshIn(TYPING_MS);
document.onvisibilitychange = () => refreshIn(0);
refreshIn(0);
