import { expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { runtime } from "../support/loading.ts";
import { application, chart, source } from "../support/manifests.ts";
import { Repository, writeFiles, yaml } from "../support/repository.ts";
import { AUTOMATED, edited } from "./change.ts";

const web = m.deployment("web");
const hook = m.annotate(m.use(m.use(m.job("task"), m.configMap("old")), m.secret("late")), { [m.HOOK]: "PreSync" });
const misspelt = edited(web, (copy) => Object.assign(m.podSpec(copy).containers[0], { imagePulPolicy: "Always" }));

test.for(["change", undefined])("a finding is on its field's line in the template, with head %s", async (head) => {
  const text = `{{- if true }}\n${yaml([m.configMap("old"), m.secret("late"), misspelt, hook])}{{- end }}\n`;
  const repository = new Repository({
    ...chart("web"),
    "apps/web.yaml": application("web", source("web"), AUTOMATED),
    "web/templates/all.yaml": [m.configMap("old"), web],
  });
  if (head) repository.branch(head, { "web/templates/all.yaml": text });
  else writeFiles(repository.path, { "web/templates/all.yaml": text });

  const { applications } = await plan({ repo: repository.path, base: "main", head, runtime: runtime() });
  const raised = applications[0].findings.filter(({ severity }) => severity !== "note");
  expect(raised.map(({ rule, location }) => [rule, text.split("\n")[location.line - 1].trim()])).toEqual([
    ["hook-deadlock", "name: late"],
    ["unknown-field", "imagePulPolicy: Always"],
  ]);
});
