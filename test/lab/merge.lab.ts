import { execa } from "execa";
import { expect, test } from "vitest";
import * as m from "../accuracy/random/manifests.ts";
import { changes, gitops } from "../bot/support/gitops.ts";
import { application, applicationSet, chart, source, template } from "../support/manifests.ts";
import { yaml } from "../support/repository.ts";
import { api, eventually } from "./access.ts";
import { kube } from "./kube.ts";
import { isHealthy, reaches, says, statusOf, team } from "./team.ts";

const lab = team({ SYNCPLAN_REVERTS: "true", SYNCPLAN_STUCK_SECONDS: "90" });
const { clone, deploy, syncplan } = lab;
const CREATE = { syncOptions: ["CreateNamespace=true"] };

const deployed = async (namespace: string) =>
  (await kube("GET", `/apis/apps/v1/namespaces/${namespace}/deployments/web`))?.spec;

test("a change is blocked, fixed, merged and reported; a bad one is reported and reverted", async () => {
  const files = (url: string) => {
    const { "chart/templates/uploads.yaml": _, "chart/templates/archive.yaml": __, ...rest } = gitops(url);
    return rest;
  };
  const repository = await deploy("life", files, ["apps/stage.yaml", "apps/prod.yaml"]);
  for (const name of ["web-stage", "web-prod"]) await isHealthy(name);

  const template = gitops("")["chart/templates/deployment.yaml"];
  const relabelled = { "chart/templates/deployment.yaml": template.replaceAll("{app: web}", "{app: shop}") };
  const good = await repository.openPull({ ...changes.release("1.1.0"), ...relabelled });
  await reaches(repository, good.number, "failure");
  await expect(repository.merge(good.number, "squash")).rejects.toThrow("required status checks");
  await repository.commit("author", { "chart/templates/deployment.yaml": template }, { branch: good.branch });
  await reaches(repository, good.number, "success");
  await reaches(
    repository,
    await eventually(() => repository.merge(good.number, "squash")),
    "success",
    "syncplan/deploy",
  );
  const [review, ...others] = await repository.botComments(good.number);
  expect([review.match(/✅ synced and healthy after \d+ s \| as predicted/g)?.length, others]).toEqual([2, []]);
  const before = [await deployed("web-stage"), await deployed("web-prod")];
  expect(before.map((spec) => spec.template.spec.containers[0].image)).toEqual(
    Array(2).fill("registry.example.com/web:1.1.0"),
  );
  const folder = await clone(repository, "life");
  expect(await syncplan(folder, ["follow"])).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^DEPLOYED/) });

  const bad = await repository.openPull(changes.release("missing"));
  await reaches(repository, bad.number, "success");
  await reaches(
    repository,
    await eventually(() => repository.merge(bad.number, "squash")),
    "failure",
    "syncplan/deploy",
  );
  await says(repository, bad.number, /not healthy.*not as predicted.*Deployment `web`: `ImagePullBackOff/s);
  await execa("git", ["pull"], { cwd: folder });
  const followed = await syncplan(folder, ["follow", "--stuck-after", "90"]);
  expect(followed).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/ImagePullBackOff.*git revert/s) });

  await repository.say("writer", bad.number, "/syncplan revert");
  await says(repository, bad.number, /Opened the revert as #3/);
  await reaches(repository, 3, "success");
  await reaches(repository, await eventually(() => repository.merge(3, "squash")), "success", "syncplan/deploy");
  expect([await deployed("web-stage"), await deployed("web-prod")]).toEqual(before);
  expect(await repository.botComments(bad.number)).toHaveLength(3);
  expect(await lab.service.metric('syncplan_predictions_total{result="held"}')).toBe(4);
  expect(await lab.service.metric('syncplan_predictions_total{result="missed"}')).toBe(2);
});

test("the printed revert commands work word for word after each kind of merge, through a root", async () => {
  const child = (url: string, replicas: number) =>
    yaml(
      application("child", source("chart", { repoURL: url, helm: { valuesObject: { replicas } } }), {
        syncPolicy: CREATE,
      }),
    );
  const web = (image: string) =>
    yaml(m.deployment("web"))
      .replace("spec:\n", "spec:\n  replicas: {{ .Values.replicas }}\n")
      .replace("web:1.0", image);
  const files = (url: string) => ({
    "root.yaml": yaml(application("parent", source("apps", { repoURL: url }))),
    "apps/child.yaml": child(url, 1),
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "chart/templates/web.yaml": web("web:1.0"),
  });
  const repository = await deploy("by-hand", files, ["root.yaml"]);
  const argocd = { ARGOCD_SERVER: "127.0.0.1:8080", ARGOCD_OPTS: "--plaintext", ARGOCD_AUTH_TOKEN: lab.tokens.admin };
  const syncBoth = async () => {
    for (const name of ["parent", "child"])
      await eventually(() => execa("argocd", ["app", "sync", name], { env: argocd }));
  };
  await syncBoth();
  const before = await deployed("child");

  for (const style of ["merge", "squash", "rebase"] as const) {
    const pull = await repository.openPull({ "apps/child.yaml": child(repository.url, 2) });
    await repository.commit("author", { "chart/templates/web.yaml": web(`web:${style}`) }, { branch: pull.branch });
    await says(repository, pull.number, new RegExp(`web:${style}`));
    const script = /```sh\n(\(\n.*?git revert.*?)```/s.exec((await repository.botComments(pull.number))[0])?.[1];
    // Another merge comes first, so that a rebase really rewrites the commits.
    const other = await repository.openPull({ [`${style}.md`]: "Unrelated" });
    for (const [number, how] of [
      [other.number, "squash"],
      [pull.number, style],
    ] as const) {
      await eventually(() => repository.merge(number, how));
    }
    await syncBoth();
    expect(await deployed("child")).toMatchObject({ replicas: 2 });
    await says(repository, pull.number, /`child` and `parent` \| ✅ synced and healthy/);

    const running = execa("sh", ["-c", script ?? "false"], {
      cwd: await clone(repository, style),
      env: argocd,
      reject: false,
      all: true,
    });
    const { name: head } = await eventually(async () => {
      const pushed = (await repository.api("writer", "GET", "branches")).find(({ name }) => name.startsWith("revert-"));
      return pushed ?? Promise.reject(new Error("no branch yet"));
    });
    expect(await deployed("child")).toMatchObject({ replicas: 2 });
    const { number } = await repository.api("writer", "POST", "pulls", { title: "Revert", head, base: "main" });
    await eventually(() => repository.merge(number, style));
    const { exitCode, all } = await running;
    expect(exitCode, all).toBe(0);
    expect(await deployed("child")).toEqual(before);
    await repository.api("writer", "GET", `contents/${style}.md`);
  }
});

test("doctor names each difference from Argo CD, and its draft mends them", async () => {
  await kube(
    "POST",
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
    m.widgetDefinition("doctor.example.com"),
  );
  const labels = { "argocd.argoproj.io/secret-type": "cluster", tier: "edge" };
  const config = JSON.stringify({ bearerToken: "lab-token", tlsClientConfig: { insecure: true } });
  const stringData = { name: "edge-1", server: "https://stage.k8s.example.com:6443", config };
  await kube("POST", "/api/v1/namespaces/argocd/secrets", {
    metadata: { name: "edge-1", labels, annotations: { zone: "north" } },
    stringData,
  });

  const files = (url: string) => {
    const from = (path: string) => source(path, { repoURL: url });
    const set = applicationSet(
      [{ clusters: { selector: { matchLabels: { tier: "edge" } } } }],
      "agent-{{metadata.annotations.zone}}",
      "plain",
    );
    set.spec.template.spec.source = from("plain");
    return {
      ...chart("asks"),
      "asks/templates/config.yaml": template({
        argo: '.Capabilities.APIVersions.Has "doctor.example.com/v1/Widget"',
      }),
      "plain/all.yaml": yaml([m.deployment("web"), m.secret("login")]),
      "apps/all.yaml": yaml([application("asks", from("asks")), application("same", from("plain")), set]),
      "retired/old.yaml": yaml(application("old", from("plain"))),
    };
  };
  const repository = await deploy("doctor", files, ["apps/all.yaml"]);
  for (const name of ["asks", "same", "agent-north"])
    await eventually(async () => expect((await statusOf(name)).sync.revision).toBeTruthy());
  await eventually(async () =>
    expect(JSON.stringify(await api(lab.tokens.token, "clusters"))).toContain("doctor.example.com/v1/Widget"),
  );

  await api(lab.tokens.admin, "applications/asks?refresh=hard");
  const folder = await clone(repository, "doctor");
  const { stdout, exitCode } = await syncplan(folder, ["doctor"]);
  expect(stdout).toMatch(/✗ asks: ConfigMap asks differs in data\.argo\. The draft below mends this/);
  expect(stdout).toMatch(/✗ agent-north: only Argo CD has it.*mends this/);
  expect(stdout).toMatch(/! old: only syncplan has it.*mends this/);
  expect([exitCode, /canary|lab-token/.test(stdout)]).toEqual([1, false]);

  await execa("tee", ["draft.yaml"], { cwd: folder, input: stdout.split(/^A draft.*\n/m)[1] });
  const mended = await syncplan(folder, ["doctor", "--config", "draft.yaml"]);
  expect(mended).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("3 of 3 Applications") });
});
