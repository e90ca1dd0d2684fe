import { describe, expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import { newViolations } from "../../src/predict/cluster/validation/catalogued.ts";
import * as m from "../accuracy/random/manifests.ts";
import { custom, web } from "../predict/objects.ts";
import { LOOPBACK } from "../support/loading.ts";
import { raised, requestFor } from "../support/planning.ts";
import { tempFolder } from "../support/repository.ts";
import { serveFiles } from "../support/servers.ts";

const part = {
  type: "object",
  required: ["name", "weight"],
  properties: { name: { type: "string", pattern: "^[a-z]+$" }, weight: { type: "integer", default: 1, maximum: 9 } },
};
const properties = {
  shape: { type: "string", enum: ["round", "flat"] },
  parts: { type: "array", items: part },
  timeout: { type: "string" },
};
const SCHEMA = {
  type: "object",
  required: ["spec", "status"],
  properties: { spec: { type: "object", additionalProperties: false, properties } },
};
const FILE = "example.com/widget_v1.json";
const widget = (spec) => custom("example.com/v1", "Widget", "one", spec);

describe("against a catalogue's schema", () => {
  const faults = (spec, old?) =>
    newViolations(widget(spec), old && widget(old), SCHEMA).map(
      ({ path, detail, suggestion }) => `${path.join(".")} ${suggestion ?? detail}`,
    );

  test.for([
    [{ parts: {} }, "spec.parts must be a list, not a map"],
    [{ shape: "Round" }, "spec.shape must be one of `round` and `flat`"],
    [{ parts: [{ weight: 1 }] }, "spec.parts.0.name is missing"],
    [{ parts: [{ name: "a", weight: 10 }] }, "spec.parts.0.weight must be at most 9"],
    [{ parts: [{ name: "A" }] }, "spec.parts.0.name must match `^[a-z]+$`"],
    [{ timeOut: "1s" }, "spec.timeOut timeout"],
    [{ parts: [{ Name: "a" }] }, "spec.parts.0.Name name"],
  ])("%j is wrong", ([spec, fault]) => expect(faults(spec)).toEqual([fault]));

  test("a field of another release, and what was there before, are not", () => {
    expect(faults({ retries: 3, timeout: "1s", timeouts: {} })).toEqual([]);
    expect(faults({ shape: "oval", parts: [{ name: "a" }, {}] }, { shape: "oval", parts: [{}] })).toEqual([]);
    expect(faults({ shape: "ovl" }, { shape: "oval" })).toHaveLength(1);
  });
});

describe("the catalogue", () => {
  const adding = (schemas, env = {}, base = {}, added = widget({ shape: "oval" })) =>
    plan(
      requestFor(
        { "web/web.yaml": web, ...base },
        { "web/added.yaml": added },
        { SYNCPLAN_API_SERVER: "off", SYNCPLAN_SCHEMAS: schemas, ...env },
      ),
    );
  const WARNS = ["warning schema-mismatch"];

  test("is the first folder that has the kind, with or without a template or a byte order mark", async () => {
    const folder = tempFolder({ [FILE]: `\uFEFF${JSON.stringify(SCHEMA, null, 2).replaceAll("\n", "\r\n")}` });
    expect(raised(await adding(`${tempFolder()},${folder}`))).toEqual(WARNS);
    expect(raised(await adding(`${folder}/{{ .Group }}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json`))).toEqual(
      WARNS,
    );
  });

  test("gives way to a CRD in Git", async () => {
    const folder = tempFolder({ [FILE]: JSON.stringify(SCHEMA) });
    expect(raised(await adding(folder, {}, { "web/crd.yaml": m.widgetDefinition("example.com") }))).toEqual([]);
  });

  test("is downloaded by kind, once, and not at all for a built-in kind", async () => {
    const { url, requests } = await serveFiles({ [`/crds/${FILE}`]: JSON.stringify(SCHEMA) });
    const env = { ...LOOPBACK, SYNCPLAN_CACHE_DIR: tempFolder() };
    await adding(`${url}/crds`, env, {}, m.configMap("settings"));
    expect(requests).toEqual([]);
    for (const _ of [1, 2]) expect(raised(await adding(`${url}/none ${url}/crds`, env))).toEqual(WARNS);
    expect(requests).toHaveLength(2);
  });

  test("names a file that is no JSON, and a folder that is not there", async () => {
    const result = await adding(tempFolder({ [FILE]: "{" }));
    expect(result.assumptions.join()).toMatch(/not valid JSON.*widget_v1.json/);
    expect(result.risk.reasons).toContain("a custom resource has no schema to check it against");
    await expect(adding(`${tempFolder()}/gone`)).rejects.toThrow(/^SYNCPLAN_SCHEMAS: .*gone is not a folder/);
  });
});
