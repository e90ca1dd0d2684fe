import { pino } from "pino";
import * as z from "zod";
import { plural } from "../../../model/prose.ts";
import { type Diagnosis, lacking } from "../../core/diagnosis.ts";
import type { DiagnosisOptions } from "../../core/forge-module.ts";
import { unlessRefused } from "../../core/http.ts";
import { openApp } from "./api.ts";
import { readManifest, WEBHOOK_PATH } from "./manifest.ts";
import type { GitHubSettings } from "./settings.ts";

const permissions = z.record(z.string(), z.string());
const grant = z.object({ permissions: permissions.default({}), events: z.array(z.string()).default([]) });
const installation = z.object({
  id: z.number(),
  account: z.object({ login: z.string().optional() }).nullish(),
  permissions: permissions.optional(),
});

type Lacks = (granted: z.infer<typeof permissions>) => string[];

export async function checkApp(settings: GitHubSettings, { fetch, uses }: DiagnosisOptions): Promise<Diagnosis[]> {
  const api = await (await openApp(settings, fetch, pino({ level: "silent" }))).auth();
  const { apps } = api.rest;
  const wanted = await readManifest();
  const needed = {
    ...wanted.default_permissions,
    ...(uses.reverts && { contents: "write" }),
    ...(uses.teams && { members: "read" }),
  };
  const lacks: Lacks = (granted) =>
    Object.entries(needed)
      .filter(([name, level]) => granted[name] !== level && granted[name] !== "write")
      .map(([name, level]) => `${name}: ${level}`);

  const app = grant.parse((await apps.getAuthenticated()).data);
  const missing = lacks(app.permissions);
  const installations = await unlessRefused(api.paginate(apps.listInstallations, { per_page: 100 }));
  return [
    lacking(missing, "GitHub: the app has its permissions.", (names) => `GitHub: give the app ${names}.`),
    lacking(
      // An app that may write checks gets their events without asking.
      wanted.default_events.filter((event) => !event.startsWith("check_") && !app.events.includes(event)),
      "GitHub: the app gets its events.",
      (names) => `GitHub: subscribe the app to ${names}.`,
    ),
    checkHook((await unlessRefused(apps.getWebhookConfigForApp()))?.data),
    checkInstallations(installations, (granted) => lacks(granted).filter((name) => !missing.includes(name))),
  ];
}

function checkHook(hook: { url?: string; content_type?: string } | undefined): Diagnosis {
  const need = `must send JSON to a URL that ends in ${WEBHOOK_PATH}.`;
  if (!hook) return { state: "unknown", message: `GitHub: could not read the app's webhook. It ${need}` };
  return hook.url?.endsWith(WEBHOOK_PATH) && hook.content_type !== "form"
    ? { state: "ok", message: `GitHub: webhooks go to ${hook.url}.` }
    : { state: "problem", message: `GitHub: the app's webhook ${need}` };
}

function checkInstallations(listed: unknown[] | undefined, lacks: Lacks): Diagnosis {
  if (!listed) return { state: "unknown", message: "GitHub: could not list the app's installations." };
  if (listed.length === 0) {
    return {
      state: "problem",
      message: "GitHub: the app is not installed anywhere. Install it from its settings page.",
    };
  }
  const behind = z
    .array(installation)
    .parse(listed)
    .flatMap(({ id, account, permissions: granted }) => {
      const missing = granted ? lacks(granted) : [];
      return missing.length > 0 ? [`${account?.login ?? id} (${missing.join(", ")})`] : [];
    });
  return lacking(
    behind,
    `GitHub: the app has ${plural(listed.length, "installation")}.`,
    (names) => `GitHub: an owner must approve the app's new permissions in ${names}.`,
  );
}
