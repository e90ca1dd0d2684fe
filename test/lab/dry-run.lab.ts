import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { loadKubernetesApi } from "../../src/io/kubernetes.ts";
import { at, isObject } from "../../src/model/json.ts";
import { splitApiVersion } from "../../src/model/kube/ref.ts";
import { changedPaths, formatPath, withValue } from "../../src/model/path.ts";
import { modelViolations } from "../../src/predict/cluster/admission/validation.ts";
import { ServedKinds } from "../../src/predict/cluster/api/api.ts";
import { contentOf, Manifest } from "../../src/predict/cluster/api/manifest.ts";
import { normalize } from "../../src/predict/cluster/api/normalize.ts";
import { kindLookup, looksClusterScoped } from "../../src/predict/cluster/registry.ts";
import { ClusterState } from "../../src/predict/cluster/state/cluster.ts";
import { ClusterFacts } from "../../src/predict/cluster/state/facts.ts";
import { admissionRequest } from "../../src/predict/cluster/write.ts";
import { kube, sleep } from "./kube.ts";

const NAMESPACE = "dry-run";
const api = new ServedKinds(await loadKubernetesApi("1.34"), "1.34", looksClusterScoped);
const cluster = new ClusterState(new ClusterFacts(api, kindLookup([])));
// The live tests deploy the same samples, and cluster-scoped names must differ.
const text = readFileSync(new URL("samples.yaml", import.meta.url), "utf8").replace(/\bsample\b/g, "trial");
const samples = parseAllDocuments(text).map((document) => document.toJS());

/** What the cluster chooses for itself, which no table can give. */
const CHOSEN =
  /clusterIPs?$|ipFamil|nodePort|finalizers|controller-uid|job-name|^spec\.selector\.matchLabels|^metadata\.(labels|annotations)$/;
const ALTERNATIVES = {
  Delete: "Retain",
  Immediate: "WaitForFirstConsumer",
  OrderedReady: "Parallel",
  NonIndexed: "Indexed",
  Filesystem: "Block",
  Namespaced: "Cluster",
  ReadWriteOnce: "ReadWriteMany",
  Terminating: "NotTerminating",
  PreemptLowerPriority: "Never",
  Persistent: "Ephemeral",
  ReadWriteOnceWithFSType: "File",
};

function manifestOf(object) {
  const ref = {
    group: splitApiVersion(object.apiVersion).group,
    kind: object.kind,
    name: object.metadata.name,
    namespace: "",
  };
  return new Manifest({ ref, apiVersion: object.apiVersion }, contentOf(object));
}

async function send(method, object, query = "?dryRun=All") {
  const prefix = object.apiVersion === "v1" ? "/api/v1" : `/apis/${object.apiVersion}`;
  const { name: plural, namespaced } = (await kube("GET", prefix)).resources.find(
    ({ kind, name }) => kind === object.kind && !name.includes("/"),
  );
  const path = `${prefix}${namespaced ? `/namespaces/${NAMESPACE}` : ""}/${plural}${method === "PUT" ? `/${object.metadata.name}` : ""}`;
  const reply = await fetch(`http://127.0.0.1:8001${path}${query}`, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(object),
  });
  return { path, ok: reply.ok, body: await reply.json() };
}

function* pathsIn(value, path = []) {
  if (path.length) yield path;
  if (isObject(value) || Array.isArray(value))
    for (const [key, item] of Object.entries(value))
      yield* pathsIn(item, [...path, Array.isArray(value) ? Number(key) : key]);
}

function another(value) {
  if (typeof value === "string") return ALTERNATIVES[value] ?? (/^\d+[GM]i$/.test(value) ? "1Mi" : `${value}x`);
  return typeof value === "number" ? value + 1 : typeof value === "boolean" ? !value : value;
}

/** The object with each field changed, and with each field removed. */
function* editsOf(object) {
  for (const path of pathsIn(object)) {
    if (["apiVersion", "kind", "metadata", "status"].includes(path[0])) continue;
    const value = at(object, ...path);
    if (another(value) !== value) yield [`change ${formatPath(path)}`, withValue(object, path, another(value))];
    yield [`remove ${formatPath(path)}`, withValue(object, path, undefined)];
  }
}

beforeAll(() => kube("POST", "/api/v1/namespaces", { metadata: { name: NAMESPACE } }));

describe.for(samples.map((sample) => [`${sample.kind} ${sample.metadata.name}`, sample]))("%s", ([, sample]) => {
  const type = api.typeOf(manifestOf(sample), undefined);
  function predict(object, live = undefined) {
    const update = live && { live: { stored: manifestOf(live) }, previous: {} };
    const request = admissionRequest(cluster, { manifest: manifestOf(object), method: "replace", update });
    return { object: request.result.object, violations: modelViolations(request) };
  }

  test("gets the defaults that we give it", async () => {
    const { ok, body } = await send("POST", sample);
    expect(ok, body.message).toBe(true);
    const { object, violations } = predict(sample);
    const differing = changedPaths(object, normalize(body, type, { withoutDefaults: true })).map((path) =>
      formatPath(path),
    );
    expect(violations).toEqual([]);
    expect(differing.filter((name) => !CHOSEN.test(name))).toEqual([]);
  });

  test("is refused whenever we say so", async () => {
    const falseAlarms = [];
    for (const [edit, object] of editsOf(sample)) {
      if (predict(object).violations.length && (await send("POST", object)).ok) falseAlarms.push(edit);
    }
    expect(falseAlarms).toEqual([]);
  });

  test("has the immutable fields that we give it, and no others", async () => {
    const { path } = await send("POST", sample, "");
    await sleep(sample.kind === "CustomResourceDefinition" ? 1000 : 0);
    const disagreements = [];
    const current = () => kube("GET", `${path}/${sample.metadata.name}`);
    const live = await current();
    for (const [edit, object] of editsOf(live)) {
      const { resourceVersion } = (await current()).metadata;
      const { ok, body } = await send("PUT", withValue(object, ["metadata", "resourceVersion"], resourceVersion));
      const { violations } = predict(object, normalize(live, type));
      if (body.reason === "Conflict") continue;
      if (ok && violations.length) disagreements.push(`${edit}: accepted`);
      if (!ok && !violations.length && /immutable|Forbidden: (updates|field)|may not change/.test(body.message))
        disagreements.push(`${edit}: ${body.message.slice(0, 200)}`);
    }
    await kube("DELETE", `${path}/${sample.metadata.name}`);
    expect(disagreements).toEqual([]);
  });
});
