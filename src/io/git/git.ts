import { type Finished, run } from "../process/process.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Passed in the environment, where other users of the machine cannot see it. */
  config?: Record<string, string>;
  signal?: AbortSignal;
  timeoutSeconds?: number;
}

export class GitError extends Error {
  override readonly name = "GitError";
}

// Set when syncplan runs inside a Git hook; they would redirect every command to that repository.
const LOCATING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE|TRACE.*|CURL_VERBOSE)$/;

export function gitEnvironment({ env, config }: GitOptions = {}): NodeJS.ProcessEnv {
  const result = Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATING.test(name)));
  let count = Number(result.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of Object.entries({ "core.hooksPath": "/dev/null", "core.fsmonitor": "false", ...config })) {
    result[`GIT_CONFIG_KEY_${count}`] = key;
    result[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...result, GIT_CONFIG_COUNT: String(count), GIT_TERMINAL_PROMPT: "0", LC_ALL: "C", ...env };
}

export function tryGit(repo: string, args: readonly string[], options: GitOptions = {}): Promise<Finished> {
  return run("git", ["-C", repo, ...args], { ...options, env: gitEnvironment(options) });
}

/** Git's output without its last newline. */
export async function git(repo: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { code, stdout, stderr, exceeded } = await tryGit(repo, args, options);
  if (code !== 0) throw new GitError(exceeded ? `git ${args[0]} timed out` : stderr.trim() || `git ${args[0]} failed`);
  return stdout.toString().replace(/\n$/, "");
}

/** The commit that `ref` names, if any. */
export async function commitOf(repo: string, ref: string): Promise<string | undefined> {
  const { code, stdout } = await tryGit(repo, ["rev-parse", "--verify", "-q", "--end-of-options", `${ref}^{commit}`]);
  return code === 0 ? stdout.toString().trim() : undefined;
}

/** The newest first-parent commit at or before `commit` that touched any of `paths`, unless it is the very first. */
export async function lastChange(
  repo: string,
  commit: string,
  paths: readonly string[],
): Promise<{ commit: string; parent: string } | undefined> {
  const log = ["--literal-pathspecs", "log", "-1", "--first-parent", "--format=%H %P", "--end-of-options", commit];
  const root = await git(repo, ["rev-parse", "--show-cdup"]);
  const [found, parent] = (await git(repo, [...log, "--", ...paths.map((path) => root + path)])).split(" ");
  return found && parent ? { commit: found, parent } : undefined;
}

/** The newest first-parent commits that add `text` to these paths or take it out, with their times. None if that takes long. */
export async function commitsChanging(
  repo: string,
  commit: string,
  text: string,
  paths: readonly string[],
): Promise<{ parent?: string; time: string }[]> {
  const log = ["--literal-pathspecs", "log", "-2", "--first-parent", "--no-patch", "--no-textconv", "--format=%ct %P"];
  const [isShallow, root = ""] = (await git(repo, ["rev-parse", "--is-shallow-repository", "--show-cdup"])).split("\n");
  const args = [...log, `-S${text}`, "--end-of-options", commit, "--", ...paths.map((path) => root + path)];
  const { code, stdout } = await tryGit(repo, args, { timeoutSeconds: 5, env: { GIT_NO_LAZY_FETCH: "1" } });
  return (code === 0 ? stdout.toString().split("\n") : []).flatMap((line) => {
    const [seconds, parent] = line.split(" ");
    // Where a shallow clone ends, everything seems to be added.
    const isCutOff = !parent && isShallow === "true";
    return seconds && !isCutOff
      ? { parent: parent || undefined, time: new Date(Number(seconds) * 1000).toISOString() }
      : [];
  });
}
