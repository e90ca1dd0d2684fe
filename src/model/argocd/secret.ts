import { type Json, objectAt, stringAt } from "../json.ts";

/** The fields of one of Argo CD's own Secrets, if it is of one of these types. */
export function argoSecretFields(secret: Json, ...types: string[]): Record<string, string> | undefined {
  const type = stringAt(secret, "metadata", "labels", "argocd.argoproj.io/secret-type");
  if (stringAt(secret, "kind") !== "Secret" || !type || !types.includes(type)) return undefined;
  const entries = (field: string): [string, string][] =>
    Object.entries(objectAt(secret, field)).map(([key, value]) => [key, String(value)]);
  const decoded = entries("data").map(([key, value]) => [key, Buffer.from(value, "base64").toString()]);
  return Object.fromEntries([...decoded, ...entries("stringData")]);
}
