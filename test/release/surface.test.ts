import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, it } from "vitest";
import { cleanEnv, cli } from "../bot/support/processes.ts";
import { application, chart, source } from "../support/manifests.ts";
import { Repository, tempFolder } from "../support/repository.ts";
import { surfaceOf } from "./surface.ts";

describe.each(["0.1.0", "0.2.0"])("release %s keeps its", (release) => {
  const released = JSON.parse(readFileSync(join(import.meta.dirname, release, "surface.json"), "utf8"));
  let today: Record<string, string[]>;

  beforeAll(async () => {
    today = await surfaceOf(join(import.meta.dirname, "../.."));
  });

  it.each(Object.keys(released))("%s", (kind) => {
    expect(released[kind].length).toBeGreaterThan(0);
    expect(released[kind].filter((item: string) => !today[kind].includes(item))).toEqual([]);
  });
});

describe("release 0.1.0 keeps its exit codes", () => {
  const BROKEN = { "web/templates/broken.yaml": "{{ if }}" };
  const UNKNOWN_PLUGIN = { "app.yaml": application("web", source("web", { plugin: { name: "unknown" } })) };

  function syncplan(args: string, change = {}) {
    const repository = new Repository({ "app.yaml": application("web", source("web")), ...chart("web") });
    repository.branch("change", change);
    const env = cleanEnv({ SYNCPLAN_CACHE_DIR: tempFolder(), SYNCPLAN_OFFLINE: "true" });
    return execa(process.execPath, [cli, ...args.split(" ")], {
      cwd: repository.path,
      env,
      extendEnv: false,
      reject: false,
    });
  }

  it.each([
    ["plan --head change", 0, { "web/values.yaml": { tag: "v2" } }],
    ["plan --head change", 0, { "web/values.yaml": { tag: "v1", misspelt: true } }],
    ["plan --head change", 1, BROKEN],
    ["plan --head change", 2, UNKNOWN_PLUGIN],
    ["plan --head missing", 2, {}],
    ["render --ref change", 1, BROKEN],
    ["render --ref change", 2, UNKNOWN_PLUGIN],
    ["doctor", 0, {}],
    ["doctor --config missing.yaml", 1, {}],
    ["explain data-loss", 0, {}],
    ["explain no-such-rule", 2, {}],
    ["--no-such-flag", 2, {}],
    ["serve", 2, {}],
    ["ci", 2, {}],
  ])("%s: %i (%#)", async (args, code, change) => expect((await syncplan(args, change)).exitCode).toBe(code));

  it("and the JSON of `render`", async () => {
    const { stdout, exitCode } = await syncplan("render --format json");
    expect(exitCode).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      applications: [{ name: "web", instance: "default", checked: "fully", manifests: [{ kind: "ConfigMap" }] }],
    });
  });
});
