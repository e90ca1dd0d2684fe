import { sourcesOf } from "../../model/argocd/application.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { Candidate } from "./candidate.ts";

/** The plugins whose definition the change edits, each with its file. */
export function changedPlugins({ contexts }: Discovery): Map<string, string> {
  const declared = eachSide((side) => contexts[side].scan.plugins);
  const ids = eachSide((side) => new Set(declared[side].map(({ plugin }) => `${plugin.name} ${plugin.id}`)));
  const changed = [...declared.base, ...declared.head].filter(({ plugin }) =>
    SIDES.some((side) => !ids[side].has(`${plugin.name} ${plugin.id}`)),
  );
  return new Map(changed.map(({ plugin, path }) => [plugin.name, path]));
}

export function pluginsUsedBy({ found: { base, head } }: Candidate): string[] {
  const latest = head ?? base;
  if (!latest) return [];
  const named = sourcesOf(latest.object).map(({ plugin }) => plugin?.name);
  return [...latest.reads.types.map(({ plugin }) => plugin), ...named].flatMap((name) => name ?? []);
}
