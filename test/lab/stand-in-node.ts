// Plays kubelet, scheduler, volume provisioner and load balancer. No container runs: see CONTRIBUTING.md.
import { kube, sleep, watch } from "./kube.ts";

const [pods, Secret, ConfigMap, claims, services] = [
  "pods",
  "secrets",
  "configmaps",
  "persistentvolumeclaims",
  "services",
].map((kind) => watch(`/api/v1/${kind}`));
const ingresses = watch("/apis/networking.k8s.io/v1/ingresses");
const stores = { Secret, ConfigMap };
const url = ({ metadata }, plural, api = "/api/v1") =>
  `${api}/namespaces/${metadata.namespace}/${plural}/${metadata.name}`;
const containersOf = (pod) => [...(pod.spec.initContainers ?? []), ...pod.spec.containers];
const claimsOf = (pod) => (pod.spec.volumes ?? []).flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []);

function* references(pod) {
  for (const container of containersOf(pod)) {
    for (const { valueFrom } of container.env ?? []) {
      yield ["Secret", valueFrom?.secretKeyRef];
      yield ["ConfigMap", valueFrom?.configMapKeyRef];
    }
    for (const { secretRef, configMapRef } of container.envFrom ?? [])
      yield* [
        ["Secret", secretRef],
        ["ConfigMap", configMapRef],
      ];
  }
  for (const volume of pod.spec.volumes ?? []) {
    for (const { secret, configMap } of [volume, ...(volume.projected?.sources ?? [])]) {
      yield ["Secret", secret && { ...secret, name: secret.secretName ?? secret.name }];
      yield ["ConfigMap", configMap];
    }
  }
}

function whyWaiting(pod) {
  for (const [kind, reference] of references(pod)) {
    if (!reference || reference.optional) continue;
    const object = stores[kind].get(`${pod.metadata.namespace}/${reference.name}`);
    const keys = [reference, ...(reference.items ?? [])].flatMap(({ key }) => key ?? []);
    const held = { ...object?.data, ...object?.binaryData };
    if (!object || keys.some((key) => !(key in held))) return "CreateContainerConfigError";
  }
  if (containersOf(pod).some(({ image }) => image.endsWith(":missing"))) return "ImagePullBackOff";
}

function podStatus(pod) {
  const now = new Date().toISOString().replace(/\.\d+/, "");
  const status = (phase, ready, state) => ({
    phase,
    startTime: pod.status.startTime ?? now,
    // Without an address, a pod is in no EndpointSlice.
    podIP: `10.${pod.metadata.uid
      .match(/\w\w/g)
      .slice(0, 3)
      .map((byte) => Number.parseInt(byte, 16))
      .join(".")}`,
    conditions: [{ type: "Ready", status: ready ? "True" : "False", lastTransitionTime: now }],
    containerStatuses: pod.spec.containers.map(({ name, image }) => ({
      name,
      image,
      imageID: "",
      ready,
      restartCount: 0,
      state: { waiting: null, running: null, terminated: null, ...state },
    })),
  });
  const reason = whyWaiting(pod);
  if (reason) return status("Pending", false, { waiting: { reason } });
  const database = containersOf(pod)
    .flatMap(({ env }) => env ?? [])
    .find(({ name }) => name === "DB_HOST")?.value;
  const reachable = !database || services.has(`${pod.metadata.namespace}/${database.split(".")[0]}`);
  if (pod.spec.restartPolicy === "Always" || !reachable) return status("Running", reachable, { running: {} });
  const exitCode = pod.spec.containers.some(({ command }) => command?.includes("exit 1")) ? 1 : 0;
  return status(exitCode ? "Failed" : "Succeeded", false, {
    terminated: { exitCode, startedAt: now, finishedAt: now },
  });
}

async function tendPod(pod) {
  if (pod.metadata.deletionTimestamp) return kube("DELETE", url(pod, "pods"), { gracePeriodSeconds: 0 });
  if (["Succeeded", "Failed"].includes(pod.status.phase) || pod.status.containerStatuses?.[0].ready) return;
  if (!pod.spec.nodeName) {
    const wanted = claimsOf(pod).map((name) => claims.get(`${pod.metadata.namespace}/${name}`));
    if (wanted.some((claim) => !claim || claim.metadata.deletionTimestamp)) return;
    const unbound = wanted.filter((claim) => claim.status.phase !== "Bound");
    if (unbound.length) return Promise.all(unbound.map(provision));
    return kube("POST", `${url(pod, "pods")}/binding`, {
      metadata: { name: pod.metadata.name },
      target: { name: "lab" },
    });
  }
  const status = podStatus(pod);
  if (status.phase !== pod.status.phase || !pod.status.containerStatuses || status.containerStatuses[0].ready) {
    await kube("PATCH", `${url(pod, "pods")}/status`, { status });
  }
}

function provision({ metadata: { name, namespace, uid }, spec }) {
  return kube("POST", "/api/v1/persistentvolumes", {
    metadata: { name: `pvc-${uid}` },
    spec: {
      capacity: spec.resources.requests,
      accessModes: spec.accessModes,
      storageClassName: spec.storageClassName,
      claimRef: { name, namespace, uid },
      hostPath: { path: "/nowhere" },
    },
  });
}

const address = { status: { loadBalancer: { ingress: [{ hostname: "lb.example.com" }] } } };
const lacksAddress = (object) => !object.status?.loadBalancer?.ingress;
const grown = ({ spec, status }) =>
  status.phase === "Bound" && status.capacity.storage !== spec.resources.requests.storage;

for (; ; await sleep(400)) {
  await Promise.allSettled([
    ...[...pods.values()].map(tendPod),
    ...[...claims.values()].filter(grown).map((claim) =>
      kube("PATCH", `${url(claim, "persistentvolumeclaims")}/status`, {
        status: { capacity: claim.spec.resources.requests },
      }),
    ),
    ...[...services.values()]
      .filter((service) => service.spec.type === "LoadBalancer" && lacksAddress(service))
      .map((service) => kube("PATCH", `${url(service, "services")}/status`, address)),
    ...[...ingresses.values()]
      .filter(lacksAddress)
      .map((ingress) => kube("PATCH", `${url(ingress, "ingresses", "/apis/networking.k8s.io/v1")}/status`, address)),
  ]);
}
