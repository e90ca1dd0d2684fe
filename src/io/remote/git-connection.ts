import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { keyOf } from "../../util/hash.ts";
import { NotChecked } from "../errors.ts";
import type { MirrorRequest } from "../git/mirror.ts";
import { repositoryId, withoutPassword } from "../git/url.ts";
import type { Credential } from "../settings/settings.ts";
import type { RemoteAccess } from "./access.ts";
import { mayUseCredential } from "./access.ts";
import { credentialFor, credentialsFor } from "./credentials.ts";
import { installationToken } from "./github-app.ts";
import { admit } from "./guard.ts";
import { parseUrl } from "./http.ts";

/** How Git is told of a login. */
interface Transport extends Pick<MirrorRequest, "credential"> {
  env?: NodeJS.ProcessEnv;
  config?: Record<string, string>;
}

/** We parse the URL and hand Git our own spelling, so that the two cannot disagree about the host or the path. */
function addressOf(given: string): URL {
  const scp = /^([\w.-]+@[\w.-]+):(?!\/\/)\/?(.*)$/.exec(given);
  const text = scp ? `ssh://${scp[1]}/${scp[2]}` : withoutPassword(given).replace(/^(ssh:\/\/[^/:]+):(?=\D)\/?/, "$1/");
  const url = text.startsWith("ssh://") && URL.canParse(text) ? new URL(text) : parseUrl(text);
  if (/^[\w[][\w.:\]-]*$/.test(url.host) && !url.search && !/%2[ef]|%5c|;/i.test(url.pathname)) return url;
  throw new NotChecked({ kind: "unsupported-url", url: withoutPassword(given) });
}

/** Git and SSH take keys only from files. They go with the scratch folder. */
async function privateFile(content: string, { scratch }: RemoteAccess): Promise<string> {
  const path = join(scratch, `${randomUUID()}.pem`);
  await writeFile(path, `${content.trim()}\n`, { mode: 0o600 });
  return path;
}

async function overSsh(login: Credential | undefined, access: RemoteAccess): Promise<Transport> {
  if (!login?.sshPrivateKey) return {};
  const options = [
    "BatchMode=yes",
    "IdentitiesOnly=yes",
    // The second file is the machine's own list, which this option would otherwise replace.
    'GlobalKnownHostsFile="$SSH_KNOWN_HOSTS_FILE /etc/ssh/ssh_known_hosts"',
    ...(login.insecure ? ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"] : []),
  ];
  return {
    env: {
      SSH_KEY_FILE: await privateFile(login.sshPrivateKey, access),
      SSH_KNOWN_HOSTS_FILE: await privateFile(access.keyring.knownHosts, access),
      GIT_SSH_COMMAND: `ssh ${options.map((option) => `-o ${option}`).join(" ")} -i "$SSH_KEY_FILE"`,
    },
  };
}

async function overHttp(url: URL, login: Credential | undefined, access: RemoteAccess): Promise<Transport> {
  const { username = "x-access-token", bearerToken, githubApp, certificate, insecure } = login ?? {};
  const authority = access.keyring.authorities.get(url.hostname);
  const password = githubApp ? await installationToken(githubApp, url, access) : login?.password;
  return {
    credential: password ? { username, password } : undefined,
    env: authority ? { GIT_SSL_CAINFO: await privateFile(authority, access) } : {},
    config: {
      ...(bearerToken && { "http.extraHeader": `Authorization: Bearer ${bearerToken}` }),
      ...(certificate && {
        "http.sslCert": await privateFile(certificate.cert, access),
        "http.sslKey": await privateFile(certificate.key, access),
      }),
      ...(insecure && { "http.sslVerify": "false" }),
      ...((bearerToken || certificate) && { "http.followRedirects": "false" }),
    },
  };
}

/**
 * An SSH URL with no key configured is read over HTTPS. On the command line with no login at all, the user's own key
 * serves.
 */
function chooseLogin(url: URL, access: RemoteAccess): { url: URL; login?: Credential } {
  const usable = mayUseCredential(access, repositoryId(url.href)) ? access.keyring.credentials : [];
  const login = credentialFor(usable, url.href);
  if (url.protocol !== "ssh:") return { url, login };
  const withKey = credentialsFor(usable, url.href).find(({ sshPrivateKey }) => sshPrivateKey);
  if (withKey || !(login || access.runtime.untrusted)) return { url, login: withKey };
  const web = login?.url.startsWith("http") ? parseUrl(login.url).origin : `https://${url.hostname}`;
  return { url: parseUrl(web + url.pathname), login };
}

/** All that Git needs to fetch from a URL that a source names, under the operator's rules. Throws `NotChecked`. */
export async function connect(given: string, access: RemoteAccess): Promise<Omit<MirrorRequest, "refspecs">> {
  const { runtime, scratch, signal } = access;
  const { url, login } = chooseLogin(addressOf(given), access);
  const addresses = await admit(url, runtime);
  const env: NodeJS.ProcessEnv = { ...runtime.network, GIT_ALLOW_PROTOCOL: "http:https:ssh" };
  const config: Record<string, string> = {};
  if (runtime.untrusted || runtime.allowedSources.length) config["http.followRedirects"] = "false";
  if (runtime.untrusted) Object.assign(env, { GIT_CONFIG_GLOBAL: "/dev/null", HOME: scratch, GIT_ASKPASS: "" });
  if (runtime.untrusted) config["credential.helper"] = "";
  if (addresses?.length) {
    const port = url.port || (url.protocol === "http:" ? 80 : 443);
    const pinned = addresses.map((address) => (address.includes(":") ? `[${address}]` : address));
    config["http.curloptResolve"] = `${url.hostname}:${port}:${pinned.join(",")}`;
  }
  const transport = url.protocol === "ssh:" ? await overSsh(login, access) : await overHttp(url, login, access);
  return {
    // In the service, repositories share no mirror, and one fetched with a credential is never read without it.
    root: join(runtime.cacheDir, "sources"),
    scope: runtime.untrusted ? keyOf(access.reader, Boolean(login)) : undefined,
    url: url.href,
    credential: transport.credential,
    git: { env: { ...env, ...transport.env }, config: { ...config, ...transport.config } },
    maxBytes: runtime.limits.cacheBytes,
    signal,
  };
}
