import { expect, test } from "vitest";
import { translate as fromGitea } from "../../src/bot/forges/gitea/events.ts";
import { advance } from "../../src/bot/jobs/state.ts";
import { blockersOf, excludes } from "../../src/bot/review/gate.ts";
import { forecastOf, forecastSchema } from "../../src/follow/forecast.ts";
import { revertCaveats } from "../../src/follow/words.ts";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { edited, predict } from "../predict/change.ts";
import { app, raised, requestFor } from "../support/planning.ts";

function movedToDev(config) {
  const labelled = (environment) => ({
    "apps/web.yaml": edited(app("web")["apps/web.yaml"], ({ metadata }) =>
      Object.assign(metadata, { labels: { environment } }),
    ),
  });
  const base = {
    ...labelled("prod"),
    "web/a.yaml": m.configMap("a"),
    "web/data.yaml": m.claim("data"),
    ".syncplan.yaml": config,
  };
  return plan(requestFor(base, { ...labelled("dev"), "web/data.yaml": null }, { SYNCPLAN_API_SERVER: "off" }));
}

test("a restriction holds for the environment before the change as well as after", async () => {
  const [blocker] = blockersOf(await movedToDev({}), { blockIncomplete: true, acceptances: [], commit: "" });
  const excluded = ["prod", "dev", "stage"].filter((name) => excludes({ environments: [name], why: "" }, blocker));
  expect(excluded).toEqual(["prod", "dev"]);
});

test.for([
  { silence: [{ rule: "data-loss", environment: "dev", reason: "scratch" }] },
  { rules: { "data-loss": { environments: { dev: "note" } } } },
])("moving an Application does not earn it the leniency of %j", async (config) => {
  expect(raised(await movedToDev(config))).toContain("error data-loss");
});

test("each push is remembered with its pusher, in whichever order its webhook comes", () => {
  const repository = { id: 1, full_name: "acme/gitops", clone_url: "" };
  const pushed = (sha, login) => {
    const payload = {
      action: "synchronized",
      repository,
      number: 1,
      sender: { id: 1, login },
      pull_request: { head: { sha } },
    };
    return fromGitea("pull_request", payload).map((event) => ({ event, at: 1 }));
  };
  const at = (head) => ({ open: true, head, target: "main" });
  const unannounced = advance(advance(undefined, at("a"), [], 0), at("b"), [], 1);
  expect(unannounced.pushes).toEqual([{ head: "b", by: undefined }]);
  expect(advance(unannounced, at("c"), [...pushed("b", "ann"), ...pushed("c", "bob")], 2).pushes).toEqual([
    { head: "b", by: "ann" },
    { head: "c", by: "bob" },
  ]);
});

test("the claims that go with a StatefulSet are lost data", () => {
  const database = (whenDeleted) =>
    edited(m.statefulSet("db"), ({ spec }) => {
      spec.volumeClaimTemplates = [{ metadata: { name: "data" }, spec: m.claim("data").spec }];
      spec.persistentVolumeClaimRetentionPolicy = { whenDeleted };
    });
  const deleting = (policy) => predict([m.configMap("a"), database(policy)], [m.configMap("a")]);
  expect(raised(deleting("Delete"))).toEqual(["error data-loss"]);
  expect(deleting("Retain").verdict).not.toBe("fail");
});

test("a revert's caveats name lost data, even behind a stuck sync and in what 0.2.0 stored", () => {
  const stuck = m.use(m.statefulSet("db"), m.secret("login"));
  const forecast = forecastOf(
    predict([m.configMap("a"), m.claim("data")], [m.configMap("a"), stuck, m.inWave(m.secret("login"), 1)]),
    [],
  );
  const [expected] = forecast.applications;
  expect(expected.revertConsequences[0]).toBe("blocked-by-operation");
  const stored = {
    ...forecast,
    applications: [{ ...expected, revertConsequences: undefined, revertSummary: "does not restore the data" }],
  };
  for (const one of [forecast, forecastSchema.parse(stored)])
    expect(revertCaveats(one)).toContain("In `web`, the revert does not restore the data.");
});
