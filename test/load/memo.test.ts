// What one load has parsed serves the next, and changes nothing in it.
import { expect, test } from "vitest";
import { Snapshot } from "../../src/io/git/snapshot.ts";
import { load } from "../../src/load/index.ts";
import { outlineOf } from "../../src/load/render/kustomize/outline.ts";
import { ContentMemo } from "../../src/util/content-memo.ts";
import * as m from "../accuracy/random/manifests.ts";
import { runtime } from "../support/loading.ts";
import { application, source } from "../support/manifests.ts";
import { Repository } from "../support/repository.ts";

test("a load equals one that starts from nothing, as the files and their references change", async () => {
  const repository = new Repository({
    "apps/web.yaml": application("web", source("web")),
    "web/all.yaml": m.service("web"),
    "apps/other.yaml": application("other", source("other")),
    "other/all.yaml": m.configMap("other"),
    "overlay/kustomization.yaml": { resources: ["../base"] },
    "base/kustomization.yaml": { resources: ["first.yaml"] },
    "base/first.yaml": m.configMap("first"),
  });
  const edited = (name: string) => ({ ...m.configMap(name), data: { edited: "yes" } });
  const changes = [
    { "web/all.yaml": [m.service("web"), m.configMap("settings")] },
    { "other/all.yaml": { ...m.configMap("other"), metadata: { name: "other", namespace: "web" } } },
    { "web/all.yaml": [m.service("web"), edited("settings")] },
    { "apps/web.yaml": application("web", source("overlay")) },
  ];
  const memo = new ContentMemo();
  const seen: string[] = [];
  for (const [index, change] of changes.entries()) {
    repository.branch(`change-${index}`, change);
    const request = { repo: repository.path, base: "main", head: `change-${index}`, runtime: runtime() };
    const [warm, fresh] = [await load({ ...request, memo }), await load(request)];
    expect({ ...warm, now: "" }).toEqual({ ...fresh, now: "" });
    seen.push(warm.applications.flatMap(({ name, selection }) => (selection === "untouched" ? [] : name)).join());
    memo.forgetUnused();
    repository.commit(change);
  }
  expect(seen).toEqual(["web", "other,web", "other,web", "other,web"]);
});

test("a kustomization is walked again when a path that it met has changed, and only then", async () => {
  const memo = new ContentMemo();
  const outlineWith = (more: Record<string, string>) => {
    const texts = { "overlay/kustomization.yaml": "resources: [../base]", ...more };
    return outlineOf(
      Snapshot.of(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)])),
      "overlay",
      memo,
    );
  };
  expect((await outlineWith({})).reads).toContain("base");
  const base = { "base/kustomization.yaml": "resources: [first.yaml]\npatches: [{path: patch}]", "base/patch/a": "" };
  const first = await outlineWith(base);
  expect(first.reads).toContain("base/first.yaml");
  expect(first.reads).not.toContain("base/patch");
  expect(await outlineWith({ ...base, "base/unused.yaml": "" })).toBe(first);
  const withFile = { "base/kustomization.yaml": base["base/kustomization.yaml"], "base/patch": "" };
  expect((await outlineWith(withFile)).reads).toContain("base/patch");
  const edited = await outlineWith({ "base/kustomization.yaml": "resources: [second.yaml]" });
  expect(edited.reads).toContain("base/second.yaml");
});

test("a read that failed is tried again, and what goes unused is forgotten", async () => {
  const memo = new ContentMemo();
  await expect(memo.read("text", "a", () => Promise.reject(new Error("gone")))).rejects.toThrow("gone");
  expect(await memo.read("text", "a", async () => "first")).toBe("first");
  memo.forgetUnused();
  expect([memo.get("text", "a", () => "second"), memo.get("size", "a", () => 1)]).toEqual(["first", 1]);
  memo.forgetUnused();
  memo.forgetUnused();
  expect(memo.get("text", "a", () => "third")).toBe("third");
});
