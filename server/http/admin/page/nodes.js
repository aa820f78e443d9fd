// A row for each node, with its state and its drain switch.

import { cell, grid, h } from "./dom.js";

/** @import { Act, NodeFailure, NodeStatus } from "./types.js" */

/**
 * @param {(NodeStatus | NodeFailure)[]} nodes
 * @param {string | undefined} plotted
 * @param {(node: string) => void} plot
 * @param {Act} act
 */
export function nodeList(nodes, plotted, plot, act) {
  const rows = nodes.map((status) => {
    const { node } = status;
    if ("error" in status) {
      const why = h("td", { colspan: "6", class: "problem" }, status.message);
      return h("tr", {}, cell(node), cell(h("span", { class: "state unwell" }, "unreachable")), why);
    }
    const choice = { class: "plain", "aria-current": `${node === plotted}`, onclick: () => plot(node) };
    return h(
      "tr",
      { "data-key": node },
      cell(nodes.length > 1 ? h("button", choice, node) : node),
      cell(state(status)),
      cell(status.connections.toLocaleString("en")),
      ...["lobby", "running", "finished"].map((kind) => cell(status.tables[kind].toLocaleString("en"))),
      cell(`${status.version}, up ${duration(status.uptime_s)}`),
      cell(drainButton(status, act)),
    );
  });
  return grid(
    ["Node", "State", "Connections", "Lobbies", "Running", "Finished", "Version", "New games"],
    rows,
  );
}

/** @param {NodeStatus} status */
function state({ paused, draining, overloaded }) {
  const trouble = [paused && "store away", draining && "draining", overloaded && "overloaded"].filter(
    Boolean,
  );
  return h("span", { class: `state ${trouble.length ? "unwell" : "well"}` }, trouble.join(", ") || "ready");
}

/** @type {(status: NodeStatus, act: Act) => Element} */
function drainButton({ node, draining }, act) {
  const question = `Drain ${node}? Its games go on, but no new one starts there and /readyz fails.`;
  const onclick = () =>
    draining
      ? act("drain", { node, draining: false }, "The node takes new games again.")
      : act("drain", { node, draining: true }, "The node is draining.", question);
  return h("button", { class: "small", onclick }, draining ? "Stop draining" : "Drain");
}

/** @param {number} seconds */
function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 120) return `${minutes} min`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}
