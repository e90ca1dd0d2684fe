import { sourcesOf } from "../../model/argocd/application.ts";
import { type Instance, type Problem, SIDES } from "../../model/inputs.ts";
import { equal, type Json } from "../../model/json.ts";
import { code, list } from "../../model/prose.ts";
import { eachSide } from "../../model/sides.ts";
import type { Discovery } from "../discover/discover.ts";
import { sameApplication } from "../discover/instances.ts";
import { isGitSource } from "../render/sources.ts";
import type { Session } from "../session.ts";
import type { Changes } from "./changes.ts";
import type { Candidate, Catalog } from "./versions.ts";

const same = (a: unknown, b: unknown): boolean => equal(a as Json, b as Json);

/** The plugins whose definition the change edits, each with its file. */
export function changedPlugins({ grounds }: Discovery): Map<string, string> {
  const declared = eachSide((side) => grounds[side].scan.plugins);
  const ids = eachSide((side) => new Set(declared[side].map(({ plugin }) => `${plugin.name} ${plugin.id}`)));
  const changed = [...declared.base, ...declared.head].filter(({ plugin }) =>
    SIDES.some((side) => !ids[side].has(`${plugin.name} ${plugin.id}`)),
  );
  return new Map(changed.map(({ plugin, path }) => [plugin.name, path]));
}

export function pluginsOf({ entry }: Candidate): string[] {
  const found = entry.head ?? entry.base;
  return found
    ? [
        ...found.reads.types.map(({ plugin }) => plugin),
        ...sourcesOf(found.object).map(({ plugin }) => plugin?.name),
      ].flatMap((name) => name ?? [])
    : [];
}

export function pluginProblems(plugins: Map<string, string>, candidates: Candidate[]): Problem[] {
  return [...plugins].flatMap(([name, path]): Problem[] => {
    const users = candidates
      .filter((candidate) => pluginsOf(candidate).includes(name))
      .map(({ input }) => code(input.name));
    const message = `The definition of the plugin ${code(name)} changes. It renders ${list(users)}, and a plugin from a pull request is never run.`;
    const fix = `After the merge, restart repo-server, hard-refresh those Applications, and update ${code("SYNCPLAN_PLUGINS")}.`;
    return users.length ? [{ kind: "plugin-changed", introduced: true, message, fix, location: { path } }] : [];
  });
}

function instanceChanges({ settings, projects }: Instance): {
  all: boolean;
  kustomize: boolean;
  projects: Set<string>;
} {
  const specs = eachSide((side) => new Map(projects[side].map(({ object }) => [object.metadata.name, object.spec])));
  const names = [...specs.base.keys(), ...specs.head.keys()];
  const general = eachSide((side) => ({ ...settings[side], kustomizeBuildOptions: "", applicationSetPolicy: "" }));
  return {
    all: !same(general.base, general.head),
    kustomize: settings.base.kustomizeBuildOptions !== settings.head.kustomizeBuildOptions,
    projects: new Set(names.filter((name) => !same(specs.base.get(name), specs.head.get(name)))),
  };
}

/** Marks each Application that the change affects, or would affect if it were not pinned. Nothing is rendered. */
export function select(
  { candidates, instances }: Catalog,
  changes: Changes,
  plugins: ReadonlyMap<string, string>,
  { repositories }: Session,
): void {
  const byInstance = new Map(instances.map((instance) => [instance.name, instanceChanges(instance)]));
  for (const candidate of candidates) {
    const { entry, input } = candidate;
    const { base, head } = entry;
    const read = changes.within(base?.reads.paths, head?.reads.paths);
    const around = byInstance.get(entry.instance);
    const sources = head ? sourcesOf(head.object) : [];
    const mayUseKustomize = (): boolean =>
      Boolean(head?.reads.types.some(({ type }) => type === "kustomize")) ||
      sources.some(
        (source) => isGitSource(source) && !source.helm && !source.plugin && !repositories.isOwn(source.repoURL),
      );
    // A source that writes the commit into its output changes with every commit.
    const readsCommit = (): boolean =>
      changes.paths.length > 0 &&
      sources.some(
        (source) =>
          repositories.moves(source.repoURL, source.targetRevision) &&
          JSON.stringify(source).includes("ARGOCD_APP_REVISION"),
      );
    const isAffected =
      !base ||
      !head ||
      read.length > 0 ||
      !sameApplication(base, head) ||
      !same(input.base?.cluster, input.head?.cluster) ||
      readsCommit() ||
      (head.assumedFor === undefined &&
        (around?.all || around?.projects.has(head.object.spec.project) || (around?.kustomize && mayUseKustomize()))) ||
      (plugins.size > 0 && pluginsOf(candidate).some((name) => plugins.has(name)));
    const pinned = changes.within(base?.reads.pinned, head?.reads.pinned);
    input.selection = isAffected ? "affected" : pinned.length ? "pinned" : "untouched";
    input.changedPaths = isAffected ? read : pinned;
  }
}
