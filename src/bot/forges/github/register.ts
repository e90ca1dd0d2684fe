import { randomUUID } from "node:crypto";
import { fastify } from "fastify";
import * as z from "zod";
import { html } from "../../../report/html/markup.ts";
import { forgeFetch } from "../../core/http.ts";
import { tokenApi } from "./api.ts";
import { readManifest, WEBHOOK_PATH } from "./manifest.ts";

export interface Registration {
  /** Where GitHub will reach the service. */
  url: string;
  org?: string;
  githubUrl: string;
  apiUrl: string;
  port: number;
}

const registered = z.object({ id: z.number(), pem: z.string(), webhook_secret: z.string(), html_url: z.string() });
export type RegisteredApp = z.infer<typeof registered>;

/**
 * GitHub's manifest flow: a page on this machine posts the manifest from the user's browser, and GitHub sends the
 * browser back with a code that buys the app's credentials. Nobody else is involved.
 */
export async function registerApp(
  registration: Registration,
  announce: (page: string) => void,
): Promise<RegisteredApp> {
  const { url, org, githubUrl, apiUrl, port } = registration;
  const state = randomUUID();
  const template = await readManifest();
  const server = fastify({ forceCloseConnections: true });

  server.get(`/${state}`, async (_, reply) => {
    const hook_attributes = { url: url + WEBHOOK_PATH };
    const manifest = { ...template, url, hook_attributes, redirect_url: `${server.listeningOrigin}/registered` };
    const owner = org ? `/organizations/${encodeURIComponent(org)}` : "";
    const page = html`<!doctype html><meta charset="utf-8"><title>Set up syncplan</title>
<form method="post" action="${githubUrl}${owner}/settings/apps/new?state=${state}">
<p>GitHub will ask you to name a private app, whose webhooks go to ${hook_attributes.url}.</p>
<input type="hidden" name="manifest" value="${JSON.stringify(manifest)}"><button>Continue on GitHub</button></form>`;
    return reply.type("text/html").send(page.source);
  });

  const app = new Promise<RegisteredApp>((resolve) => {
    server.get("/registered", async (request, reply) => {
      const query = z.object({ code: z.string(), state: z.literal(state) }).safeParse(request.query);
      if (!query.success) return reply.code(400).send("This is not the registration that syncplan started.\n");
      const api = tokenApi(apiUrl, undefined, forgeFetch()("setup"));
      const created = registered.parse((await api.rest.apps.createFromManifest({ code: query.data.code })).data);
      await reply.header("connection", "close").redirect(`${created.html_url}/installations/new`);
      resolve(created);
    });
  });

  announce(`${await server.listen({ port, host: "127.0.0.1" })}/${state}`);
  return app.finally(() => server.close());
}
