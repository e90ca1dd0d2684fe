import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { keyOf } from "../../util/hash.ts";
import { matchesAny } from "../../util/paths.ts";
import { NotChecked } from "../errors.ts";
import { commitOf, GitError, git } from "../git/git.ts";
import { fetchMirror, type MirrorRequest, mirrorPath, remoteOptions } from "../git/mirror.ts";
import { repositoryId, withoutPassword } from "../git/url.ts";
import type { Credential, RuntimeSettings } from "../settings/settings.ts";
import { credentialFor } from "./credentials.ts";
import { admit } from "./guard.ts";
import { parseUrl } from "./http.ts";
import type { Revision } from "./revisions.ts";

export interface RemoteAccess {
  runtime: RuntimeSettings;
  credentials: readonly Credential[];
  /** The repository under review. */
  reader: string;
  scratch: string;
  signal?: AbortSignal;
}

export interface GitRemote {
  refs(): Promise<Map<string, string>>;
  /** The mirror that now holds the commit; undefined when the repository has no such commit. */
  fetch(revision: Revision): Promise<{ mirror: string; commit: string } | undefined>;
}

function mayUseCredential({ runtime, reader }: RemoteAccess, id: string): boolean {
  if (!runtime.untrusted || id === reader) return true;
  const matches = (glob: string, text: string): boolean => matchesAny([glob.toLowerCase()], text);
  return runtime.crossRepository.some((rule) => matches(rule.reader, reader) && matches(rule.source, id));
}

/** We parse the URL and hand Git our own spelling, so that the two cannot disagree about the host or the path. */
function addressOf(given: string): URL {
  const scp = /^([\w.-]+@[\w.-]+):(?!\/\/)\/?(.*)$/.exec(given);
  const text = scp ? `ssh://${scp[1]}/${scp[2]}` : withoutPassword(given).replace(/^(ssh:\/\/[^/:]+):(?=\D)\/?/, "$1/");
  const url = text.startsWith("ssh://") && URL.canParse(text) ? new URL(text) : parseUrl(text);
  if (/^[\w[][\w.:\]-]*$/.test(url.host) && !url.search && !/%2[ef]|%5c|;/i.test(url.pathname)) return url;
  throw new NotChecked({ kind: "unsupported-url", url: withoutPassword(given) });
}

async function connect(given: string, access: RemoteAccess): Promise<Omit<MirrorRequest, "refspecs">> {
  const { runtime, scratch, signal } = access;
  let url = addressOf(given);
  const id = repositoryId(url.href);
  const login = mayUseCredential(access, id) ? credentialFor(access.credentials, url.href) : undefined;
  // With no key for it, an SSH URL is read over HTTPS. On a laptop, the user's own key serves.
  if (url.protocol === "ssh:" && !login?.sshPrivateKey && (runtime.untrusted || login)) {
    const web = login?.url.startsWith("http") ? parseUrl(login.url).origin : `https://${url.hostname}`;
    url = parseUrl(web + url.pathname);
  }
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
  if (url.protocol === "ssh:" && login?.sshPrivateKey) {
    env.SYNCPLAN_SSH_KEY = join(scratch, `${keyOf(login.url)}.key`);
    await writeFile(env.SYNCPLAN_SSH_KEY, `${login.sshPrivateKey.trim()}\n`, { mode: 0o600 });
    env.GIT_SSH_COMMAND = 'ssh -o BatchMode=yes -o IdentitiesOnly=yes -i "$SYNCPLAN_SSH_KEY"';
  }
  if (login?.bearerToken) {
    Object.assign(config, {
      "http.extraHeader": `Authorization: Bearer ${login.bearerToken}`,
      "http.followRedirects": "false",
    });
  }
  return {
    // A mirror is its reader's alone, and one filled with a credential is not read without it.
    root: join(runtime.cacheDir, "sources"),
    scope: runtime.untrusted ? keyOf(access.reader, Boolean(login)) : undefined,
    url: url.href,
    credential: login?.password
      ? { username: login.username ?? "x-access-token", password: login.password }
      : undefined,
    git: { env, config },
    maxBytes: runtime.limits.cacheBytes,
    signal,
  };
}

/** A Git repository that a source names, read under the operator's rules. Its methods throw `NotChecked`. */
export async function openRemote(given: string, access: RemoteAccess): Promise<GitRemote> {
  const request = await connect(given, access);
  const id = repositoryId(request.url);

  const guarded = async <T>(work: () => Promise<T>, tries = 2): Promise<T> => {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      // GitLab redirects to the name with `.git`, and we follow no redirect.
      const lacksSuffix = /error: 30\d/.test(error.message) && !request.url.endsWith(".git");
      if (lacksSuffix) request.url = `${request.url.replace(/\/$/, "")}.git`;
      if (tries && (lacksSuffix || /error: (5\d\d|429)|reset|early EOF/.test(error.message)))
        return guarded(work, tries - 1);
      const [output = ""] = error.message.split("\n");
      throw new NotChecked({
        kind: "fetch-failed",
        repository: id,
        output,
        mayUseCredential: mayUseCredential(access, id),
      });
    }
  };

  return {
    async refs() {
      const patterns = ["HEAD", "refs/heads/*", "refs/tags/*"];
      const list = (): Promise<string> =>
        git(access.scratch, ["ls-remote", "--", request.url, ...patterns], remoteOptions(request));
      const rows = [...(await guarded(list)).matchAll(/^(\w+)\t(.+?)(\^\{\})?$/gm)];
      return new Map(rows.map(([, commit = "", ref = ""]) => [ref, commit]));
    },
    async fetch({ commit, ref }) {
      const mirror = mirrorPath(request.root, request.url, request.scope);
      const fetch = (refspecs: string[], depth?: number): Promise<string> =>
        guarded(() => fetchMirror({ ...request, refspecs, depth }));
      let found = await commitOf(mirror, commit);
      if (found) await fetchMirror({ ...request, refspecs: [] });
      else if (ref) await fetch([`+${ref}:refs/fetched/${commit}`], 1);
      else {
        // Not every server hands out a commit by its id, and none by a short one.
        const everything = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
        await fetch([`+${commit}:refs/fetched/${commit}`], 1).catch(() => fetch(everything, 2 ** 31 - 1));
      }
      found ??= (await commitOf(mirror, commit)) ?? (await commitOf(mirror, `refs/fetched/${commit}`));
      return found ? { mirror, commit: found } : undefined;
    },
  };
}
