import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { argoSecretFields } from "../../model/argocd/secret.ts";
import type { Json } from "../../model/json.ts";
import { listAt, objectAt, stringAt } from "../../model/json.ts";
import { decodeText, parseYamlDocuments, YamlError } from "../../model/kube/yaml.ts";
import { UnusableInput } from "../errors.ts";
import { repositoryId } from "../git/url.ts";
import type { Credential, RuntimeSettings } from "../settings/settings.ts";
import type { HttpLogin } from "./http.ts";

/** What the operator gives syncplan to read private sources with. */
export interface Keyring {
  credentials: Credential[];
  /** From `argocd-ssh-known-hosts-cm`. */
  knownHosts: string;
  /** From `argocd-tls-certs-cm`: certificate authorities in PEM, by host name. */
  authorities: Map<string, string>;
}

function credentialOf(secret: Json): Credential[] {
  const fields = argoSecretFields(secret, "repository", "repo-creds");
  if (!fields?.url) return [];
  const { url, username, password, bearerToken, sshPrivateKey, name, type } = fields;
  const { githubAppID: id, githubAppPrivateKey: privateKey, tlsClientCertData: cert, tlsClientCertKey: key } = fields;
  const apiUrl = (fields.githubAppEnterpriseBaseUrl || "https://api.github.com").replace(/\/$/, "");
  return [
    {
      url: url.trim(),
      // A chart repository's or a registry's login covers all that is under it.
      prefix: Boolean(argoSecretFields(secret, "repo-creds")) || type === "helm" || type === "oci",
      username,
      password,
      bearerToken,
      sshPrivateKey,
      name,
      githubApp:
        id && privateKey ? { id, privateKey, installationId: fields.githubAppInstallationID, apiUrl } : undefined,
      certificate: cert && key ? { cert, key } : undefined,
      insecure: fields.insecure === "true" || fields.insecureIgnoreHostKey === "true",
      plainHttp: fields.insecureOCIForceHttp === "true",
    },
  ];
}

/** The objects in a file, or in the YAML and JSON files of a folder. */
function readObjects(path: string): Json[] {
  let file = path;
  try {
    const names = statSync(path).isDirectory()
      ? readdirSync(path).filter((name) => /\.(ya?ml|json)$/.test(name))
      : [""];
    return names.sort().flatMap((name) => {
      file = join(path, name);
      return parseYamlDocuments(decodeText(readFileSync(file))).flatMap((document) => [
        document,
        ...listAt(document, "items"),
      ]);
    });
  } catch (error) {
    const line = error instanceof YamlError && error.line ? `:${error.line}` : "";
    throw new UnusableInput(`SYNCPLAN_CREDENTIALS: ${file}${line}: ${error instanceof Error ? error.message : error}`);
  }
}

/** Reads Argo CD's own Secrets and ConfigMaps, and adds the forge's login. Throws `UnusableInput`. */
export function readKeyring({ credentialsPath, credentials }: RuntimeSettings): Keyring {
  const objects = credentialsPath ? readObjects(credentialsPath) : [];
  const entriesOf = (name: string): [string, string][] =>
    objects
      .filter((object) => stringAt(object, "metadata", "name") === name)
      .flatMap((configMap) => Object.entries(objectAt(configMap, "data")))
      .map(([key, value]) => [key, String(value)]);
  return {
    credentials: [...objects.flatMap(credentialOf), ...credentials],
    knownHosts: entriesOf("argocd-ssh-known-hosts-cm")
      .map(([, lines]) => `${lines}\n`)
      .join(""),
    authorities: new Map(entriesOf("argocd-tls-certs-cm")),
  };
}

/** The logins that cover a URL, the most specific first. A prefix ends at a slash, so it never covers another host. */
export function credentialsFor(credentials: readonly Credential[], url: string): Credential[] {
  const id = repositoryId(url);
  const covers = ({ url: own, prefix }: Credential): boolean => {
    if (url.startsWith("http://") && !own.startsWith("http://")) return false;
    return id === repositoryId(own) || (prefix && id.startsWith(`${repositoryId(own)}/`));
  };
  return credentials.filter(covers).sort((a, b) => repositoryId(b.url).length - repositoryId(a.url).length);
}

function hasHttpLogin({ password, bearerToken, githubApp, certificate }: Credential): boolean {
  return Boolean(password || bearerToken || githubApp || certificate);
}

/** The login for an HTTP request. One with a password or a token wins over a more specific one that has none. */
export function credentialFor(credentials: readonly Credential[], url: string): Credential | undefined {
  const covering = credentialsFor(credentials, url);
  return covering.find(hasHttpLogin) ?? covering.find(({ sshPrivateKey }) => !sshPrivateKey);
}

/** How a download presents this credential. */
export function loginOf(credential: Credential | undefined): HttpLogin {
  const { bearerToken, username = "", password, certificate, insecure } = credential ?? {};
  const basic = password ? `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}` : undefined;
  return { authorization: bearerToken ? `Bearer ${bearerToken}` : basic, certificate, insecure };
}
