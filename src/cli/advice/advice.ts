import type { Survey } from "../../load/survey.ts";
import type { Render } from "../../model/inputs/render.ts";
import type { JsonObject } from "../../model/json.ts";
import { code, list } from "../../model/prose.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { describeSource } from "../../model/wording/discovery.ts";
import type { Explanation } from "../../model/wording/explanation.ts";
import { bySetting } from "../../model/wording/explanation.ts";
import { explainCause } from "../../model/wording/unchecked.ts";
import { exampleClusters } from "./clusters.ts";
import { mergeDrafts } from "./draft.ts";
/** One thing that keeps syncplan from seeing a repository in full, in the words that a plan's gap has for it. */
export interface Advice extends Pick<Explanation, "reason" | "remedy" | "setting" | "example"> {
  /** The Applications or files that it is about. */
  what: string;
  cause: string;
  suggestion?: object;
}

function adviceFor(what: string, cause: UncheckedCause): Advice {
  if (cause.kind === "left-out") return adviceFor(what, cause.cause);
  const { output: _, ...explained } = explainCause(cause);
  return { what, cause: cause.kind, ...explained };
}

function causesIn(render: Render | undefined): UncheckedCause[] {
  if (render?.status === "unchecked") return [render.cause];
  return (render?.status === "rendered" && render.partial) || [];
}

/** For a repository that none of its own Applications uses: it may be a mirror, or they may be in another one. */
function whereApplicationsAre({ applications, assumptions, relatedRepositories }: Survey): Advice[] {
  const aliases = assumptions.flatMap((one): Advice[] => {
    if (one.kind !== "possible-alias") return [];
    const reason = `The Applications here name ${code(one.url)}, which is taken for another repository.`;
    const words = bySetting(reason, "aliases", (name) => `If that is this repository too, add it to ${name}.`);
    return [{ what: "This repository", cause: one.kind, ...words, suggestion: { aliases: [one.url] } }];
  });
  const assumed = applications.filter(({ head }) => head?.assumed).map(({ name }) => name);
  if (!assumed.length && applications.length) return aliases;
  const unread = adviceFor(list(assumed) || "This repository", { kind: "no-known-application" });
  const related = relatedRepositories.map((url) => ({ ...unread, suggestion: { repositories: [{ url }] } }));
  return [...aliases, ...(related.length ? related : [unread])];
}

/** What would let syncplan see more of one commit. */
export function adviceOn(found: Survey): Advice[] {
  const inRenders = found.applications.flatMap(({ name, head }) =>
    causesIn(head?.renders.head).map((cause) => adviceFor(name, cause)),
  );
  const clusters = found.unknownClusters.length
    ? [{ ...adviceFor("An ApplicationSet", { kind: "unknown-clusters" }), example: exampleClusters(found) }]
    : [];
  return [
    ...found.skipped.map(({ source, cause }) => adviceFor(describeSource(source), cause)),
    ...clusters,
    ...inRenders,
    ...whereApplicationsAre(found),
  ];
}

/** What the files suggest, then examples of what only the team knows. */
export function draftFrom(advice: Advice[]): JsonObject {
  return mergeDrafts(advice.map(({ suggestion, example }) => suggestion ?? example));
}
