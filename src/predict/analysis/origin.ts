import { refKey } from "../../model/kube/ref.ts";
import { code, list } from "../../model/prose.ts";
import { unique } from "../../util/group.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { RuleContext } from "./rule-context.ts";

/** The chart that someone else wrote and that a rendered object comes from. Its manifest cannot be edited here. */
export function foreignChartOf(
  { renders, head }: RuleContext,
  { ref, origin }: Pick<Manifest, "ref" | "origin">,
): string | undefined {
  const charts = renders.head?.status === "rendered" ? renders.head.sources.flatMap((source) => source.charts) : [];
  if (!charts.length || !head.targets.some(({ key }) => key === refKey(ref))) return undefined;
  const isOwnTemplate = origin !== undefined && /\/templates\//.test(`/${origin.path}`);
  return isOwnTemplate || (origin && !/(Chart\.yaml|\.tgz|values[^/]*)$/.test(origin.path))
    ? undefined
    : list(unique(charts.map(({ name }) => code(name))));
}
