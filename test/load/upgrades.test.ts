import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { helm, LOOPBACK, loadChange, named } from "../support/loading.ts";
import { application, chart, source } from "../support/manifests.ts";
import { tempFolder } from "../support/repository.ts";
import { serveFiles } from "../support/servers.ts";

const OLD = { tag: "one", replicas: 1, port: 80, size: "s", password: "hunter2-old", same: 1 };
const NEW = { tag: "two", replicas: 2, port: 81, size: "m", password: "hunter2-new", same: 1, fresh: true };
const UPGRADING = [
  "## From 2.x to 3.x\nNot yet.",
  "## From 1.x to 2.x\nRead [the guide](https://example.com).\n```sh\n# 1.5.0\n```",
  "## To 1.0.0\nLong ago.",
].join("\n");

async function served() {
  const annotations = { "artifacthub.io/changes": "- kind: added\n  description: Backups\n- Faster starts" };
  const folder = tempFolder({
    ...chart("old/db", OLD, { version: "1.0.0", appVersion: "v0.9.1" }),
    ...chart("new/db", NEW, { version: "2.1.0", appVersion: "v0.9.2", annotations }),
    "new/db/UPGRADING.md": UPGRADING,
  });
  await helm(folder, "package", "old/db", "new/db");
  await helm(folder, "repo", "index", ".");
  const names = ["index.yaml", "db-1.0.0.tgz", "db-2.1.0.tgz"];
  return (await serveFiles(Object.fromEntries(names.map((name) => [`/${name}`, readFileSync(join(folder, name))]))))
    .url;
}

async function upgradesOf(filesAt) {
  return named(await loadChange(filesAt("1.0.0"), filesAt("2.1.0"), { env: LOOPBACK }), "web").chartUpgrades;
}

describe("a bumped chart", () => {
  it("gives its versions, its notes on those in between, and the defaults that nothing overrides", async () => {
    const repoURL = await served();
    const helm = { valuesObject: { replicas: 5 }, parameters: [{ name: "port", value: "8080" }] };
    const upgrades = await upgradesOf((targetRevision) => ({
      "app.yaml": application("web", { repoURL, chart: "db", targetRevision, helm }),
    }));
    expect(upgrades).toMatchObject([
      {
        name: "db",
        version: { from: "1.0.0", to: "2.1.0", major: true },
        appVersion: { from: "v0.9.1", to: "v0.9.2", major: false },
        notes: [
          { file: "UPGRADING.md", title: "From 1.x to 2.x", text: "Read the guide." },
          { text: "Backups" },
          { text: "Faster starts" },
        ],
      },
    ]);
    expect(upgrades[0].defaults).toEqual([
      { key: "tag", from: '"one"', to: '"two"' },
      { key: "size", from: '"s"', to: '"m"' },
      { key: "password" },
    ]);
  });

  it("counts a wrapper chart's values as overrides, under the dependency's alias", async () => {
    const repository = await served();
    const upgrades = await upgradesOf((version) => ({
      ...chart("web", {}, { dependencies: [{ name: "db", alias: "main", version, repository }] }),
      "web/values.yaml": { main: { tag: "own", replicas: 3, password: "own" } },
      "app.yaml": application("web", source("web")),
    }));
    expect(upgrades[0].defaults.map(({ key }) => key)).toEqual(["main.port", "main.size"]);
  });
});
