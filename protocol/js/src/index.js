export { Client } from "./client.js";
export { verifyDice } from "./fairness.js";
export { MogulsError } from "./requests.js";
export { applyPatch, checksum } from "./state.js";
