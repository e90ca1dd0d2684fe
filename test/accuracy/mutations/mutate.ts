// Edits a manifest by the API server's own schema. It knows nothing of what syncplan checks.
import { at, isObject } from "../../../src/model/json.ts";
import { formatPath, withValue } from "../../../src/model/path.ts";

const VALUES = {
  string: [
    "",
    "web",
    "Web",
    "a b",
    "1",
    "true",
    "/data",
    "../up",
    "10.0.0.1",
    "10.0.0.0/8",
    "example.com",
    "x".repeat(64),
    "0 3 * * *",
  ],
  integer: [-1, 0, 1, 2, 3, 5, 80, 420, 755, 8080, 30080, 70000, "2"],
  boolean: [true, false, true, false, "true"],
  quantity: ["10m", "1", "4", "64Mi", "8Gi", "1GB", 2],
  "int-or-string": [0, 1, 8080, "1", "25%", "150%", "http", "Web"],
};

/** The lab cannot judge hundreds of pods, or a wait of minutes: it takes either for a hang. */
const SLOWS_THE_LAB = ["replicas", "minReplicas", "parallelism", "completions", "minReadySeconds"];
const MOST_FOR_THE_LAB = 5;

const resolve = (api, schema) => (schema?.ref ? api.definitions[schema.ref] : schema) ?? {};

function valueFor(api, declared, roll, depth = 0) {
  const schema = resolve(api, declared);
  if (schema.enum) return roll.chance(0.8) ? roll.pick(schema.enum) : String(roll.pick(schema.enum)).toLowerCase();
  if (schema.items) return [valueFor(api, schema.items, roll, depth + 1)];
  if (schema.values)
    return { [roll.pick(["team", "cpu", "memory", "a/b/c"])]: valueFor(api, schema.values, roll, depth + 1) };
  if (!schema.properties) return roll.pick(VALUES[schema.type] ?? VALUES.string);
  const names = depth > 3 ? [] : [...(schema.required ?? []), roll.pick(Object.keys(schema.properties))];
  return Object.fromEntries(names.map((name) => [name, valueFor(api, schema.properties[name], roll, depth + 1)]));
}

/** Every field that the object has, and every field that its schema would allow beside those. */
function* fieldsOf(api, value, declared, path) {
  const schema = resolve(api, declared);
  if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* fieldsOf(api, item, schema.items, [...path, index]);
  if (!isObject(value)) return;
  const fields = schema.properties ?? Object.fromEntries(Object.keys(value).map((key) => [key, schema.values]));
  for (const [key, field] of Object.entries(fields)) {
    const isIdentity =
      ["apiVersion", "kind", "status"].includes(path[0] ?? key) ||
      (path.at(-1) === "metadata" && !["labels", "annotations"].includes(key));
    if (isIdentity) continue;
    if (key !== "metadata") yield { path: [...path, key], field };
    yield* fieldsOf(api, value[key], field, [...path, key]);
  }
}

export function mutate(api, manifest, roll) {
  const { definition } = api.resources.find(
    ({ group, version, kind }) =>
      kind === manifest.kind && [group, version].filter(Boolean).join("/") === manifest.apiVersion,
  );
  const all = [...fieldsOf(api, manifest, { ref: definition }, [])];
  const present = all.filter(({ path }) => at(manifest, ...path) != null);
  const edits = present.length > 0 && roll.chance(0.55);
  const { path, field } = roll.pick(edits ? present : all);
  const picked = edits && roll.chance(0.2) ? undefined : valueFor(api, field, roll);
  const value = SLOWS_THE_LAB.includes(path.at(-1)) && picked > MOST_FOR_THE_LAB ? MOST_FOR_THE_LAB : picked;
  return {
    manifest: withValue(manifest, path, value),
    about: `${manifest.kind} ${formatPath(path)} = ${JSON.stringify(value)}`,
  };
}
