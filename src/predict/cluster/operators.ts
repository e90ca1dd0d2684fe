import type { Config } from "../../model/config/config.ts";
import { at, type JsonObject, listAt, objectAt, stringAt } from "../../model/json.ts";
import { groupKind, type Ref } from "../../model/kube/ref.ts";
import type { Manifest } from "../manifest.ts";

export type Operators = Config["operators"];

/** An object that an operator creates. `keys` is absent when the custom resource does not tell them. */
export interface Product {
  kind: string;
  name: string;
  keys?: string[];
}

const OWN_NAME = "{metadata.name}";

/** Each name is a template; the first of the alternatives that fills in is taken. */
const KNOWN: Readonly<Record<string, [kind: string, ...names: string[]][]>> = {
  "bitnami.com/SealedSecret": [["Secret", "{spec.template.metadata.name}", OWN_NAME]],
  "cert-manager.io/Certificate": [["Secret", "{spec.secretName}"]],
  "external-secrets.io/ExternalSecret": [["Secret", "{spec.target.name}", OWN_NAME]],
  "kafka.strimzi.io/KafkaUser": [["Secret", OWN_NAME]],
  "kubernetes-client.io/ExternalSecret": [["Secret", OWN_NAME]],
  "objectbucket.io/ObjectBucketClaim": [
    ["Secret", OWN_NAME],
    ["ConfigMap", OWN_NAME],
  ],
  "onepassword.com/OnePasswordItem": [["Secret", OWN_NAME]],
  "postgresql.cnpg.io/Cluster": [
    ["Secret", `${OWN_NAME}-app`],
    ["Service", `${OWN_NAME}-rw`],
    ["Service", `${OWN_NAME}-ro`],
  ],
  "ricoberger.de/VaultSecret": [["Secret", OWN_NAME]],
  "secrets.hashicorp.com/VaultDynamicSecret": [["Secret", "{spec.destination.name}"]],
  "secrets.hashicorp.com/VaultStaticSecret": [["Secret", "{spec.destination.name}"]],
};

function fillIn(template: string, object: JsonObject): string | undefined {
  const parts = template
    .split(/\{([^}]*)\}/)
    .map((part, index) => (index % 2 ? stringAt(object, ...part.split(".")) : part));
  return parts.includes(undefined) ? undefined : parts.join("");
}

function keysOf({ ref, object }: Manifest): string[] | undefined {
  if (ref.kind === "SealedSecret") {
    return Object.keys({
      ...objectAt(object, "spec", "encryptedData"),
      ...objectAt(object, "spec", "template", "data"),
    });
  }
  const isPlain = !at(object, "spec", "dataFrom") && !at(object, "spec", "target", "template");
  if (ref.group !== "external-secrets.io" || !isPlain) return undefined;
  return listAt(object, "spec", "data").flatMap((entry) => stringAt(entry, "secretKey") ?? []);
}

/** What `maker` puts in its namespace under this name: itself, or an operator's work. */
export function productOf(maker: Manifest, wanted: Ref, operators: Operators): Product | undefined {
  if (maker.ref.group === wanted.group && maker.ref.kind === wanted.kind && maker.ref.name === wanted.name) {
    const entries = ["data", "stringData", "binaryData"].flatMap((field) => Object.keys(objectAt(maker.object, field)));
    const isFilledLater = stringAt(maker.object, "type") === "kubernetes.io/service-account-token";
    return { kind: wanted.kind, name: wanted.name, keys: isFilledLater ? undefined : entries };
  }
  const kind = groupKind(maker.ref);
  const configured = operators.filter((operator) => operator.kind === kind).map(({ creates, name }) => [creates, name]);
  const isMade = [...configured, ...(KNOWN[kind] ?? [])].some(
    ([creates, ...names]) =>
      creates === wanted.kind && names.map((name) => fillIn(name, maker.object)).find(Boolean) === wanted.name,
  );
  return isMade ? { kind: wanted.kind, name: wanted.name, keys: keysOf(maker) } : undefined;
}
