// The target branch: random, but always able to deploy on an empty cluster.
import * as m from "./manifests.ts";

export const WAVES = [-2, -1, 0, 0, 0, 1, 2, 5];
export const VIAS = ["env", "envFrom", "volume"];

/** Marks a manifest as a hook, in Argo CD's words or in Helm's. */
export function asHook({ pick, chance }, manifest, phase, wave) {
  const helm = {
    PreSync: pick(["pre-install,pre-upgrade", "pre-upgrade", "pre-install"]),
    PostSync: "post-install,post-upgrade",
  }[phase];
  const policies = pick([
    [],
    [],
    ["BeforeHookCreation"],
    ["HookSucceeded"],
    ["BeforeHookCreation", "HookSucceeded"],
    ["HookFailed"],
  ]);
  const kebab = (word) => word.replace(/(?<=.)[A-Z]/g, "-$&").toLowerCase();
  const annotations =
    helm && chance(0.4)
      ? {
          "helm.sh/hook": helm,
          "helm.sh/hook-weight": wave && String(wave),
          "helm.sh/hook-delete-policy": policies.map(kebab).join(),
        }
      : { [m.HOOK]: phase, [m.WAVE]: wave && String(wave), [m.DELETE_POLICY]: policies.join() };
  return m.annotate(manifest, Object.fromEntries(Object.entries(annotations).filter(([, value]) => value)));
}

function resources(random, prefix, { replaces }) {
  const { pick, chance } = random;
  const hasWaves = chance(0.5);
  const place = (manifest, latest = 9) => {
    const wave = hasWaves ? pick(WAVES.filter((one) => one <= latest)) : 0;
    return wave ? m.inWave(manifest, wave) : manifest;
  };
  const web = place(m.deployment("web"));
  const all = [web];
  for (const make of [m.configMap("settings"), m.secret("login"), m.serviceAccount("runner")]) {
    if (!chance(0.6)) continue;
    const isUsed = chance(0.6);
    all.push(place(make, isUsed ? m.waveOf(web) : 9));
    if (isUsed) m.use(web, make, pick(VIAS));
  }
  const extras = [
    m.service("web"),
    m.configMap("spare"),
    m.statefulSet("db"),
    m.cronJob("report"),
    m.ingress("web"),
    m.networkPolicy("web"),
    m.daemonSet("agent"),
  ];
  for (const extra of extras) if (chance(extra.kind === "Service" ? 0.5 : 0.18)) all.push(place(extra));
  if (!replaces && chance(0.2)) all.push(place(m.job("seed")));
  if (chance(0.15)) all.push(place(m.role("reader"), -1), m.inWave(m.roleBinding("access", "reader"), 1));
  if (!replaces && chance(0.25)) {
    const data = m.claim("data", `${prefix}-disk`);
    all.push(
      m.inWave(m.storageClass(`${prefix}-disk`, chance(0.7)), hasWaves ? -2 : 0),
      data,
      m.use(m.deployment("files"), data),
    );
  }
  if (chance(0.12)) {
    const group = `${prefix}.example.com`;
    all.push(place(m.widgetDefinition(group)), place(m.widget("first", group)));
  }
  if (chance(0.35)) all.push(asHook(random, m.job("migrate"), "PreSync", pick(WAVES)));
  if (chance(0.2)) all.push(asHook(random, m.job("smoke"), "PostSync", pick(WAVES)));
  for (const resource of all.filter((one) => !m.isHook(one) && one.kind !== "CustomResourceDefinition")) {
    if (chance(0.1))
      m.annotate(resource, {
        [m.OPTIONS]: pick(["Prune=false", "Prune=false", "PruneLast=true", "Delete=false", "Prune=confirm"]),
      });
    if (resource.kind === "ConfigMap" && chance(0.1)) resource.immutable = true;
  }
  return all;
}

export function randomApp(random, name, id, like = undefined) {
  const { chance } = random;
  const odds = {
    "ServerSideApply=true": 0.15,
    "PruneLast=true": 0.12,
    "ApplyOutOfSyncOnly=true": 0.12,
    "Replace=true": 0.04,
  };
  const options = like?.options ?? [
    "CreateNamespace=true",
    ...Object.keys(odds).filter((option) => chance(odds[option])),
  ];
  const automated = like ? like.automated : chance(0.8) ? { prune: chance(0.8), selfHeal: chance(0.2) } : undefined;
  const prefix = `${name}-${id}`;
  const all = resources(random, prefix, { replaces: options.includes("Replace=true") });
  if (chance(0.1)) all.push(m.namespace(prefix));
  return { id, namespace: prefix, automated, options: [...options], finalizer: chance(0.6), resources: all };
}

export function randomWorld(random, name) {
  const topology = random.weighted([
    [6, "flat"],
    [3, "parent"],
    [1, "set"],
  ]);
  const first = randomApp(random, name, "a");
  const apps = [first];
  if (topology !== "flat" || random.chance(0.15))
    apps.push(randomApp(random, name, "b", topology === "set" ? first : undefined));
  // Without a parent or a set, nothing would take the finalizer away again.
  if (topology !== "parent") for (const app of apps) app.finalizer = false;
  const root = { automated: { prune: random.chance(0.85) } };
  return { name, topology, apps, root, preserve: random.chance(0.3), project: random.chance(0.12) ? {} : undefined };
}
