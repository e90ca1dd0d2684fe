// Each change edits the world in place and says what it did, or returns nothing when it does not apply.
import { asHook, randomApp, VIAS, WAVES } from "./base.ts";
import * as m from "./manifests.ts";

const label = ({ kind, metadata }) => `${kind}/${metadata.name}`;
const ordinary = (app) => app.resources.filter((one) => !m.isHook(one));
const ofKind = (app, ...kinds) => ordinary(app).filter(({ kind }) => kinds.includes(kind));
const workloads = (app) => ofKind(app, "Deployment", "StatefulSet", "DaemonSet", "CronJob");
const fresh = (app, stem) => `${stem}-${app.resources.length}`;
const drop = (app, resource) => app.resources.splice(app.resources.indexOf(resource), 1);
const bump = (resource) => {
  m.podSpec(resource).containers[0].image += "1";
};

/** Picks one of `candidates`, if there is one, and edits it. */
function edit({ pick }, candidates, verb, change) {
  const resource = pick(candidates);
  if (!resource) return undefined;
  const name = label(resource);
  change(resource);
  return `${verb} ${name}`;
}

function dependency(random, app) {
  const existing = ofKind(app, "ConfigMap", "Secret", "ServiceAccount");
  if (existing.length && random.chance(0.3)) return random.pick(existing);
  const made = m.inWave(
    random.pick([m.configMap, m.secret, m.serviceAccount])(fresh(app, "extra")),
    random.pick(WAVES),
  );
  if (random.chance(0.3)) asHook(random, made, random.pick(["PreSync", "PreSync", "Sync", "PostSync"]), m.waveOf(made));
  app.resources.push(made);
  return made;
}

function addUse(random, app, consumer) {
  const needed = dependency(random, app);
  const entries = needed.data ?? needed.stringData;
  const key = entries && random.chance(0.25) ? "added" : "main";
  if (entries) entries[key] ??= needed.data ? "two" : "canary-value-2";
  m.use(consumer, needed, random.pick(VIAS), { key, optional: random.chance(0.1) || undefined });
  return label(needed);
}

const IMMUTABLE = {
  Deployment: ({ spec }, { chance }) => {
    if (chance(0.3)) spec.strategy = { type: "Recreate" };
    else spec.selector.matchLabels.tier = spec.template.metadata.labels.tier = "front";
  },
  DaemonSet: ({ spec }) => {
    spec.selector.matchLabels.tier = spec.template.metadata.labels.tier = "node";
  },
  StatefulSet: ({ spec }, { pick }) =>
    Object.assign(
      spec,
      pick([
        { serviceName: "other" },
        { podManagementPolicy: "Parallel" },
        { podManagementPolicy: "OrderedReady" },
        { minReadySeconds: 1 },
      ]),
    ),
  Job: (job, { chance }) => (chance(0.7) ? bump(job) : Object.assign(job.spec, { activeDeadlineSeconds: 900 })),
  Service: ({ spec }, { pick }) =>
    Object.assign(
      spec,
      pick([{ clusterIP: "None" }, { type: "NodePort" }, { type: "ClusterIP" }, { ports: [{ port: 81 }] }]),
    ),
  Secret: (secret, { pick }) => Object.assign(secret, { type: pick(["Opaque", "example.com/login"]) }),
  ConfigMap: (map) => Object.assign(map, { immutable: true }),
  PersistentVolumeClaim: ({ spec }, { pick }) =>
    Object.assign(
      spec,
      pick([
        { accessModes: ["ReadWriteMany"] },
        ...["1Gi", "2048Mi", "3Gi"].map((storage) => ({ resources: { requests: { storage } } })),
      ]),
    ),
  StorageClass: (storage) => Object.assign(storage, { reclaimPolicy: "Retain" }),
  RoleBinding: ({ roleRef }) => Object.assign(roleRef, { kind: "ClusterRole", name: "view" }),
  Widget: ({ spec }, { pick }) =>
    Object.assign(spec, pick([{ shape: "square" }, { size: 11 }, { size: 2 }, { colour: "red" }])),
};

const MISTAKES = [
  (container) => Object.assign(container, { imagePulPolicy: "Always" }),
  (container) => Object.assign(container, { imagePullPolicy: "always" }),
  (container) => Object.assign(container, { ports: [{ containerPort: "8080" }] }),
  (container) => Object.assign(container, { ports: [{ containerPort: 8080, name: "a-name-that-is-too-long" }] }),
  (container) => Object.assign(container, { resources: { requests: { memory: "2Gi" }, limits: { memory: "1Gi" } } }),
  (container) => Object.assign(container, { resources: { limits: { memory: "1GB" } } }),
  (container) => container.volumeMounts?.push({ name: "nowhere", mountPath: "/nowhere" }),
  (container) => Object.assign(container, { env: [...(container.env ?? []), { name: "PORT", value: 8080 }] }),
  (container) =>
    Object.assign(container, {
      env: [...(container.env ?? []), { name: "MODE", value: "a" }, { name: "MODE", value: "b" }],
    }),
  (_, resource) => Object.assign(resource.metadata, { labels: { version: "1.0+build" } }),
];

function toggle(list, item) {
  if (list.includes(item)) list.splice(list.indexOf(item), 1);
  else list.push(item);
}

export const CHANGES = [
  [10, (random, app) => edit(random, workloads(app), "bump the image of", bump)],
  [
    5,
    (random, app) =>
      edit(random, ofKind(app, "ConfigMap", "Secret"), "edit", (one) =>
        Object.assign(one.data ?? one.stringData, { main: one.data ? "three" : "canary-value-3" }),
      ),
  ],
  [9, (random, app) => edit(random, ordinary(app), "remove", (one) => drop(app, one))],
  [2, (random, app) => edit(random, app.resources.filter(m.isHook), "remove the hook", (one) => drop(app, one))],
  [
    4,
    (random, app) =>
      edit(
        random,
        ofKind(app, "ConfigMap", "Secret", "Service", "Deployment", "Job", "PersistentVolumeClaim"),
        "rename",
        (one) => {
          const old = one.metadata.name;
          one.metadata.name += "-v2";
          if (one.kind === "Service" || random.chance(0.25)) return;
          for (const spec of app.resources.map(m.podSpec).filter(Boolean)) {
            Object.assign(spec, JSON.parse(JSON.stringify(spec).replaceAll(`"${old}"`, `"${old}-v2"`)));
          }
        },
      ),
  ],
  [5, (random, app) => edit(random, ordinary(app), "change the wave of", (one) => m.inWave(one, random.pick(WAVES)))],
  [
    3,
    (random, app) =>
      edit(
        random,
        app.resources.filter((one) => m.isHook(one) && m.podSpec(one)),
        "bump the image of the hook",
        bump,
      ),
  ],
  [
    12,
    (random, app) => {
      const phase = random.pick(["PreSync", "PreSync", "PreSync", "Sync", "PostSync", "SyncFail"]);
      const hook = asHook(random, m.job(fresh(app, "task")), phase, random.pick(WAVES));
      app.resources.push(hook);
      if (random.chance(0.2)) hook.spec.activeDeadlineSeconds = 4;
      const uses = random.chance(0.85) ? `, which uses ${addUse(random, app, hook)}` : "";
      if (random.chance(0.7)) edit(random, workloads(app), "", bump);
      return `add the ${phase} hook ${label(hook)}${uses}`;
    },
  ],
  [8, (random, app) => edit(random, workloads(app), "give a new dependency to", (one) => addUse(random, app, one))],
  [
    3,
    (random, app) => {
      const made = m.inWave(
        random.pick([m.deployment, m.statefulSet, m.job])(fresh(app, "worker")),
        random.pick(WAVES),
      );
      app.resources.push(made);
      return `add ${label(made)}, which uses ${addUse(random, app, made)}`;
    },
  ],
  [
    3,
    (random, app) => {
      const disk = m.inWave(m.storageClass(fresh(app, `${app.namespace}-disk`), true), -2);
      const data = m.inWave(m.claim(fresh(app, "data"), disk.metadata.name), random.pick(WAVES));
      app.resources.push(disk, data, m.inWave(m.use(m.deployment(fresh(app, "store")), data), random.pick(WAVES)));
      return `add ${label(data)} and its pod`;
    },
  ],
  [
    12,
    (random, app) =>
      edit(random, ofKind(app, ...Object.keys(IMMUTABLE)), "change a sensitive field of", (one) => {
        IMMUTABLE[one.kind](one, random);
        const canRecreate = one.kind !== "PersistentVolumeClaim";
        if (canRecreate && random.chance(0.35))
          m.annotate(one, { [m.OPTIONS]: random.pick(["Replace=true", "Force=true,Replace=true", "Force=true"]) });
      }),
  ],
  [
    5,
    (random, app) =>
      edit(random, workloads(app), "make a mistake in", (one) =>
        random.pick(MISTAKES)(m.podSpec(one).containers[0], one),
      ),
  ],
  [
    3,
    (random, app) =>
      edit(random, ordinary(app), "set a sync option on", (one) =>
        m.annotate(one, {
          [m.OPTIONS]: random.pick([
            "Prune=false",
            "ServerSideApply=true",
            "ServerSideApply=false",
            "Replace=true",
            "Validate=false",
          ]),
        }),
      ),
  ],
  [
    2,
    (random, app) =>
      edit(random, ofKind(app, "ConfigMap", "Secret", "Job"), "make a hook of", (one) =>
        asHook(random, one, random.pick(["PreSync", "PostSync"]), 0),
      ),
  ],
  [
    1,
    (random, app) =>
      edit(
        random,
        app.resources.filter(m.isHook),
        "make an ordinary resource of",
        (one) => delete one.metadata.annotations,
      ),
  ],
  [
    1,
    (random, app) =>
      edit(random, ordinary(app), "skip", (one) =>
        m.annotate(one, random.pick([{ [m.HOOK]: "Skip" }, { "helm.sh/hook": "test" }])),
      ),
  ],
  [
    4,
    (random, app, world) => {
      const option = random.pick([
        "ServerSideApply=true",
        "PruneLast=true",
        "ApplyOutOfSyncOnly=true",
        "Replace=true",
        "Prune=false",
      ]);
      for (const one of world.topology === "set" ? world.apps : [app]) toggle(one.options, option);
      return `toggle ${option}`;
    },
  ],
  [
    4,
    (random, app, world) => {
      const automated = random.pick([
        undefined,
        { prune: true },
        { prune: false },
        { prune: true, allowEmpty: true },
        { prune: true, enabled: false },
      ]);
      for (const one of world.topology === "set" ? world.apps : [app]) one.automated = automated;
      return `set automated to ${JSON.stringify(automated)}`;
    },
  ],
  [
    2,
    (random, app, world) => {
      const ignoreDifferences = [
        {
          group: "apps",
          kind: "Deployment",
          ...random.pick([
            { jsonPointers: ["/spec/replicas"] },
            { jqPathExpressions: [".spec.template.spec.containers[].image"] },
          ]),
        },
      ];
      const respects = random.chance(0.5);
      for (const one of world.topology === "set" ? world.apps : [app]) {
        one.ignoreDifferences = ignoreDifferences;
        if (respects) toggle(one.options, "RespectIgnoreDifferences=true");
      }
      return edit(random, ofKind(app, "Deployment"), "ignore a field, and scale", (one) =>
        Object.assign(one.spec, { replicas: 2 }),
      );
    },
  ],
  [
    1,
    (_, app) => {
      app.namespace += "-new";
      return `move ${app.id} to another namespace`;
    },
  ],
  [
    1,
    (_, app) => {
      app.resources = [];
      return `empty ${app.id}`;
    },
  ],
  [
    8,
    (_, app, world) => {
      if (world.topology === "flat" || world.apps.length < 2) return undefined;
      world.retired = [...(world.retired ?? []), ...world.apps.splice(world.apps.indexOf(app), 1)];
      return `remove the Application ${app.id}`;
    },
  ],
  [
    5,
    (random, app, world) => {
      if (world.topology === "flat" || world.apps.some(({ id }) => id === "c")) return undefined;
      world.apps.push(randomApp(random, world.name, "c", world.topology === "set" ? app : undefined));
      return "add the Application c";
    },
  ],
  [
    6,
    (random, app, world) => {
      if (!world.project) return undefined;
      const { apiVersion, kind } =
        random.pick(ofKind(app, "Deployment", "Service", "ConfigMap", "Secret")) ?? m.job("");
      world.project.namespaceResourceBlacklist = [
        { group: apiVersion.includes("/") ? apiVersion.split("/")[0] : "", kind },
      ];
      return `forbid ${kind} in the project`;
    },
  ],
];
