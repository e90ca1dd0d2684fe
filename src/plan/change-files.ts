import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { diffLines } from "diff";
import { git, tryGit } from "../io/git/git.ts";
import type { LoadRequest } from "../load/open/request.ts";
import { applicationId } from "../model/ids.ts";
import type { PathAccount } from "../model/ledger.ts";
import type { ApplicationPlan, Plan } from "../model/plan.ts";
import { Memo, once } from "../util/memo.ts";

/** The files of the change's own last commit, or of the working tree, and which of their lines the author touched. */
export class ChangeFiles {
  readonly #request: LoadRequest;
  readonly #commits: Plan["commits"];
  readonly #texts = new Memo<Promise<string | undefined>>();
  readonly #touched = new Memo<Promise<Set<number>>>();
  readonly #forkPoint: () => Promise<string>;
  readonly root: () => Promise<string>;

  constructor(request: LoadRequest, commits: Plan["commits"]) {
    const { repo, head } = request;
    this.#request = request;
    this.#commits = commits;
    this.#forkPoint = once(() =>
      git(repo, ["merge-base", commits.base, head === undefined ? "HEAD" : commits.head]).catch(() => commits.base),
    );
    this.root = once(() => git(repo, ["rev-parse", "--show-toplevel"]));
  }

  /** Undefined for what is no regular file of the repository. */
  text(path: string): Promise<string | undefined> {
    return this.#texts.get(path, async () => {
      if (this.#request.head !== undefined) return this.#textAt(this.#commits.head, path);
      const file = join(await this.root(), path);
      // A link could lead out of the checkout.
      const real = await realpath(file).catch(() => undefined);
      return real === file ? readFile(file, "utf8").catch(() => undefined) : undefined;
    });
  }

  /** From 1. */
  touched(path: string): Promise<Set<number>> {
    return this.#touched.get(path, async () => {
      const [before = "", after = ""] = [await this.#textAt(await this.#forkPoint(), path), await this.text(path)];
      const lines = new Set<number>();
      let line = 1;
      for (const { added, removed, count } of diffLines(before, after, { maxEditLength: 2000 }) ?? []) {
        for (let index = 0; added && index < count; index++) lines.add(line + index);
        if (!removed) line += count;
      }
      return lines;
    });
  }

  async #textAt(commit: string, path: string): Promise<string | undefined> {
    const { code, stdout } = await tryGit(this.#request.repo, ["cat-file", "blob", `${commit}:${path}`]);
    return code === 0 ? stdout.toString() : undefined;
  }
}

/** The changed files that make an Application what it is, or with none all the changed files. */
export function changedFilesOf({ ledger }: Plan, application?: ApplicationPlan): string[] {
  const id = application && applicationId(application);
  const isOwn = ({ readBy, declares }: PathAccount): boolean =>
    id === undefined || readBy.includes(id) || declares.includes(id);
  return ledger.paths.filter(isOwn).map(({ path }) => path);
}
