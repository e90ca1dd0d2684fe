// The cases of the rules that need a real API server or Conftest.
import { admissionPolicy, enforcing, web } from "../admission/policies.ts";
import { sharedServer } from "../support/api-server.ts";
import { configMap, gatedChart } from "../support/manifests.ts";
import { planner } from "../support/planning.ts";

const plan = planner(sharedServer());
const WEB = "web/web.yaml";
const REGO = {
  "few.rego": 'package main\ndeny contains "too many" if input.spec.replicas > 3\n',
  ".syncplan.yaml": { rego: { paths: ["few.rego"] } },
};
const scaledUnder = (files) =>
  [5, 2].map((replicas) => () => plan({ [WEB]: web(), ...files }, { [WEB]: web(replicas) }));

export const ADMISSION = {
  "policy-warns": scaledUnder({ "web/policy.yaml": admissionPolicy("object.spec.replicas < 4", { action: "Warn" }) }),
  "policy-refuses-existing": ["restricted", "baseline"].map(
    (level) => () =>
      plan({ [WEB]: web(), "web/namespace.yaml": enforcing("privileged") }, { "web/namespace.yaml": enforcing(level) }),
  ),
  "depends-on-api": [{}, { ".syncplan.yaml": { apiVersions: ["example.com/v1"] } }].map(
    (config) => () => plan({ ...gatedChart(configMap("gated")), ...config }, { "web/values.yaml": { wanted: false } }),
  ),
  "rego-denied": scaledUnder(REGO),
};
