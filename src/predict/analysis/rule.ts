import type { Problem } from "../../model/inputs/problem.ts";
import type { Location } from "../../model/location.ts";
import type { Finding } from "../../model/plan.ts";
import type { RuleDescription, RuleTrait, Severity } from "../../model/rule.ts";
import type { Certainty, Obstacle, ObstacleOf } from "../argocd/trace.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Cure } from "./cure.ts";
import type { RuleContext } from "./rule-context.ts";

/** What a rule has to say. The rule's own severity and fix apply unless it gives others. */
export interface Observation
  extends Pick<
    Finding,
    "title" | "message" | "field" | "chain" | "snippet" | "commands" | "checklist" | "side" | "isUnfolded"
  > {
  resource?: Pick<Manifest, "ref" | "origin">;
  severity?: Severity;
  fix?: string;
  /** Tells apart this rule's findings on one resource and field. It is part of the id, so it holds no wording. */
  key?: string;
  /** Set if the fix needs no edit to the manifest, and so holds for someone else's chart too. */
  needsNoEdit?: boolean;
  /** The edits that may cure it, the best first. */
  cures?: Cure[];
  /** By default the title. */
  cause?: string;
  /** By default the resource's file, else the Application's. */
  location?: Location;
}

export interface Rule extends RuleDescription {
  traits?: RuleTrait[];
  /** With an assumed sync policy, it warns at most. */
  dependsOnPolicy?: boolean;
  /** It goes by what other Applications hold, so it says nothing where those are not rendered. */
  needsNeighbours?: boolean;
  check?: (context: RuleContext) => Iterable<Observation>;
  /** Words something that `load` saw, if it is of this rule's kind. */
  explain?: (problem: Problem) => Observation | undefined;
}

export const SEVERITY_OF: Readonly<Record<Certainty, Severity>> = { certain: "error", likely: "warning", old: "note" };

export function obstacles<T extends Obstacle["type"]>({ merge }: RuleContext, type: T): ObstacleOf<T>[] {
  return merge.obstacles.filter((obstacle): obstacle is ObstacleOf<T> => obstacle.type === type);
}

/** The manifests into which this change brings a pattern. An image bump brings in none. */
export function introducing({ changes }: RuleContext, hasPattern: (manifest: Manifest) => boolean): Manifest[] {
  return changes.flatMap(({ before, after }) =>
    after && hasPattern(after) && !(before && hasPattern(before)) ? [after] : [],
  );
}
