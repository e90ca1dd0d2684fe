import { existsSync } from "node:fs";
import { mkdir, readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { keyOf } from "../../util/hash.ts";
import { withLock } from "../disk/lock.ts";
import { trim } from "../disk/trim.ts";
import { UnusableInput } from "../errors.ts";
import { GitError, type GitOptions, git } from "./git.ts";
import { repositoryId, withoutPassword } from "./url.ts";

export interface MirrorRequest {
  /** The folder that holds all mirrors. */
  root: string;
  url: string;
  /** Keeps this mirror apart from others of the same repository. */
  scope?: string;
  /**
   * Such as `+refs/pull/7/head:refs/pull/7/head`, or a bare commit id. With none, the mirror is only marked as used.
   */
  refspecs: readonly string[];
  credential?: { username: string; password: string };
  /** Fetch only this many commits of each ref. */
  depth?: number;
  /** The least recently used mirrors go when `root` outgrows this. */
  maxBytes?: number;
  /** A fetch that brings more than this is stopped. */
  maxFetchBytes?: number;
  git?: Pick<GitOptions, "config" | "env">;
  signal?: AbortSignal;
}

const FORMAT = 1;
const SIZE_WATCH_MS = 100;
const TIMEOUT_SECONDS = 600;

export function mirrorPath(root: string, url: string, scope?: string): string {
  return join(root, `${keyOf(FORMAT, repositoryId(url), scope)}.git`);
}

/** Options that give Git a credential for one request: it reaches neither argv nor disk, and follows no redirect. */
export function remoteOptions(request: Pick<MirrorRequest, "credential" | "git" | "signal">): GitOptions {
  const { credential, signal } = request;
  const basic = credential && Buffer.from(`${credential.username}:${credential.password}`).toString("base64");
  const config = {
    "protocol.ext.allow": "never",
    "http.lowSpeedLimit": "1000",
    "http.lowSpeedTime": "60",
    ...(basic && { "http.extraHeader": `Authorization: Basic ${basic}`, "http.followRedirects": "false" }),
    ...(basic && { "credential.helper": "" }),
    ...request.git?.config,
  };
  return { config, env: request.git?.env, signal, timeoutSeconds: TIMEOUT_SECONDS };
}

/** Fetches into the repository's bare mirror, which it creates if need be, and returns its path. Throws `GitError`. */
export async function fetchMirror(request: MirrorRequest): Promise<string> {
  const { root, refspecs, depth, maxBytes, signal } = request;
  const url = withoutPassword(request.url);
  const mirror = mirrorPath(root, url, request.scope);
  const options = remoteOptions(request);
  // A detached collection would outlive the lock.
  options.config = { ...options.config, "gc.autoDetach": "false", "maintenance.autoDetach": "false" };
  const flags = ["--quiet", "--prune", "--no-tags", "--no-write-fetch-head", ...(depth ? [`--depth=${depth}`] : [])];
  // Even a few objects then come as one pack, whose size can be watched.
  options.config["fetch.unpackLimit"] = "1";
  const fetch = (): Promise<unknown> =>
    withinSize(mirror, request, (bounded) =>
      git(mirror, ["fetch", ...flags, "--", url, ...refspecs], { ...options, signal: bounded }),
    );

  const update = async (): Promise<void> => {
    await create(mirror);
    await utimes(mirror, new Date(), new Date());
    if (!refspecs.length) return;
    await fetch().catch(async (error) => {
      if (!(error instanceof GitError) || !/\.lock': File exists/.test(error.message)) throw error;
      await removeGitLocks(mirror);
      await fetch();
    });
  };
  await withLock(mirror, update, signal);
  if (maxBytes) await trim(root, maxBytes);
  return mirror;
}

async function partialPacks(mirror: string): Promise<string[]> {
  const folder = join(mirror, "objects", "pack");
  return (await readdir(folder).catch(() => []))
    .filter((name) => name.startsWith("tmp_"))
    .map((name) => join(folder, name));
}

async function removePartialPacks(mirror: string): Promise<void> {
  for (const file of await partialPacks(mirror)) await rm(file, { force: true });
}

/**
 * Stops a fetch that grows past the limit, which Git cannot do, and removes partial packs. The caller holds the lock.
 */
async function withinSize(
  mirror: string,
  { maxFetchBytes = Number.POSITIVE_INFINITY, signal }: MirrorRequest,
  fetch: (signal: AbortSignal) => Promise<unknown>,
): Promise<void> {
  await removePartialPacks(mirror);
  const tooLarge = new AbortController();
  const watch = setInterval(async () => {
    const sizes = await Promise.all((await partialPacks(mirror)).map((file) => stat(file).catch(() => ({ size: 0 }))));
    if (sizes.some(({ size }) => size > maxFetchBytes)) tooLarge.abort();
  }, SIZE_WATCH_MS);
  try {
    await fetch(AbortSignal.any([tooLarge.signal, ...(signal ? [signal] : [])]));
  } catch (error) {
    if (!tooLarge.signal.aborted) throw error;
    throw new UnusableInput(
      `The fetch was stopped at ${maxFetchBytes / 2 ** 20} MB, the limit that SYNCPLAN_MAX_FETCH_MB sets.`,
    );
  } finally {
    clearInterval(watch);
    await removePartialPacks(mirror);
  }
}

async function create(mirror: string): Promise<void> {
  // Git makes `objects` last, so a folder without it is what a killed `git init` left.
  if (existsSync(join(mirror, "objects"))) return;
  await rm(mirror, { recursive: true, force: true });
  await mkdir(mirror, { recursive: true, mode: 0o700 });
  await git(mirror, ["init", "--quiet", "--bare", "--template="]);
}

/** We hold the mirror's lock, so these belong to a Git that was killed. */
async function removeGitLocks(mirror: string): Promise<void> {
  for (const path of await readdir(mirror, { recursive: true })) {
    if (path.endsWith(".lock")) await rm(join(mirror, path), { force: true });
  }
}
