// A team with a real Gitea, a real Argo CD and the service between them.
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { type GiteaRepository, GiteaServer } from "../bot/support/gitea.ts";
import { cleanEnv, cli, Service } from "../bot/support/processes.ts";
import { eventually, logIn, SERVER } from "./access.ts";
import { ARGO } from "./argocd.ts";
import { kube } from "./kube.ts";

export const statusOf = async (name: string) => (await kube("GET", `${ARGO}/applications/${name}`))?.status;
export const isHealthy = (name: string) =>
  eventually(async () =>
    expect(await statusOf(name)).toMatchObject({ sync: { status: "Synced" }, health: { status: "Healthy" } }),
  );
export const says = (repository: GiteaRepository, number: number, pattern: RegExp) =>
  eventually(async () => {
    const text = (await repository.botComments(number)).join("\n");
    expect(text).toMatch(pattern);
    return text;
  });
export const reaches = (repository: GiteaRepository, of: number | string, state: string, context?: string) =>
  eventually(async () => expect(await repository.state(of, context)).toBe(state));

export function team(env: Record<string, string>) {
  const gitea = new GiteaServer();
  const live = () => ({ ARGOCD_SERVER: SERVER, ARGOCD_AUTH_TOKEN: own.tokens.token });
  const own = {
    gitea,
    service: undefined as Service,
    tokens: { admin: "", token: "" },

    syncplan(cwd: string, args: string[]) {
      const env = cleanEnv({ ...live(), SYNCPLAN_CACHE_DIR: join(own.service.dir, "cache") });
      return execa(process.execPath, [cli, ...args], { cwd, env, extendEnv: false, reject: false });
    },

    async clone(repository: GiteaRepository, name: string) {
      const folder = join(own.service.dir, name);
      const identity = ["-c", "user.name=Writer", "-c", "user.email=writer@example.com"];
      await execa("git", ["clone", ...identity, repository.cloneUrl("writer"), folder]);
      return folder;
    },

    /** Gitea tells Argo CD of each push, as a team would have it. The files in `applied` are applied by hand. */
    async deploy(name: string, files: (url: string) => Record<string, string>, applied: string[]) {
      const repository = await gitea.addRepository(name, files, { service: own.service.url, isPrivate: false });
      const config = { url: `${SERVER}/api/webhook`, content_type: "json" };
      await repository.api("owner", "POST", "hooks", { type: "gogs", active: true, config, events: ["push"] });
      const input = applied.map((path) => files(repository.url)[path]).join("---\n");
      if (input) await execa("kubectl", ["apply", "-n", "argocd", "-f", "-"], { input });
      return repository;
    },
  };

  beforeAll(async () => {
    [own.tokens] = await Promise.all([logIn(), gitea.start()]);
    own.service = await new Service({ ...gitea.env(), ...live(), ...env }).start();
  });
  afterEach(({ task }) => {
    if (task.result?.state === "fail") console.log(own.service.output.slice(-2000));
  });
  afterAll(() => Promise.all([own.service?.dispose(), gitea.dispose()]));
  return own;
}
