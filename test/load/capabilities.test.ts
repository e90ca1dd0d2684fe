import { expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { gatedChart } from "../support/manifests.ts";
import { app, findingOf, raised, requestFor } from "../support/planning.ts";

const GROUP = "example.com";
const WIDGET = m.widget("first", GROUP);
const planned = (base, values) => plan(requestFor(base, { "web/values.yaml": values }, { SYNCPLAN_API_SERVER: "off" }));
const installing = (manifest, more = {}) => ({ ...app("operator", more), "operator/all.yaml": manifest });

test.for([
  ["its CRD", m.widgetDefinition(GROUP)],
  ["an object of it", m.widget("other", GROUP)],
])("Helm is told of an API when another Application deploys %s", async ([, manifest]) => {
  const result = await planned({ ...gatedChart(WIDGET), ...installing(manifest) }, { wanted: false });
  expect(result.applications[0].sync.resources).toMatchObject([{ kind: "Widget", action: "delete" }]);
  expect([raised(result), findingOf(result, "depends-on-api")]).toEqual([[], undefined]);
});

test("what another cluster has settles nothing, so the review shows the other way too", async () => {
  const elsewhere = installing(m.widgetDefinition(GROUP), { destination: { name: "far", namespace: "operator" } });
  const result = await planned({ ...gatedChart(WIDGET), ...elsewhere }, { wanted: false });
  expect(raised(result)).toEqual([]);
  expect(findingOf(result, "depends-on-api").message).toMatch(/serves `example.com\/v1`.*deletes Widget `first`/);
});

test("a version that the installed CRD lacks is not served", async () => {
  const base = {
    ...gatedChart(WIDGET, '.Capabilities.APIVersions.Has "example.com/v1beta1"'),
    ...installing(m.widgetDefinition(GROUP)),
  };
  expect(findingOf(await planned(base, { wanted: false }), "depends-on-api")).toBeUndefined();
});

test.for(['.Capabilities.APIVersions.Has "example.com/v1"', 'not (.Capabilities.APIVersions.Has "example.com/v1")'])(
  "data that goes only if `%s` is a gap, and no error",
  async (condition) => {
    const { verdict, ledger } = await planned(gatedChart(m.claim("data"), condition), { wanted: false });
    expect([verdict, ledger.gaps.map(({ cause }) => cause)]).toEqual(["incomplete", ["data-behind-api"]]);
  },
);
