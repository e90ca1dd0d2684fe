import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadBranch, loadChange, manifests, renderOf, surveyOf } from "../support/loading.ts";
import { application, chart, configMap, source } from "../support/manifests.ts";
import { Repository } from "../support/repository.ts";

const web = { "apps/web.yaml": application("web", source("web")), "web/a.yaml": configMap("a") };

describe("a clone that lacks a file's Git object", () => {
  function without(path: string) {
    const repository = new Repository({ ...web, "other/big.json": '{"big": true}' });
    repository.branch("change", { "web/a.yaml": configMap("a", { key: "new" }) });
    const id = repository.git("rev-parse", `change:${path}`);
    rmSync(join(repository.path, ".git/objects", id.slice(0, 2), id.slice(2)));
    return loadBranch(repository);
  }

  it("is planned, and says so, if the change leaves that file alone", async () => {
    expect((await without("other/big.json")).assumptions).toContainEqual(
      expect.stringContaining("lacks the Git objects of `other/big.json`"),
    );
  });

  it("gets a message with the remedy if it does not", async () => {
    await expect(without("web/a.yaml")).rejects.toMatchObject({
      name: "UnusableInput",
      message: expect.stringContaining("git fetch --refetch"),
    });
  });
});

it("finds no environments in one cluster with many namespaces", async () => {
  const names = ["media", "home", "monitoring"];
  const files = names.flatMap((name) => [
    [`apps/${name}.yaml`, application(name, source(name))],
    [`${name}/a.yaml`, configMap(name)],
  ]);
  const { applications } = await surveyOf(Object.fromEntries(files));
  expect(applications.map(({ environment }) => environment)).toEqual(Array(3).fill("default"));
});

it("gives each Application the basis of its root", async () => {
  const files = {
    ...web,
    ...chart("loose"),
    "root.yaml": application("root", source("apps")),
    "loose.yaml": application("loose", source("loose")),
    ".syncplan.yaml": { roots: [{ path: "root.yaml" }] },
  };
  const { applications } = await loadChange(files, { "web/a.yaml": configMap("b") });
  expect(Object.fromEntries(applications.map(({ name, basis }) => [name, basis]))).toEqual({
    root: "configured",
    web: "deployed",
    loose: "found",
  });
});

it.each(["\n", "\r\n"])(
  "renders a Secret that KSOPS makes from an env file with %j, and only hides its values",
  async (end) => {
    const cipher = "ENC[AES256_GCM,data:aa,iv:bb,tag:cc,type:str]";
    const render = await renderOf({
      ...web,
      "web/kustomization.yaml": { resources: ["a.yaml"], generators: ["decrypt.yaml"] },
      "web/decrypt.yaml": {
        apiVersion: "viaduct.ai/v1",
        kind: "ksops",
        metadata: { name: "d" },
        secretFrom: [{ metadata: { name: "login" }, envs: ["login.env"] }],
      },
      "web/login.env": [`PASSWORD=${cipher}`, "sops_version=3.9", ""].join(end),
    });
    expect(manifests(render)).toMatchObject([{ kind: "ConfigMap" }, { kind: "Secret" }]);
    expect(manifests(render)[1].stringData).toEqual({ PASSWORD: expect.stringMatching(/^encrypted\w{7}$/) });
  },
);
