import { createHmac, generateKeyPairSync, randomUUID, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import type { FastifyReply, FastifyRequest } from "fastify";
import { parse } from "yaml";
import {
  type Change,
  type Comment,
  ForgeDouble,
  found,
  type MergeStyle,
  type Project,
  type PullAction,
  personWith,
  refuse,
  type State,
} from "./double.ts";
import { openApiChecker } from "./openapi.ts";

interface Output {
  title: string;
  summary: string;
  annotations?: { path: string; start_line: number; annotation_level: string; message: string }[];
}

export interface CheckRun {
  id: number;
  project: number;
  name: string;
  head_sha: string;
  status: string;
  conclusion?: string;
  details_url?: string;
  output: Output;
  history: { state: State; title: string }[];
}

/** The part of a ruleset that decides on a merge. */
interface Ruleset {
  id: number;
  project: Project;
  conditions: { ref_name: { include: string[] } };
  rules: { type: string; parameters: { required_status_checks?: { context: string }[] } }[];
}

export interface QueuedPull {
  pull: Change;
  sha: string;
  ref: string;
}

type Request = FastifyRequest<{
  Params: Record<string, string>;
  Body: Partial<CheckRun> & { body: string; content: string; head: string; base: string };
}>;

const APP_ID = 7;
const SECRET = "webhook-secret";
const permissions: Record<string, string> = {
  writer: "write",
  author: "write",
  robot: "write",
  maintainer: "admin",
  reader: "read",
};
const actions = {
  opened: "opened",
  pushed: "synchronize",
  retargeted: "edited",
  closed: "closed",
  reopened: "reopened",
};

/**
 * Grants what `app.yml` asks for and no more, and holds every request to the OpenAPI description. Sources: "OpenAPI" is
 * @octokit/openapi, "docs" is github/docs, and "FAQ" is docs/src/content/docs/faq.md in github/gh-stack.
 */
export class GitHubDouble extends ForgeDouble {
  readonly bot = "syncplan[bot]";
  readonly keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  readonly runs: CheckRun[] = [];
  readonly manifest = parse(readFileSync(new URL("../../../app.yml", import.meta.url), "utf8"));
  app = { id: APP_ID, permissions: this.manifest.default_permissions, events: this.manifest.default_events };

  rulesets: Ruleset[] = [];
  /** The statuses that people's own CI has set to success. */
  readonly passed: { sha: string; context: string }[] = [];
  readonly apiVersions = new Set<string | string[] | undefined>();
  /** OpenAPI: version 2026-03-10 removes `merge_commit_sha`. */
  namesMergeCommit = true;

  env() {
    const PRIVATE_KEY = String(this.keys.privateKey.export({ type: "pkcs1", format: "pem" }));
    return { APP_ID: String(APP_ID), PRIVATE_KEY, WEBHOOK_SECRET: SECRET, GITHUB_API_URL: `${this.url}/api/v3` };
  }

  event(name: string, project: Project, payload: object) {
    const body = JSON.stringify({
      ...payload,
      repository: this.#repository(project),
      installation: { id: project.installation },
    });
    const signature = `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}`;
    const headers = { "x-github-event": name, "x-github-delivery": randomUUID(), "x-hub-signature-256": signature };
    return { path: "/api/github/webhooks", headers, body };
  }

  pullEvent(pull: Change, action: PullAction) {
    return this.event("pull_request", pull.project, { action: actions[action], pull_request: this.pullJson(pull) });
  }

  commentEvent(pull: Change, comment: Comment, edited = false) {
    const issue = { number: pull.number, pull_request: {} };
    return this.event("issue_comment", pull.project, {
      action: edited ? "edited" : "created",
      issue,
      comment: this.#comment(comment),
    });
  }

  pushEvent(project: Project, branch: string) {
    return this.event("push", project, { ref: `refs/heads/${branch}` });
  }

  statuses(pull: Change, sha = pull.head) {
    return this.runsOf(pull.project, sha).flatMap(({ history }) => history);
  }

  deployStates(pull: Change) {
    const runs = this.runsOf(pull.project, pull.merge?.commit ?? "", "syncplan/deploy");
    return runs.flatMap(({ history }) => history.map(({ state }) => state));
  }

  allowPushes() {
    this.app = { ...this.app, permissions: { ...this.app.permissions, contents: "write" } };
  }

  protected mayPush() {
    return this.app.permissions.contents === "write";
  }

  runsOf(project: Project, sha: string, name = "syncplan") {
    return this.runs.filter((run) => run.project === project.id && run.head_sha === sha && run.name === name);
  }

  /** FAQ: every pull request of a stack is judged as if it targeted the stack's base. */
  #landsOn(pull: Change) {
    return (pull.stack?.[0] ?? pull).target;
  }

  /** FAQ: merging one lands all unmerged ones below it. */
  #withThoseBelow(pull: Change) {
    return pull.stack?.slice(0, pull.stack.indexOf(pull) + 1).filter(({ open }) => open) ?? [pull];
  }

  requireChecks(project: Project, contexts = ["syncplan"]) {
    const parameters = { required_status_checks: contexts.map((context) => ({ context })) };
    const conditions = { ref_name: { include: ["refs/heads/main"] } };
    this.rulesets.push({
      id: this.nextId(),
      project,
      conditions,
      rules: [{ type: "required_status_checks", parameters }],
    });
  }

  /** Docs, about-protected-branches.md: the newest run of each required name must be success, neutral or skipped. */
  #isGreen(project: Project, branch: string, sha: string) {
    return this.rulesets
      .filter((each) => each.project === project && each.conditions.ref_name.include.includes(`refs/heads/${branch}`))
      .flatMap(({ rules }) => rules.flatMap(({ parameters }) => parameters.required_status_checks ?? []))
      .every(
        ({ context }) =>
          ["success", "neutral", "skipped"].includes(this.runsOf(project, sha, context).at(-1)?.conclusion ?? "") ||
          this.passed.some((status) => status.sha === sha && status.context === context),
      );
  }

  /** FAQ: all that land must pass. */
  mayMerge(pull: Change) {
    return (
      pull.open &&
      this.#withThoseBelow(pull).every(({ head }) => this.#isGreen(pull.project, this.#landsOn(pull), head))
    );
  }

  /** FAQ: a squash or a rebase is made of each in turn, and a merge commit is one for them all. */
  mergeWithStack(pull: Change, style: MergeStyle) {
    const [target, landing] = [this.#landsOn(pull), this.#withThoseBelow(pull)];
    if (style !== "merge") return landing.map((each) => this.merge(each, style, target)).at(-1);
    const commit = this.merge(pull, style, target);
    for (const lower of landing.slice(0, -1)) this.markMerged(lower, { commit, base: pull.merge?.base ?? "", style });
    return commit;
  }

  /** OpenAPI, merge-group: each entry's commit has the one before it as its parent, which is its `base_sha`. */
  enqueue(pull: Change, ahead: QueuedPull[] = []) {
    const { git } = pull.project;
    const base_sha = ahead.at(-1)?.sha ?? git.tip(pull.target);
    const sha = git.merge(base_sha, pull.head, "merge");
    // No source says what the suffix is. In @octokit/webhooks-examples it is not `base_sha`.
    const ref = `refs/heads/gh-readonly-queue/${pull.target}/pr-${pull.number}-${pull.head}`;
    git.point(ref, sha);
    const merge_group = { head_ref: ref, head_sha: sha, base_sha, base_ref: `refs/heads/${pull.target}` };
    return {
      pull,
      sha,
      ref,
      event: this.event("merge_group", pull.project, { action: "checks_requested", merge_group }),
    };
  }

  /** The pull requests that the queue would merge. OpenAPI, `grouping_strategy`: under HEADGREEN only the last must pass. */
  wouldLand(queue: QueuedPull[], strategy: "ALLGREEN" | "HEADGREEN") {
    const green = queue.map(({ pull, sha }) => this.#isGreen(pull.project, pull.target, sha));
    const count = strategy === "HEADGREEN" ? green.lastIndexOf(true) + 1 : [...green, false].indexOf(false);
    return queue.slice(0, count).map(({ pull }) => pull.number);
  }

  pullJson(pull: Change) {
    const { project, number, open, draft, author, head, branch, target, fork, merge, stack } = pull;
    const repo = { id: project.id, full_name: project.name };
    const below = stack?.[stack.indexOf(pull) - 1];
    return {
      ...{ number, draft, state: open ? "open" : "closed", user: { login: author } },
      head: { sha: head, ref: branch, repo: fork ? { full_name: "stranger/gitops" } : repo },
      // `base.sha` is not kept up to date, so it may be older than the target's tip at the merge.
      base: { ref: target, repo, sha: below?.head ?? (merge && project.git.git(["merge-base", merge.base, head])) },
      stack: stack && { base: { ref: this.#landsOn(pull) }, position: stack.indexOf(pull) + 1, size: stack.length },
      merged_at: merge?.at ?? null,
      // Until the merge, it is that of a trial merge.
      ...(this.namesMergeCommit && { merge_commit_sha: merge?.commit ?? "f".repeat(40) }),
    };
  }

  protected headRef(number: number) {
    return `refs/pull/${number}/head`;
  }

  protected mayClone(password: string, project: Project) {
    return password === `ghs_installation_${project.installation}`;
  }

  protected rateLimit(reply: FastifyReply) {
    return reply.code(403).header("retry-after", "1").send({ message: "You have exceeded a secondary rate limit." });
  }

  #repository({ id, name, url }: Project) {
    return { id, full_name: name, clone_url: url, default_branch: "main" };
  }

  #comment({ id, body, author }: Comment) {
    const user = { login: author, type: author === this.bot || author === "robot" ? "Bot" : "User" };
    return {
      id,
      body,
      user,
      performed_via_github_app: user.type === "Bot" ? { id: author === this.bot ? APP_ID : 99 } : null,
    };
  }

  #violation(message: string): never {
    this.violations.push(message);
    return refuse(422, message);
  }

  #requireApp(request: FastifyRequest) {
    const [header, claims = "", signature = ""] = String(request.headers.authorization)
      .replace(/^bearer /i, "")
      .split(".");
    const signed = verify(
      "sha256",
      Buffer.from(`${header}.${claims}`),
      this.keys.publicKey,
      Buffer.from(signature, "base64url"),
    );
    if (!signed || Number(JSON.parse(Buffer.from(claims, "base64url").toString()).iss) !== APP_ID)
      refuse(401, "Bad credentials");
  }

  #update(run: CheckRun, { output, ...fields }: Partial<CheckRun>) {
    if (run.status === "completed") this.#violation("a completed run was changed");
    if (Buffer.byteLength(output?.summary ?? "") > 65_535) this.#violation("summary too long");
    if ((output?.annotations?.length ?? 0) > 50) this.#violation("more than 50 annotations");
    if (fields.conclusion === "neutral" || fields.conclusion === "skipped")
      this.#violation("a required check passes on that");
    const annotations = [...(run.output.annotations ?? []), ...(output?.annotations ?? [])];
    Object.assign(run, fields, { output: { ...output, annotations } });
    const state = (run.conclusion === "action_required" ? "failure" : (run.conclusion ?? "pending")) as State;
    if (run.history.at(-1)?.state !== state) run.history.push({ state, title: run.output.title });
    return run;
  }

  protected routes() {
    const check = openApiChecker();
    this.server.addHook("preHandler", async (request) => {
      if (!request.url.startsWith("/api/v3/")) return;
      this.apiVersions.add(request.headers["x-github-api-version"]);
      const [problem] = check(request.method, new URL(request.url.slice("/api/v3".length), this.url), request.body);
      if (problem) this.#violation(problem);
    });
    this.#appRoutes();

    const route = (
      line: string,
      needs: string,
      handle: (project: Project, request: Request, reply: FastifyReply, author: string) => unknown,
    ) => {
      const [method = "", path] = line.split(" ");
      const handler = async (request: Request, reply: FastifyReply) => {
        const name = `${request.params.owner}/${request.params.repo}`;
        const project = found(this.projectNamed(name));
        // OpenAPI: an earlier name gets 301, or 307 where the method must be kept.
        if (name !== project.name)
          return reply.redirect(request.url.replace(name, project.name), method === "GET" ? 301 : 307);
        const token = request.headers.authorization?.split(" ")[1] ?? "";
        const person = personWith(token);
        reply.code(method === "POST" ? 201 : 200);
        if (person) return handle(project, request, reply, person);
        if (!this.mayClone(token, project) && token !== "ghs_read_only") refuse(404, "Not Found");
        const granted = token === "ghs_read_only" ? "read" : this.app.permissions[needs];
        if (!granted || (method !== "GET" && granted !== "write"))
          refuse(403, "Resource not accessible by integration");
        return handle(project, request, reply, this.bot);
      };
      this.server.route({ method, url: `/api/v3/repos/:owner/:repo${path}`, handler });
    };
    const pull = (project: Project, { params }: Request) => found(project.pulls[Number(params.number) - 1]);
    const comment = (project: Project, { params }: Request) =>
      found(project.pulls.flatMap(({ comments }) => comments).find(({ id }) => id === Number(params.id)));
    const text = ({ body: { body } }: Request) => (body.length > 65_536 ? this.#violation("comment too long") : body);

    route("GET /pulls/:number", "pull_requests", (project, request) => this.pullJson(pull(project, request)));
    route("GET /pulls", "pull_requests", (project, request, reply) =>
      this.page(
        request,
        reply,
        project.pulls
          .filter(({ open }) => open === (request.query.state !== "closed"))
          .map((each) => this.pullJson(each)),
      ),
    );
    route("POST /pulls", "pull_requests", (project, { body }, _, author) => {
      const [branch, owner] = body.head.split(":").reverse();
      const source = owner ? found(this.projects.find(({ name }) => name.startsWith(`${owner}/`))) : project;
      return this.pullJson(this.openFromBranch(project, branch, body.base, author, source));
    });
    route("GET ", "metadata", (project) => this.#repository(project));
    route("GET /activity", "contents", ({ pushes }, { query }) =>
      pushes
        .filter(({ branch }) => query.ref === `refs/heads/${branch}`)
        .map(({ by, at }) => ({ timestamp: at, actor: { login: by } })),
    );
    route("GET /issues/:number/events", "pull_requests", (project, request) => {
      const { merge } = pull(project, request);
      return merge ? [{ event: "merged", commit_id: merge.commit }] : [];
    });

    // What only people do.
    route("PATCH ", "administration", (project, { body }) => {
      this.rename(project, project.name.replace(/[^/]+$/, body.name));
      return this.#repository(project);
    });
    route("POST /rulesets", "administration", (project, { body }) => {
      this.rulesets.push({ ...body, id: this.nextId(), project });
      return { id: this.rulesets.at(-1)?.id };
    });
    route("DELETE /rulesets/:id", "administration", (_, { params }) => {
      this.rulesets = this.rulesets.filter(({ id }) => id !== Number(params.id));
      return {};
    });
    route("POST /statuses/:sha", "statuses", (_, { params, body }) => ({
      id: this.passed.push({ sha: params.sha, context: body.context }),
    }));
    route("PATCH /pulls/:number", "administration", (project, request) =>
      this.pullJson(Object.assign(pull(project, request), { open: request.body.state !== "closed" })),
    );
    route("POST /stacks", "administration", (project, { body }) => {
      const stack = body.pull_requests.map((number) => project.pulls[number - 1]);
      for (const each of stack) each.stack = stack;
      return { number: this.nextId() };
    });
    // OpenAPI: the rules are run in the background, so a refusal shows only in the result.
    const results = new Map<string, string>();
    route("PUT /pulls/:number/merge-async", "administration", (project, request, reply) => {
      const [change, uuid] = [pull(project, request), randomUUID()];
      const isMerged = this.mayMerge(change) && this.mergeWithStack(change, request.body.merge_method);
      results.set(uuid, isMerged ? "merged" : "failed");
      return reply.code(202).send({ status: "pending", details: { uuid } });
    });
    route("GET /pulls/:number/merge-async/:uuid", "administration", (_, { params }) => ({
      status: results.get(params.uuid),
    }));

    route("GET /issues/:number/comments", "pull_requests", (project, request, reply) =>
      this.page(
        request,
        reply,
        pull(project, request).comments.flatMap((each) => (each.lines ? [] : this.#comment(each))),
      ),
    );
    // OpenAPI, pull-request-review-comment: unlike an issue's comment, it does not name the app that wrote it.
    const onDiff = (each: Comment) => ({ ...this.#comment(each), performed_via_github_app: undefined });
    route("GET /pulls/:number/comments", "pull_requests", (project, request, reply) =>
      this.page(request, reply, this.suggestions(pull(project, request)).map(onDiff)),
    );
    route("POST /pulls/:number/comments", "pull_requests", (project, request, _, author) => {
      const { commit_id, path, line: last, start_line: first = last } = request.body;
      return onDiff(
        this.commentOnDiff(pull(project, request), commit_id, author, text(request), { path, first, last }),
      );
    });
    route("DELETE /pulls/comments/:id", "pull_requests", (project, { params }) =>
      this.deleteComment(project, params.id),
    );
    route("POST /issues/:number/comments", "pull_requests", (project, request, _, author) =>
      this.#comment(this.comment(pull(project, request), author, text(request))),
    );
    route("PATCH /issues/comments/:id", "pull_requests", (project, request) =>
      this.#comment(Object.assign(comment(project, request), { body: text(request) })),
    );
    route("POST /issues/comments/:id/reactions", "pull_requests", (project, request) => ({
      id: comment(project, request).reactions.push(request.body.content),
    }));
    const relabel = (change: Change, edit: (labels: string[]) => string[]) => {
      change.labels = edit(change.labels ?? []);
      return change.labels.map((name) => ({ name }));
    };
    route("GET /issues/:number/labels", "pull_requests", (project, request) =>
      relabel(pull(project, request), (all) => all),
    );
    route("POST /issues/:number/labels", "pull_requests", (project, request) =>
      relabel(pull(project, request), (all) => [...all, ...request.body.labels]),
    );
    route("DELETE /issues/:number/labels/:name", "pull_requests", (project, request) =>
      relabel(pull(project, request), (all) => all.filter((name) => name !== request.params.name)),
    );
    route("GET /collaborators/:user/permission", "metadata", (_, { params }) => ({
      permission: permissions[params.user] ?? "none",
    }));
    route("GET /commits/:sha/check-runs", "checks", (project, { params, query }) => ({
      check_runs: this.runsOf(project, params.sha, query.check_name).slice(-1),
    }));
    route("POST /check-runs", "checks", (project, { body }) => {
      const blank = { name: "", head_sha: "", status: "queued", output: { title: "", summary: "" }, history: [] };
      const run = this.#update({ ...blank, id: this.nextId(), project: project.id }, body);
      this.runs.push(run);
      return run;
    });
    route("PATCH /check-runs/:id", "checks", (_, { params, body }) => {
      const run = found(this.runs.find(({ id }) => id === Number(params.id)));
      // The same ending again, as after a lost reply.
      return run.status === "completed" && body.conclusion
        ? this.#update(Object.assign(run, { status: "" }), body)
        : this.#update(run, body);
    });
  }

  #appRoutes() {
    const asApp = (line: string, handle: (request: Request, reply: FastifyReply) => unknown) => {
      const [method = "", path] = line.split(" ");
      const handler = async (request: Request, reply: FastifyReply) => {
        this.#requireApp(request);
        return handle(request, reply);
      };
      this.server.route({ method, url: `/api/v3${path}`, handler });
    };
    asApp("GET /repos/:owner/:repo/installation", ({ params }) => ({
      id: found(this.projectNamed(`${params.owner}/${params.repo}`)).installation,
    }));
    asApp("GET /app", () => this.app);
    asApp("GET /app/hook/config", () => ({
      url: "https://syncplan.example.com/api/github/webhooks",
      content_type: "json",
    }));
    asApp("GET /app/installations", (request, reply) => {
      const ids = new Set(this.projects.map(({ installation }) => installation));
      return this.page(
        request,
        reply,
        [...ids].map((id) => ({ ...this.app, id, account: { login: "acme" } })),
      );
    });
    asApp("POST /app/installations/:id/access_tokens", ({ params }, reply) =>
      reply.code(201).send({ token: `ghs_installation_${params.id}`, expires_at: new Date(Date.now() + 3_600_000) }),
    );
    this.server.get("/api/v3/orgs/:org/teams/:team/memberships/:user", async ({ params }) => {
      if (!this.app.permissions.members) refuse(403, "Resource not accessible by integration");
      return found(this.teams[`${params.org}/${params.team}`]?.includes(params.user) ? { state: "active" } : undefined);
    });
    this.server.get("/api/v3/user", async () => refuse(403, "Resource not accessible by integration"));
    this.server.get("/api/v3/installation/repositories", async (request, reply) => {
      const own = this.projects.filter((each) =>
        this.mayClone(request.headers.authorization?.split(" ")[1] ?? "", each),
      );
      return {
        total_count: own.length,
        repositories: this.page(
          request,
          reply,
          own.map((each) => this.#repository(each)),
        ),
      };
    });
  }
}
