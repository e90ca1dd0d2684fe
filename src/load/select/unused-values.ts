import { type Application, sourcesOf } from "../../model/argocd/application.ts";
import type { Problem } from "../../model/inputs.ts";
import { code, list } from "../../model/prose.ts";
import type { Render } from "../../model/render.ts";
import { sameApplication } from "../discover/instances.ts";
import { renderApplication } from "../render/render.ts";
import type { Session } from "../session.ts";
import { editedKeys, type Key, valuesIn, withoutKeys } from "./keys.ts";
import { type Layer, locationIn, type Release, releasesOf } from "./layers.ts";
import { sameOutput } from "./renders.ts";
import type { Candidate } from "./versions.ts";

/** One Application's use of a layer that the change edits. */
interface Use {
  candidate: Candidate;
  release: Release;
  layer: Layer;
  edited: Key[];
}

/** Each costs a render. */
const MAX_PROBES = 40;

function mayBeValues(path: string): boolean {
  return /\.(ya?ml|json)$/.test(path) && !/(^|\/)(templates\/|crds\/|Chart\.yaml$|kustomization\.ya?ml$)/.test(path);
}

async function usesOf(candidate: Candidate, session: Session): Promise<Use[]> {
  const { base, head } = candidate.entry;
  const specChanges = Boolean(base && head && !sameApplication(base, head));
  if (!head || (!specChanges && !candidate.input.changedPaths.some(mayBeValues))) return [];
  const earlier = base && specChanges ? await releasesOf(base.object, "base", session) : [];
  const uses: Use[] = [];
  for (const release of await releasesOf(head.object, "head", session)) {
    for (const layer of release.layers) {
      const inline = earlier.find(({ index }) => index === release.index)?.layers.at(-1)?.values;
      if (layer.path === undefined ? !inline : !candidate.input.changedPaths.includes(layer.path)) continue;
      const before =
        layer.path === undefined ? inline : valuesIn(await session.subject.trees.base.files.text(layer.path));
      uses.push({
        candidate,
        release,
        layer,
        edited: editedKeys(before ?? {}, layer.values).filter((key) => !release.isBeyondReach(key)),
      });
    }
  }
  return uses;
}

/** Renders it once more without these keys. */
async function makesNoDifference({ candidate, release, layer }: Use, keys: Key[], session: Session): Promise<boolean> {
  const { entry, placements, input } = candidate;
  if (!entry.head || !placements.head || input.head?.renders.head?.status !== "rendered") return false;
  const values = withoutKeys(layer.values, keys);
  const application: Application = structuredClone(entry.head.object);
  const helm = sourcesOf(application)[release.index]?.helm;
  if (layer.path === undefined && helm) helm.valuesObject = values;
  const files =
    layer.path === undefined
      ? undefined
      : session.subject.trees.head.files.with([[layer.path, Buffer.from(JSON.stringify(values))]]);
  return sameOutput(
    input.head.renders.head,
    await renderApplication(application, "head", placements.head.target, session, files),
  );
}

/** Editing a template may leave a new setting switched off on purpose, so only an edit of values alone counts. */
function changesNothing({ candidate: { input }, layer }: Use): boolean {
  const [before, after] = [input.base?.renders.base, input.head?.renders.head];
  const charts = (render?: Render): string =>
    JSON.stringify(render?.status === "rendered" && render.sources.map((source) => source.charts));
  const isSameChart = after?.status === "rendered" && charts(before) === charts(after);
  // Moving a value from one file to another is meant to change nothing.
  return isSameChart && input.changedPaths.every((path) => path === layer.path) && sameOutput(before, after);
}

async function problemOf({ candidate: { input }, release, layer }: Use, keys: Key[]): Promise<Problem> {
  const { vocabulary } = release;
  const guesses = keys.flatMap((key) => {
    const near = vocabulary.unknownPart(key) && vocabulary.nearestTo(key);
    return near ? code(near.join(".")) : [];
  });
  const where = layer.path === undefined ? `the values of ${code(input.name)}` : code(layer.path);
  const verb = keys.length > 1 ? "change" : "changes";
  return {
    kind: "unused-value",
    introduced: true,
    application: { name: input.name, instance: input.instance },
    message: `${list(keys.map((key) => code(key.join("."))))} in ${where} ${verb} no output of any Application.`,
    fix: guesses.length
      ? `Did you mean ${list(guesses)}?`
      : "Check that a template reads it, that it is switched on, and that no later value overrides it.",
    location: await locationIn(layer, keys[0] ?? [], input.head?.origin),
  };
}

/** The edited values that reach no manifest. */
export async function unusedValues(affected: Candidate[], session: Session): Promise<Problem[]> {
  const byLayer = new Map<unknown, Use[]>();
  for (const use of (await Promise.all(affected.map((candidate) => usesOf(candidate, session)))).flat()) {
    const id = use.layer.path ?? use.layer;
    if (!byLayer.has(id)) byLayer.set(id, []);
    byLayer.get(id)?.push(use);
  }
  const problems: Problem[] = [];
  let probes = MAX_PROBES;
  for (const uses of byLayer.values()) {
    const [first] = uses;
    if (!first) continue;
    const distinct = (keys: Key[]): Key[] => [...new Map(keys.map((key) => [String(key), key])).values()];
    const judged = first.edited.filter((key) => uses.every(({ release }) => !release.isBeyondReach(key)));
    const isEverywhere = affected.every(
      ({ input }) =>
        !first.layer.path ||
        !input.changedPaths.includes(first.layer.path) ||
        uses.some(({ candidate }) => candidate.input === input),
    );
    if (!judged.length || !isEverywhere) continue;
    if (uses.every(changesNothing)) {
      problems.push(
        await problemOf(first, distinct(judged.map((key) => first.release.vocabulary.unknownPart(key) ?? key))),
      );
      continue;
    }
    const isStrange = (key: Key): boolean => uses.every(({ release: { vocabulary } }) => vocabulary.unknownPart(key));
    const suspects = first.layer.isDefaults
      ? []
      : distinct(judged.filter(isStrange).map((key) => first.release.vocabulary.unknownPart(key) ?? key));
    const unused: Key[] = [];
    for (const key of suspects) {
      if (probes < uses.length) break;
      probes -= uses.length;
      const answers = await Promise.all(uses.map((use) => makesNoDifference(use, [key], session)));
      if (answers.every(Boolean)) unused.push(key);
    }
    if (unused.length) problems.push(await problemOf(first, unused));
  }
  return problems;
}
