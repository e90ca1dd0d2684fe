import { randomWorld } from "./base.ts";
import { CHANGES } from "./changes.ts";
import { dice } from "./dice.ts";

/** A scenario with one to four changes. The same seed always gives the same one. */
export function generate(seed) {
  const random = dice(seed);
  const base = randomWorld(random, `seed${String(seed).padStart(5, "0")}`);
  const head = structuredClone(base);
  const done = [];
  for (const wanted = random.pick([1, 2, 2, 3, 3, 4]); done.length < wanted; ) {
    const app = random.chance(0.7) ? head.apps[0] : random.pick(head.apps);
    const change = random.weighted(CHANGES)(random, app, head);
    if (change) done.push(change);
  }
  return { base, head, about: done.join("; ") };
}
