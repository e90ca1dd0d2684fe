import { expect, it, onTestFinished } from "vitest";
import { localBackend } from "../../src/bot/backend/local.ts";
import { openTables } from "../../src/bot/jobs/context.ts";
import { remove, tempDir } from "./support/processes.ts";

const repository = (name: string) => ({
  forge: "gitlab",
  id: 7,
  name,
  cloneUrl: `https://git.example.com/${name}.git`,
  otherUrls: [],
});

/** As 0.2.0 left a repository that had been renamed. test/release has stores that the releases wrote themselves. */
async function renamedBeforeUpgrade() {
  const dir = tempDir();
  const backend = localBackend(dir, () => {});
  onTestFinished(() => backend.close().then(() => remove(dir)));
  const { store } = backend;
  for (const name of ["acme/old", "acme/new"]) {
    const acceptances = [{ version: 2, by: "writer", reason: name, commit: "a", blockers: [name] }];
    const state = { open: true, head: "a", target: "main", headSince: 0, tries: 0, settled: true, acceptances };
    const records = {
      "repository-v1/KEY": repository(name),
      "state-v2/KEY#1": { ...state, appliedCommands: [], comment: {}, statuses: [] },
    };
    for (const [key, value] of Object.entries(records))
      await store.set(key.replace("KEY", `gitlab/7/${name}`), JSON.stringify(value), 60);
    await store.setMember(`open-v1/gitlab/7/${name}`, "1", "1", 60);
  }
  await store.set("revert-v1/gitlab/7/acme/old#2/syncplan/revert-2", '{"commit":"b","number":3}', 60);
  return openTables(store);
}

it("joins what was stored under each of a repository's names, and under no other id", async () => {
  const { states, repositories, openPulls, reverts } = await renamedBeforeUpgrade();
  expect((await states.get("gitlab/7#1"))?.acceptances.map(({ reason }) => reason).sort()).toEqual([
    "acme/new",
    "acme/old",
  ]);
  const { cloneUrl, otherUrls } = await repositories.get("gitlab/7");
  expect([cloneUrl, ...otherUrls].sort()).toEqual(["acme/new", "acme/old"].map((name) => repository(name).cloneUrl));
  expect([await openPulls.list("gitlab/7"), await reverts.get("gitlab/7#2/syncplan/revert-2")]).toEqual([
    [1],
    { commit: "b", number: 3 },
  ]);
  expect([await states.get("gitlab/70#1"), await openPulls.list("gitlab/70")]).toEqual([undefined, []]);
});

it("lets no former record come back after a deletion", async () => {
  const { repositories, openPulls } = await renamedBeforeUpgrade();
  await openPulls.delete("gitlab/7", "1");
  await repositories.delete("gitlab/7");
  expect([await openPulls.list("gitlab/7"), await repositories.all()]).toEqual([[], []]);
});
