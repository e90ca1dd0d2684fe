import { expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { runtime } from "../support/loading.ts";
import { application, source } from "../support/manifests.ts";
import { Repository } from "../support/repository.ts";
import { AUTOMATED, bumped, edited } from "./change.ts";

const web = m.deployment("web");
const relabelled = edited(web, ({ spec }) => {
  spec.selector.matchLabels.tier = spec.template.metadata.labels.tier = "front";
});

/** Plans the last of `commits` as a pull request. */
function planAfter(first, ...commits) {
  const repository = new Repository({ "apps/web.yaml": application("web", source("web"), AUTOMATED), ...first });
  for (const files of commits.slice(0, -1)) repository.commit(files);
  repository.branch("change", commits.at(-1));
  return plan({ repo: repository.path, base: "main", head: "change", runtime: runtime() });
}

test("the revert of a failed change warns with both cases, even after other commits to its file", async () => {
  const flags = (main) => ({ ...m.configMap("flags"), data: { main } });
  const result = await planAfter(
    { "web/all.yaml": [web, flags("a")] },
    { "web/all.yaml": [relabelled, flags("a")] },
    { "web/all.yaml": [relabelled, flags("b")] },
    { "web/all.yaml": [web, flags("b")] },
  );
  expect(result).toMatchObject({ verdict: "warn", applications: [{ sync: { outcome: "unknown" } }] });
  expect(result.applications[0].findings[0].message).toMatch(/only restores what worked.*is immutable/);
});

test("a change that does not go back to the old state is still an error", async () => {
  const other = edited(relabelled, ({ spec }) => {
    spec.selector.matchLabels.tier = spec.template.metadata.labels.tier = "back";
  });
  expect(
    (await planAfter({ "web/web.yaml": web }, { "web/web.yaml": relabelled }, { "web/web.yaml": other })).verdict,
  ).toBe("fail");
});

test("removing a claim is an error when the sync that added it succeeded", async () => {
  expect(
    (await planAfter({ "web/web.yaml": web }, { "web/data.yaml": m.claim("data") }, { "web/data.yaml": null })).verdict,
  ).toBe("fail");
});

test("removing a claim is an error when a later commit repaired the sync that added it", async () => {
  const broken = { "web/data.yaml": m.claim("data"), "web/web.yaml": relabelled };
  expect(
    (await planAfter({ "web/web.yaml": web }, broken, { "web/web.yaml": bumped(web) }, { "web/data.yaml": null }))
      .verdict,
  ).toBe("fail");
});
