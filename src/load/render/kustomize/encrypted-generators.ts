import { Refused } from "../../../io/errors.ts";
import type { Snapshot } from "../../../io/git/snapshot.ts";
import { normalize } from "../../../model/argocd/parameters.ts";
import type { Json, JsonObject } from "../../../model/json.ts";
import { at, isObject, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { decodeText } from "../../../model/kube/yaml.ts";
import { envEntries } from "../../../util/env-file.ts";
import { joinPath, nameOf } from "../../../util/paths.ts";
import { PLACEHOLDER, placeholderFor, withPlaceholders } from "../core/sops.ts";

const BEHAVIOR = "kustomize.config.k8s.io/behavior";
const NEEDS_HASH = "kustomize.config.k8s.io/needs-hash";
const ON_GENERATOR = /^config\.(kubernetes|k8s)\.io\//;

type Reader = (path: string) => Promise<Buffer>;

/** KSOPS and SopsSecretGenerator decrypt SOPS files into objects. */
export function isEncryptedGenerator(document: Json): boolean {
  return /^(ksops|sopssecretgenerator)$/i.test(stringAt(document, "kind") ?? "");
}

/** An env, JSON or YAML file's keys. SOPS encrypts only their values. */
function entriesOf(content: Buffer, path: string): [string, Json | undefined][] {
  if (/\.(ya?ml|json)$/.test(path)) return Object.entries(objectAt(withPlaceholders(content)[0]));
  return envEntries(decodeText(content)).flatMap(([key, value]) =>
    key.startsWith("sops_") ? [] : [[key, placeholderFor(value)]],
  );
}

/** From an entry of KSOPS' `secretFrom`, or from a SopsSecretGenerator. */
async function secretFrom(spec: Json, read: Reader): Promise<JsonObject> {
  const whole = [...listAt(spec, "files"), ...listAt(spec, "binaryFiles")].map(async (entry) => {
    const [, key, path = ""] = /^(?:([^=]*)=)?(.*)$/s.exec(String(entry)) ?? [];
    return [[key ?? nameOf(path), placeholderFor((await read(path)).toString("latin1"))]];
  });
  const byKey = listAt(spec, "envs").map(async (path) => entriesOf(await read(String(path)), String(path)));
  const stringData = Object.fromEntries((await Promise.all([...whole, ...byKey])).flat());
  return { apiVersion: "v1", kind: "Secret", metadata: objectAt(spec, "metadata"), type: at(spec, "type"), stringData };
}

/** Where even the kind and the name are encrypted, a Secret named after the file stands in. */
function withKnownIdentity(document: Json, path: string, index: number): Json {
  if (!PLACEHOLDER.test(`${stringAt(document, "kind")} ${stringAt(document, "metadata", "name")}`)) return document;
  const name = `encrypted-${normalize(path).slice(-200)}-${index}`;
  const stringData = { ...objectAt(document, "data"), ...objectAt(document, "stringData") };
  const texts = Object.entries(stringData).map(([key, value]) => [key, String(value)]);
  return { apiVersion: "v1", kind: "Secret", metadata: { name }, stringData: Object.fromEntries(texts) };
}

async function objectsOf(generator: Json, read: Reader): Promise<Json[]> {
  if (stringAt(generator, "kind")?.toLowerCase() !== "ksops") {
    const own = Object.entries(objectAt(generator, "metadata", "annotations")).filter(
      ([key]) => !ON_GENERATOR.test(key),
    );
    const marks = {
      [BEHAVIOR]: at(generator, "behavior"),
      [NEEDS_HASH]: String(!at(generator, "disableNameSuffixHash")),
    };
    const metadata = { ...objectAt(generator, "metadata"), annotations: { ...Object.fromEntries(own), ...marks } };
    return [await secretFrom({ ...objectAt(generator), metadata }, read)];
  }
  const fromFiles = listAt(generator, "files").map(async (path) =>
    withPlaceholders(await read(String(path))).map((document, index) =>
      withKnownIdentity(document, String(path), index),
    ),
  );
  const secrets = listAt(generator, "secretFrom").map((spec) => secretFrom(spec, read));
  return [...(await Promise.all(fromFiles)).flat(), ...(await Promise.all(secrets))];
}

/** Kustomize merges, replaces and hashes only what a generator gives, so such an object becomes a built-in generator's. */
function asBuiltInGenerator(object: Json): JsonObject | undefined {
  const { [BEHAVIOR]: behavior, [NEEDS_HASH]: needsHash, ...annotations } = objectAt(object, "metadata", "annotations");
  if (!/^(Secret|ConfigMap)$/.test(stringAt(object, "kind") ?? "") || !(behavior || needsHash)) return undefined;
  const { name, namespace, labels } = objectAt(object, "metadata");
  const data = { ...objectAt(object, "data"), ...objectAt(object, "stringData") };
  return {
    name,
    namespace,
    behavior,
    type: at(object, "type"),
    literals: Object.entries(data).map(([key, value]) => `${key}=${value}`),
    options: { labels, annotations, disableNameSuffixHash: String(needsHash) !== "true" },
  };
}

/**
 * Adds to a kustomization what its encrypted generators would give, with placeholders for the values. Returns the
 * objects that it must list as resources. Throws `Refused`.
 */
export async function addGenerated(
  kustomization: JsonObject,
  generators: Json[],
  { file, folder }: { file: string; folder: string },
  files: Snapshot,
): Promise<Json[]> {
  const read: Reader = async (written) => {
    const content = await files.read(joinPath(folder, written));
    if (content) return content;
    throw new Refused(`ksops: open ${joinPath(folder, written)}: no such file or directory`, { path: file });
  };
  const objects = (await Promise.all(generators.map((generator) => objectsOf(generator, read)))).flat();
  return objects.filter(isObject).filter((object) => {
    const entry = asBuiltInGenerator(object);
    const field = object.kind === "Secret" ? "secretGenerator" : "configMapGenerator";
    if (entry) kustomization[field] = [...listAt(kustomization, field), entry];
    return !entry;
  });
}
