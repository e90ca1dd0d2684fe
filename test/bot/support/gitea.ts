import { execFileSync } from "node:child_process";
import { chownSync, copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Daemon, freePort, remove, tempDir } from "./processes.ts";
import type { Files } from "./repository.ts";

const PASSWORD = "only-for-the-test";
const SECRET = "gitea-hook-secret";
const NOBODY = 65_534;
const PEOPLE = ["owner", "syncplan", "author", "writer", "reader", "stranger"] as const;
export type GiteaUser = (typeof PEOPLE)[number];

const configuration = (dir: string, port: number) => `
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[webhook]
ALLOWED_HOST_LIST = loopback
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Info
logger.router.MODE =
`;

/** A real Gitea on loopback, with an organization `acme` and a token for each of a few people. */
export class GiteaServer extends Daemon {
  readonly dir = tempDir();
  readonly tokens: Partial<Record<GiteaUser, string>> = {};
  url = "";

  async start() {
    const port = await freePort();
    this.url = `http://127.0.0.1:${port}`;
    const [program, file] = [join(this.dir, "gitea"), join(this.dir, "app.ini")];
    // Gitea refuses to run as root, and another user may not reach the folder that it is installed in.
    copyFileSync(execFileSync("which", ["gitea"], { encoding: "utf8" }).trim(), program);
    writeFileSync(file, configuration(this.dir, port));
    const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
    if (user) for (const path of [this.dir, file]) chownSync(path, user.uid, user.gid);
    const env = { PATH: "/usr/local/bin:/usr/bin:/bin", HOME: this.dir, USER: "nobody" };
    await this.spawn([program, "web", "--config", file], env, /Starting new Web server/, { ...user, cwd: this.dir });

    const admin = `admin user create --admin --username owner --email owner@example.com --password ${PASSWORD}`;
    execFileSync(program, ["--config", file, ...admin.split(" ")], { ...user, env, cwd: this.dir });
    for (const username of PEOPLE) {
      const account = { username, email: `${username}@example.com`, password: PASSWORD, must_change_password: false };
      if (username !== "owner") await this.api("owner", "POST", "admin/users", account);
      const scopes =
        username === "syncplan" ? ["write:repository", "write:issue", "read:user", "read:organization"] : ["all"];
      this.tokens[username] = (
        await this.api(username, "POST", `users/${username}/tokens`, { name: "test", scopes })
      ).sha1;
    }
    await this.api("owner", "POST", "orgs", { username: "acme" });
    return this;
  }

  env() {
    return { GITEA_URL: this.url, GITEA_TOKEN: this.tokens.syncplan ?? "", GITEA_WEBHOOK_SECRET: SECRET };
  }

  /** Rejects with the status when Gitea refuses. */
  async api(user: GiteaUser, method: string, path: string, body?: object) {
    const token = this.tokens[user];
    const authorization = token ? `token ${token}` : `Basic ${btoa(`${user}:${PASSWORD}`)}`;
    const headers = { authorization, "content-type": "application/json" };
    const reply = await fetch(`${this.url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${text}`);
    return JSON.parse(text || "null");
  }

  /** A repository whose `main` takes no push and needs the check, set up as docs/gitea.md says. */
  async addRepository(name: string, files: (url: string) => Files, { service = "", isPrivate = true } = {}) {
    await this.api("owner", "POST", "orgs/acme/repos", { name, private: isPrivate, default_branch: "main" });
    const repository = new GiteaRepository(this, `acme/${name}`);
    const permissions = { syncplan: "admin", author: "write", writer: "write", reader: "read" };
    for (const [user, permission] of Object.entries(permissions)) {
      await repository.api("owner", "PUT", `collaborators/${user}`, { permission });
    }
    await repository.commit("owner", files(repository.url), { new_branch: "main" });
    const checks = { enable_status_check: Boolean(service), status_check_contexts: service ? ["syncplan"] : [] };
    await repository.api("owner", "POST", "branch_protections", { rule_name: "main", enable_push: false, ...checks });
    if (!service) return repository;
    const config = { url: `${service}/api/gitea/webhooks`, content_type: "json", secret: SECRET };
    const events = ["push", "pull_request_only", "pull_request_sync", "pull_request_comment"];
    await repository.api("owner", "POST", "hooks", { type: "gitea", active: true, config, events });
    return repository;
  }

  async dispose() {
    await this.stop("SIGKILL");
    remove(this.dir);
  }
}

export class GiteaRepository {
  readonly server: GiteaServer;
  readonly name: string;
  readonly url: string;
  #branches = 0;

  constructor(server: GiteaServer, name: string) {
    this.server = server;
    this.name = name;
    this.url = `${server.url}/${name}.git`;
  }

  api(user: GiteaUser, method: string, path: string, body?: object) {
    return this.server.api(user, method, `repos/${this.name}${path && `/${path}`}`, body);
  }

  cloneUrl(user: GiteaUser) {
    return this.url.replace("//", `//${user}:${this.server.tokens[user]}@`);
  }

  /** Resolves with the commit's id. */
  async commit(user: GiteaUser, files: Files, where: { branch?: string; new_branch?: string }, message = "Change") {
    const changes = Object.entries(files).map(([path, text]) =>
      text === null ? { operation: "delete", path } : { operation: "upload", path, content: btoa(text) },
    );
    return (await this.api(user, "POST", "contents", { ...where, message, files: changes })).commit.sha;
  }

  async openPull(files: Files, title = "Change") {
    const branch = `change-${++this.#branches}`;
    await this.commit("author", files, { branch: "main", new_branch: branch }, title);
    const { number } = await this.api("author", "POST", "pulls", { title, head: branch, base: "main" });
    return { number, branch };
  }

  say(user: GiteaUser, number: number, body: string) {
    return this.api(user, "POST", `issues/${number}/comments`, { body });
  }

  async botComments(number: number): Promise<string[]> {
    const comments = await this.api("owner", "GET", `issues/${number}/comments`);
    return comments.filter(({ user }) => user.login === "syncplan").map(({ body }) => body);
  }

  /** The state that the merge button reads for a commit, or for a pull request's head. */
  async state(of: number | string, context = "syncplan") {
    const sha = typeof of === "number" ? (await this.api("owner", "GET", `pulls/${of}`)).head.sha : of;
    const { statuses } = await this.api("owner", "GET", `commits/${sha}/status`);
    return statuses?.find((status) => status.context === context)?.status;
  }

  /** Resolves with the target's new tip. */
  async merge(number: number, style: "merge" | "squash" | "rebase" | "fast-forward-only") {
    await this.api("writer", "POST", `pulls/${number}/merge`, { Do: style, delete_branch_after_merge: true });
    return (await this.api("owner", "GET", `pulls/${number}`)).merge_commit_sha;
  }
}
