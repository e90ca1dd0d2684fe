import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import * as z from "zod";
import { isPrivateAddress } from "../../../io/remote/guard.ts";
import { type Diagnosis, endsSoon, lacking } from "../../core/diagnosis.ts";
import { DEPLOY_STATUS_NAME, webhookPath } from "../../core/forge.ts";
import type { DiagnosisOptions } from "../../core/forge-module.ts";
import { unlessRefused } from "../../core/http.ts";
import { type GitLabApi, gitlabApi } from "./api.ts";
import { accessLevels, mayPostOn } from "./branches.ts";
import type { GitLabSettings } from "./settings.ts";

const WEBHOOK_PATH = webhookPath("gitlab");
const EVENTS = ["merge_requests_events", "note_events", "pipeline_events", "push_events"];
const MOST_PROJECTS = 20;

const hooks = z.array(z.looseObject({ url: z.string(), alert_status: z.string().optional() }));
const outbound = z.object({
  allow_local_requests_from_web_hooks_and_services: z.boolean(),
  outbound_local_requests_whitelist: z.array(z.string()).default([]),
});

export async function checkToken(
  settings: GitLabSettings,
  { fetch, publicUrl, uses }: DiagnosisOptions,
): Promise<Diagnosis[]> {
  const api = gitlabApi(settings.GITLAB_URL, settings.GITLAB_TOKEN, fetch);
  const { username } = await api.Users.showCurrentUser();
  const token = await unlessRefused(api.PersonalAccessTokens.show());
  const filter = { membership: true, minAccessLevel: accessLevels.write, perPage: MOST_PROJECTS, maxPages: 1 };
  const projects = await unlessRefused(api.Projects.all({ ...filter, orderBy: "last_activity_at", sort: "desc" }));

  const checks: Diagnosis[] = [
    token
      ? lacking(
          token.scopes?.includes("api") ? [] : ["api"],
          `GitLab: the token is ${username}'s, has the api scope, and expires ${token.expires_at ?? "never"}.`,
          (scope) => `GitLab: the token needs the ${scope} scope.`,
        )
      : { state: "unknown", message: "GitLab: could not read the token's scopes. It needs api." },
  ];
  if (token?.expires_at && endsSoon(new Date(token.expires_at))) {
    const message = `GitLab: the token expires on ${token.expires_at}. Replace it: with no statuses, nothing is blocked.`;
    checks.push({ state: "problem", message });
  }
  if (!projects)
    checks.push({ state: "unknown", message: "GitLab: could not list the projects to check their hooks." });
  if (projects?.length === 0)
    checks.push({ state: "problem", message: `GitLab: ${username} is a Developer in no project.` });
  let address = publicUrl;
  for (const project of projects ?? []) {
    const { id, path_with_namespace: name, default_branch: branch } = project;
    if (project.only_allow_merge_if_pipeline_succeeds === false)
      checks.push({
        state: "unknown",
        message: `GitLab: ${name} blocks nothing until "Pipelines must succeed" is on.`,
      });
    if (uses.deployStatus && branch && !(await mayPostOn(api, id, branch))) {
      const message = `GitLab: ${DEPLOY_STATUS_NAME} cannot be posted in ${name}. Let ${username} merge into ${branch}.`;
      checks.push({ state: "problem", message });
    }
    const listed = await unlessRefused(api.ProjectHooks.all(id));
    const hook = listed && hooks.parse(listed).find(({ url }) => url.endsWith(WEBHOOK_PATH));
    address ??= hook?.url;
    if (!hook) {
      const why = listed ? "has no hook of its own for syncplan" : "shows its hooks to Maintainers only";
      checks.push({
        state: "unknown",
        message: `GitLab: ${name} ${why}. It or its group needs one with ${EVENTS.join(", ")}.`,
      });
    } else if (hook.alert_status?.includes("disabled")) {
      checks.push({
        state: "problem",
        message: `GitLab: ${name}'s hook is disabled after failures. Test it to turn it on.`,
      });
    } else {
      const missing = EVENTS.filter((event) => hook[event] !== true);
      checks.push(
        lacking(missing, `GitLab: ${name} has its hook.`, (names) => `GitLab: turn on ${names} in ${name}'s hook.`),
      );
    }
  }
  return [...checks, await checkAddress(api, address)];
}

/** GitLab sends no hook to its local network unless an administrator allows it. */
async function checkAddress(api: GitLabApi, url: string | undefined): Promise<Diagnosis> {
  const remedy = "An administrator allows it under Settings > Network > Outbound requests.";
  const host = url && new URL(url).hostname.replace(/^\[|\]$/g, "");
  const found = host ? await lookup(host).catch(() => undefined) : undefined;
  if (!host || !found) {
    return {
      state: "unknown",
      message: `GitLab: if the service is on the local network, hooks to it are blocked by default. ${remedy}`,
    };
  }
  if (!isPrivateAddress(found.address)) return { state: "ok", message: `GitLab: ${host} is not on a local network.` };
  const rules = outbound.safeParse(await unlessRefused(api.ApplicationSettings.show())).data;
  if (!rules)
    return {
      state: "unknown",
      message: `GitLab: ${host} is on the local network, which is blocked by default. ${remedy}`,
    };
  const listed = rules.outbound_local_requests_whitelist.map((entry) => entry.replace(/^([^:]+):\d+$/, "$1"));
  return rules.allow_local_requests_from_web_hooks_and_services ||
    listed.includes(host) ||
    within(listed, found.address)
    ? { state: "ok", message: `GitLab: hooks to the local network address ${host} are allowed.` }
    : { state: "problem", message: `GitLab: hooks to the local network address ${host} are blocked. ${remedy}` };
}

function within(ranges: string[], address: string): boolean {
  const family = (ip: string): "ipv4" | "ipv6" => (isIP(ip) === 6 ? "ipv6" : "ipv4");
  const list = new BlockList();
  for (const [ip = "", bits] of ranges.map((range) => range.split("/"))) {
    if (isIP(ip)) list.addSubnet(ip, Number(bits ?? (isIP(ip) === 6 ? 128 : 32)), family(ip));
  }
  return list.check(address, family(address));
}
