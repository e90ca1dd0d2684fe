// Usage: npx tsx test/lab/derive-api.ts CLONE_OF_KUBERNETES_API OLD_MINOR:REVISION NEW_MINOR:REVISION
// For a release whose API server cannot be had. Takes data/kubernetes/OLD_MINOR, and adds the kinds and fields by which
// the Go types of the stable API versions differ between the two revisions. snapshot-api.ts replaces the result.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

const [, , clone, ...versions] = process.argv;
const [[oldMinor, oldRevision], [newMinor, newRevision]] = versions.map((version) => version.split(":"));
const dataFile = (minor) => join(import.meta.dirname, `../../data/kubernetes/${minor}.json.gz`);
const git = (...args) => execFileSync("git", ["-C", clone, ...args], { encoding: "utf8", maxBuffer: 2 ** 28 });

const META = "io.k8s.apimachinery.pkg.apis.meta.v1";
const SCALARS = {
  string: { type: "string" },
  bool: { type: "boolean" },
  int32: { type: "integer", format: "int32" },
  int64: { type: "integer", format: "int64" },
  "[]byte": { type: "string", format: "byte" },
  "intstr.IntOrString": { type: "int-or-string" },
  "resource.Quantity": { type: "quantity" },
  "runtime.RawExtension": { ref: "io.k8s.apimachinery.pkg.runtime.RawExtension" },
  "metav1.Duration": { type: "string" },
  "metav1.ConditionStatus": { type: "string" },
  "types.UID": { type: "string" },
  "types.NodeName": { type: "string" },
};

/** Each type of each stable version, by its name in OpenAPI, with the comments above it. */
function typesAt(revision) {
  const types = new Map();
  const files = git("ls-tree", "-r", "--name-only", revision).match(/^\w+\/v\d+\/types\w*\.go$/gm) ?? [];
  for (const file of files.filter((path) => !/_(test|generated)\.go$/.test(path))) {
    const [folder, version] = file.split("/");
    const text = git("show", `${revision}:${file}`);
    const imports = Object.fromEntries(
      [...text.matchAll(/^\t(?:(\w+) )?"k8s\.io\/api\/(\w+)\/(\w+)"/gm)].map(([, alias, group, name]) => [
        alias ?? name,
        `io.k8s.api.${group}.${name}`,
      ]),
    );
    const declarations = text.matchAll(/((?:^(?:\/\/.*)?\n)*)^type (\w+) (?:= )?(?:struct \{\n([\s\S]*?)^\}|(\S+))/gm);
    for (const [, comments, name, body, alias] of declarations) {
      const values = [...text.matchAll(new RegExp(`^(?:\\t|const )\\w+ +${name} += "(.*?)"`, "gm"))].map(
        (match) => match[1],
      );
      const scope = `io.k8s.api.${folder}.${version}`;
      types.set(`${scope}.${name}`, { scope, imports, folder, version, name, comments, body, alias, values });
    }
  }
  return types;
}

function schemaOfType(written, owner, types) {
  if (SCALARS[written]) return { ...SCALARS[written] };
  if (written.startsWith("*")) return schemaOfType(written.slice(1), owner, types);
  if (written.startsWith("[]")) return { type: "array", items: schemaOfType(written.slice(2), owner, types) };
  if (written.startsWith("map["))
    return { type: "object", values: schemaOfType(written.replace(/^map\[.*?\]/, ""), owner, types) };
  const [name, alias] = written.split(".").reverse();
  if (alias === "metav1") return { ref: `${META}.${name}` };
  const ref = `${alias ? owner.imports[alias] : owner.scope}.${name}`;
  const type = types.get(ref);
  if (!type?.alias) return type ? { ref } : {};
  const isEnum = /^\/\/ \+enum$/m.test(type.comments) && type.values.length > 0;
  return { ...schemaOfType(type.alias, type, types), ...(isEnum && { enum: [...new Set(type.values)].sort() }) };
}

function definitionOf(type, types) {
  const definition = { type: "object", properties: {}, required: [] };
  const fields = (type.body ?? "").matchAll(/((?:^\t\/\/.*\n)*)^\t(?:\w+ +)?(\S+) +`(.*?json:"(\w*)([^"]*)".*)`/gm);
  for (const [, comments, written, tags, name, options] of fields) {
    const marks = (mark) =>
      [...comments.matchAll(new RegExp(`// \\+${mark}(?:=(.*))?$`, "gm"))].map((match) => match[1]);
    const schema = schemaOfType(written, type, types);
    if (!name) {
      const inner = types.has(schema.ref) ? definitionOf(types.get(schema.ref), types) : {};
      const typeMeta = written === "metav1.TypeMeta" ? { apiVersion: SCALARS.string, kind: SCALARS.string } : {};
      Object.assign(definition.properties, typeMeta, inner.properties);
      definition.required.push(...(inner.required ?? []));
      continue;
    }
    const strategy = /patchStrategy:"(.*?)"/.exec(tags)?.[1] ?? "";
    if (strategy.includes("merge")) schema.mergeKey = /patchMergeKey:"(.*?)"/.exec(tags)?.[1] ?? "";
    if (strategy.includes("retainKeys")) schema.retainKeys = true;
    if (["map", "set"].includes(marks("listType")[0])) schema.listKeys = marks("listMapKey");
    if (marks("mapType")[0] === "atomic") schema.atomic = true;
    if (written.startsWith("*") && schema.type && !["object", "array"].includes(schema.type)) schema.pointer = true;
    definition.properties[name] = schema;
    const isOptional = marks("optional").length > 0 || (options.includes("omitempty") && !marks("required").length);
    if (!isOptional) definition.required.push(name);
  }
  return { ...definition, ...(/\+structType=atomic/.test(type.comments) && { atomic: true }) };
}

function groupOf({ folder, version }) {
  return /GroupName = "(.*)"/.exec(git("show", `${newRevision}:${folder}/${version}/register.go`))?.[1];
}

const api = JSON.parse(gunzipSync(readFileSync(dataFile(oldMinor))).toString());
const [before, after] = [oldRevision, newRevision].map(typesAt);

for (const [definition, type] of after) {
  if (before.has(definition) || !/^\/\/ \+genclient$/m.test(type.comments)) continue;
  const namespaced = !type.comments.includes("+genclient:nonNamespaced");
  api.resources.push({ group: groupOf(type), version: type.version, kind: type.name, namespaced, definition });
  console.log(`${newMinor} adds ${definition}`);
}

const names = new Set([...Object.keys(api.definitions), ...api.resources.map(({ definition }) => definition)]);
for (const name of names) {
  if (!after.has(name)) continue;
  const now = definitionOf(after.get(name), after);
  const old = before.has(name) && api.definitions[name] ? definitionOf(before.get(name), before) : undefined;
  const kept = old ? api.definitions[name] : now;
  for (const [field, schema] of Object.entries(now.properties)) {
    const earlier = old?.properties[field];
    if (!earlier) kept.properties = { ...kept.properties, [field]: schema };
    for (const [from, to] of [
      [schema, kept.properties[field]],
      [schema.items, kept.properties[field]?.items],
    ])
      if (to?.enum && from?.enum) to.enum = [...new Set([...to.enum, ...from.enum])].sort();
    for (const [, ref] of JSON.stringify(schema).matchAll(/"ref":"(.*?)"/g)) names.add(ref);
  }
  for (const field of Object.keys(old?.properties ?? {})) if (!now.properties[field]) delete kept.properties[field];
  // A field that was optional stays so: only a server can show that it is now refused.
  const isRelaxed = (field) => old?.required.includes(field) && !now.required.includes(field);
  const required = (kept.required ?? []).filter((field) => kept.properties[field] && !isRelaxed(field));
  api.definitions[name] = { ...kept, required: required.length ? required : undefined };
}

writeFileSync(dataFile(newMinor), gzipSync(JSON.stringify({ ...api, version: newMinor, derived: true })));
