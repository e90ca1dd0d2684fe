import { join } from "node:path";
import { expect, it } from "vitest";
import { claim } from "../accuracy/random/manifests.ts";
import { application, chart, source } from "../support/manifests.ts";
import { Repository, tempFolder } from "../support/repository.ts";
import { syncplan } from "./run.ts";

const automated = { syncPolicy: { automated: { prune: true } } };

/** Oldest first: a release by merge commit, a deleted claim, and two edits to a source that needs an unknown plugin. */
function history() {
  const repository = new Repository({
    "apps.yaml": [
      application("web", source("web"), automated),
      application("legacy", source("legacy", { plugin: { name: "unknown" } })),
    ],
    ...chart("web"),
    "web/templates/data.yaml": claim("data"),
    "legacy/a.txt": "0",
  });
  repository.branch("release", { "web/values.yaml": { tag: "v2" } });
  repository.git("merge", "--no-ff", "--message=Release v2", "release");
  const deletion = repository.commit({ "web/templates/data.yaml": null });
  for (const text of ["1", "2"]) repository.commit({ "legacy/a.txt": text });
  return { repository, deletion };
}

it("says what would have blocked, what was not checked, and what would close the gaps", async () => {
  const { repository, deletion } = history();
  const { stdout, stderr, code } = await syncplan(repository, "replay");
  expect(stdout).toMatch(/^3 of the last 4 changes would have been blocked: 1 passed, 1 failed, 2 were not checked/);
  expect(stdout).toMatch(new RegExp(`Errors\n  ${deletion.slice(0, 7)} .*\n    data-loss in web: `));
  expect(stdout).toMatch(/Not checked\n.*\n {4}legacy: .*unknown/);
  expect(stdout).toMatch(/1\. .*SYNCPLAN_PLUGINS.*\n +Closes 2 gaps, and completes 2 changes/);
  expect(stderr).toMatch(/^\[4\/4\] \w+ pass +Release v2$/m);
  expect(code).toBe(0);
});

it("tries a configuration on the last changes", async () => {
  const folder = tempFolder({ "good.yaml": { gate: { blockIncomplete: false } }, "bad.yaml": { gat: {} } });
  const { repository } = history();
  const { stdout } = await syncplan(repository, `replay --last 1 --format json --config ${join(folder, "good.yaml")}`);
  expect(JSON.parse(stdout).changes).toMatchObject([{ verdict: "incomplete", blocks: false }]);
  expect(await syncplan(repository, `replay --config ${join(folder, "bad.yaml")}`)).toMatchObject({
    code: 2,
    stdout: "",
  });
});

it("goes on past a commit that cannot be planned", async () => {
  const repository = new Repository({ ".syncplan.yaml": "rots: []" });
  repository.commit({ "README.md": "One" });
  repository.commit({ ".syncplan.yaml": null });
  repository.commit({ "README.md": "Two" });
  const { changes } = JSON.parse((await syncplan(repository, "replay --format json")).stdout);
  expect([changes[0].verdict, changes[2].verdict]).toEqual(["pass", "none"]);
});

it.each([
  ["replay --last 0", "whole number"],
  ["replay --branch nope", 'unknown ref "nope"'],
  ["replay", "has no history here"],
])("refuses %s", async (args, words) => {
  expect(await syncplan(new Repository({}), args)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
});
