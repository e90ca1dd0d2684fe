import { describe, expect, test } from "vitest";
import * as m from "../accuracy/random/manifests.ts";
import { raised } from "../support/planning.ts";
import { AUTOMATED, bumped, edited, findingsOf, predict } from "./change.ts";
import { custom, routeTo, selecting, web, withPod } from "./objects.ts";

const service = selecting({ app: "web" });
const labelled = (workload, labels) =>
  edited(workload, ({ spec }) => Object.assign(spec.template.metadata.labels, labels));
const withPort = (name) => withPod({}, { ports: [{ name, containerPort: 80 }] });
const toPort = selecting({ app: "web" }, { ports: [{ port: 80, targetPort: "http" }] });
const renamed = (manifest, name) => ({ ...manifest, metadata: { name } });
const GATEWAY = "gateway.networking.k8s.io/v1";
const gateway = (listener) => custom(GATEWAY, "Gateway", "edge", { listeners: [{ name: listener }] });
const route = custom(GATEWAY, "HTTPRoute", "web", {
  parentRefs: [{ name: "edge", sectionName: "https" }],
  rules: [{ backendRefs: [{ name: "web", port: 80 }] }],
});
const tiered = labelled(web, { tier: "front" });
const onTier = { matchLabels: { tier: "front" } };
const scaler = custom("autoscaling/v2", "HorizontalPodAutoscaler", "web", {
  scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" },
  maxReplicas: 3,
});
const monitor = custom("monitoring.coreos.com/v1", "ServiceMonitor", "web", {
  selector: { matchLabels: { a: "b" } },
  endpoints: [{ port: "http" }],
});
const monitored = (name) => ({
  ...selecting({ app: "web" }, { ports: [{ name, port: 80 }] }),
  metadata: { name: "web", labels: { a: "b" } },
});

describe("a link that breaks is reported", () => {
  test.for([
    ["a named port", [withPort("http")], [withPort("web")], [toPort]],
    ["an Ingress's port", [service], [selecting({ app: "web" }, { ports: [{ port: 81 }] })], [web, routeTo("web", 80)]],
    ["a route's Service", [service], [renamed(service, "shop")], [web, route, gateway("https")]],
    ["a route's listener", [gateway("https")], [gateway("tls")], [web, service, route]],
    ["an autoscaler", [web], [renamed(web, "shop")], [scaler]],
    [
      "a vertical autoscaler",
      [web],
      [renamed(web, "shop")],
      [custom("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", { targetRef: scaler.spec.scaleTargetRef })],
    ],
    ["a disruption budget", [tiered], [web], [custom("policy/v1", "PodDisruptionBudget", "web", { selector: onTier })]],
    [
      "a NetworkPolicy's peer",
      [tiered],
      [web],
      [
        custom("networking.k8s.io/v1", "NetworkPolicy", "db", {
          podSelector: {},
          ingress: [{ from: [{ podSelector: onTier }] }],
        }),
      ],
    ],
    ["a monitor's port", [monitored("http")], [monitored("metrics")], [web, monitor]],
    ["a binding's role", [m.role("reader")], [m.role("viewer")], [m.roleBinding("web", "reader")]],
    ["a new Service with a slip in its selector", [], [selecting({ app: "wbe" })], [web]],
    [
      "a new Ingress to a Service that is not among those in Git",
      [],
      [routeTo("legacy", 80, { name: "old", path: "/old" })],
      [web, service, routeTo("web", 80)],
    ],
    [
      "a new Ingress with a slip in its Service",
      [routeTo("web", 80)],
      [routeTo("web", 80), routeTo("wbe", 80, { name: "api", path: "/api" })],
      [web, service],
    ],
  ])("%s", ([, before, after, kept]) => {
    expect(raised(predict([...kept, ...before], [...kept, ...after]))).toEqual(["warning broken-link"]);
  });
});

describe("no link is reported", () => {
  const half = (colour, replicas) => ({
    ...labelled(renamed(web, colour), { colour }),
    spec: { ...labelled(web, { colour }).spec, replicas },
  });
  const database = custom("postgresql.cnpg.io/v1", "Cluster", "orders");
  test.for([
    [
      "for a blue-green switch",
      [half("blue", 2), half("green", 0), selecting({ app: "web", colour: "blue" })],
      [half("blue", 0), half("green", 2), selecting({ app: "web", colour: "green" })],
    ],
    ["for an operator's pods", [web, database], [web, database, selecting({ "cnpg.io/cluster": "orders" })]],
    ["for a label that pods give themselves", [web], [web, selecting({ app: "web", role: "primary" })]],
    [
      "for a Service in a namespace where Git declares none",
      [web, routeTo("web", 80)],
      [web, routeTo("web", 80), routeTo("legacy", 80, { name: "old", path: "/old" })],
    ],
    [
      "when it was broken before",
      [web, selecting({ app: "gone" })],
      [labelled(bumped(web), { a: "b" }), selecting({ app: "gone" })],
    ],
    [
      "when both ends change",
      [withPort("http"), toPort],
      [withPort("web"), selecting({ app: "web" }, { ports: [{ port: 80, targetPort: "web" }] })],
    ],
  ])("%s", ([, before, after]) => expect(raised(predict(before, after))).toEqual([]));
});

test("a link that only the revert breaks is reported as the revert's", () => {
  const spec = { syncPolicy: { ...AUTOMATED.syncPolicy, automated: { prune: true } } };
  const claim = (storage) =>
    m.inWave(
      edited(m.claim("data"), (copy) => Object.assign(copy.spec.resources.requests, { storage })),
      1,
    );
  const workload = (tier) => m.inWave(labelled(web, { tier }), 2);
  const plan = predict(
    [selecting({ tier: "a" }), claim("1Gi"), workload("a")],
    [selecting({ tier: "b" }), claim("2Gi"), workload("b")],
    { spec },
  );
  expect(findingsOf(plan, "broken-link")).toMatchObject([{ side: "revert", resource: { kind: "Service" } }]);
});

describe("deleting an operator's data is a loss, unless its own way keeps it", () => {
  const annotated = (key, value) => (manifest) => m.annotate(structuredClone(manifest), { [key]: value });
  const withSpec = (spec) => (manifest) => ({ ...manifest, spec: { ...manifest.spec, ...spec } });
  test.for(
    [
      [custom("rds.aws.upbound.io/v1beta1", "Instance", "db"), withSpec({ deletionPolicy: "Orphan" })],
      [
        custom("s3.aws.m.upbound.io/v1beta1", "Bucket", "files"),
        withSpec({ managementPolicies: ["Observe", "Create"] }),
      ],
      [
        custom("rds.services.k8s.aws/v1alpha1", "DBInstance", "db"),
        annotated("services.k8s.aws/deletion-policy", "retain"),
      ],
      [custom("s3.services.k8s.aws/v1alpha1", "Bucket", "files"), annotated("services.k8s.aws/read-only", "True")],
      [
        custom("sql.cnrm.cloud.google.com/v1beta1", "SQLInstance", "db"),
        annotated("cnrm.cloud.google.com/deletion-policy", "abandon"),
      ],
      [custom("kafka.strimzi.io/v1beta2", "KafkaTopic", "orders"), annotated("strimzi.io/managed", "false")],
      [
        custom("kafka.strimzi.io/v1beta2", "KafkaNodePool", "all", { storage: { deleteClaim: true } }),
        withSpec({ storage: {} }),
      ],
      [
        custom("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "logs"),
        withSpec({ volumeClaimDeletePolicy: "DeleteOnScaledownOnly" }),
      ],
      [custom("k8s.mariadb.com/v1alpha1", "Database", "shop"), withSpec({ cleanupPolicy: "Skip" })],
      [custom("ceph.rook.io/v1", "CephFilesystem", "shared"), withSpec({ preserveFilesystemOnDelete: true })],
      [custom("acid.zalan.do/v1", "postgresql", "db"), annotated(m.OPTIONS, "Prune=false")],
    ].map(([manifest, keep]) => [manifest.apiVersion, manifest, keep]),
  )("%s", ([, manifest, keep]) => {
    expect(raised(predict([web, manifest], [web]))).toEqual(["error data-loss"]);
    expect(raised(predict([web, keep(manifest)], [web]))).toEqual([]);
  });

  test("a cloud role is no data, unless the team protects it", () => {
    const role = custom("iam.aws.upbound.io/v1beta1", "Role", "billing");
    expect(raised(predict([web, role], [web]))).toEqual([]);
    expect(raised(predict([web, role], [web], { config: { protected: [{ kind: "Role", name: "bill*" }] } }))).toEqual([
      "error data-loss",
    ]);
  });
});

test.for([
  [["0.0.0.0/0"], 1],
  [[], 1],
  [["10.0.0.0/8", "172.16.0.0/12"], 0],
])("a load balancer for private addresses is newly exposed by the ranges %j", ([ranges, count]) => {
  const balancer = (loadBalancerSourceRanges) =>
    selecting({ app: "web" }, { type: "LoadBalancer", loadBalancerSourceRanges });
  expect(findingsOf(predict([web, balancer(["10.0.0.0/8"])], [web, balancer(ranges)]), "newly-exposed")).toHaveLength(
    count,
  );
});
