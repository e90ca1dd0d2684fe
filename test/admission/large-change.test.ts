import { expect, test, vi } from "vitest";
import { newServers } from "../../src/io/api-server/supply.ts";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { app, raised, requestFor } from "../support/planning.ts";
import { tempFolder } from "../support/repository.ts";
import { web } from "./policies.ts";

const inEach = (count, filesOf) =>
  Object.assign({}, ...Array.from({ length: count }, (_, index) => filesOf(`shop${index}`, index)));

function change(manifestOf, env = {}) {
  const base = inEach(25, (name) => ({ ...app(name), [`${name}/web.yaml`]: web() }));
  return requestFor(
    base,
    inEach(25, (name) => ({ [`${name}/web.yaml`]: manifestOf(name) })),
    env,
  );
}

async function counted(request) {
  const servers = newServers(request.runtime);
  const take = vi.spyOn(servers, "take");
  return { result: await plan(request, servers), started: take.mock.calls.length };
}

test("new image tags in every Application start no server", async () => {
  const { result, started } = await counted(change(() => web(1, { image: "web:2" })));
  expect([result.verdict, result.applications.length, started]).toEqual(["pass", 25, 0]);
});

test("one server answers for all, and the same commit again starts none", async () => {
  const invalid = web(1, {}, { strategy: { rollingUpdate: { maxSurge: "1" } } });
  const request = change((name) => (name === "shop20" ? invalid : web(2)));
  const first = await counted(request);
  expect([raised(first.result), first.started]).toEqual([["error invalid-manifest"], 1]);
  expect(await counted(request)).toEqual({ result: first.result, started: 0 });
});

test("a server that cannot be launched leaves a gap, which no later plan inherits", async () => {
  const request = change(() => web(2));
  const runtime = { ...request.runtime, toolsDir: tempFolder(), path: "/usr/bin:/bin" };
  const { verdict, ledger } = await plan({ ...request, runtime });
  expect([verdict, ledger.gaps.map(({ cause }) => cause)]).toEqual(["incomplete", ["tool-missing"]]);
  expect((await plan(request)).verdict).toBe("pass");
});

// CLUSTER_RUNS=20 repeats it, to be run on a busy machine.
test("twenty clusters are each judged by their own form of a CRD", {
  repeats: Number(process.env.CLUSTER_RUNS ?? 1) - 1,
}, async () => {
  const base = inEach(20, (name, index) => {
    const definition = m.widgetDefinition("example.com");
    const rule = `self.size != ${index % 2 ? 1 : 100 + index} && self.size < ${200 + index}`;
    definition.spec.versions[0].schema.openAPIV3Schema.properties.spec["x-kubernetes-validations"] = [{ rule }];
    return { ...app(name, { destination: { name, namespace: "shop" } }), [`${name}/crd.yaml`]: definition };
  });
  const result = await plan(
    requestFor(
      base,
      inEach(20, (name) => ({ [`${name}/one.yaml`]: m.widget("one", "example.com") })),
    ),
  );
  expect(Object.fromEntries(result.applications.map(({ name, sync }) => [name, sync.outcome]))).toEqual(
    inEach(20, (name, index) => ({ [name]: index % 2 ? "fails" : "succeeds" })),
  );
});
