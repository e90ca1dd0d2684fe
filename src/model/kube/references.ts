import { at, type Json, type JsonObject, listAt, stringAt } from "../json.ts";
import { embeddedPodParts, podSpecOf } from "./pods.ts";

/** Something that a manifest's pods use: in their namespace, unless it is a class. */
export interface Reference {
  kind:
    | "Secret"
    | "ConfigMap"
    | "ServiceAccount"
    | "PersistentVolumeClaim"
    | "Service"
    | "PriorityClass"
    | "RuntimeClass";
  name: string;
  key?: string;
  /** The pod starts without it. */
  optional: boolean;
  /** `host` is a guess: a variable that looks like the address of a database. */
  via: "env" | "envFrom" | "volume" | "subPath" | "serviceAccount" | "imagePullSecret" | "host" | "class";
}

const HOST_VARIABLE =
  /(^|_)(DB|DATABASE|POSTGRES(QL)?|MYSQL|MARIADB|MONGO(DB)?|REDIS|PG)_?(\w+_)?(HOST(NAME)?|ADDR(ESS)?|URL|URI|DSN)$/i;
const HOST_VALUE =
  /^(?:[a-z][\w+:]*:\/\/)?(?:[^@/]*@)?([a-z][a-z0-9-]*)(?:\.[a-z0-9-]+(?:\.svc[a-z.]*)?)?(?::\d+)?(?:[/?].*)?$/;

function* named(kind: Reference["kind"], source: Json | undefined, via: Reference["via"]): Generator<Reference> {
  const name = stringAt(source, "secretName") ?? stringAt(source, "claimName") ?? stringAt(source, "name");
  if (!name) return;
  const optional = at(source, "optional") === true || via === "imagePullSecret";
  const keys = [source, ...listAt(source, "items")].flatMap((item) => stringAt(item, "key") ?? []);
  if (!keys.length) yield { kind, name, optional, via };
  for (const key of keys) yield { kind, name, key, optional, via };
}

function* ofContainer(container: Json): Generator<Reference> {
  for (const variable of listAt(container, "env")) {
    yield* named("Secret", at(variable, "valueFrom", "secretKeyRef"), "env");
    yield* named("ConfigMap", at(variable, "valueFrom", "configMapKeyRef"), "env");
    const isHost = HOST_VARIABLE.test(stringAt(variable, "name") ?? "");
    const name = isHost ? HOST_VALUE.exec(stringAt(variable, "value") ?? "")?.[1] : undefined;
    if (name) yield { kind: "Service", name, optional: false, via: "host" };
  }
  for (const source of listAt(container, "envFrom")) {
    yield* named("Secret", at(source, "secretRef"), "envFrom");
    yield* named("ConfigMap", at(source, "configMapRef"), "envFrom");
  }
}

function ofPod(spec: JsonObject): Reference[] {
  // In a custom resource, the variables may stand beside the volumes.
  const containers = [spec, ...listAt(spec, "initContainers"), ...listAt(spec, "containers")];
  const references = containers.flatMap((container) => [...ofContainer(container)]);
  const mounts = containers.flatMap((container) => listAt(container, "volumeMounts"));
  for (const volume of listAt(spec, "volumes")) {
    const isPartial = mounts.some((mount) => at(mount, "name") === at(volume, "name") && at(mount, "subPath"));
    for (const source of [volume, ...listAt(volume, "projected", "sources")]) {
      const via = isPartial ? "subPath" : "volume";
      for (const reference of named("Secret", at(source, "secret"), via)) references.push(reference);
      for (const reference of named("ConfigMap", at(source, "configMap"), via)) references.push(reference);
    }
    references.push(...named("PersistentVolumeClaim", at(volume, "persistentVolumeClaim"), "volume"));
  }
  for (const secret of listAt(spec, "imagePullSecrets")) references.push(...named("Secret", secret, "imagePullSecret"));
  const account = stringAt(spec, "serviceAccountName") || stringAt(spec, "serviceAccount");
  if (account && account !== "default") {
    references.push({ kind: "ServiceAccount", name: account, optional: false, via: "serviceAccount" });
  }
  return references;
}

/** What the pods of a manifest use, wherever in it their template lies. */
export function referencesOf(manifest: JsonObject): Reference[] {
  const spec = podSpecOf(manifest);
  // A StatefulSet's claim template replaces a volume of its name.
  const templates = listAt(manifest, "spec", "volumeClaimTemplates").map((one) => at(one, "metadata", "name"));
  const volumes = listAt(spec, "volumes").filter((volume) => !templates.includes(at(volume, "name")));
  if (spec) return ofPod({ ...spec, volumes });
  // An operator may fill in a name, as Tekton does for `$(params.secret)`.
  return embeddedPodParts(manifest)
    .flatMap(ofPod)
    .filter(({ name, key = "" }) => /^[a-z0-9.-]+$/.test(name) && /^[\w.-]*$/.test(key));
}
