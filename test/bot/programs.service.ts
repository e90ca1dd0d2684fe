// Whatever befalls an outside program, a change that a healthy run refuses never passes, and the next run is healthy.
import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import * as m from "../accuracy/random/manifests.ts";
import { fewReplicas, web } from "../admission/policies.ts";
import { syncplan } from "../cli/run.ts";
import { toolPath } from "../support/loading.ts";
import { chart } from "../support/manifests.ts";
import { app } from "../support/planning.ts";
import { REPO_URL, Repository, tempFolder, yaml } from "../support/repository.ts";
import { GitHubDouble } from "./support/github.ts";
import { Service } from "./support/processes.ts";
import { World } from "./support/world.ts";

/** Shell code that stands in for the program `$real`. */
const FAULTS = {
  killed: "kill -TERM $$",
  "killed in mid-output": '"$real" "$@" | head -c 60; kill -KILL $$',
  silent: "exit 0",
  "cut short": '"$real" "$@" | head -c 60; exit 0',
  "killed as it serves": '(sleep 3; kill -KILL $$) >/dev/null 2>&1 & exec "$real" "$@"',
};

const WEB = "web/web.yaml";
const OF_RENDERERS = ["killed", "killed in mid-output"];
const OF_JUDGES = ["killed", "silent", "cut short"];
const OF_SERVERS = ["silent", "killed as it serves"];
const invalid = [{ [WEB]: web() }, { [WEB]: web(1, {}, { strategy: { rollingUpdate: { maxSurge: "1" } } }) }];

/** For each program: its faults, and a repository and a change that only it can show to be wrong. */
const PROGRAMS = {
  helm: [
    OF_RENDERERS,
    { ...chart("web"), "web/templates/data.yaml": m.claim("data") },
    { "web/templates/data.yaml": null },
  ],
  kustomize: [
    OF_RENDERERS,
    { "web/kustomization.yaml": { resources: ["web.yaml"] }, [WEB]: [web(), m.claim("data")] },
    { [WEB]: web() },
  ],
  kyverno: [OF_JUDGES, { [WEB]: web(), "web/policy.yaml": fewReplicas("Enforce") }, { [WEB]: web(5) }],
  conftest: [
    OF_JUDGES,
    {
      [WEB]: web(),
      "few.rego": 'package main\ndeny contains "many" if input.spec.replicas > 3\n',
      ".syncplan.yaml": { rego: { paths: ["few.rego"] } },
    },
    { [WEB]: web(5) },
  ],
  "kube-apiserver": [OF_SERVERS, ...invalid],
  etcd: [OF_SERVERS, ...invalid],
};

/** Puts a script before the program on the PATH. It has a fault at the calls that a shell pattern matches. */
async function saboteur(program) {
  const folder = tempFolder();
  const calls = join(folder, "calls");
  const real = await toolPath(program);
  const count = `n=1; until mkdir ${calls}/$n 2>/dev/null; do n=$((n+1)); done`;
  writeFileSync(
    join(folder, program),
    `#!/bin/sh\nreal=${real}\ncase "$1" in *version) exec "$real" "$@";; esac\n${count}\n. ${folder}/fault\nexec "$real" "$@"\n`,
  );
  chmodSync(join(folder, program), 0o755);
  const SYNCPLAN_API_SERVER = PROGRAMS[program][0] === OF_SERVERS ? "auto" : "off";
  return {
    env: { PATH: `${folder}:${process.env.PATH}`, SYNCPLAN_SANDBOX: "false", SYNCPLAN_API_SERVER },
    calls: () => readdirSync(calls).length,
    set(fault = undefined, at = "*") {
      rmSync(calls, { recursive: true, force: true });
      mkdirSync(calls);
      writeFileSync(join(folder, "fault"), fault ? `case $n in ${at}) ${FAULTS[fault]};; esac` : "");
    },
  };
}

describe.each(Object.entries(PROGRAMS))("when %s has a fault", (program, [faults, base, change]) => {
  test("the command", { timeout: 600_000 }, async ({ expect }) => {
    const repository = new Repository({ ...app("web"), ...base });
    repository.branch("change", change);
    const trouble = await saboteur(program);
    const verdictWith = async (SYNCPLAN_CACHE_DIR) => {
      const { stdout } = await syncplan(repository, "plan --base main --head change --format json", {
        ...trouble.env,
        SYNCPLAN_CACHE_DIR,
      });
      return JSON.parse(stdout).verdict;
    };
    trouble.set();
    expect(await verdictWith(tempFolder())).toBe("fail");
    const calls = trouble.calls();
    expect(calls).toBeGreaterThan(0);

    // One fault, at each call in turn, is got over by a fresh program.
    for (let call = 1; call <= calls; call++) {
      trouble.set(faults[call % faults.length], String(call));
      expect([call, await verdictWith(tempFolder())]).toEqual([call, "fail"]);
    }
    const cache = tempFolder();
    for (const fault of faults.filter((one) => one !== "killed as it serves")) {
      trouble.set(fault);
      expect([fault, await verdictWith(cache)]).toEqual([fault, "incomplete"]);
    }
    trouble.set();
    expect(await verdictWith(cache)).toBe("fail");
  });

  test("the service", { timeout: 600_000 }, async ({ expect, onTestFinished }) => {
    const trouble = await saboteur(program);
    const forge = await new GitHubDouble().start();
    const service = new Service({ ...forge.env(), ...trouble.env });
    onTestFinished(async () => void (await Promise.all([service.dispose(), forge.stop()])));
    const texts = (files, url) =>
      Object.fromEntries(
        Object.entries(files).map(([path, file]) => [
          path,
          file && (typeof file === "string" ? file : yaml(file)).replaceAll(REPO_URL, url),
        ]),
      );
    trouble.set(faults[0]);
    const world = new World(forge, await service.start());
    const project = forge.addProject((url) => texts({ ...app("web"), ...base }, url));
    const pull = await world.open(texts(change, project.url), { project });
    expect(world.review(pull)).toMatch(/not checked/i);
    trouble.set();
    await world.say(pull, "writer", "/syncplan");
    expect(world.review(pull)).not.toMatch(/not checked/i);
    expect(world.states(pull).filter((state) => state !== "pending")).toEqual(["failure", "failure"]);
  });
});
