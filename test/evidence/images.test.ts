import { describe, expect, test } from "vitest";
import { addressOfImage } from "../../src/model/kube/image.ts";
import { plan } from "../../src/plan/index.ts";
import { renderReport } from "../../src/report/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { withPod } from "../predict/objects.ts";
import { LOOPBACK } from "../support/loading.ts";
import { findingOf, raised, requestFor } from "../support/planning.ts";
import { LOGIN, lacksRegistry, startRegistry } from "../support/registry.ts";
import { tempFolder } from "../support/repository.ts";
import { serve } from "../support/servers.ts";

const ASKING = { ...LOOPBACK, SYNCPLAN_VERIFY_IMAGES: "true", SYNCPLAN_API_SERVER: "off" };
const running = (image, more = {}) => ({ "web/web.yaml": withPod({}, { image, ...more }) });
const changing = (base, change, env = {}) =>
  plan(requestFor(base, change, { ...ASKING, DOCKER_CONFIG: tempFolder(), ...env }));
const bumping = (from, to, env = {}) => changing(running(from), running(to), env);
const statusOf = ({ applications: [{ newImages }] }) => newImages?.[0];

test.for([
  ["postgres", { name: "docker.io/library/postgres", tag: "latest" }],
  ["index.docker.io/acme/web:1.2", { name: "docker.io/acme/web", tag: "1.2" }],
  [
    `localhost:5000/web:1@sha256:${"a".repeat(64)}`,
    { name: "localhost:5000/web", tag: "1", digest: `sha256:${"a".repeat(64)}` },
  ],
  ["example.com/web:../../other", undefined],
  ["example.com/web:1?x=1", undefined],
  ["$(params.image)", undefined],
])("the address of %s", ([image, address]) => expect(addressOfImage(image)).toEqual(address));

describe.skipIf(lacksRegistry)("a real registry", () => {
  async function published(name = "public/web") {
    const registry = await startRegistry();
    for (const tag of ["1.4.0", "1.5.0", "latest"]) await registry.push(name, tag, ["amd64", "arm64"]);
    return { ...registry, image: (tag) => `${registry.host}/${name}:${tag}` };
  }

  test("has an image, lacks another until it is pushed, and is not asked for an old one", async () => {
    const { image, push, tokenRequests } = await published();
    await changing(running(image("1.4.0")), running(image("1.4.0"), { args: ["--fast"] }));
    expect(tokenRequests).toEqual([]);
    expect(statusOf(await bumping(image("1.4.0"), image("1.5.0")))).toEqual({ image: image("1.5.0"), status: "found" });
    const absent = await bumping(image("1.4.0"), image("1.5.1"));
    expect(raised(absent)).toEqual(["warning image-missing"]);
    expect(findingOf(absent, "image-missing").message).toMatch(/nearest tags are `1.5.0`, `1.4.0`.*rollout stalls/);
    await push("public/web", "1.5.1", ["arm64", "amd64"]);
    expect(raised(await bumping(image("1.4.0"), image("1.5.1")))).toEqual([]);
  });

  test("lacks a hook's image, or a digest", async () => {
    const { image } = await published();
    const hook = m.annotate(withPod({}, { image: image("9") }, m.job("migrate")), { [m.HOOK]: "PreSync" });
    const hanging = await changing(running(image("1.4.0")), { ...running(image("9")), "web/hook.yaml": hook });
    expect(findingOf(hanging, "image-missing").message).toContain("Job `migrate` cannot start, so the sync hangs");
    expect(raised(await bumping(image("1.4.0"), image(`1.5.0@sha256:${"0".repeat(64)}`)))).toEqual([
      "warning image-missing",
    ]);
  });

  test("tells of a platform that goes", async () => {
    const { image, push } = await published();
    await push("public/web", "1.6.0", ["amd64"]);
    expect(findingOf(await bumping(image("1.5.0"), image("1.6.0")), "platform-dropped").message).toContain(
      "`linux/arm64`",
    );
    expect(raised(await bumping(image("1.6.0"), image("1.5.0")))).toEqual([]);
  });

  test("says nothing where it lacks the old image too", async () => {
    const { image } = await published();
    const result = await bumping(image("1.0.0"), image("1.0.1"));
    expect([raised(result), statusOf(result).status]).toEqual([[], "not-verified"]);
  });

  test("needs a login, which Docker's file gives", async () => {
    const { image, host } = await published("team/web");
    const auths = { [`https://${host}/v1/`]: { auth: LOGIN.replace("Basic ", "") } };
    const withFile = (text) =>
      bumping(image("1.4.0"), image("1.5.1"), { DOCKER_CONFIG: tempFolder({ "config.json": text }) });
    const anonymous = await withFile("");
    expect([anonymous.verdict, statusOf(anonymous).status]).toEqual(["pass", "not-verified"]);
    expect(await renderReport(anonymous, "markdown")).toContain("`1.4.0` → `1.5.1`, not verified");
    expect(raised(await withFile(`\uFEFF${JSON.stringify({ auths }, null, 2).replaceAll("\n", "\r\n")}`))).toEqual([
      "warning image-missing",
    ]);
    expect(statusOf(await withFile('{"auths": s3cret')).reason).toMatch(/^(?!.*s3cret).*config.json is not JSON/);
  });

  test("stands in for another, as a mirror", async () => {
    const { host } = await published();
    const env = { SYNCPLAN_REGISTRY_MIRRORS: `registry.example.com/acme=${host}/public` };
    const result = await bumping("registry.example.com/acme/web:1.4.0", "registry.example.com/acme/web:1.5.0", env);
    expect(statusOf(result).status).toBe("found");
  });
});

describe("an image is not verified, and the risk stays", () => {
  test.for([
    ["offline", { SYNCPLAN_OFFLINE: "true" }, /offline/, 0],
    ["at a host that is not allowed", { SYNCPLAN_ALLOWED_SOURCES: "charts.example.com" }, /127.0.0.1/, 0],
    ["when the registry never answers", {}, /in time/, 1],
  ])("%s", async ([, env, reason, count]) => {
    const { host, requests } = await serve(() => {});
    const bump = (more) => bumping(`${host}/web:1.4.0`, `${host}/web:1.5.0`, more);
    const [result, unasked] = [await bump(env), await bump({ SYNCPLAN_VERIFY_IMAGES: "false" })];
    expect(statusOf(result)).toMatchObject({ status: "not-verified", reason: expect.stringMatching(reason) });
    expect([result.verdict, result.risk, statusOf(unasked)]).toEqual(["pass", unasked.risk, undefined]);
    expect(requests.length).toBeLessThanOrEqual(count);
  });
});

test("a registry that has few pulls left is asked by HEAD alone", async () => {
  const methods = [];
  const { host } = await serve(({ method, url }, response) => {
    methods.push(method);
    response
      .writeHead(200, { "docker-content-digest": `sha256:${url?.at(-1)}`, "ratelimit-remaining": "7;w=3600" })
      .end();
  });
  expect(statusOf(await bumping(`${host}/web:1.1`, `${host}/web:1.2`)).status).toBe("found");
  expect(methods).toEqual(["HEAD", "HEAD"]);
});
