// Traces each step of a cure back to the repository's files. A step may have several places, and a plan picks among them.
import { posix } from "node:path";
import { isScalar, type Pair, type Scalar, stringify, type YAMLMap } from "yaml";
import { SYNC_WAVE } from "../../model/argocd/hooks.ts";
import { tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import type { Cure, CureStep } from "../../predict/index.ts";
import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { parentOf } from "../../util/paths.ts";
import type { ChangeFiles } from "../change-files.ts";
import { asScalar, isTemplated, nodeAt, pairIn, SourceFile, textAt } from "./source.ts";

/** The files that some edits have changed so far, with their new texts. */
export type Texts = ReadonlyMap<string, string>;

export interface Workbench {
  files: ChangeFiles;
  /** The changed files that the Application reads. */
  changed: string[];
  /** Its own kustomization, where it has one. */
  kustomizations: string[];
}

type Place = [path: string, text: string | undefined];
type StepOf<T extends CureStep["type"]> = Extract<CureStep, { type: T }>;
type Open = (path: string | undefined) => Promise<SourceFile | undefined>;

function annotated(source: SourceFile, { target: { ref }, annotations }: StepOf<"annotate">): string | undefined {
  let text: string | undefined = source.text;
  for (const [key, value] of Object.entries(annotations).reverse()) {
    const file: SourceFile = new SourceFile(text);
    const [document] = file.declaring([ref.kind], ref.name);
    const pair = pairIn(nodeAt(document, ["metadata", "annotations"]), key);
    if (!document) return undefined;
    text =
      value === null
        ? pair && file.remove(pair)
        : file.set(document, ["metadata", "annotations", key], asScalar(value));
    if (text === undefined) return undefined;
  }
  return text;
}

/**
 * Adds the annotations by a Kustomize patch, for an object that other environments share or that comes from elsewhere.
 */
function patched(source: SourceFile, { target: { ref }, annotations }: StepOf<"annotate">): string | undefined {
  const [document] = source.documents;
  const patch = JSON.stringify({ kind: ref.kind, metadata: { name: "any", annotations } });
  const item = stringify(
    { target: { kind: ref.kind, name: ref.name }, patch },
    { collectionStyle: "flow", lineWidth: 0, flowCollectionPadding: false },
  );
  return document && source.append(document, ["patches"], item.trim());
}

function withSyncOption(source: SourceFile, { name, option }: StepOf<"sync-option">): string | undefined {
  const [application] = source.declaring(["Application"], name);
  if (application) return source.append(application, ["spec", "syncPolicy", "syncOptions"], option);
  const set = source.documents.find((one) => textAt(one, ["kind"]) === "ApplicationSet");
  return set && source.append(set, ["spec", "template", "spec", "syncPolicy", "syncOptions"], option);
}

function listing(source: SourceFile, { kustomization, files }: StepOf<"list">): string | undefined {
  return files.reduce((text: string | undefined, file) => {
    const current = text === undefined ? undefined : new SourceFile(text);
    const [document] = current?.documents ?? [];
    return (
      document && current?.append(document, ["resources"], asScalar(posix.relative(parentOf(kustomization), file)))
    );
  }, source.text);
}

function mended(source: SourceFile, pair: Pair, step: StepOf<"rename" | "replace">): string | undefined {
  if (step.type === "rename") return source.replace(pair.key, asScalar(step.to));
  const written = source.source(pair.value);
  if (isTemplated(pair.value))
    return step.from === step.to && !/^["']/.test(written) ? source.replace(pair.value, `"${written}"`) : undefined;
  if (typeof step.to === "number") return source.replace(pair.value, String(step.to));
  // A number keeps the digits that were written, such as the 0 of 1.10.
  if (step.from === step.to) return /^["']/.test(written) ? undefined : source.replace(pair.value, `"${written}"`);
  return source.replace(
    pair.value,
    written.replace(step.from, () => String(step.to)),
  );
}

/** As it is written, and as Kubernetes reads it, for which `yes` is true. */
function spellingsOf({ value, source = "", type }: Scalar): string[] {
  return [String(value), source, ...(type === "PLAIN" ? tryParseYamlDocuments(source).map(String) : [])];
}

/** Where a typo may be: the field in the manifest itself, and then each changed line with the wrong key or value. */
async function slips(step: StepOf<"rename" | "replace">, open: Open, { files, changed }: Workbench): Promise<Place[]> {
  const key = String(step.path.at(-1));
  const holdsIt = ({ value }: Pair): boolean =>
    step.type === "rename" || (isScalar(value) && spellingsOf(value).includes(step.from));
  const places: Place[] = [];
  for (const path of changed) {
    const source = await open(path);
    const touched = await files.touched(path);
    const hasKey = (pair: Pair): boolean => isScalar(pair.key) && String(pair.key.value) === key;
    const pairs = source?.pairs().filter((pair) => holdsIt(pair) && (hasKey(pair) || step.type === "replace")) ?? [];
    const rank = (pair: Pair): number =>
      Number(!touched.has(source?.lineOf(pair.key) ?? 0)) * 2 + Number(!hasKey(pair));
    for (const pair of pairs
      .filter((one) => rank(one) < 3)
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, 2))
      places.push([path, source && mended(source, pair, step)]);
  }
  const { ref, origin } = step.target ?? {};
  const source = await open(origin?.path);
  const pair = ref && pairIn(nodeAt(source?.declaring([ref.kind], ref.name)[0], step.path.slice(0, -1)), key);
  const own: Place[] =
    origin && source && pair && (holdsIt(pair) || isTemplated(pair.value))
      ? [[origin.path, mended(source, pair, step)]]
      : [];
  return origin && changed.includes(origin.path) ? [...own, ...places] : [...places, ...own];
}

async function placesFor(step: CureStep, open: Open, bench: Workbench): Promise<Place[]> {
  const at = async (path: string | undefined, edit: (source: SourceFile) => string | undefined): Promise<Place[]> => {
    const source = await open(path);
    return path && source ? [[path, edit(source)]] : [];
  };
  switch (step.type) {
    case "annotate":
      return [
        ...(await at(step.target.origin?.path, (source) => annotated(source, step))),
        ...(await at(bench.kustomizations[0], (source) => patched(source, step))),
      ];
    case "sync-option":
      return at(step.application.path, (source) => withSyncOption(source, step));
    case "list":
      return at(step.kustomization, (source) => listing(source, step));
    case "declare-namespace":
      return at(step.beside.origin?.path, (source) => {
        const document: YAMLMap | undefined = source.declaring([step.beside.ref.kind], step.beside.ref.name)[0];
        const wave = step.wave ? ["  annotations:", `    ${SYNC_WAVE}: "${step.wave}"`] : [];
        return (
          document &&
          source.before(document, [
            "apiVersion: v1",
            "kind: Namespace",
            "metadata:",
            `  name: ${asScalar(step.name)}`,
            ...wave,
          ])
        );
      });
    default:
      return slips(step, open, bench);
  }
}

const MOST_WAYS = 3;

/**
 * The edits that could make a cure, on top of `start`: each step at its first place, then each at its second, and so
 * on.
 */
export async function waysToMake({ steps }: Cure, start: Texts, bench: Workbench): Promise<Texts[]> {
  const ways: Texts[] = [];
  for (let choice = 0; choice < MOST_WAYS; choice++) {
    const texts = new Map(start);
    const open: Open = async (path) => {
      const text = path === undefined ? undefined : (texts.get(path) ?? (await bench.files.text(path)));
      // Bytes that are not UTF-8 would not survive being written back.
      return text === undefined || text.includes("\uFFFD") ? undefined : new SourceFile(text);
    };
    for (const step of steps) {
      const places = uniqueBy(
        (await placesFor(step, open, bench)).filter(([, text]) => text !== undefined),
        keyOf,
      );
      const [path, text] = places[choice] ?? places.at(-1) ?? [];
      if (path === undefined || text === undefined) return uniqueBy(ways, (way) => keyOf([...way]));
      texts.set(path, text);
    }
    ways.push(texts);
  }
  return uniqueBy(ways, (way) => keyOf([...way]));
}
