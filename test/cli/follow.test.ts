import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { ArgoDouble } from "../bot/support/argocd.ts";
import { changes, gitops } from "../bot/support/gitops.ts";
import { BareRepository } from "../bot/support/repository.ts";
import { REPO_URL, tempFolder } from "../support/repository.ts";
import { syncplan } from "./run.ts";

/** A release that has just been merged, a clone that has it, and an Argo CD that has not seen it. */
async function released() {
  const argo = await new ArgoDouble().start();
  onTestFinished(() => argo.server.close());
  const [git, path] = [new BareRepository(tempFolder()), join(tempFolder(), "clone")];
  git.commit("refs/heads/main", { ...gitops(REPO_URL), ".syncplan.yaml": `aliases: [${REPO_URL}]\n` });
  argo.deploy({ git });
  const commit = git.commit("refs/heads/main", changes.release("1.1.0"), git.tip());
  execFileSync("git", ["clone", "--quiet", git.dir, path]);
  const follow = (flags: string) => syncplan({ path }, `follow --stuck-after 999999999 ${flags}`, argo.env());
  return { argo, git, commit, follow };
}

it("waits for the merge or a later commit, with progress, and exits with 0", async () => {
  const { argo, git, commit, follow } = await released();
  argo.sync("web-stage", commit);
  argo.server.server.on("request", () => {
    if (argo.requests.length === 7) argo.sync("web-prod", git.commit("refs/heads/main", changes.readme, commit));
  });
  const { code, stdout, stderr } = await follow("--format json");
  expect(stderr).toMatch(/web-prod \(prod\): waiting for Argo CD\n.*web-prod \(prod\): synced and healthy/s);
  expect(JSON.parse(stdout).applications).toMatchObject(Array(2).fill({ state: "healthy", asPredicted: true }));
  expect(code).toBe(0);
});

it("exits with 1 and the way back when a sync fails", async () => {
  const { argo, commit, follow } = await released();
  argo.sync("web-prod", commit, { phase: "Failed", message: "one or more objects failed to apply" });
  expect(await follow("--timeout 60")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^FAILED: failed in prod.*not as predicted\. one or more objects.*git push/s),
  });
});

it("exits with 2 when the time runs out, when Argo CD is out of reach, and with no live access", async () => {
  const { argo, follow } = await released();
  expect(await follow("--timeout 1")).toMatchObject({ code: 2, stdout: expect.stringMatching(/^TIMED OUT/) });
  argo.isDown = true;
  expect(await follow("--timeout 1")).toMatchObject({ code: 2, stdout: expect.stringMatching(/unknown: .*503/) });
  expect(await syncplan({ path: tempFolder() }, "follow")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("ARGOCD_SERVER"),
  });
});
