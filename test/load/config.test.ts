import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { configJsonSchema, parseConfig } from "../../src/load/open/config.ts";
import { loadChange, named, namesIn, surveyOf } from "../support/loading.ts";
import { application, chart, source } from "../support/manifests.ts";

const base = { "apps/web.yaml": application("web", source("web")), ...chart("web") };
const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

describe(".syncplan.yaml", () => {
  it.each([
    ["# Ours\nrots: []\n", 'f:2: unknown key "rots". Did you mean "roots"?'],
    ["roots:\n  - path: a\n    valuesFiles: b\n", 'f:3: unknown key "valuesFiles". Did you mean "valueFiles"?'],
    ["environments:\n  prod:\n    cluster: [a]\n", 'f:3: unknown key "cluster". Did you mean "clusters"?'],
    ["rules:\n  a:\n    severty: note\n", 'f:3: unknown key "severty". Did you mean "severity"?'],
    ["\nkubernetesVersion: 1.30\n", "f:2: kubernetesVersion: expected a version in quotes"],
    ["ignore: []\nignore: []\n", "f:2: Map keys must be unique"],
    ["roots: []\rrots: []\r", 'unknown key "rots"'],
    ["- a\n", "f:1: expected a map"],
  ])("says what is wrong with %j", (text, message) => expect(parseConfig(text, "f")).rejects.toThrow(message));

  it("takes an empty file, and a key with nothing under it, for the defaults", async () => {
    expect(await parseConfig("# Nothing yet\nroots:\n", "f")).toEqual(await parseConfig("", "f"));
  });

  it("has a published schema", async () => {
    await expect(`${JSON.stringify(configJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
      "../../schemas/config.schema.json",
    );
  });

  it("accepts the manual's examples", async () => {
    const examples = [...read("docs/configuration.md").matchAll(/```yaml\n(.*?)```/gs)];
    expect(examples.length).toBeGreaterThan(3);
    for (const [, text = ""] of examples) await parseConfig(text, "docs/configuration.md");
  });

  it("comes from the target branch, under the operator's policy", async () => {
    const policy = (config: object) => ({ kubernetesVersion: "1.31", ...config });
    const inputs = await loadChange(
      base,
      { ".syncplan.yaml": { ignore: ["apps"] }, "web/values.yaml": { tag: "v2" } },
      { policy },
    );
    expect(named(inputs, "web")).toMatchObject({
      selection: "affected",
      head: { assumed: false, cluster: { kubernetesVersion: "1.31" } },
    });
  });

  it("fails a change that would break it, and lets through one that mends it", async () => {
    const broken = { ".syncplan.yaml": "rots: []\n" };
    expect((await loadChange(base, broken)).problems).toMatchObject([
      { rule: "invalid-file", location: { path: ".syncplan.yaml", line: 1 } },
    ]);
    expect((await loadChange({ ...base, ...broken }, { ".syncplan.yaml": "roots: []\n" })).problems).toEqual([]);
    await expect(loadChange({ ...base, ...broken }, { "README.md": "Hello" })).rejects.toThrow("rots");
  });

  it("leaves out what it ignores", async () => {
    expect(
      await namesIn({
        ...base,
        "docs/a.yaml": application("example", source("x")),
        ".syncplan.yml": { ignore: ["docs/"] },
      }),
    ).toEqual(["web"]);
  });

  it("names environments: by itself first, then by label, destination and values file", async () => {
    const labelled = application("b", source("web"));
    const { applications } = await surveyOf({
      ...chart("web"),
      ".syncplan.yaml": { environments: { blue: { applications: ["a*"], kubernetesVersion: "1.30" } } },
      "apps.yaml": [
        application("a-prod", source("web")),
        { ...labelled, metadata: { name: "b", labels: { env: "green" } } },
        application("c", source("web"), { destination: { name: "eu-west", namespace: "c" } }),
        application("d", source("web", { helm: { valueFiles: ["values-canary.yaml"] } })),
        application("e-staging", source("web")),
      ],
    });
    expect(applications.map(({ environment }) => environment)).toEqual([
      "blue",
      "green",
      "eu-west",
      "canary",
      "staging",
    ]);
    expect(applications[0]?.head?.cluster.kubernetesVersion).toBe("1.30");
  });
});

describe("the operator's variables", () => {
  it("names one that is wrong", () => {
    expect(() => readRuntimeSettings({ SYNCPLAN_RENDER_SECONDS: "soon" })).toThrow(/^SYNCPLAN_RENDER_SECONDS: /);
    expect(() => readRuntimeSettings({ SYNCPLAN_LOCAL_REPOSITORIES: "folder" })).toThrow(/LEFT=RIGHT/);
  });

  it("are all in the manual", () => {
    const manual = readdirSync(new URL("../../docs", import.meta.url))
      .filter((name) => name.endsWith(".md"))
      .map((name) => read(`docs/${name}`))
      .join();
    expect(
      read("src/io/settings/settings.ts")
        .match(/SYNCPLAN_\w+/g)
        ?.filter((name) => !manual.includes(name)),
    ).toEqual([]);
  });
});
