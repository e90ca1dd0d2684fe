import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { argoSecretFields } from "../../model/argocd/secret.ts";
import { listAt } from "../../model/json.ts";
import { decodeText, parseYamlDocuments, YamlError } from "../../model/kube/yaml.ts";
import { UnusableInput } from "../errors.ts";
import { repositoryId } from "../git/url.ts";
import type { Credential, RuntimeSettings } from "../settings/settings.ts";

function credentialsIn(file: string): Credential[] {
  const documents = parseYamlDocuments(decodeText(readFileSync(file)));
  return [...documents, ...documents.flatMap((list) => listAt(list, "items"))].flatMap((secret) => {
    const fields = argoSecretFields(secret, "repository", "repo-creds");
    if (!fields?.url) return [];
    const { url, username, password, bearerToken, sshPrivateKey, name } = fields;
    // A chart repository's or a registry's login covers all that is under it.
    const prefix = Boolean(argoSecretFields(secret, "repo-creds")) || fields.type === "helm" || fields.type === "oci";
    const plainHttp = fields.insecureOCIForceHttp === "true";
    return { url: url.trim(), prefix, username, password, bearerToken, sshPrivateKey, name, plainHttp };
  });
}

/** The operator's logins: Argo CD `repository` and `repo-creds` Secrets, and the forge's own. */
export function readCredentials({ credentialsPath: path, credentials }: RuntimeSettings): Credential[] {
  if (!path) return credentials;
  let file = path;
  try {
    const names = statSync(path).isDirectory()
      ? readdirSync(path).filter((name) => /\.(ya?ml|json)$/.test(name))
      : [""];
    const read = names.sort().flatMap((name) => {
      file = join(path, name);
      return credentialsIn(file);
    });
    return [...read, ...credentials];
  } catch (error) {
    const line = error instanceof YamlError && error.line ? `:${error.line}` : "";
    throw new UnusableInput(`SYNCPLAN_CREDENTIALS: ${file}${line}: ${error instanceof Error ? error.message : error}`);
  }
}

/** The most specific login for a URL. A prefix ends at a slash, so it never covers another host. */
export function credentialFor(credentials: readonly Credential[], url: string): Credential | undefined {
  const id = repositoryId(url);
  const covers = ({ url: own, prefix }: Credential): boolean => {
    if (url.startsWith("http://") && !own.startsWith("http://")) return false;
    return id === repositoryId(own) || (prefix && id.startsWith(`${repositoryId(own)}/`));
  };
  return credentials.filter(covers).sort((a, b) => repositoryId(b.url).length - repositoryId(a.url).length)[0];
}

export function authorizationOf(credential: Credential | undefined): string | undefined {
  if (credential?.bearerToken) return `Bearer ${credential.bearerToken}`;
  if (!credential?.password) return undefined;
  return `Basic ${Buffer.from(`${credential.username ?? ""}:${credential.password}`).toString("base64")}`;
}
