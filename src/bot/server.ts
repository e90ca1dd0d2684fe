import { type FastifyInstance, fastify } from "fastify";
import type { Logger } from "pino";
import { ZodError } from "zod";
import type { BotEvent } from "./core/events.ts";
import { type Forge, webhookPath } from "./core/forge.ts";
import { describeError } from "./core/http.ts";
import type { JobContext } from "./jobs/context.ts";
import type { Metrics } from "./jobs/metrics.ts";

/** No forge sends more. */
const LARGEST_EVENT = 25 * 2 ** 20;

/** Health and metrics, which a worker serves too. `ready` rejects while the process cannot do its work. */
export function baseServer(metrics: Metrics, log: Logger, ready: () => Promise<void>): FastifyInstance {
  const server = fastify({ bodyLimit: LARGEST_EVENT, requestTimeout: 30_000, trustProxy: true });
  server.setErrorHandler(async (error: Error & { statusCode?: number }, request, reply) => {
    log.warn({ route: request.routeOptions.url, error: describeError(error) }, "request failed");
    return reply.code(error.statusCode ?? 503).send(`${error.statusCode ? error.message : "unavailable"}\n`);
  });
  server.get("/healthz", async () => "ok\n");
  server.get("/readyz", () => ready().then(() => "ok\n"));
  server.get("/metrics", async (_, reply) =>
    reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
  );
  return server;
}

type Needs = Pick<JobContext, "forges" | "reports" | "tables" | "submit" | "metrics" | "log">;

export function addRoutes(server: FastifyInstance, context: Needs): void {
  // A signature is over the bytes as they were sent.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "string" }, async (_: unknown, body: string) => body);
  for (const forge of context.forges) addWebhook(server, forge, context);

  server.get<{ Params: { token: string } }>("/reports/:token", async (request, reply) => {
    const page = await context.reports.read(request.params.token);
    reply.headers({
      "cache-control": "private, no-store",
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
      "x-frame-options": "DENY",
      "x-robots-tag": "noindex",
    });
    if (!page) return reply.code(404).send("No such report. If it has expired, comment /syncplan for a new one.\n");
    return reply.type("text/html; charset=utf-8").send(page);
  });
}

function addWebhook(server: FastifyInstance, forge: Forge, { tables, submit, metrics, log }: Needs): void {
  const onResponse = async (_: unknown, reply: { statusCode: number; elapsedTime: number }): Promise<void> =>
    metrics.webhookSeconds.observe({ forge: forge.name, status: reply.statusCode }, reply.elapsedTime / 1000);

  server.post<{ Body?: string }>(webhookPath(forge.name), { onResponse }, async (request, reply) => {
    const { headers, body = "" } = request;
    if (!(await forge.verify(headers, body))) {
      log.warn({ forge: forge.name }, "refused a webhook: wrong signature or token");
      return reply.code(401).send("wrong signature or token\n");
    }
    let events: BotEvent[];
    try {
      events = forge.translate(headers, JSON.parse(body));
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof ZodError)) throw error;
      const reason = error instanceof ZodError ? describeError(error) : "the body is not JSON";
      log.warn({ forge: forge.name, error: reason }, "could not read a webhook");
      // Answer 200 to an event of unknown shape. GitLab turns off a hook that keeps failing, and we would lose all
      // events.
      return reply.code(error instanceof ZodError ? 200 : 400).send(`ignored: ${reason}\n`);
    }
    if (events.length === 0) return "ignored\n";
    const origin = `${request.protocol}://${request.host}`;
    if (/^https?:\/\/[\w.:[\]-]+$/.test(origin)) await tables.origin.set(forge.name, origin);
    for (const event of events) await submit(event);
    return "queued\n";
  });
}
