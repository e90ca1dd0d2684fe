import { describe, expect, test } from "vitest";
import { withSafeMessages } from "../../src/follow/messages.ts";
import { survivalIn } from "../../src/follow/survival.ts";
import { nextProgress } from "../../src/follow/timeline.ts";
import { whyStuck } from "../../src/model/argocd/stuck.ts";

describe("what a later commit has made of a merge", () => {
  const file = (...lines) => `${lines.join("\n")}\n`;
  test.for([
    ["an edit of the next line", ["a: 1", "b: 1"], ["a: 2", "b: 1"], ["a: 2", "b: 2"], "holds"],
    ["a new line above", ["a: 1"], ["a: 2"], ["z: 1", "a: 2"], "holds"],
    ["the old value", ["a: 1", "b: 1"], ["a: 2", "b: 1"], ["a: 1", "b: 1"], "reverted"],
    ["a third value", ["a: 1"], ["a: 2"], ["a: 3"], "superseded"],
    ["the removal of what it added", ["a: 1"], ["a: 1", "b: 1"], ["a: 1"], "reverted"],
    ["an edit of what it added", ["a: 1"], ["a: 1", "b: 1"], ["a: 1", "b: 2"], "superseded"],
    ["the return of what it removed", ["a: 1", "b: 1"], ["a: 1"], ["a: 1", "b: 1"], "reverted"],
    ["another line where it removed one", ["a: 1", "b: 1"], ["a: 1"], ["a: 1", "c: 1"], "holds"],
  ])("with %s", ([, before, merged, later, fate]) => {
    expect(survivalIn(file(...before), file(...merged), file(...later))).toEqual([fate]);
  });
});

describe("the result of a series of looks", () => {
  const look = (state, more = {}, pods = { restarts: 0 }) => ({
    progress: { state, final: false, synced: "a", ...more },
    pods,
  });
  const after = (...looks) =>
    looks.reduce(
      (earlier, each, minute) =>
        nextProgress(earlier, each, { now: minute * 60_000, mergedAt: 0, stuckMs: 900_000, watchMs: 180_000 }),
      { state: "unknown", final: false },
    );
  const healthy = look("healthy");
  const restarted = (restarts) => look("healthy", {}, { restarts, mostRestarted: { message: "restarted" } });

  test.for([
    ["is watched after it is healthy", [healthy, healthy], { state: "healthy", final: false }],
    ["ends with the watch", [healthy, healthy, look("syncing"), healthy], { state: "healthy", final: true }],
    ["overlooks restarts at start-up", [restarted(2), restarted(2)], { state: "healthy" }],
    [
      "reports a later restart, for good",
      [restarted(2), restarted(3), restarted(3)],
      { state: "crashing", final: false },
    ],
    [
      "leaves a later sync's trouble to that",
      [healthy, look("failed", { synced: "b" })],
      { state: "healthy", final: true },
    ],
    ["shows a recovery", [look("failed"), look("syncing"), healthy], { state: "healthy", recoveredFrom: "failed" }],
    ["keeps a failure while Argo CD is out of reach", [look("failed"), look("unknown")], { state: "failed" }],
    [
      "keeps a failure that was reverted",
      [look("failed"), look("reverted")],
      { state: "failed", replaced: "reverted", final: true },
    ],
    [
      "gives no credit for a state without the change",
      [look("syncing"), look("superseded")],
      { state: "superseded", final: true },
    ],
  ])("%s", ([, looks, result]) => expect(after(...looks)).toMatchObject(result));
});

test("a sync is stuck only on a pod that it waits for, or after a long time", () => {
  const ref = (kind, name) => ({ group: "", kind, namespace: "web", name });
  const nodes = (reason) => [
    { ref: ref("Job", "migrate") },
    { ref: ref("Pod", "migrate-1"), owner: ref("Job", "migrate"), reason },
  ];
  const isStuck = (job, reason, seconds) =>
    whyStuck(`waiting for completion of hook batch/Job/${job}`, nodes(reason), seconds * 1000, 900_000) !== undefined;
  expect([
    isStuck("migrate", "ImagePullBackOff", 1),
    isStuck("migrate", "CreateContainerConfigError", 61),
    isStuck("migrate", "Running", 900),
  ]).toEqual([true, true, true]);
  expect([
    isStuck("migrate-more", "ImagePullBackOff", 1),
    isStuck("migrate", "CreateContainerConfigError", 5),
    isStuck("migrate", "Running", 600),
  ]).toEqual([false, false, false]);
});

test("a message whose Secrets cannot be told is left out", async () => {
  const failed = [
    { expected: { name: "web" }, progress: { state: "failed", message: "denied, as canary is too short" } },
  ];
  expect((await withSafeMessages(failed, [], async () => undefined))[0].progress.message).toBeUndefined();
});
