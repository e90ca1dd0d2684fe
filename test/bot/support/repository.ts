import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A path's new text, or null to delete it. */
export type Files = Record<string, string | null>;

/** A bare repository, as a forge keeps it. */
export class BareRepository {
  readonly dir: string;
  #commits = 0;

  constructor(dir: string) {
    this.dir = dir;
    mkdirSync(dir, { recursive: true });
    this.git(["init", "--quiet", "--bare", "--initial-branch=main"]);
  }

  git(args: string[], input?: string) {
    return execFileSync("git", ["-C", this.dir, ...args], { input, encoding: "utf8" }).trim();
  }

  /** Points `ref` at a new commit on top of `parent`. */
  commit(ref: string, files: Files, parent?: string) {
    const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}`;
    const lines = [
      `commit ${ref}`,
      "mark :1",
      `committer Test <test@example.com> ${1_700_000_000 + this.#commits++} +0000`,
      data("Change"),
      ...(parent ? [`from ${parent}`] : []),
      ...Object.entries(files).map(([path, text]) =>
        text === null ? `D ${path}` : `M 644 inline ${path}\n${data(text)}`,
      ),
      "",
      "get-mark :1",
    ];
    return this.git(["fast-import", "--quiet", "--force"], `${lines.join("\n")}\n`);
  }

  /** The commit that merging `head` into `base` in this way puts on the branch. */
  merge(base: string, head: string, style: "merge" | "squash" | "rebase" | "fast-forward") {
    const commitTree = (tree: string, parents: string[], message: string, date: string) => {
      const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
      const args = [
        ...identity,
        "-C",
        this.dir,
        "commit-tree",
        tree,
        "-m",
        message,
        ...parents.flatMap((id) => ["-p", id]),
      ];
      return execFileSync("git", args, { env: { ...process.env, GIT_AUTHOR_DATE: date }, encoding: "utf8" }).trim();
    };
    const merged = (commit: string) => this.git(["merge-tree", "--write-tree", base, commit]);
    if (style === "fast-forward") return head;
    if (style !== "rebase")
      return commitTree(merged(head), style === "merge" ? [base, head] : [base], style, new Date().toISOString());
    // A rebase drops the commits that the branch has already.
    const log = ["log", "--reverse", "--cherry-pick", "--right-only", "--format=%H %aI", `${base}...${head}`];
    const originals = this.git(log).split("\n");
    return originals
      .map((line) => line.split(" "))
      .reduce((parent, [commit, date]) => commitTree(merged(commit), [parent], "Change", date), base);
  }

  /** Writes the ref's file, which is quicker than starting Git. */
  point(ref: string, commit: string) {
    const file = join(this.dir, ref);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.lock`, `${commit}\n`);
    renameSync(`${file}.lock`, file);
  }

  tip(branch = "main") {
    return this.git(["rev-parse", `refs/heads/${branch}`]);
  }
}
