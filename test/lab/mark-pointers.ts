// Usage: npx tsx test/lab/mark-pointers.ts KUBERNETES/staging/src/k8s.io
// Run it after snapshot-api.ts. Go keeps "", 0 and false only in a pointer, and OpenAPI does not say which fields are one.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

const [, , source] = process.argv;
const data = join(import.meta.dirname, "../../data/kubernetes");

/** The JSON names of a struct's pointers, those of the structs that it embeds included. */
function pointersOf(folder, struct) {
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => /types.*\.go$/.test(file)) : [];
  const text = files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
  const [, body = ""] = new RegExp(`^type ${struct} struct \\{\\n(.*?)^\\}`, "ms").exec(text) ?? [];
  return [
    ...[...body.matchAll(/^\t\w+\s+\*\S+\s+`.*?json:"(\w+)/gm)].map(([, name]) => name),
    ...[...body.matchAll(/^\t(\w+)\s+`json:",inline"/gm)].flatMap(([, embedded]) => pointersOf(folder, embedded)),
  ];
}

for (const file of readdirSync(data)) {
  const api = JSON.parse(gunzipSync(readFileSync(join(data, file))).toString());
  for (const [name, { properties = {} }] of Object.entries(api.definitions)) {
    const path = name.replace(/^io\.k8s\./, "").split(".");
    for (const field of pointersOf(dirname(join(source, ...path)), path.at(-1))) {
      if (properties[field]?.type && !["object", "array"].includes(properties[field].type))
        properties[field].pointer = true;
    }
  }
  writeFileSync(join(data, file), gzipSync(JSON.stringify(api)));
}
