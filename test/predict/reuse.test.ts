// A reused prediction must equal a fresh one.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applicationId } from "../../src/model/ids.ts";
import { TRACKING_ID } from "../../src/model/kube/annotations.ts";
import { circlesOf, predict, predictBatch } from "../../src/predict/index.ts";
import { generate } from "../accuracy/random/generate.ts";
import * as m from "../accuracy/random/manifests.ts";
import { AUTOMATED, bumped, evaluators, inputsOf } from "./change.ts";

const RUNS = Number(process.env.REUSE_RUNS ?? 15);
const WITHOUT_SERVER = {
  ...evaluators,
  admission: { answers: new Map(), isOff: true, serverVersions: new Map() },
};

/** An Application that deploys to `namespace`. With no `head`, the change leaves it alone. */
function application({ name, namespace = name, base, head, spec = AUTOMATED, specAfter = spec, deployed }) {
  const destination = { server: "https://kubernetes.default.svc", namespace };
  const options = { spec: { ...spec, destination }, specAfter: { ...specAfter, destination } };
  const [input] = inputsOf(base, head ?? base, options).applications;
  for (const side of ["base", "head"]) input[side].object.metadata.name = name;
  const live = deployed && liveState(input.base.object, deployed);
  return { ...input, name, live, selection: head ? "affected" : "neighbour" };
}

/** What Argo CD reports of an Application that has these objects in the cluster. */
function liveState(object, deployed) {
  const resources = deployed.map((manifest) => {
    const { apiVersion, kind, metadata } = manifest;
    const namespace = metadata.namespace ?? object.spec.destination.namespace;
    const ref = { group: apiVersion.split("/").at(-2) ?? "", kind, namespace, name: metadata.name };
    const isNamespaced = evaluators.apis.get("1.34").resources.find((one) => one.kind === kind)?.namespaced ?? true;
    return { ref: isNamespaced ? ref : { ...ref, namespace: "" }, text: JSON.stringify(manifest), target: manifest };
  });
  const nodes = resources.map(({ ref }) => ({ ref }));
  return { checked: true, object, health: "Healthy", conditions: [], resources, nodes };
}

function fleet(applications, commit = "b") {
  return {
    ...inputsOf([], []),
    commits: { base: "a".repeat(40), head: commit.repeat(40) },
    applications: applications.map(application),
  };
}

/** Predicts with the stored circles, and adds the fresh ones to them as the cache would hold them. */
function withStore(inputs, known) {
  const circles = circlesOf(inputs, WITHOUT_SERVER);
  const batch = circles.filter(({ key }) => !known.has(key));
  const fresh = predictBatch(inputs, WITHOUT_SERVER, { batch, all: circles }).outcomes;
  for (const [key, outcomes] of fresh) known.set(key, JSON.parse(JSON.stringify(outcomes)));
  const { plan } = predict(inputs, { ...WITHOUT_SERVER, reuse: circles.flatMap(({ key }) => known.get(key)) });
  return { plan, reused: circles.length - batch.length };
}

/** One Application of a random scenario. Few namespaces and hosts are on offer, so that many of them meet. */
const randomApplication = fc.record({
  seed: fc.nat(9999),
  namespace: fc.nat(9).map((number) => `team${number}`),
  isChanged: fc.nat(4).map(Boolean),
});

function described({ seed, namespace, isChanged }, index) {
  const { base, head } = generate(seed);
  const [before, after = before] = [base.apps[0], head.apps[0]];
  // An object of the whole cluster makes one circle of all, so only some keep theirs.
  const objectsOf = ({ resources }) => resources.filter(({ kind }) => kind !== "StorageClass" || seed % 4 === 0);
  const specOf = ({ automated, options }) => ({ syncPolicy: { automated, syncOptions: options } });
  const change = isChanged ? { head: objectsOf(after), specAfter: specOf(after) } : {};
  return { name: `app${index}`, namespace, base: objectsOf(before), spec: specOf(before), ...change };
}

test("a plan from reused predictions equals a fresh one, over a series of pushes", () => {
  let reused = 0;
  const pushes = fc.array(fc.tuple(fc.nat(4), randomApplication), { minLength: 2, maxLength: 2 });
  fc.assert(
    fc.property(fc.array(randomApplication, { minLength: 5, maxLength: 5 }), pushes, (first, edits) => {
      const known = new Map();
      const applications = first.map(described);
      withStore(fleet(applications), known);
      for (const [push, [index, edit]] of edits.entries()) {
        // A push changes what one Application becomes, and the target branch stays as it is.
        const { head, specAfter } = described(edit, index);
        applications[index] = { ...applications[index], head, specAfter };
        const inputs = fleet(applications, String(push));
        const result = withStore(inputs, known);
        expect(JSON.stringify(result.plan, null, 1)).toBe(
          JSON.stringify(predict(inputs, WITHOUT_SERVER).plan, null, 1),
        );
        reused += result.reused;
      }
    }),
    { seed: Number(process.env.REUSE_SEED ?? 1), numRuns: RUNS, endOnFailure: true },
  );
  expect(reused).toBeGreaterThan(RUNS);
});

test("with live state, a plan from one circle at a time equals that of all at once", () => {
  let divided = 0;
  // The cluster holds what another scenario declares too, at times in another Application's namespace.
  const drifted = fc.tuple(randomApplication, fc.option(randomApplication, { freq: 2 }));
  fc.assert(
    fc.property(fc.array(drifted, { minLength: 4, maxLength: 4 }), (all) => {
      const applications = all.map(([own, stray], index) => {
        const one = described(own, index);
        const [extra] = stray ? described(stray, index).base : [];
        const strays = extra ? [{ ...extra, metadata: { ...extra.metadata, namespace: stray.namespace } }] : [];
        return { ...one, deployed: [...one.base, ...strays] };
      });
      const inputs = fleet(applications);
      const circles = circlesOf(inputs, WITHOUT_SERVER);
      const reuse = circles.flatMap((circle) =>
        predictBatch(inputs, WITHOUT_SERVER, { batch: [circle], all: circles }).outcomes.get(circle.key),
      );
      expect(predict(inputs, { ...WITHOUT_SERVER, reuse }).plan).toEqual(predict(inputs, WITHOUT_SERVER).plan);
      if (circles.length > 1) divided++;
    }),
    { seed: Number(process.env.REUSE_SEED ?? 1), numRuns: RUNS, endOnFailure: true },
  );
  expect(divided).toBeGreaterThan(RUNS / 2);
});

describe("which Applications share a circle", () => {
  const web = m.deployment("web");
  const release = (name, more = [], namespace = name) => ({
    name,
    namespace,
    base: [web, ...more],
    head: [bumped(web), ...more],
  });
  const circles = (...applications) => circlesOf(fleet(applications), evaluators).map(({ ids }) => ids.length);
  const nodePort = { ...m.service("web"), spec: { type: "NodePort", ports: [{ port: 80, nodePort: 30080 }] } };
  const link = m.object("gateway.networking.k8s.io/v1", "HTTPRoute", "links", {
    spec: { rules: [{ backendRefs: [{ name: "web", namespace: "right", port: 80 }] }] },
  });
  const route = { ...m.ingress("web"), spec: { rules: [{ host: "example.com", http: { paths: [{ path: "/" }] } }] } };
  const group = "example.com";

  test.for([
    ["a namespace", release("left", [], "shared"), release("right", [], "shared")],
    ["a host", release("left", [route]), release("right", [route])],
    ["node ports", release("left", [nodePort]), release("right", [nodePort])],
    ["a CRD", release("left", [m.widgetDefinition(group)]), release("right", [m.widget("first", group)])],
    [
      "an object of the whole cluster",
      release("left", [m.storageClass("disk", true)]),
      release("right", [m.claim("data")]),
    ],
    ["a link into the other's namespace", release("left", [link]), release("right")],
  ])("two meet through %s", ([, left, right]) => {
    expect(circles(left, right)).toEqual([2]);
  });

  test.for([
    ["nothing else", [], [1, 1]],
    ["a host", [route], [2]],
    ["an object in the other's namespace", [{ ...web, metadata: { name: "stray", namespace: "right" } }], [2]],
    [
      "an object with the other's mark",
      [m.annotate(m.configMap("stray"), { [TRACKING_ID]: "right:/ConfigMap:left/stray" })],
      [2],
    ],
  ])("what only the cluster holds counts too: %s", ([, strays, sizes]) => {
    expect(circles({ ...release("left"), deployed: [web, ...strays] }, release("right", [route]))).toEqual(sizes);
  });

  test("an unchanged Application joins those that write where it does, and no others", () => {
    const bystander = { name: "policies", base: [m.storageClass("disk", true)] };
    expect(circles(release("left"), release("right"), bystander)).toEqual([1, 1]);
    const claiming = release("right", [m.claim("data")]);
    expect(circles(release("left"), claiming, { ...bystander, namespace: "left" })).toEqual([3]);
  });

  test("a change to what every circle can see gives each a new key", () => {
    const keys = (canGrow) =>
      circlesOf(fleet([release("left"), { name: "disks", base: [m.storageClass("disk", canGrow)] }]), evaluators);
    expect(keys(true)).toMatchObject([{ ids: [applicationId({ instance: "default", name: "left" })] }]);
    expect(keys(true)[0].key).not.toBe(keys(false)[0].key);
  });
});
