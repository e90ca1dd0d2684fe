// A shortcut changes the cost, never the answer: selection, skipped questions and stored predictions included.
import fc from "fast-check";
import { expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { edited } from "../predict/change.ts";
import { sharedServer } from "../support/api-server.ts";
import { runtime } from "../support/loading.ts";
import { applicationSet } from "../support/manifests.ts";
import { AUTOMATED, app, raised } from "../support/planning.ts";
import { Repository } from "../support/repository.ts";
import { admissionPolicy, enforcing, quota, web } from "./policies.ts";

const servers = sharedServer();
const NAMESPACES = ["north", "south", "west"];
const APPLICATIONS = ["one", "two", "three", "four"];
const MEMBERS = ["red", "green", "blue"];
const GROUP = "example.com";

const withSpec = (manifest, spec) => ({ ...manifest, spec: { ...manifest.spec, ...spec } });
const route = (namespace, name) =>
  m.object("gateway.networking.k8s.io/v1", "HTTPRoute", "front", {
    spec: { rules: [{ backendRefs: [{ name, namespace, port: 80 }] }] },
  });
const hosting = (name, host) =>
  withSpec(m.ingress(name), {
    defaultBackend: undefined,
    rules: [
      {
        host,
        http: {
          paths: [{ path: "/", pathType: "Prefix", backend: { service: { name: "web", port: { number: 80 } } } }],
        },
      },
    ],
  });
const nodePort = (name, port) => withSpec(m.service(name), { type: "NodePort", ports: [{ port: 80, nodePort: port }] });
const atMost = (size) =>
  edited(m.widgetDefinition(GROUP), ({ spec }) => {
    spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.size.maximum = size;
  });
const level = (name, namespace) =>
  edited(enforcing(name), ({ metadata }) => Object.assign(metadata, { name: namespace }));

/** The forms that each file can take, given some namespace. A file has the first before a change, and null is none. */
const FILES = {
  web: () => [
    web(),
    web(1, { image: "web:latest" }),
    web(5),
    web(1, { securityContext: { privileged: true } }),
    m.use(web(), m.secret("login")),
    null,
  ],
  service: () => [m.service("web"), m.service("renamed"), null],
  route: (namespace) => [route(namespace, "web"), route(namespace, "other"), null],
  login: () => [m.secret("login"), null],
  host: () => [hosting("first", "a.example.com"), hosting("first", "b.example.com")],
  otherHost: () => [hosting("second", "b.example.com"), hosting("second", "a.example.com")],
  port: () => [nodePort("first", 30080), nodePort("first", 30081)],
  otherPort: () => [nodePort("second", 30081), nodePort("second", 30080)],
  crd: () => [atMost(10), atMost(3), null],
  widget: () => [
    m.widget("first", GROUP),
    withSpec(m.widget("first", GROUP), { size: 11 }),
    withSpec(m.widget("first", GROUP), { shape: "flat" }),
  ],
  policy: () => [
    admissionPolicy("object.spec.replicas < 4 && !object.spec.template.spec.containers[0].image.endsWith('latest')"),
    null,
  ],
  quota: () => [quota({ pods: "3" }), quota({ pods: "1" })],
  namespace: (namespace) => [level("baseline", namespace), level("restricted", namespace), null],
};

const owners = fc.constantFrom(...APPLICATIONS, ...MEMBERS);
const namespaces = fc.constantFrom(...NAMESPACES);
const layouts = fc.record({
  destinations: fc.array(namespaces, { minLength: APPLICATIONS.length + 1, maxLength: APPLICATIONS.length + 1 }),
  files: fc.record(
    Object.fromEntries(Object.keys(FILES).map((file) => [file, fc.record({ owner: owners, namespace: namespaces })])),
  ),
});
const pushes = fc.record({
  edits: fc.array(fc.tuple(fc.constantFrom(...Object.keys(FILES)), fc.nat(9)), { minLength: 1, maxLength: 2 }),
  ignores: fc.boolean(),
});

function set(namespace, more = {}) {
  const made = applicationSet([{ list: { elements: MEMBERS.map((name) => ({ name })) } }], "{{name}}", "{{name}}");
  Object.assign(made.spec.template.spec, AUTOMATED, more).destination.namespace = namespace;
  return made;
}

function baseOf({ destinations, files }) {
  return Object.assign(
    { "apps/set.yaml": set(destinations.at(-1)) },
    ...APPLICATIONS.map((name, index) =>
      app(name, { destination: { name: "in-cluster", namespace: destinations[index] } }),
    ),
    ...[...APPLICATIONS, ...MEMBERS].map((name) => ({ [`${name}/own.yaml`]: m.configMap(name) })),
    ...Object.entries(files).map(([file, { owner, namespace }]) => ({
      [`${owner}/${file}.yaml`]: FILES[file](namespace)[0],
    })),
  );
}

function changeOf({ destinations, files }, { edits, ignores }) {
  const ignoreDifferences = [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }];
  const forms = edits.map(([file, choice]) => {
    const others = FILES[file](files[file].namespace).slice(1);
    return [`${files[file].owner}/${file}.yaml`, others[choice % others.length]];
  });
  return {
    ...Object.fromEntries(forms),
    ...(ignores && { "apps/set.yaml": set(destinations.at(-1), { ignoreDifferences }) }),
  };
}

test("the ordinary plan, cold and warm, equals the exhaustive one", { timeout: 0 }, async () => {
  const rules = new Set();
  await fc.assert(
    fc.asyncProperty(layouts, pushes, pushes, async (layout, first, second) => {
      const repository = new Repository(baseOf(layout));
      const request = {
        repo: repository.path,
        base: "main",
        head: "change",
        runtime: runtime({ SYNCPLAN_API_SERVER: "auto" }),
      };
      let files = {};
      for (const push of [first, second]) {
        files = { ...files, ...changeOf(layout, push) };
        repository.branch("change", files);
        const ordinary = await plan({ ...request, reuseFrom: 1 }, servers);
        expect(ordinary).toEqual(await plan({ ...request, exhaustive: true }, servers));
        for (const finding of raised(ordinary)) rules.add(finding);
      }
    }),
    {
      seed: Number(process.env.EXHAUSTIVE_SEED ?? 1),
      numRuns: Number(process.env.EXHAUSTIVE_RUNS ?? 8),
      endOnFailure: true,
    },
  );
  expect(rules.size).toBeGreaterThan(3);
});
