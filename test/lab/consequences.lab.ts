// Plans one pull request, really merges it, and holds the plan's claims against the cluster.

import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa, execaCommand } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { writeScenario } from "../accuracy/random/world.ts";
import { edited } from "../predict/change.ts";
import { selecting, web, withPod } from "../predict/objects.ts";
import { GIT_ONLY } from "../support/git-only.ts";
import { api, eventually, logIn } from "./access.ts";
import { ARGO, operation } from "./argocd.ts";
import { kube } from "./kube.ts";
import { buildRepository } from "./repository.ts";

const service = selecting({ app: "web" });
const withPort = (name) => withPod({}, { ports: [{ name, containerPort: 80 }] });
const toPort = selecting({ app: "web" }, { ports: [{ name: "http", port: 80, targetPort: "http" }] });
const relabelled = (workload) =>
  edited(workload, ({ spec }) => {
    spec.selector.matchLabels.app = "other";
    spec.template.metadata.labels.app = "other";
  });
const green = m.deployment("green");
const database = m.statefulSet("db");
const guarded = m.annotate(m.configMap("old"), { [m.OPTIONS]: "Prune=confirm" });

/** Each Application's resources, before and after. */
const CHANGES = {
  selector: [
    [web, service],
    [web, selecting({ app: "wbe" })],
  ],
  port: [
    [withPort("http"), toPort],
    [withPort("web"), toPort],
  ],
  half: [
    [web, service],
    [relabelled(web), selecting({ app: "other" })],
  ],
  switch: [
    [web, green, service],
    [web, green, selecting({ app: "green" })],
  ],
  orphan: [[database], [edited(database, ({ spec }) => Object.assign(spec, { serviceName: "other" }))]],
  reselect: [[database], [relabelled(database)]],
  confirm: [[web, guarded], [web]],
};
const IDS = Object.keys(CHANGES);

/** The Applications are synced by hand, so that no retry hides what a command did. */
const world = (side) => ({
  name: "after",
  topology: "flat",
  apps: IDS.map((id) => ({
    id,
    namespace: `after-${id}`,
    options: ["CreateNamespace=true"],
    resources: CHANGES[id][side],
  })),
});

const scratch = mkdtempSync(join(tmpdir(), "syncplan-after-"));
const state = {};
const application = (id) => kube("GET", `${ARGO}/applications/after-${id}`);
const findingsOf = (id) => state.plan.applications.find(({ name }) => name === `after-${id}`).findings;
const sync = (id, revision) => api(state.admin, `applications/after-${id}/sync`, { revision, prune: true });
const reaches = (id, phase, revision) =>
  eventually(async () => expect(operation(await application(id))).toMatchObject({ phase, syncResult: { revision } }));
const podsOf = async (id) => (await kube("GET", `/api/v1/namespaces/after-${id}/pods`)).items;

/** The ready pods behind the Service, on a port that they have. */
async function backendsOf(id) {
  const { items } = await kube("GET", `/apis/discovery.k8s.io/v1/namespaces/after-${id}/endpointslices`);
  return items
    .flatMap(({ ports, endpoints }) => (ports?.length && endpoints) || [])
    .filter(({ conditions }) => conditions.ready)
    .map(({ targetRef }) => targetRef.name);
}

beforeAll(async () => {
  Object.assign(state, await logIn());
  writeScenario(join(scratch, "after"), { base: world(0), head: world(1) });
  const repo = `${process.env.LAB_STATE}/git/acme/after.git`;
  const { base, head } = buildRepository(join(scratch, "after"), repo);
  state.head = head;
  const runtime = readRuntimeSettings({ ...process.env, ...GIT_ONLY, SYNCPLAN_CACHE_DIR: join(scratch, "cache") });
  state.plan = await plan({ repo, base: "main", head: "change", runtime });

  await execa("kubectl", ["apply", "-f", join(scratch, "after/base/apps")]);
  for (const id of IDS) await eventually(() => sync(id, base));
  for (const id of IDS) await reaches(id, "Succeeded", base);
  for (const id of ["selector", "port", "half", "switch"])
    await eventually(async () => expect(await backendsOf(id)).toHaveLength(1));
  for (const id of IDS) await sync(id, head);
});

afterAll(() => Promise.all(IDS.map((id) => kube("DELETE", `${ARGO}/applications/after-${id}`))));

describe("real EndpointSlices", () => {
  test.for([
    ["selector", "broken-link", "Succeeded"],
    ["port", "broken-link", "Succeeded"],
    ["half", "half-applied", "Failed"],
  ])("are empty for %s, where the plan says %s", async ([id, rule, phase]) => {
    expect(findingsOf(id).map((finding) => finding.rule)).toContain(rule);
    await reaches(id, phase, state.head);
    await eventually(async () => expect(await backendsOf(id)).toEqual([]));
  });

  test("move to the other pods in a blue-green switch, of which the plan says nothing", async () => {
    expect(findingsOf("switch")).toEqual([]);
    await eventually(async () => expect(await backendsOf("switch")).toEqual([expect.stringMatching(/^green-/)]));
  });
});

describe("a command that a fix gives works word for word", () => {
  test.for([
    ["orphan", true],
    ["reselect", false],
  ])("deleting the StatefulSet in %s", async ([id, keepsPod]) => {
    const { fix } = findingsOf(id).find(({ rule }) => rule === "immutable-field");
    await reaches(id, "Failed", state.head);
    const [before] = await podsOf(id);
    await execaCommand(/`(kubectl .*?)`/.exec(fix)[1]);
    await eventually(() => sync(id, state.head));
    await reaches(id, "Succeeded", state.head);
    await eventually(async () => {
      const [pod] = await podsOf(id);
      expect(pod.metadata.ownerReferences).toHaveLength(1);
      expect(pod.metadata.uid === before.metadata.uid).toBe(keepsPod);
    });
  });

  test("confirming a deletion", async () => {
    const { commands } = findingsOf("confirm").find(({ rule }) => rule === "prune-confirm");
    await eventually(async () => expect(operation(await application("confirm")).message).toMatch(/confirm/i));
    const env = { ARGOCD_SERVER: "127.0.0.1:8080", ARGOCD_OPTS: "--plaintext", ARGOCD_AUTH_TOKEN: state.admin };
    for (const command of commands) await execaCommand(command, { env });
    await reaches("confirm", "Succeeded", state.head);
    expect(await kube("GET", "/api/v1/namespaces/after-confirm/configmaps/old")).toBeUndefined();
  });
});
