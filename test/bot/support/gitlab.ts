import type { FastifyReply, FastifyRequest } from "fastify";
import {
  type Change,
  type Comment,
  ForgeDouble,
  found,
  type Person,
  type Project,
  type PullAction,
  people,
  personWith,
  refuse,
  type State,
} from "./double.ts";

export interface Pipeline {
  id: number;
  project_id: number;
  sha: string;
  ref: string;
  /** `external` where a status made it. */
  source: string;
  /** The newest state of each job and status, by name. */
  jobs: Record<string, string>;
  history: { state: State; title: string }[];
  deployStates?: State[];
  /** It takes no status, as when its configuration has errors. */
  isBroken?: boolean;
}

interface Settings {
  only_allow_merge_if_pipeline_succeeds: boolean;
  allow_merge_on_skipped_pipeline: boolean;
  merge_method: string;
  /** `main` is protected, and only Maintainers may merge into it. */
  isForMaintainers?: boolean;
}

interface Body {
  body: string;
  name: string;
  state: string;
  ref?: string;
  pipeline_id?: number;
  source_branch: string;
  target_branch: string;
  description: string;
  target_url?: string;
}

type Request = FastifyRequest<{ Params: Record<string, string>; Body: Body }>;

const TOKEN = "glpat-test-token";
const SECRET = "hook-secret";
const BOT_ID = 1;
const levels: Record<number, number> = {
  [BOT_ID]: 30,
  [people.writer]: 30,
  [people.author]: 30,
  [people.robot]: 30,
  [people.maintainer]: 40,
  [people.reader]: 20,
};
const actions = { opened: "open", pushed: "update", retargeted: "update", closed: "close", reopened: "reopen" };
const states: Record<string, State> = {
  pending: "pending",
  success: "success",
  failed: "failure",
  canceled: "cancelled",
  skipped: "skipped",
};

/** lib/gitlab/ci/status/composite.rb, for the states that occur here. One with no jobs was skipped (chain/skip.rb). */
function statusOf({ jobs = {} }: Pipeline) {
  const all = Object.values(jobs);
  const onlyOf = (...names: string[]) => all.every((state) => state === "skipped" || names.includes(state));
  if (onlyOf()) return "skipped";
  if (onlyOf("success")) return "success";
  if (onlyOf("canceled", "success")) return "canceled";
  if (onlyOf("pending")) return "pending";
  return all.includes("running") || all.includes("pending") ? "running" : "failed";
}

/** Statuses belong to pipelines and obey GitLab's transitions. A quick action in a note of ours is a violation. Sources are in gitlabhq/gitlabhq. */
export class GitLabDouble extends ForgeDouble {
  readonly bot = "project_1_bot_syncplan";
  readonly pipelines: Pipeline[] = [];
  scopes = ["api"];
  hooks: object[] = [];
  allowLocalHooks = false;
  expiresAt = "2099-01-01";
  #mayPush = false;
  readonly #settings = new Map<Project, Settings>();

  settingsOf(project: Project) {
    const defaults = {
      only_allow_merge_if_pipeline_succeeds: false,
      allow_merge_on_skipped_pipeline: false,
      merge_method: "merge",
    };
    const settings = this.#settings.get(project) ?? defaults;
    this.#settings.set(project, settings);
    return settings;
  }

  /** app/services/merge_requests/mergeability/check_ci_status_service.rb */
  mayMerge(pull: Change) {
    const settings = this.settingsOf(pull.project);
    if (!settings.only_allow_merge_if_pipeline_succeeds) return pull.open;
    const pipeline = this.#headPipeline(pull, pull.head);
    const status = pipeline && statusOf(pipeline);
    return pull.open && (status === "success" || (status === "skipped" && settings.allow_merge_on_skipped_pipeline));
  }

  env() {
    return { GITLAB_TOKEN: TOKEN, GITLAB_WEBHOOK_SECRET: SECRET, GITLAB_URL: this.url };
  }

  event(object_kind: string, { id, name, url }: Project, payload: object) {
    const project = { id, path_with_namespace: name, git_http_url: url, default_branch: "main" };
    const body = JSON.stringify({ object_kind, project, ...payload });
    return { path: "/api/gitlab/webhooks", headers: { "x-gitlab-token": SECRET }, body };
  }

  pullEvent(pull: Change, action: PullAction) {
    const object_attributes = { iid: pull.number, action: actions[action], last_commit: { id: pull.head } };
    return this.event("merge_request", pull.project, { object_attributes });
  }

  commentEvent(pull: Change, { id, body, author }: Comment, edited = false) {
    const user = this.#user(author);
    const object_attributes = { id, note: body, author_id: user.id, action: edited ? "update" : "create" };
    return this.event("note", pull.project, { user, object_attributes, merge_request: { iid: pull.number } });
  }

  pushEvent(project: Project, branch: string) {
    return this.event("push", project, { ref: `refs/heads/${branch}` });
  }

  /** Starts a pipeline, as CI does. With `sha`, it is a merged-results pipeline on that commit. `[skip ci]` gives no jobs. */
  startPipeline(pull: Change, sha?: string, jobs: Pipeline["jobs"] = { test: "success" }) {
    const ref = sha ? `refs/merge-requests/${pull.number}/merge` : pull.branch;
    const pipeline = Object.assign(this.#addPipeline(pull.project, sha ?? pull.head, ref), { source: "push", jobs });
    const payload = {
      object_attributes: { id: pipeline.id, sha: pipeline.sha },
      merge_request: sha && { iid: pull.number },
    };
    return { pipeline, event: this.event("pipeline", pull.project, payload) };
  }

  statuses(pull: Change, sha = pull.head) {
    return this.#headPipeline(pull, sha)?.history ?? [];
  }

  deployStates({ project, merge, target }: Change) {
    const isOwn = ({ project_id, sha, ref }: Pipeline) =>
      project_id === project.id && sha === merge?.commit && ref === target;
    return this.pipelines.findLast(isOwn)?.deployStates ?? [];
  }

  allowPushes() {
    this.#mayPush = true;
  }

  protected mayPush() {
    return this.#mayPush;
  }

  protected headRef(number: number) {
    return `refs/merge-requests/${number}/head`;
  }

  protected mayClone(password: string) {
    return password === TOKEN;
  }

  protected rateLimit(reply: FastifyReply) {
    return reply.code(429).header("retry-after", "1").send("Retry later");
  }

  #user(username: string) {
    return { id: people[username as Person] ?? BOT_ID, username };
  }

  #addPipeline(project: Project, sha: string, ref: string) {
    const pipeline: Pipeline = {
      id: this.nextId(),
      project_id: project.id,
      sha,
      ref,
      source: "external",
      jobs: {},
      history: [],
    };
    this.pipelines.push(pipeline);
    return pipeline;
  }

  #headPipeline(pull: Change, sha: string) {
    const own = this.pipelines.filter(({ project_id }) => project_id === pull.project.id);
    return (
      own.findLast(({ ref }) => ref === `refs/merge-requests/${pull.number}/merge`) ??
      own.findLast((each) => each.sha === sha && each.ref === (pull.fork ? this.headRef(pull.number) : pull.branch))
    );
  }

  #mergeRequest(pull: Change) {
    const { project, number, open, head, branch, target, fork, author, draft, merge } = pull;
    const source = { sha: head, source_branch: branch, source_project_id: fork ? 2 : project.id };
    return {
      iid: number,
      draft,
      state: merge ? "merged" : open ? "opened" : "closed",
      // merge_strategies/from_source_branch.rb, entities/merge_request_basic.rb: a rebase's commit is not exposed.
      merge_commit_sha: merge?.style === "merge" ? merge.commit : null,
      squash_commit_sha: merge?.style === "squash" ? merge.commit : null,
      detailed_merge_status: this.mayMerge(pull) ? "mergeable" : "ci_must_pass",
      merged_at: merge?.at,
      diff_refs: {
        base_sha: merge ? project.git.git(["merge-base", merge.base, head]) : pull.forkedAt,
        start_sha: merge?.base ?? pull.forkedAt,
        head_sha: head,
      },
      ...source,
      target_branch: target,
      author: this.#user(author),
    };
  }

  #note({ id, body, author }: Comment) {
    return { id, body, author: this.#user(author) };
  }

  /** app/services/ci/create_commit_status_service.rb */
  #setStatus(project: Project, sha: string, body: Body, author: string) {
    const { name, state, ref, pipeline_id, description, target_url } = body;
    const isOurs = author === this.bot;
    if (
      (isOurs && !["syncplan", "syncplan/deploy"].includes(name)) ||
      !states[state] ||
      [description, target_url, ref].some((text) => (text?.length ?? 0) > 255)
    ) {
      this.violations.push(`bad status: ${name} ${state} ${description}`);
      refuse(400, "Bad request");
    }
    const matching = this.pipelines.findLast(
      (each) =>
        each.project_id === project.id &&
        each.sha === sha &&
        each.ref === (ref ?? each.ref) &&
        each.id === (pipeline_id ?? each.id),
    );
    const pipeline = pipeline_id ? found(matching) : (matching ?? this.#addPipeline(project, sha, found(ref)));
    // app/policies/ci/pipeline_policy.rb. The service asks only once it has made the pipeline.
    if (isOurs && this.#isClosedToUs(project, pipeline.ref)) refuse(403, "403 Forbidden");
    if (pipeline.isBroken) refuse(400, "Cannot add status to pipeline with configuration errors");
    if (state === "pending" && pipeline.jobs?.[name] === "pending")
      refuse(400, "Cannot transition status via :enqueue from :pending");
    pipeline.jobs = { ...pipeline.jobs, [name]: state };
    if (name === "syncplan/deploy") pipeline.deployStates = [...(pipeline.deployStates ?? []), states[state]];
    if (name === "syncplan") pipeline.history.push({ state: states[state], title: description });
    return { id: this.nextId(), pipeline_id: pipeline.id };
  }

  /** Our token is a Developer's. */
  #isClosedToUs(project: Project, branch: string) {
    return branch === "main" && Boolean(this.settingsOf(project).isForMaintainers);
  }

  protected routes() {
    const route = (line: string, handle: (request: Request, reply: FastifyReply, author: string) => unknown) => {
      const [method = "", path] = line.split(" ");
      const handler = async (request: Request, reply: FastifyReply) => {
        const token = String(request.headers["private-token"]);
        const author = (token === TOKEN ? this.bot : personWith(token)) ?? refuse(401, "401 Unauthorized");
        return handle(request, reply.code(method === "POST" ? 201 : 200), author);
      };
      this.server.route({ method, url: `/api/v4${path}`, handler });
    };
    const project = ({ params }: Request) =>
      found(this.projects.find(({ id }) => id === Number(params.project)) ?? this.projectNamed(params.project));
    const projectJson = (each: Project) => ({
      ...{ id: each.id, path_with_namespace: each.name, http_url_to_repo: each.url, default_branch: "main" },
      ...this.settingsOf(each),
    });
    const pull = (request: Request) => found(project(request).pulls[Number(request.params.iid) - 1]);
    const note = (request: Request) => found(pull(request).comments.find(({ id }) => id === Number(request.params.id)));
    const text = ({ body: { body }, headers }: Request) => {
      if (headers["private-token"] === TOKEN && /^\/\w/m.test(body.replaceAll("\r", "")))
        this.violations.push("a note holds a quick action");
      return body.length > 1_000_000 ? refuse(400, "Note is too long") : body;
    };
    const mr = "/projects/:project/merge_requests";

    route("GET /user", (_, __, author) => this.#user(author));
    route("GET /users/:id", ({ params }) => ({ id: Number(params.id), bot: Number(params.id) === people.robot }));
    route("GET /personal_access_tokens/self", () => ({ scopes: this.scopes, expires_at: this.expiresAt }));
    route("GET /application/settings", () => ({
      allow_local_requests_from_web_hooks_and_services: this.allowLocalHooks,
    }));
    route("GET /projects", (request, reply) => this.page(request, reply, this.projects.map(projectJson)));
    route("GET /projects/:project", (request) => projectJson(project(request)));
    route("GET /projects/:project/hooks", () => this.hooks);
    route("GET /projects/:project/members/all/:id", ({ params }) => ({
      access_level: found(levels[Number(params.id)]),
    }));
    route("POST /projects/:project/statuses/:sha", (request, _, author) =>
      this.#setStatus(project(request), request.params.sha, request.body, author),
    );
    route("GET /projects/:project/repository/commits/:sha/statuses", (request) =>
      this.pipelines
        .filter(({ project_id, sha }) => project_id === project(request).id && sha === request.params.sha)
        .flatMap(({ id, jobs = {} }) =>
          Object.entries(jobs).map(([name, status]) => ({ name, status, pipeline_id: id })),
        ),
    );
    route("GET /projects/:project/repository/branches/:name", (request) => {
      const isClosed = this.#isClosedToUs(project(request), request.params.name);
      return { protected: isClosed, can_push: !isClosed, developers_can_merge: false };
    });
    route("GET /projects/:project/events", (request) =>
      project(request).pushes.map(({ branch, by, at }) => ({
        created_at: at,
        author_username: by,
        push_data: { ref: branch },
      })),
    );
    route("PUT /projects/:project", (request) => {
      const { path, ...settings } = request.body;
      const changed = project(request);
      if (path) this.rename(changed, changed.name.replace(/[^/]+$/, path));
      Object.assign(this.settingsOf(changed), settings);
      return projectJson(changed);
    });
    route(`PUT ${mr}/:iid/merge`, (request) => {
      if (!this.mayMerge(pull(request))) refuse(405, "405 Method Not Allowed");
      const isLinear = this.settingsOf(project(request)).merge_method === "ff";
      this.merge(pull(request), request.body.squash ? "squash" : isLinear ? "fast-forward" : "merge");
      return this.#mergeRequest(pull(request));
    });
    route(`GET ${mr}`, (request, reply) =>
      this.page(
        request,
        reply,
        project(request)
          .pulls.filter(({ open, merge }) => (request.query.state === "merged" ? merge : open))
          .map((each) => this.#mergeRequest(each)),
      ),
    );
    route(`POST ${mr}`, (request, _, author) => {
      const { source_branch, target_branch, target_project_id } = request.body;
      const target = this.projects.find(({ id }) => id === target_project_id) ?? project(request);
      return this.#mergeRequest(this.openFromBranch(target, source_branch, target_branch, author, project(request)));
    });
    route("GET /projects/:project/pipelines/:id", ({ params }) =>
      found(this.pipelines.find(({ id }) => id === Number(params.id))),
    );
    route("GET /groups/:group/members/all/:id", ({ params }) =>
      found(
        this.teams[params.group]?.some((name) => people[name] === Number(params.id)) ? { access_level: 30 } : undefined,
      ),
    );
    route(`GET ${mr}/:iid`, (request) => ({
      ...this.#mergeRequest(pull(request)),
      head_pipeline: this.#headPipeline(pull(request), pull(request).head) ?? null,
      labels: pull(request).labels ?? [],
    }));
    route(`PUT ${mr}/:iid`, (request) => {
      const { add_labels, remove_labels, state_event } = request.body;
      if (state_event === "close") pull(request).open = false;
      const kept = (pull(request).labels ?? []).filter((name) => name !== remove_labels);
      pull(request).labels = add_labels ? [...kept, add_labels] : kept;
      return this.#mergeRequest(pull(request));
    });
    route(`GET ${mr}/:iid/notes`, (request, reply) =>
      this.page(
        request,
        reply,
        pull(request).comments.map((each) => this.#note(each)),
      ),
    );
    route(`POST ${mr}/:iid/notes`, (request, _, author) =>
      this.#note(this.comment(pull(request), author, text(request))),
    );
    // doc/api/discussions.md. A suggestion's fence says how many lines above its own it replaces.
    this.server.addContentTypeParser("multipart/form-data", { parseAs: "buffer" }, async ({ headers }, form) =>
      Object.fromEntries(await new Response(form, { headers: { "content-type": headers["content-type"] } }).formData()),
    );
    route(`POST ${mr}/:iid/discussions`, (request, _, author) => {
      const at = (key: string) => request.body[`position[${key}]`];
      const body = text(request).replaceAll("\r", "");
      const last = Number(at("new_line"));
      const lines = { path: at("new_path"), first: last - Number(/```suggestion:-(\d+)\+0/.exec(body)[1]), last };
      return { notes: [this.#note(this.commentOnDiff(pull(request), at("head_sha"), author, body, lines))] };
    });
    route(`DELETE ${mr}/:iid/notes/:id`, (request) => this.deleteComment(pull(request).project, request.params.id));
    route(`PUT ${mr}/:iid/notes/:id`, (request) => this.#note(Object.assign(note(request), { body: text(request) })));
    route(`POST ${mr}/:iid/notes/:id/award_emoji`, (request) => ({
      id: note(request).reactions.push(request.body.name),
    }));
  }
}
