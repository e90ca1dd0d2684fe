import type { Side, Sides } from "./inputs.ts";

export function eachSide<T>(make: (side: Side) => T): Sides<T> {
  return { base: make("base"), head: make("head") };
}

/** With `once`, the two sides are the same tree, and the work is done for one. */
export async function bothSides<T>(work: (side: Side) => Promise<T>, once = false): Promise<Sides<T>> {
  const head = work("head");
  const [base] = await Promise.all([once ? head : work("base"), head]);
  return { base, head: await head };
}

export function otherSide(side: Side): Side {
  return side === "base" ? "head" : "base";
}
