import { describe, expect, it } from "vitest";
import { dataOf, loadChange, manifests, named, renderOf, selected } from "../support/loading.ts";
import { application, chart, configMap, deployment, source } from "../support/manifests.ts";
import { REPO_URL } from "../support/repository.ts";

const app = (kustomize: object = {}) => ({ "app.yaml": application("web", source("prod", { kustomize })) });
const base = {
  "base/kustomization.yaml": { resources: ["web.yaml"] },
  "base/web.yaml": [configMap("other"), deployment("web")],
  "prod/kustomization.yaml": { resources: ["../base"] },
  ...app(),
};

describe("source.kustomize", () => {
  it("applies every field", async () => {
    const options = {
      namePrefix: "a-",
      nameSuffix: "-z",
      namespace: "shop",
      images: ["web=registry/web:$ARGOCD_APP_NAME"],
      replicas: [{ name: "web", count: "3" }],
      commonLabels: { team: "$ARGOCD_APP_NAME" },
      labelWithoutSelector: true,
      commonAnnotations: { note: "$ARGOCD_APP_NAME, b: c" },
      patches: [{ target: { kind: "Deployment" }, patch: "- {op: add, path: /spec/paused, value: true}" }],
      components: ["../extra", "../gone"],
      ignoreMissingComponents: true,
    };
    const extra = {
      apiVersion: "kustomize.config.k8s.io/v1alpha1",
      kind: "Component",
      configMapGenerator: [{ name: "extra", files: ["key=x.txt"] }],
    };
    const render = await renderOf({ ...base, "extra/kustomization.yaml": extra, "extra/x.txt": "x", ...app(options) });
    expect(dataOf(render)).toEqual({ key: "x" });
    expect(manifests(render).at(-1)).toMatchObject({
      metadata: {
        name: "a-web-z",
        namespace: "shop",
        labels: { team: "web" },
        annotations: { note: "$ARGOCD_APP_NAME, b: c" },
      },
      spec: { replicas: 3, paused: true, template: { spec: { containers: [{ image: "registry/web:web" }] } } },
    });
    expect(render.status === "rendered" && render.documents.at(-1)?.origin).toEqual({ path: "base/web.yaml", line: 8 });
  });

  it("reads what its transformers and generators name, and nothing else in the folder", async () => {
    const files = {
      ...base,
      "prod/kustomization.yaml": {
        resources: ["../base"],
        transformers: ["t/patch.yaml"],
        configMapGenerator: [{ name: "env", envs: ["a.env"] }],
      },
      "prod/t/patch.yaml": { apiVersion: "builtin", kind: "PatchTransformer", metadata: { name: "p" }, path: "p.yaml" },
      "prod/p.yaml": configMap("other", { p: "1" }),
      "prod/a.env": "e=1",
    };
    expect(
      dataOf(
        named(await loadChange(files, { "prod/p.yaml": configMap("other", { p: "2" }) }), "web").head?.renders.head,
      ),
    ).toEqual({ p: "2", e: "1" });
    expect(selected(await loadChange(files, { "prod/notes.yaml": { a: 1 } }))).toEqual([]);
  });

  it("inflates a chart", async () => {
    const kustomization = {
      helmGlobals: { chartHome: "vendor" },
      helmCharts: [{ name: "db", releaseName: "db", valuesInline: { path: "/data" } }],
    };
    const inputs = await loadChange(
      { ...chart("prod/vendor/db", { path: "", tag: "v1" }), "prod/kustomization.yaml": kustomization, ...app() },
      chart("prod/vendor/db", { path: "", tag: "v2" }),
    );
    expect(dataOf(named(inputs, "web").head?.renders.head)).toEqual({ path: "/data", tag: "v2" });
  });

  it("moves a base that it names by this repository's URL", async () => {
    const inputs = await loadChange(
      { ...base, "prod/kustomization.yaml": { resources: [`${REPO_URL}//base?ref=main`] } },
      { "base/web.yaml": configMap("a", { a: "2" }) },
    );
    expect(dataOf(named(inputs, "web").head?.renders.head)).toEqual({ a: "2" });
  });

  it("puts placeholders in the place of KSOPS", async () => {
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "db" },
      data: { password: "ENC[AES256_GCM,data:a,type:str]" },
      sops: { mac: "a" },
    };
    const generator = { apiVersion: "viaduct.ai/v1", kind: "ksops", metadata: { name: "g" }, files: ["./s.enc.yaml"] };
    const render = await renderOf({
      ...app(),
      "prod/kustomization.yaml": { generators: ["g.yaml"] },
      "prod/g.yaml": generator,
      "prod/s.enc.yaml": secret,
    });
    expect(manifests(render)).toEqual([
      { ...secret, data: { password: expect.stringMatching(/^encrypted/) }, sops: undefined },
    ]);
    expect(render).toMatchObject({ placeholders: true });
  });

  it.each([
    [{ "base/web.yaml": "a: 1\nb: [" }, { path: "base/web.yaml", line: 2 }],
    [{ "base/kustomization.yaml": "resources:\n- a\n b: [" }, { path: "base/kustomization.yaml", line: 3 }],
    [{ "base/web.yaml": null }, { path: "base/kustomization.yaml" }],
  ])("locates a failure: %#", async (files, location) => {
    expect(await renderOf({ ...base, ...files })).toMatchObject({ status: "failed", location });
  });

  it("keeps a Secret's value out of a failure", async () => {
    const render = await renderOf({
      ...base,
      "prod/kustomization.yaml": { secretGenerator: [{ name: "a", literals: ["canary-value"] }] },
    });
    expect(render).toMatchObject({ status: "failed", message: expect.stringContaining("(hidden)") });
    expect(JSON.stringify(render)).not.toContain("canary");
  });

  it("lifts the load restrictions only with the operator's consent", async () => {
    const files = {
      ...base,
      "prod/kustomization.yaml": { resources: ["../base/web.yaml"] },
      "cm.yaml": configMap("argocd-cm", { "kustomize.buildOptions": "--load-restrictor LoadRestrictionsNone" }),
    };
    expect(await renderOf(files)).toMatchObject({
      status: "unchecked",
      reason: expect.stringContaining("SYNCPLAN_KUSTOMIZE_FLAGS"),
    });
    expect(manifests(await renderOf(files, { env: { SYNCPLAN_KUSTOMIZE_FLAGS: "--load-restrictor" } }))).toHaveLength(
      2,
    );
    expect(await renderOf({ ...files, "cm.yaml": null })).toMatchObject({ status: "failed" });
  });
});
