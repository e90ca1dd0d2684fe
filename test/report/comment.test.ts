import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderReport } from "../../src/report/index.ts";
import { application, diff, finding, plan, ref, sync, twoEnvironments, unfolded } from "./plans.ts";

const markdown = (...args: Parameters<typeof plan>) => renderReport(plan(...args), "markdown");
const tableRows = (comment: string) => unfolded(comment).match(/^\|.*/gm)?.slice(2) ?? [];
const updating = (...names: string[]) =>
  sync({ resources: names.map((name) => ({ ...ref("Deployment", name), action: "update" })) });

describe("what stands before the first fold", () => {
  const name = fc.nat(40).map((n) => `name-${n}`);
  const text = fc
    .array(fc.constantFrom("word ", "`code` ", "\n", "long ".repeat(60)), { maxLength: 8 })
    .map((all) => `Said ${all.join("")}`);
  const some = <T>(each: fc.Arbitrary<T>, maxLength = 6) => fc.array(each, { maxLength });
  const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });
  const resource = fc.tuple(fc.constantFrom("ConfigMap", "Job"), name).map(([kind, named]) => ref(kind, named));
  const version = fc.record({ name, from: name, to: name });
  const anyFinding = fc
    .record({
      ...{ severity: fc.constantFrom("error", "warning", "note"), cause: name, title: text, message: text, fix: text },
      ...{ chain: maybe(some(text)), snippet: maybe(text), commands: maybe(some(name, 30)) },
    })
    .map(finding);
  const action = fc.constantFrom("create", "update", "recreate", "delete", "orphan");
  const fields = fc.record({
    checked: fc.constantFrom("fully", "fully", "partly", "no"),
    reason: text,
    findings: some(anyFinding, 3),
    images: some(version),
    charts: some(version, 2),
    rollout: maybe(fc.record({ set: name, step: fc.integer({ min: 1, max: 3 }), steps: fc.constant(3) })),
    sync: fc
      .record({
        trigger: fc.constantFrom("automatic", "manual", "none"),
        outcome: fc.constantFrom("succeeds", "fails", "hangs"),
        why: maybe(name),
        resources: some(fc.tuple(resource, action).map(([each, what]) => ({ ...each, action: what }))),
        prunable: some(resource, 2),
      })
      .map(sync),
  });
  const ledger = { paths: [{ path: "a", status: "read", readBy: [], declares: [] }], applications: [], gaps: [] };
  const anyPlan = fc.array(fc.tuple(name, fields), { maxLength: 25, size: "max" }).map((all) =>
    plan(
      "fail",
      all.map(([environment, own], i) => application(`app-${i}`, environment, own)),
      { ledger },
    ),
  );

  it("is at most 25 lines, whatever the change, and never lacks an error's fix, the table or a deletion", async () => {
    const short = fc.asyncProperty(anyPlan, some(text), async (each, notices) => {
      const comment = await renderReport(each, "markdown", { notices });
      const open = unfolded(comment);
      expect(open.replace(/\n$/, "").split("\n").length).toBeLessThanOrEqual(25);
      // Nothing but folds and the footer follows.
      expect(
        comment
          .slice(open.length)
          .replace(/<details[\s\S]*?<\/details>/g, "")
          .trim(),
      ).not.toContain("\n");
      const { applications } = each;
      if (applications.some(({ findings }) => findings.some(({ severity }) => severity === "error")))
        expect(open).toMatch(/^⛔ \*\*.*\n[\s\S]*^Fix[\s\S]*^\| --- /m);
      if (applications.some((one) => one.sync.resources.some((changed) => changed.action === "delete")))
        expect(open).toMatch(/^\| --- [\s\S]*^- \*\*Deleted:\*\*/m);
    });
    await fc.assert(short, { seed: 1, numRuns: 60 });
  });

  it("starts with what no revert undoes, unless that is accepted", async () => {
    const hang = finding({ severity: "error", rule: "hook-deadlock", title: "A hook hangs", id: "hang" });
    const loss = finding({ severity: "error", rule: "data-loss", title: "A claim is deleted", id: "loss" });
    const both = plan("fail", [
      application("a", "stage", { findings: [hang], sync: sync({ outcome: "hangs" }) }),
      application("b", "prod", { findings: [loss] }),
    ]);
    expect(unfolded(await renderReport(both, "markdown"))).toMatch(
      /^### .*A claim is deleted, in prod \(2 errors\)[\s\S]*^⛔ \*\*A claim[\s\S]*1 more error:\*\* A hook hangs \(stage\)/m,
    );
    const comment = await renderReport(both, "markdown", { acceptedBy: new Map([["loss", "maintainer"]]) });
    expect(unfolded(comment)).toMatch(/^⛔ \*\*A hook hangs/m);
    expect(comment).toContain("accepted by `maintainer`");
  });

  it("keeps every notice, in the open or in a fold", async () => {
    const notices = Array.from({ length: 6 }, (_, i) => `Notice ${i}.`);
    expect((await renderReport(plan("pass", []), "markdown", { notices })).match(/Notice \d\./g)).toEqual(notices);
  });

  it("does not say that all is well with a risky change", async () => {
    const risk = { level: "high" as const, reasons: ["`db` gets a new major version"] };
    const comment = await markdown("pass", [application("a", "prod", { sync: updating("db") })], { risk });
    expect(comment).toMatch(
      /^### ✅ syncplan: nothing blocks the merge, but `db` gets a new major version\n\n.*high risk/,
    );
  });
});

describe("the table", () => {
  it("has one row for Applications that fare alike, and a count of those with no change", async () => {
    const idle = Array.from({ length: 48 }, (_, i) =>
      application(`idle-${i}`, "prod", { sync: sync({ trigger: "none" }) }),
    );
    const busy = ["stage", "prod"].map((environment) =>
      application(`web-${environment}`, environment, { sync: updating("web") }),
    );
    const comment = await markdown("pass", [...idle, ...busy]);
    expect(comment).toContain("50 Applications · 48 with no change · 2 to update");
    expect(tableRows(comment)).toEqual([
      "| stage and prod | `web-stage` and `web-prod` | syncs by itself | each `~1` | succeeds | restores it |",
    ]);
  });

  it("adds up the counts where the rows would not fit", async () => {
    const names = (count: number) => Array.from({ length: count }, (_, i) => `web-${i}`);
    const comment = await markdown(
      "pass",
      names(20).map((each, i) => application(each, "prod", { sync: updating(...names(i + 1)) })),
    );
    expect(tableRows(comment)).toEqual([expect.stringMatching(/and 18 more .* in all `~210`/)]);
    expect(comment).toMatch(/<summary>Applications \(20\)[\s\S]*`web-19` .* `~20`/);
  });

  it("has no Environment column, and names Applications, where there are no environments", async () => {
    const failing = {
      noEnvironment: true as const,
      sync: sync({ outcome: "fails" }),
      findings: [finding({ severity: "error" })],
    };
    const comment = await markdown("fail", [
      application("mail", "mail-ns", failing),
      application("wiki", "wiki-ns", failing),
    ]);
    expect(comment).toContain("will fail in `mail` and `wiki`");
    expect(comment).not.toMatch(/Environment|-ns/);
  });

  it("puts the steps of a progressive sync in order", async () => {
    const inStep = (environment: string, step: number) =>
      application(environment, environment, {
        rollout: { set: "web", step, steps: 2 },
        sync: { ...updating("web"), why: `in step ${step} of 2` },
      });
    expect(unfolded(await markdown("pass", [inStep("prod", 2), inStep("stage", 1)]))).toMatch(
      /\| stage .*\n\| prod [\s\S]*ApplicationSet `web` syncs step 1 \(stage\), then step 2 \(prod\)/,
    );
  });
});

describe("what repeats", () => {
  it("is one line for one change of tag", async () => {
    const images = Array.from({ length: 50 }, (_, i) => ({ name: `image-${i}`, from: "c45", to: "c44" }));
    const comment = await markdown("pass", [application("a", "prod", { images })]);
    expect(comment.match(/.*c44.*/g)).toEqual(["- **Images:** `image-0` and 49 others `c45` → `c44`"]);
  });

  it("is one remedy for all that it mends", async () => {
    const remedy = "Go online.";
    const gaps = [{ cause: "offline", reason: "", remedy, applications: [], paths: [] }];
    const offline = (chart: string) =>
      application(chart, "prod", { checked: "no", reason: `${chart} is out of reach. ${remedy}` });
    const comment = await markdown("incomplete", ["redis", "vault"].map(offline), {
      ledger: { paths: [], applications: [], gaps },
    });
    expect(unfolded(comment)).toMatch(/redis is out of reach[\s\S]*vault is out of reach[\s\S]*Fix: Go online/);
    expect(comment.match(/Go online/g)).toHaveLength(1);
  });

  it("is a count for resources that only get a new version label", async () => {
    const relabelled = ["a", "b", "c", "d"].map((name) => ({
      ...diff(name, ""),
      folded: 1,
      versionLabelsOnly: true as const,
    }));
    const diffs = [...relabelled, diff("real", "@@ -1 +1 @@\n-a\n+b")];
    const comment = await markdown("pass", [
      application("x", "prod", { diffs, sync: updating(...diffs.map(({ name }) => name)) }),
    ]);
    expect(comment).toContain("1 to update · 4 with only a new version label");
    expect(comment).toMatch(/Diff \(2\)[\s\S]*Only a version label changes \(4 resources\)/);
  });

  it("still gives each environment its own commands", async () => {
    const comment = await renderReport(twoEnvironments(), "markdown");
    expect(comment).toContain("These are the details for prod.");
    for (const each of ["stage", "prod"])
      expect(comment).toContain(`For ${each}:\n\n\`\`\`sh\nargocd app terminate-op payments-${each}\n\`\`\``);
  });
});

it("shows no diff for a resource that only moves to another Application", async () => {
  const moving = (change: "added" | "removed", name: string, lines: string) =>
    application(name, "prod", { diffs: [{ ...diff("web", lines), change }] });
  const old = moving("removed", "old", "@@ -1,1 +0,0 @@\n-a: 1");
  const same = await markdown("pass", [old, moving("added", "new", "@@ -0,0 +1,1 @@\n+a: 1")]);
  expect(same).toMatch(/Diff \(1\)[\s\S]*Moves to another Application/);
  expect(
    (await markdown("pass", [old, moving("added", "new", "@@ -0,0 +1,1 @@\n+a: 2")])).match(/```diff/g),
  ).toHaveLength(2);
});

it("cuts a long diff between its lines", async () => {
  const line = "+  a-line-that-must-stay-whole: true";
  const diffs = [diff("big", `@@ -0,0 +1,9000 @@\n${`${line}\n`.repeat(9000)}`)];
  const comment = await markdown("pass", [application("a", "prod", { diffs })]);
  expect(new Set(comment.match(/^\+.*/gm))).toEqual(new Set([line]));
  expect(comment).toMatch(/\d+ more lines not shown/);
});
