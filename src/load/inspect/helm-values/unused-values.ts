import type { Snapshot } from "../../../io/git/snapshot.ts";
import type { Problem } from "../../../model/inputs/problem.ts";
import type { Render } from "../../../model/inputs/render.ts";
import { getOrCreate, groupBy, unique, uniqueBy } from "../../../util/group.ts";
import { sameApplication } from "../../discover/instances.ts";
import type { Renderer } from "../../render/renderer.ts";
import type { Candidate } from "../../select/candidate.ts";
import { sameOutput } from "../../select/same-output.ts";
import { editedKeys, type ValueKey } from "./keys.ts";
import { type HelmReleases, locationIn } from "./layers.ts";
import { type LayerUse, makesNoDifference } from "./probe.ts";

/** One Application's use of a layer that the change edits. */
interface Use extends LayerUse {
  edited: ValueKey[];
}

/** Each costs a render. */
const MAX_PROBES = 40;

function mayBeValues(path: string): boolean {
  return /\.(ya?ml|json)$/.test(path) && !/(^|\/)(templates\/|crds\/|Chart\.yaml$|kustomization\.ya?ml$)/.test(path);
}

async function usesOf(candidate: Candidate, releases: HelmReleases, baseFiles: Snapshot): Promise<Use[]> {
  const { base, head } = candidate.found;
  const specChanges = Boolean(base && head && !sameApplication(base, head));
  // A value may be read only where the cluster serves some API.
  if (candidate.otherWay) return [];
  if (!head || (!specChanges && !candidate.input.changedPaths.some(mayBeValues))) return [];
  const earlier = base && specChanges ? await releases.of(base.object, "base") : [];
  const uses: Use[] = [];
  for (const release of await releases.of(head.object, "head")) {
    for (const layer of release.layers) {
      const inline = earlier.find(({ index }) => index === release.index)?.layers.at(-1)?.values;
      if (layer.path === undefined ? !inline : !candidate.input.changedPaths.includes(layer.path)) continue;
      const before = layer.path === undefined ? inline : releases.valuesIn(await baseFiles.text(layer.path));
      uses.push({
        candidate,
        release,
        layer,
        edited: editedKeys(before ?? {}, layer.values).filter((key) => !release.isUnknowable(key)),
      });
    }
  }
  return uses;
}

/** Whether an edit of values alone changes no output. Beside an edited template, a setting may be off on purpose. */
function changesNothing({ candidate: { input }, layer }: Use): boolean {
  const before = input.base?.renders.base;
  const after = input.head?.renders.head;
  const charts = (render?: Render): string =>
    JSON.stringify(render?.status === "rendered" && render.sources.map((source) => source.charts));
  const isSameChart = after?.status === "rendered" && charts(before) === charts(after);
  // Only if no other file changed, since moving a value between two files is meant to change nothing.
  return isSameChart && input.changedPaths.every((path) => path === layer.path) && sameOutput(before, after);
}

/** Whether it changes more than the Applications that it declares. */
function changesOwnObjects({ input }: Candidate): boolean {
  const own = (render: Render | undefined): Render | undefined =>
    render?.status === "rendered"
      ? { ...render, documents: render.documents.filter(({ ref }) => ref.group !== "argoproj.io") }
      : render;
  return !sameOutput(own(input.base?.renders.base), own(input.head?.renders.head));
}

/** A parent chart or a set may hand the same values to all its Applications. A key is in use if any of them reads it. */
function withoutSharedKeys(use: Use, all: Use[], affected: Candidate[]): Use {
  const { parent, set } = use.candidate.found.head ?? {};
  const isFromChart = parent?.reads.types.some(({ type }) => type === "helm" || type === "plugin");
  if (use.layer.path !== undefined || !(set || isFromChart)) return use;
  if (isFromChart && affected.some((one) => one.found.head === parent && changesOwnObjects(one)))
    return { ...use, edited: [] };
  const isSibling = ({ candidate: { found }, layer }: Use): boolean =>
    layer.path === undefined && found.head?.parent === parent && found.head?.set?.name === set?.name;
  const readers = all.filter((other) => other !== use && isSibling(other) && !changesNothing(other));
  const isRead = (key: ValueKey): boolean =>
    readers.some(
      ({ edited, release }) => edited.map(String).includes(String(key)) && !release.valueKeys.unknownPart(key),
    );
  return { ...use, edited: use.edited.filter((key) => !isRead(key)) };
}

/** The right spelling of a key's last part, where the chart has one beside it. */
function respellingOf({ release: { valueKeys } }: Use, key: ValueKey): string | undefined {
  const near = (valueKeys.unknownPart(key) && valueKeys.nearestTo(key)) || [];
  return String(near.slice(0, -1)) === String(key.slice(0, -1)) ? near.at(-1) : undefined;
}

/** The misspelt keys are a problem apart from the rest, since an edit can cure it whole. */
function problemsOf(use: Use, keys: ValueKey[]): Promise<Problem[]> {
  return Promise.all(groupBy(keys, (key) => String(!respellingOf(use, key))).map((some) => problemOf(use, some)));
}

async function problemOf(use: Use, keys: ValueKey[]): Promise<Problem> {
  const {
    candidate: { input },
    release: { valueKeys },
    layer,
  } = use;
  const guesses = keys.flatMap((key) => {
    const near = valueKeys.unknownPart(key) && valueKeys.nearestTo(key);
    return near ? near.join(".") : [];
  });
  return {
    kind: "unused-values",
    application: { name: input.name, instance: input.instance },
    keys: keys.map((key) => key.join(".")),
    file: layer.path,
    suggestions: unique(guesses),
    renames: keys.flatMap((path) => {
      const to = respellingOf(use, path);
      return to ? { path, to } : [];
    }),
    location: await locationIn(layer, keys[0] ?? [], input.head?.origin),
  };
}

/** The edited values that reach no manifest. */
export async function unusedValues(
  affected: Candidate[],
  releases: HelmReleases,
  renderer: Renderer,
): Promise<Problem[]> {
  const { files } = renderer.context.repos.subject.trees.base;
  const byLayer = new Map<unknown, Use[]>();
  const all = (await Promise.all(affected.map((candidate) => usesOf(candidate, releases, files)))).flat();
  for (const use of all.map((one) => withoutSharedKeys(one, all, affected))) {
    getOrCreate(byLayer, use.layer.path ?? use.layer, () => []).push(use);
  }
  const problems: Problem[] = [];
  let probes = MAX_PROBES;
  for (const uses of byLayer.values()) {
    const [first] = uses;
    if (!first) continue;
    const distinct = (keys: ValueKey[]): ValueKey[] => uniqueBy(keys, String);
    const knowable = first.edited.filter((key) => uses.every(({ release }) => !release.isUnknowable(key)));
    const users = new Set(uses.map(({ candidate }) => candidate.input));
    const isEverywhere = affected.every(
      ({ input }) => !first.layer.path || !input.changedPaths.includes(first.layer.path) || users.has(input),
    );
    if (!knowable.length || !isEverywhere) continue;
    if (uses.every(changesNothing)) {
      problems.push(
        ...(await problemsOf(first, distinct(knowable.map((key) => first.release.valueKeys.unknownPart(key) ?? key)))),
      );
      continue;
    }
    const isUnknown = (key: ValueKey): boolean =>
      uses.every(({ release: { valueKeys } }) => valueKeys.unknownPart(key));
    const suspects = first.layer.isDefaults
      ? []
      : distinct(knowable.filter(isUnknown).map((key) => first.release.valueKeys.unknownPart(key) ?? key));
    const unused: ValueKey[] = [];
    for (const key of suspects) {
      if (probes < uses.length) break;
      probes -= uses.length;
      const answers = await Promise.all(uses.map((use) => makesNoDifference(use, [key], "head", renderer)));
      if (answers.every(Boolean)) unused.push(key);
    }
    problems.push(...(await problemsOf(first, unused)));
  }
  return problems;
}
