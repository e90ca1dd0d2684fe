import picomatch from "picomatch";
import * as z from "zod";
import type { Diagnosis } from "../../core/diagnosis.ts";
import { lacking } from "../../core/diagnosis.ts";
import { STATUS_NAME, webhookPath } from "../../core/forge.ts";
import type { DiagnosisOptions } from "../../core/forge-module.ts";
import { apiPath, GiteaApi } from "./api.ts";
import { giteaRepository, giteaUser } from "./payloads.ts";
import type { GiteaSettings } from "./settings.ts";

const WEBHOOK_PATH = webhookPath("gitea");
const EVENTS = ["push", "pull_request", "pull_request_sync", "pull_request_comment"];
const MOST_REPOSITORIES = 20;

const hook = z.object({ active: z.boolean(), events: z.array(z.string()), config: z.object({ url: z.string() }) });
const protection = z.object({ enable_status_check: z.boolean(), status_check_contexts: z.array(z.string()).nullish() });

async function checkHook(api: GiteaApi, name: string): Promise<Diagnosis> {
  const hooks = await api.list(apiPath("repos", name, "hooks"), hook);
  const own = hooks.find(({ active, config }) => active && config.url.endsWith(WEBHOOK_PATH));
  if (!own) {
    const need = `It or its organization needs one with ${EVENTS.join(", ")}.`;
    return { state: "unknown", message: `Gitea: ${name} has no active hook of its own for syncplan. ${need}` };
  }
  const missing = EVENTS.filter((event) => !own.events.includes(event));
  return lacking(missing, `Gitea: ${name} has its hook.`, (events) => `Gitea: turn on ${events} in ${name}'s hook.`);
}

async function checkProtection(api: GiteaApi, name: string): Promise<Diagnosis> {
  const rules = await api.get(apiPath("repos", name, "branch_protections"), z.array(protection));
  const required = rules.flatMap((rule) => (rule.enable_status_check && rule.status_check_contexts) || []);
  return required.some((pattern) => pattern !== "" && picomatch.isMatch(STATUS_NAME, pattern))
    ? { state: "ok", message: `Gitea: ${name} requires the check.` }
    : { state: "unknown", message: `Gitea: no branch protection of ${name} requires the check ${STATUS_NAME}.` };
}

export async function checkAccount(settings: GiteaSettings, { fetch }: DiagnosisOptions): Promise<Diagnosis[]> {
  const api = new GiteaApi(settings.GITEA_URL, settings.GITEA_TOKEN, fetch);
  const { login } = await api.get("user", giteaUser);
  const repositories = (await api.list("user/repos", giteaRepository)).filter(({ archived }) => !archived);
  if (repositories.length === 0) return [{ state: "problem", message: `Gitea: ${login} is in no repository.` }];

  const diagnoses: Diagnosis[] = [{ state: "ok", message: `Gitea: the token is ${login}'s.` }];
  for (const { full_name: name, permissions } of repositories.slice(0, MOST_REPOSITORIES)) {
    if (permissions?.admin) diagnoses.push(await checkHook(api, name), await checkProtection(api, name));
    else {
      const why = "Gitea tells only an administrator who has write access, so no command works there.";
      diagnoses.push({ state: "problem", message: `Gitea: make ${login} an administrator of ${name}. ${why}` });
    }
  }
  return diagnoses;
}
