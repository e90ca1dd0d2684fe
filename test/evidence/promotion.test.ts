import { describe, expect, test, vi } from "vitest";
import { isOlder } from "../../src/model/versions.ts";
import { plan } from "../../src/plan/index.ts";
import { renderReport } from "../../src/report/index.ts";
import { AUTOMATED } from "../predict/change.ts";
import { withPod } from "../predict/objects.ts";
import { sharedServer } from "../support/api-server.ts";
import { runtime } from "../support/loading.ts";
import { application, source } from "../support/manifests.ts";
import { raised } from "../support/planning.ts";
import { Repository } from "../support/repository.ts";

const servers = sharedServer();
const running = (environment, tag) => ({
  [`envs/${environment}/web.yaml`]: withPod({}, { image: `${environment}.example.com/web:${tag}` }),
});

/** Every environment starts at 1.0.0. `history` is commits of `[environment, tag]`, and the change gives the last 1.1.0. */
function promoting(environments, history, config = {}, also = {}, onReads = undefined) {
  const files = environments.map((name) => ({
    [`apps/${name}.yaml`]: application(`web-${name}`, source(`envs/${name}`), AUTOMATED),
    ...running(name, "1.0.0"),
  }));
  const repository = new Repository(Object.assign({ ".syncplan.yaml": config }, ...files));
  for (const [environment, tag] of history) repository.commit(running(environment, tag));
  repository.branch("change", { ...running(environments.at(-1), "1.1.0"), ...also });
  return plan(
    { repo: repository.path, base: "main", head: "change", onReads, runtime: runtime({ SYNCPLAN_API_SERVER: "auto" }) },
    servers,
  );
}

const THREE = ["dev", "stage", "prod"];
const stateOf = ({ applications }) => applications.find(({ promoted }) => promoted?.[0].toProduction).promoted[0];

describe("production gets a version", () => {
  test("that stage has: one line, no warning and a low risk", async () => {
    const result = await promoting(THREE, [["stage", "1.1.0"]]);
    expect([raised(result), result.risk.level]).toEqual([[], "low"]);
    const comment = await renderReport(result, "markdown");
    expect(comment).toMatch(/Promotion:\*\* stage has had `web` `1.1.0` since \d{4}-\d\d-\d\d\n/);
    expect(comment).toContain("stage has had what production gets");
  });

  test("and rests on stage's files, so that a push to those has it planned again", async () => {
    const onReads = vi.fn();
    await promoting(THREE, [], {}, {}, onReads);
    expect(onReads.mock.calls[0][1].join()).toMatch(/^(?!.*envs\/dev).*envs\/stage/);
  });

  test("that stage had before it moved on", async () => {
    const result = await promoting(THREE, [
      ["stage", "1.1.0"],
      ["stage", "1.2.0"],
    ]);
    expect(stateOf(result)).toMatchObject({ state: "had", since: expect.any(String), until: expect.any(String) });
    expect(result.risk.level).toBe("low");
  });

  test.for([
    ["that only dev has", [["dev", "1.1.0"]], {}],
    [
      "whose digits are only part of one that stage had",
      [
        ["stage", "11.1.0"],
        ["stage", "11.2.0"],
      ],
      {},
    ],
    ["that stage gets in the same change", [], running("stage", "1.1.0")],
  ])("%s", async ([, history, also]) => {
    const result = await promoting(THREE, history, {}, also);
    expect([raised(result), stateOf(result).state]).toEqual([[], "lacks"]);
    expect(result.risk).toEqual({
      level: "medium",
      reasons: ["production gets a version that has not been in `stage`"],
    });
  });

  test("that is older, which no stage holds up", async () => {
    const result = await promoting(THREE, [["prod", "1.1.1"]], { rules: { "stage-skipped": "error" } });
    expect([raised(result), result.risk.reasons[0]]).toEqual([[], "`prod.example.com/web` is downgraded"]);
    expect(await renderReport(result, "markdown")).toContain("`1.1.1` → `1.1.0`, a downgrade");
  });
});

describe("a team can", () => {
  test("give the order, and block a skipped stage", async () => {
    const environments = { canary: { applications: ["*-canary"] }, live: { applications: ["*-live"] } };
    const config = { environments, promotion: { order: ["canary", "live"] }, rules: { "stage-skipped": "error" } };
    expect(raised(await promoting(["canary", "live"], [], config))).toEqual(["error stage-skipped"]);
    expect(raised(await promoting(["canary", "live"], [["canary", "1.1.0"]], config))).toEqual([]);
  });

  test("ask for a stay", async () => {
    const config = { promotion: { minimumHours: 1_000_000 } };
    expect(raised(await promoting(THREE, [["stage", "1.1.0"]], config))).toEqual(["warning stay-too-short"]);
  });
});

test.for([
  ["1.9.0", "1.10.0", true],
  ["v2.0.0-rc.1", "v2.0.0", true],
  ["17.5-alpine", "17.6-alpine", true],
  ["build-41", "build-42", true],
  ["16", "16.4", false],
  ["1.0.0", "2024.12.1", false],
  ["3f9c2ab", "81d00c4", false],
  ["1.2.0", "1.2.0-alpine", false],
])("%s is older than %s: %s", ([version, than, expected]) => expect(isOlder(version, than)).toBe(expected));
