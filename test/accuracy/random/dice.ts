import { createHash } from "node:crypto";

/** Random choices that depend on nothing but the seed. */
export function dice(seed) {
  let rolls = 0;
  const next = () => createHash("sha256").update(`${seed}:${rolls++}`).digest().readUInt32BE() / 2 ** 32;
  const pick = (items) => items[Math.floor(next() * items.length)];
  return {
    pick,
    chance: (probability) => next() < probability,
    weighted: (entries) => pick(entries.flatMap(([weight, item]) => Array(weight).fill(item))),
  };
}
