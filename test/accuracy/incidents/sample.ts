import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";

/** Rules are written from the working half. The unseen half is scored once. */
const halfOf = (change) => (hash("sha256", change) < "8" ? "working" : "unseen");

export function readSample() {
  const repositories = Object.entries(load(readFileSync(join(import.meta.dirname, "sample.yaml"), "utf8")));
  return {
    faults: repositories.flatMap(([repository, { branch, faults }]) =>
      faults.map(([change, repair, knownFrom, what, pattern]) => ({
        repository,
        branch,
        change,
        repair,
        knownFrom,
        what,
        pattern: pattern && new RegExp(pattern, "is"),
        half: halfOf(change),
      })),
    ),
    routine: repositories.flatMap(([repository, { branch, routine }]) =>
      routine.map((change) => ({ repository, branch, change })),
    ),
  };
}
