import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";

export const REPO_URL = "https://git.example.com/acme/gitops.git";

export class Link {
  readonly target: string;
  constructor(target: string) {
    this.target = target;
  }
}

/** An object is written as YAML, an array as several documents; null removes the path. */
export type Files = Record<string, string | Buffer | Link | object | null>;

/** A folder that goes when the test ends. */
export function tempFolder(files: Files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "syncplan-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  writeFiles(folder, files);
  return folder;
}

export function yaml(content: object) {
  return [content]
    .flat()
    .map((document) => stringify(document, { version: "1.1", aliasDuplicateObjects: false }))
    .join("---\n");
}

export function writeFiles(folder: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(folder, path);
    rmSync(file, { recursive: true, force: true });
    if (content === null) continue;
    mkdirSync(dirname(file), { recursive: true });
    if (content instanceof Link) symlinkSync(content.target, file);
    else writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : yaml(content));
  }
}

const GIT_ENV = {
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
  GIT_CONFIG_GLOBAL: "/dev/null",
};
// One script, since starting a program from a large Node process takes longer than Git's work.
const COMMIT = "git add --all; git -c maintenance.auto=false commit -q --allow-empty -m Edit; git rev-parse HEAD";

/** A work tree whose `main` holds `files`. */
export class Repository {
  readonly path: string;

  constructor(files: Files, { url = REPO_URL, path = tempFolder() } = {}) {
    this.path = path;
    mkdirSync(path, { recursive: true });
    this.git("init", "--quiet", "--initial-branch=main");
    if (url) this.git("remote", "add", "origin", url);
    this.commit(files);
  }

  git(...args: string[]) {
    return this.#run("git", args);
  }

  commit(files: Files) {
    writeFiles(this.path, files);
    return this.#run("sh", ["-ec", COMMIT]);
  }

  /** Makes a branch one commit ahead of `from`, and goes back to `main`. */
  branch(name: string, files: Files, from = "main") {
    this.git("checkout", "--quiet", "-B", name, from);
    writeFiles(this.path, files);
    return this.#run("sh", ["-ec", `${COMMIT}; git checkout --quiet main`]);
  }

  #run(program: string, args: string[]) {
    const env = { PATH: process.env.PATH, ...GIT_ENV };
    return execFileSync(program, args, { cwd: this.path, env, encoding: "utf8" }).trim();
  }
}
