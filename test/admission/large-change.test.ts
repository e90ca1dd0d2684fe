// A large change launches its server early, when a sample of its Applications has a question.
import { expect, test, vi } from "vitest";
import { newServers } from "../../src/io/api-server/supply.ts";
import { load } from "../../src/load/index.ts";
import { AdmissionJudge } from "../../src/plan/admission.ts";
import { evaluatorsFor } from "../../src/plan/evaluators.ts";
import { PredictionStore } from "../../src/plan/prediction-store.ts";
import { predictWithAnswers } from "../../src/plan/settle.ts";
import { app, raised, requestFor } from "../support/planning.ts";
import { tempFolder } from "../support/repository.ts";
import { web } from "./policies.ts";

const NAMES = Array.from({ length: 50 }, (_, index) => `shop${index}`);
const inEach = (filesOf) => Object.assign({}, ...NAMES.map(filesOf));

function change(manifestOf, env = {}) {
  const base = inEach((name) => ({ ...app(name), [`${name}/web.yaml`]: web() }));
  const head = inEach((name) => ({ [`${name}/web.yaml`]: manifestOf(name) }));
  return requestFor(base, head, env);
}

/** Predicts in batches, as only a build does. `launches` has, for each server, how many rounds of questions came before it. */
async function predicted(request) {
  const inputs = await load(request);
  const evaluators = await evaluatorsFor(inputs);
  const launches = [];
  const take = (version, monitor) => {
    launches.push(rounds.mock.calls.length);
    return newServers(request.runtime).take(version, monitor);
  };
  const judge = new AdmissionJudge(request, { take }, inputs.repository.url);
  const rounds = vi.spyOn(judge, "answerAll");
  const store = PredictionStore.open(inputs, evaluators, request.runtime.cacheDir, "test");
  const { plan } = await predictWithAnswers(inputs, evaluators, judge, store).finally(() => judge.close());
  return { plan, launches };
}

test("new image tags in every Application start no server", async () => {
  const { plan, launches } = await predicted(change(() => web(1, { image: "web:2" })));
  expect([plan.verdict, plan.applications.length, launches]).toEqual(["pass", 50, []]);
});

test("one server, launched before the first question, answers for all, and the same commit again starts none", async () => {
  const invalid = web(1, {}, { strategy: { rollingUpdate: { maxSurge: "1" } } });
  const request = change((name) => (name === "shop40" ? invalid : web(2)));
  const first = await predicted(request);
  expect([raised(first.plan), first.launches]).toEqual([["error invalid-manifest"], [0]]);
  expect(await predicted(request)).toEqual({ plan: first.plan, launches: [] });
});

test("a server that cannot be launched is named in the review", async () => {
  const { plan } = await predicted(change(() => web(2), { SYNCPLAN_TOOLS_DIR: tempFolder(), PATH: "/usr/bin:/bin" }));
  expect(plan.assumptions.join()).toMatch(/No Kubernetes API server checked.*doctor --install/);
});
