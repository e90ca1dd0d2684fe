import { expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { findingOf, raised, requestFor } from "../support/planning.ts";

const FILE = "terraform/namespaces.yaml";
const BROKEN = "kind: Namespace\nmetadata:\n\tname: web\n";
const SOUND = {
  ".syncplan.yaml": { clusterManifests: [{ path: "terraform" }] },
  [FILE]: m.namespace("web"),
  "web/settings.yaml": m.configMap("settings"),
};
const planChange = (base, change) => plan(requestFor({ ...SOUND, ...base }, change, { SYNCPLAN_API_SERVER: "off" }));

test.for([
  ["breaks a file", { [FILE]: BROKEN }, `${FILE}:3`],
  ["deletes the last file", { [FILE]: null }, '"terraform"'],
  ["names a folder that is missing", { ".syncplan.yaml": { rego: { paths: ["policy"] } } }, '"policy"'],
])("a change that %s is an error, as it would stop every later plan", async ([, change, named]) => {
  const result = await planChange({}, change);
  expect(raised(result)).toEqual(["error invalid-file"]);
  expect(findingOf(result, "invalid-file").message).toContain(named);
});

test("a broken file on the target branch stops a plan, but not the change that mends it", async () => {
  await expect(planChange({ [FILE]: BROKEN }, { "README.md": "Hello" })).rejects.toThrow(`${FILE}:3`);
  expect((await planChange({ [FILE]: BROKEN }, { [FILE]: SOUND[FILE] })).verdict).toBe("pass");
});
