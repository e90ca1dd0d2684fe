import { causeOf } from "../../io/errors.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import type { Render } from "../../model/inputs/render.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import type { FoundApplication, Provenance, RootContents, UnresolvedSource } from "./found.ts";

/** Turns a failure for a made-up cluster into "not checked", since it may well render for the real ones. */
export function forStandIn({ standIn }: FoundApplication, render: Render): Render {
  if (render.status !== "failed" || !standIn) return render;
  return { status: "unchecked", cause: { kind: "unknown-clusters", output: render.message } };
}

/** A set that matches a known cluster on one side has gained or lost that cluster, and needs no stand-in on the other. */
export function withoutNeedlessStandIns(roots: Sides<RootContents[]>): Sides<RootContents[]> {
  const all = [...roots.base, ...roots.head].flatMap(({ sets }) => sets);
  const name = ({ owners }: Provenance): string => owners.slice(1).join();
  const generated = [...roots.base, ...roots.head].flatMap(({ applications }) => applications);
  const matching = new Set(generated.filter(({ set, standIn }) => set && !standIn).map(name));
  const needless = new Set(all.filter((set) => set.standIns.length && matching.has(name(set))).map(name));
  if (!needless.size) return roots;
  const isForStandIn = (source: UnresolvedSource): boolean =>
    needless.has(name(source)) && causeOf(source.error).kind === "unknown-clusters";
  return eachSide((side) =>
    roots[side].map((contents) => ({
      ...contents,
      applications: contents.applications.filter((found) => found.standIn !== "no-match" || !needless.has(name(found))),
      sets: contents.sets.map((set) => (needless.has(name(set)) ? { ...set, standIns: [] } : set)),
      unresolved: contents.unresolved.filter((source) => !isForStandIn(source)),
    })),
  );
}
