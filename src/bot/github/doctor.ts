import { pino } from "pino";
import { z } from "zod";
import { type ForgeCheck, lacking } from "../check.ts";
import type { GitHubSettings } from "../settings.ts";
import { openApp } from "./api.ts";
import { readManifest, WEBHOOK_PATH } from "./manifest.ts";

const grant = z.object({ permissions: z.record(z.string(), z.string()), events: z.array(z.string()) });
const installation = grant.extend({ id: z.number(), account: z.object({ login: z.string().optional() }).nullish() });

export async function checkApp(settings: GitHubSettings, fetch: typeof globalThis.fetch): Promise<ForgeCheck[]> {
  const api = await (await openApp(settings, fetch, pino({ level: "silent" }))).auth();
  const { apps } = api.rest;
  const wanted = await readManifest();
  const permissionsMissing = ({ permissions }: z.infer<typeof grant>): string[] =>
    Object.entries(wanted.default_permissions)
      .filter(([name, level]) => permissions[name] !== level && permissions[name] !== "write")
      .map(([name, level]) => `${name}: ${level}`);

  const app = grant.parse((await apps.getAuthenticated()).data);
  const installations = z.array(installation).parse(await api.paginate(apps.listInstallations, { per_page: 100 }));
  const behind = installations.filter((each) => permissionsMissing(each).length > permissionsMissing(app).length);
  const hook = (await apps.getWebhookConfigForApp()).data;
  return [
    lacking(
      permissionsMissing(app),
      "GitHub: the app has its permissions.",
      (names) => `GitHub: give the app ${names}.`,
    ),
    lacking(
      // An app that may write checks gets their events without asking.
      wanted.default_events.filter((event) => !event.startsWith("check_") && !app.events.includes(event)),
      "GitHub: the app gets its events.",
      (names) => `GitHub: subscribe the app to ${names}.`,
    ),
    hook.url?.endsWith(WEBHOOK_PATH) && hook.content_type !== "form"
      ? { state: "ok", message: `GitHub: webhooks go to ${hook.url}.` }
      : {
          state: "problem",
          message: `GitHub: the app's webhook must send JSON to a URL that ends in ${WEBHOOK_PATH}.`,
        },
    installations.length === 0
      ? { state: "problem", message: "GitHub: the app is not installed anywhere. Install it from its settings page." }
      : lacking(
          behind.map(({ id, account }) => account?.login ?? String(id)),
          `GitHub: installations: ${installations.length}.`,
          (names) => `GitHub: an owner of ${names} must approve the app's new permissions.`,
        ),
  ];
}
