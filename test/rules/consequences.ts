// The cases of the rules on what no longer works after a sync.
import * as m from "../accuracy/random/manifests.ts";
import { bumped, edited, predict } from "../predict/change.ts";
import { custom, routeTo, selecting, web, withPod } from "../predict/objects.ts";

const both = (change, firing, nearMiss) => [() => change(firing), () => change(nearMiss)];
const relabelled = (labels, selector) =>
  edited(web, ({ spec }) => {
    spec.template.metadata.labels = labels;
    spec.selector.matchLabels = selector;
  });
const definition = (served) =>
  edited(m.widgetDefinition("example.com"), ({ spec }) => {
    spec.versions = [
      { ...spec.versions[0], name: "v2" },
      { ...spec.versions[0], storage: false, served },
    ];
  });
const rollout = (pause) => ({
  ...web,
  ...custom("argoproj.io/v1alpha1", "Rollout", "web", {
    ...web.spec,
    strategy: { canary: { steps: [{ setWeight: 20 }, { pause }] } },
  }),
});
const binding = (name) => ({
  ...m.object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "all"),
  roleRef: { kind: "ClusterRole", name },
  subjects: [{ kind: "Group", name: "developers" }],
});
const widget = m.widget("one", "example.com");
const ingress = (name, path) => routeTo("web", 80, { name, path });

export const CONSEQUENCES = {
  "broad-rights": both((role) => predict([web], [web, binding(role)]), "cluster-admin", "view"),
  "broken-link": both(
    (selector) => predict([web, selecting({ app: "web" })], [bumped(web), selecting(selector)]),
    { app: "wbe" },
    { app: "web" },
  ),
  "half-applied": both(
    (selector) =>
      predict([web, selecting({ app: "web" })], [relabelled({ name: "web" }, { name: "web" }), selecting(selector)]),
    { name: "web" },
    { app: "web" },
  ),
  "data-server-deleted": both(
    (storage) => predict([web, custom("k8s.mariadb.com/v1alpha1", "MariaDB", "orders", { storage })], [web]),
    { size: "1Gi" },
    { size: "1Gi", pvcRetentionPolicy: { whenDeleted: "Retain" } },
  ),
  "newly-exposed": both(
    (annotations) =>
      predict(
        [web, selecting({ app: "web" })],
        [web, m.annotate(selecting({ app: "web" }, { type: "LoadBalancer" }), annotations)],
      ),
    {},
    { "networking.gke.io/load-balancer-type": "Internal" },
  ),
  "newly-privileged": both(
    (privileged) => predict([web], [withPod({}, { securityContext: { privileged } })]),
    true,
    false,
  ),
  "operator-waits": both(
    (wave) =>
      predict(
        [web],
        [
          web,
          m.inWave(custom("cert-manager.io/v1", "Certificate", "tls", { issuerRef: { name: "ca" } }), -1),
          m.inWave(custom("cert-manager.io/v1", "Issuer", "ca"), wave),
        ],
      ),
    0,
    -1,
  ),
  "rollout-pauses": both((pause) => predict([rollout(pause)], [bumped(rollout(pause))]), {}, { duration: "1m" }),
  "scaled-to-zero": both((replicas) => predict([web], [{ ...web, spec: { ...web.spec, replicas } }]), 0, 2),
  "two-owners": both(
    (path) => predict([ingress("first", "/")], [ingress("first", "/"), ingress("second", path)]),
    "/",
    "/api",
  ),
  "version-unserved": both(
    (served) => predict([definition(true), widget], [m.annotate(definition(served), { note: "new" }), widget]),
    false,
    true,
  ),
};
