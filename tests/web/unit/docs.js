/** Test vectors, read from the manual so that it stays true. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

export function section(page, heading) {
  const text = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), "utf8");
  return text.split(`\n## ${heading}\n`)[1].split("\n## ")[0];
}

/** The rows of a section's table, whose cells are all JSON. */
export function rows(page, heading) {
  const lines = section(page, heading).match(/^\| `.*/gm);
  assert.ok(lines.length > 1);
  return lines.map((line) =>
    line
      .replaceAll("`", "")
      .split("|")
      .slice(1, -1)
      .map((cell) => JSON.parse(cell)),
  );
}
