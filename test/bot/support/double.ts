import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type FastifyReply, type FastifyRequest, fastify } from "fastify";
import { BareRepository, type Files } from "./repository.ts";

export interface Webhook {
  path: string;
  headers: Record<string, string>;
  body: string;
}

export interface Project {
  id: number;
  name: string;
  url: string;
  installation: number;
  git: BareRepository;
  pulls: Change[];
  formerNames: string[];
  /** Those that people made over HTTP. */
  pushes: { branch: string; by: string; at: string }[];
}

export interface Change {
  project: Project;
  number: number;
  head: string;
  target: string;
  branch: string;
  author: string;
  open: boolean;
  fork: boolean;
  draft: boolean;
  comments: Comment[];
  labels?: string[];
  /** The target's tip when it was opened. */
  forkedAt: string;
  /** The fork, where that is a repository of the double's. */
  source?: Project;
  /** The pull requests of its stack, from the bottom. */
  stack?: Change[];
  merge?: { commit: string; base: string; at: string; style: MergeStyle };
}

export type MergeStyle = "merge" | "squash" | "rebase" | "fast-forward";

export interface Comment {
  id: number;
  author: string;
  body: string;
  reactions: string[];
  /** For a comment on the diff: the lines that its suggestion replaces. */
  lines?: { path: string; first: number; last: number };
}

export type PullAction = "opened" | "pushed" | "retargeted" | "closed" | "reopened";
export type State = "pending" | "success" | "failure" | "cancelled" | "skipped";
/** `lost-reply` does what was asked, then answers 502. */
export type Fault = "error" | "lost-reply" | "rate-limit" | "refusal" | "bad-token";

/** The role is the name. */
export const people = { writer: 11, maintainer: 12, reader: 13, stranger: 14, robot: 15, author: 16 };
export type Person = keyof typeof people;

export const tokenOf = (person: Person) => `token-of-${person}`;

export function personWith(token: string | undefined) {
  return (Object.keys(people) as Person[]).find((person) => tokenOf(person) === token);
}

/** What the GitHub and GitLab doubles share: repositories behind a real Git server, paging and faults. */
export abstract class ForgeDouble {
  readonly server = fastify({ forceCloseConnections: true, bodyLimit: 8 << 20 });
  readonly root = mkdtempSync(join(tmpdir(), "syncplan-forge-"));
  readonly projects: Project[] = [];
  readonly requests: string[] = [];
  /** Requests that the real forge would have refused as malformed. */
  readonly violations: string[] = [];
  fault: (request: string) => Fault | undefined = () => undefined;
  /** Awaited before Git is served, so that a test can hold a review in mid-run. */
  beforeGit: (project: string) => Promise<unknown> | undefined = () => undefined;
  /** The members of each team or group. */
  readonly teams: Record<string, Person[]> = {};
  url = "";
  #ids = 1000;

  abstract readonly bot: string;
  abstract env(): Record<string, string>;
  abstract pullEvent(pull: Change, action: PullAction): Webhook;
  abstract commentEvent(pull: Change, comment: Comment, edited?: boolean): Webhook;
  abstract pushEvent(project: Project, branch: string): Webhook;
  /** Our statuses on a commit, oldest first. The last is the one that the merge button reads. */
  abstract statuses(pull: Change, sha?: string): { state: State; title: string }[];
  /** Our statuses on the merge commit, which have a name of their own. */
  abstract deployStates(pull: Change): State[];
  /** Whether the merge button works. */
  abstract mayMerge(pull: Change): boolean;
  /** Lets the service push new branches. No push ever reaches `main`. */
  abstract allowPushes(): void;
  protected abstract mayPush(): boolean;
  protected abstract headRef(number: number): string;
  protected abstract mayClone(password: string, project: Project): boolean;
  protected abstract rateLimit(reply: FastifyReply): FastifyReply;
  protected abstract routes(): void;

  async start() {
    const lost = new WeakSet<FastifyRequest>();
    this.server.addHook("onRequest", async (request, reply) => {
      if (request.url.startsWith("/git/")) return;
      const line = `${request.method} ${request.url}`;
      this.requests.push(line);
      const fault = this.fault(line);
      if (fault === "error") return reply.code(500).send({ message: "Server Error" });
      if (fault === "refusal") return reply.code(403).send({ message: "Forbidden" });
      if (fault === "bad-token") return reply.code(401).send({ message: "Bad credentials" });
      if (fault === "rate-limit") return this.rateLimit(reply);
      if (fault === "lost-reply") lost.add(request);
    });
    this.server.addHook("onSend", async (request, reply, payload) => {
      if (!lost.has(request)) return payload;
      reply.code(502).type("text/html");
      return "Bad Gateway";
    });
    this.server.addContentTypeParser(
      ["application/x-git-upload-pack-request", "application/x-git-receive-pack-request"],
      { parseAs: "buffer" },
      async (_: unknown, body: Buffer) => body,
    );
    this.server.all("/git/*", (request, reply) => this.#serveGit(request, reply));
    this.routes();
    this.url = await this.server.listen({ host: "127.0.0.1", port: 0 });
    return this;
  }

  async stop() {
    await this.server.close();
    rmSync(this.root, { recursive: true, force: true });
  }

  nextId() {
    return this.#ids++;
  }

  addProject(files: (url: string) => Files, { owner = "acme", installation = 1 } = {}) {
    const id = this.nextId();
    const name = `${owner}/gitops-${id}`;
    const url = `${this.url}/git/${name}.git`;
    const project: Project = {
      id,
      name,
      url,
      installation,
      git: new BareRepository(join(this.root, `${name}.git`)),
      pulls: [],
      formerNames: [],
      pushes: [],
    };
    project.git.commit("refs/heads/main", files(url));
    this.projects.push(project);
    return project;
  }

  /** Both forges go on serving Git at the earlier address. */
  rename(project: Project, name: string) {
    project.formerNames.push(project.name);
    Object.assign(project, { name, url: `${this.url}/git/${name}.git` });
  }

  openPull(project: Project, files: Files, options: Partial<Change> = {}) {
    const number = project.pulls.length + 1;
    const defaults = {
      target: "main",
      branch: `change-${number}`,
      author: "author",
      open: true,
      fork: false,
      draft: false,
    };
    const head = project.git.tip();
    const pull: Change = { project, number, head, forkedAt: head, comments: [], ...defaults, ...options };
    project.pulls.push(pull);
    this.push(pull, files);
    return pull;
  }

  /** With another `parent` than its head, this is a force push. */
  push(pull: Change, files: Files, parent = pull.head) {
    pull.head = pull.project.git.commit(this.headRef(pull.number), files, parent);
    if (!pull.fork) pull.project.git.point(`refs/heads/${pull.branch}`, pull.head);
  }

  /** As Gitea was seen to: the branch is deleted, and a fast-forward's "merge commit" is the head itself. */
  merge(pull: Change, style: MergeStyle, target = pull.target) {
    const { git } = pull.project;
    const base = git.tip(target);
    const commit = git.merge(base, pull.head, style);
    git.point(`refs/heads/${target}`, commit);
    this.markMerged(pull, { commit, base, style });
    this.#followBranches(pull.project);
    return commit;
  }

  protected markMerged(pull: Change, merge: Omit<NonNullable<Change["merge"]>, "at">) {
    pull.project.git.git(["update-ref", "-d", `refs/heads/${pull.branch}`]);
    Object.assign(pull, { open: false, merge: { ...merge, at: new Date().toISOString().replace(/\.\d+/, "") } });
  }

  /** A pull request from a branch that has been pushed. */
  protected openFromBranch(project: Project, branch: string, target: string, author = this.bot, source = project) {
    if (project.pulls.some((pull) => pull.open && pull.branch === branch)) refuse(422, "One exists already");
    const own = {
      head: "",
      forkedAt: project.git.tip(target),
      number: project.pulls.length + 1,
      author,
      comments: [],
      source,
    };
    const pull: Change = { project, branch, target, open: true, fork: source !== project, draft: false, ...own };
    project.pulls.push(pull);
    this.#followBranches(source);
    return pull;
  }

  #followBranches(source: Project) {
    const pulls = this.projects
      .flatMap((project) => project.pulls)
      .filter((pull) => pull.open && pull.source === source);
    for (const pull of pulls) {
      const head = source.git.git(["for-each-ref", "--format=%(objectname)", `refs/heads/${pull.branch}`]);
      pull.open = head !== "";
      if (!pull.open || head === pull.head) continue;
      pull.head = head;
      pull.project.git.git([
        "fetch",
        "--quiet",
        source.git.dir,
        `+refs/heads/${pull.branch}:${this.headRef(pull.number)}`,
      ]);
    }
  }

  comment(pull: Change, author: string, body: string) {
    const comment: Comment = { id: this.nextId(), author, body, reactions: [] };
    pull.comments.push(comment);
    return comment;
  }

  botComments(pull: Change) {
    return pull.comments.filter(({ author, lines }) => author === this.bot && !lines).map(({ body }) => body);
  }

  suggestions(pull: Change) {
    return pull.comments.filter(({ lines }) => lines);
  }

  /** Both forges refuse a comment on a line that the diff of that commit does not show. */
  protected commentOnDiff(pull: Change, commit: string, author: string, body: string, lines: Comment["lines"]) {
    const diff = pull.project.git.git(["diff", `${pull.target}...${commit}`, "--", lines.path]);
    const isShown = [...diff.matchAll(/^@@ \S+ \+(\d+),(\d+)/gm)].some(
      ([, start, count]) => lines.first >= Number(start) && lines.last < Number(start) + Number(count),
    );
    if (!isShown) this.violations.push("a comment on a line outside the diff");
    return Object.assign(this.comment(pull, author, body), { lines });
  }

  protected deleteComment(project: Project, id: string) {
    const pull = found(project.pulls.find(({ comments }) => comments.some((each) => each.id === Number(id))));
    pull.comments = pull.comments.filter((each) => each.id !== Number(id));
    return {};
  }

  /** What a click on "Apply" commits. */
  applied(pull: Change, { body, lines: { path, first, last } }: Comment) {
    const lines = `${pull.project.git.git(["show", `${pull.head}:${path}`])}\n`.split(/(?<=\n)/);
    return {
      [path]: lines.toSpliced(first - 1, last - first + 1, /```suggestion.*?\n(.*)```/s.exec(body)[1]).join(""),
    };
  }

  protected projectNamed(name: string) {
    return (
      this.projects.find((each) => each.name === name) ?? this.projects.find((each) => each.formerNames.includes(name))
    );
  }

  protected page<T>(request: FastifyRequest, reply: FastifyReply, items: T[]) {
    const url = new URL(request.url, this.url);
    const size = Math.min(Number(url.searchParams.get("per_page") ?? 20), 100);
    const page = Number(url.searchParams.get("page") ?? 1);
    url.searchParams.set("page", String(page + 1));
    if (items.length > page * size) reply.header("link", `<${url}>; rel="next"`);
    return items.slice((page - 1) * size, page * size);
  }

  async #serveGit(request: FastifyRequest, reply: FastifyReply) {
    const { pathname, search } = new URL(request.url, this.url);
    const [, name = "", rest] = /^\/git\/(.+?)\.git(\/.*)/.exec(pathname) ?? [];
    const project = this.projectNamed(name);
    const [, password = ""] = atob(request.headers.authorization?.replace("Basic ", "") ?? "").split(":");
    const person = personWith(password);
    if (!project || !(person || this.mayClone(password, project)))
      return reply.code(401).header("www-authenticate", "Basic").send();
    if (request.url.includes("git-receive-pack") && !person && !this.mayPush()) return reply.code(403).send();
    if (pathname.endsWith("receive-pack") && String(request.body).includes(" refs/heads/main"))
      this.violations.push("a push to the target branch");
    await this.beforeGit(project.name);
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: project.git.dir,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: this.bot,
      PATH_INFO: rest,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      GIT_PROTOCOL: String(request.headers["git-protocol"] ?? ""),
    };
    const output = await new Promise<Buffer>((resolve, reject) => {
      const options = { env, encoding: "buffer" as const, maxBuffer: 1 << 30 };
      const child = execFile("git", ["http-backend"], options, (error, stdout) =>
        error ? reject(error) : resolve(stdout),
      );
      child.stdin?.on("error", () => {}).end(request.body);
    });
    if (pathname.endsWith("receive-pack")) {
      for (const [, branch] of String(request.body).matchAll(/\w{40} \w{40} refs\/heads\/([\w./-]+?)(?:\0|0000)/g))
        project.pushes.push({ branch, by: person ?? this.bot, at: new Date().toISOString() });
      this.#followBranches(project);
    }
    const end = output.indexOf("\r\n\r\n");
    return reply
      .type(/Content-Type: (\S+)/.exec(output.subarray(0, end).toString())?.[1] ?? "")
      .send(output.subarray(end + 4));
  }
}

export function refuse(statusCode: number, message: string): never {
  throw Object.assign(new Error(message), { statusCode });
}

export function found<T>(value: T | undefined) {
  return value ?? refuse(404, "Not Found");
}
