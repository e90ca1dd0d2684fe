import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { trim } from "../../src/io/disk/trim.ts";
import { UnusableInput } from "../../src/io/errors.ts";
import { commitOf, lastChange } from "../../src/io/git/git.ts";
import { fetchMirror } from "../../src/io/git/mirror.ts";
import { repositoryId } from "../../src/io/git/url.ts";
import { dataOf, loadBranch, named, selected } from "../support/loading.ts";
import { application, configMap, source } from "../support/manifests.ts";
import { Repository, tempFolder, writeFiles } from "../support/repository.ts";
import { basic, serveGit } from "../support/servers.ts";

const base = { "apps/web.yaml": application("web", source("web")), "web/a.yaml": configMap("a", { a: "1" }) };

describe("repository URLs", () => {
  it.each([
    "https://GitHub.com/Acme/Web.git/",
    "git@github.com:acme/web.git",
    "git@github.com/acme/web",
    "ssh://git@github.com:22/acme/web",
    "ssh://git@github.com:acme/web.git",
    "https://user:token@github.com:443/acme/web",
  ])("takes %s for github.com/acme/web", (url) => expect(repositoryId(url)).toBe("github.com/acme/web"));

  it("tells web ports apart", () => expect(repositoryId("http://host:1/a")).not.toBe(repositoryId("http://host:2/a")));
});

describe("the two sides", () => {
  it("compares the target's tip with the merge, not with the branch", async () => {
    const repository = new Repository(base);
    const head = repository.branch("change", { "web/b.yaml": configMap("b", { b: "1" }) });
    repository.commit({ "web/a.yaml": configMap("a", { a: "2" }) });
    const inputs = await loadBranch(repository);
    expect(inputs).toMatchObject({ changedPaths: ["web/b.yaml"], commits: { head } });
    expect(dataOf(named(inputs, "web").head?.renders.head)).toEqual({ a: "2", b: "1" });
  });

  it("reports a conflict", async () => {
    const repository = new Repository(base);
    repository.branch("change", { "web/a.yaml": configMap("a", { a: "2" }) });
    repository.commit({ "web/a.yaml": configMap("a", { a: "3" }) });
    expect((await loadBranch(repository)).problems).toMatchObject([
      { kind: "merge-conflict", location: { path: "web/a.yaml" } },
    ]);
  });

  it("reads the working tree from any folder of it, and writes nothing to the repository", async () => {
    const repository = new Repository(base);
    writeFiles(repository.path, { "web/new.yaml": configMap("new") });
    const state = () => [repository.git("status", "--short"), repository.git("count-objects")];
    const before = state();
    const inputs = await loadBranch(repository, {
      repo: join(repository.path, "web"),
      base: undefined,
      head: undefined,
    });
    expect(inputs.changedPaths).toEqual(["web/new.yaml"]);
    expect(state()).toEqual(before);
  });

  it("names an unknown ref, and a folder that is no repository", async () => {
    const repository = new Repository(base);
    await expect(loadBranch(repository, { head: "--nope" })).rejects.toThrow(/unknown ref "--nope"/);
    await expect(loadBranch(repository, { repo: tempFolder() })).rejects.toThrow(UnusableInput);
  });

  it("works out the repository's URL when there is no origin", async () => {
    const repository = new Repository(base, { url: "" });
    repository.branch("change", { "web/a.yaml": configMap("a") });
    const inputs = await loadBranch(repository);
    expect(selected(inputs)).toEqual(["web"]);
    expect(inputs.assumptions.join()).toContain("taken to be `https://git.example.com/acme/gitops.git`");
  });

  it("finds the last change to some paths", async () => {
    const repository = new Repository(base);
    const parent = repository.git("rev-parse", "HEAD");
    const commit = repository.commit({ "web/a.yaml": configMap("a") });
    repository.commit({ "README.md": "Hello" });
    expect(await lastChange(repository.path, "main", ["web"])).toEqual({ commit, parent });
    expect(await lastChange(repository.path, "main", ["apps"])).toBeUndefined();
  });
});

describe("mirrors", () => {
  async function origin() {
    const served = tempFolder();
    const repository = new Repository(base, { path: join(served, "web") });
    const { url } = await serveGit(served, basic("bot", "s3cret"));
    const credential = { username: "bot", password: "s3cret" };
    return {
      repository,
      request: { root: tempFolder(), url: `${url}/web`, refspecs: ["+refs/heads/*:refs/heads/*"], credential },
    };
  }

  it("fetches side by side, and stores no credential", async () => {
    const { repository, request } = await origin();
    const [mirror = ""] = await Promise.all([1, 2, 3].map(() => fetchMirror(request)));
    expect(await commitOf(mirror, "main")).toBe(repository.git("rev-parse", "main"));
    const files = readdirSync(mirror, { recursive: true, encoding: "utf8" }).map((path) => join(mirror, path));
    const stored = files
      .filter((file) => statSync(file).isFile())
      .map((file) => readFileSync(file, "latin1"))
      .join();
    expect(stored).not.toMatch(/s3cret|Ym90OnMzY3JldA/);
  });

  it("gets past the lock of a Git that was killed", async () => {
    const { repository, request } = await origin();
    writeFileSync(join(await fetchMirror(request), "refs/heads/main.lock"), "");
    const commit = repository.commit({ "README.md": "Hello" });
    expect(await commitOf(await fetchMirror(request), "main")).toBe(commit);
  });

  it("trims the least recently used entries", async () => {
    const folder = tempFolder({ old: "x".repeat(100), older: "x".repeat(100), fresh: "x".repeat(100) });
    utimesSync(join(folder, "old"), 2000, 2000);
    utimesSync(join(folder, "older"), 1000, 1000);
    await trim(folder, 250);
    expect(readdirSync(folder)).toEqual([".trimmed", "fresh", "old"]);
  });
});
