import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { ContentMemo } from "../../util/content-memo.ts";
import { GitError, git, gitEnvironment } from "./git.ts";
import { Snapshot, type TreeEntry, type TreeEntryType } from "./snapshot.ts";

interface Waiting {
  resolve: (content: Buffer) => void;
  reject: (error: Error) => void;
}

const TYPES: Record<string, TreeEntryType> = {
  "040000": "folder",
  "120000": "link",
  "160000": "submodule",
  "100755": "program",
};
const KEPT_BYTES = 48 * 2 ** 20;

/** Reads one repository's trees and blobs through a single `git cat-file`. */
export class ObjectStore {
  readonly #repo: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #memo: ContentMemo;
  readonly #maxFileBytes: number;
  readonly #waiting: Waiting[] = [];
  readonly #kept = new Map<string, Promise<Buffer>>();
  #keptBytes = 0;
  #child: ChildProcessWithoutNullStreams | undefined;
  #asked = "";
  #header = "";
  #body: { content: Buffer; filled: number } | undefined;

  constructor(repo: string, maxFileBytes: number, env: NodeJS.ProcessEnv = {}, memo = new ContentMemo()) {
    this.#memo = memo;
    this.#repo = repo;
    this.#maxFileBytes = maxFileBytes;
    this.#env = env;
  }

  /** `tree` is the id of a tree or a commit. */
  async snapshot(tree: string): Promise<Snapshot> {
    const listing = await git(this.#repo, ["ls-tree", "-r", "-t", "-l", "-z", "--full-tree", tree], { env: this.#env });
    const entries = new Map<string, TreeEntry>([["", { type: "folder", id: tree, size: 0 }]]);
    for (const [, mode = "", id = "", size, path = ""] of listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)) {
      entries.set(path, {
        type: TYPES[mode] ?? "file",
        id,
        size: Number(size) || 0,
        ...(size === "BAD" && { isMissing: true }),
      });
    }
    return Snapshot.open(entries, (entry) => this.#read(entry), this.#maxFileBytes, this.#memo);
  }

  close(): void {
    this.#child?.stdin.end();
  }

  #read({ id, size }: TreeEntry): Promise<Buffer> {
    const kept = this.#kept.get(id);
    if (kept) return kept;
    if (this.#keptBytes + size > KEPT_BYTES) {
      this.#kept.clear();
      this.#keptBytes = 0;
    }
    const content = new Promise<Buffer>((resolve, reject) => this.#waiting.push({ resolve, reject }));
    this.#kept.set(id, content);
    this.#keptBytes += size;
    if (!this.#asked) process.nextTick(() => this.#ask());
    this.#asked += `${id}\n`;
    return content;
  }

  #ask(): void {
    this.#child ??= this.#start();
    this.#child.stdin.write(this.#asked);
    this.#asked = "";
  }

  #start(): ChildProcessWithoutNullStreams {
    const child = spawn("git", ["-C", this.#repo, "cat-file", "--batch"], { env: gitEnvironment({ env: this.#env }) });
    const fail = (): void => {
      this.#child = undefined;
      for (const { reject } of this.#waiting.splice(0)) reject(new GitError("git cat-file ended early"));
    };
    child.stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    child.stderr.resume();
    child.stdin.on("error", () => {});
    return child.on("error", fail).on("close", fail);
  }

  /** Each answer is `ID TYPE SIZE\n`, the content, and `\n`. */
  #receive(chunk: Buffer): void {
    for (let offset = 0; offset < chunk.length; ) {
      if (this.#body) {
        const copied = chunk.copy(this.#body.content, this.#body.filled, offset);
        this.#body.filled += copied;
        offset += copied;
        if (this.#body.filled < this.#body.content.length) return;
        this.#waiting.shift()?.resolve(this.#body.content.subarray(0, -1));
        this.#body = undefined;
        continue;
      }
      const end = chunk.indexOf("\n", offset);
      this.#header += chunk.toString("latin1", offset, end < 0 ? undefined : end);
      if (end < 0) return;
      const size = this.#header.split(" ")[2];
      if (size) this.#body = { content: Buffer.allocUnsafe(Number(size) + 1), filled: 0 };
      else this.#waiting.shift()?.reject(new GitError(`git cat-file: ${this.#header}`));
      this.#header = "";
      offset = end + 1;
    }
  }
}
