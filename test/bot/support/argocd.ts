import { fastify } from "fastify";
import { parse } from "yaml";
import type { Project } from "./double.ts";

const TOKEN = "argocd-token";
const now = () => new Date().toISOString().replace(/\.\d+/, "");

/** Argo CD's API, as far as following a sync reads it. The lab holds the same flows to a real one. */
export class ArgoDouble {
  readonly server = fastify({ forceCloseConnections: true });
  readonly requests: string[] = [];
  applications = [];
  nodes: Record<string, object[]> = {};
  isDown = false;
  url = "";

  async start() {
    this.server.addHook("onRequest", async ({ method, url, headers }, reply) => {
      this.requests.push(`${method} ${url}`);
      if (this.isDown) return reply.code(503).send();
      if (headers.authorization !== `Bearer ${TOKEN}`) return reply.code(401).send();
    });
    this.server.get("/api/v1/applications", async ({ query }) => ({
      items: this.applications.filter(({ metadata }) => metadata.name === (query.name ?? metadata.name)),
    }));
    this.server.get("/api/v1/applications/:name/resource-tree", async ({ params }) => ({
      nodes: this.nodes[params.name],
    }));
    this.url = await this.server.listen({ host: "127.0.0.1", port: 0 });
    return this;
  }

  env() {
    return { ARGOCD_SERVER: this.url, ARGOCD_AUTH_TOKEN: TOKEN };
  }

  /** Holds the project's Applications in place of any others, synced at its tip. */
  deploy({ git }: Pick<Project, "git">) {
    const files = git.git(["ls-tree", "--name-only", "main", "apps/"]).split("\n");
    this.applications = files.map((path) => parse(git.git(["show", `main:${path}`])));
    this.nodes = {};
    for (const { metadata } of this.applications) this.sync(metadata.name, git.tip());
  }

  /** It has compared the revision, and started no operation for it. */
  compare(name: string, revision: string, status = "OutOfSync") {
    const application = this.applications.find(({ metadata }) => metadata.name === name);
    application.status = { ...application.status, reconciledAt: now(), sync: { status, revision } };
    return application.status;
  }

  sync(name: string, revision: string, { phase = "Succeeded", health = "Healthy", message = "", resources = [] } = {}) {
    const finishedAt = phase === "Running" ? undefined : now();
    Object.assign(this.compare(name, revision, phase === "Succeeded" ? "Synced" : "OutOfSync"), {
      health: { status: health },
      operationState: { phase, message, startedAt: now(), finishedAt, syncResult: { revision, resources } },
    });
  }
}
