import { usesServerSideDiff } from "../../../model/argocd/options.ts";
import { at } from "../../../model/json.ts";
import { startsWith } from "../../../model/path.ts";
import type { Rule } from "../../analysis/rule.ts";
import { introducing } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { pathsNamedBy, rulesFor } from "../../argocd/ignore.ts";
import { CRD } from "../../cluster/api/kind-names.ts";

const FIELD = ["spec", "preserveUnknownFields"];

export const staysOutOfSync: Rule = {
  id: "stays-out-of-sync",
  severity: "warning",
  summary: "A CRD never gets in sync, because the API server drops one of its fields",
  reason:
    "The API server does not store `preserveUnknownFields: false`. From 3.0, Argo CD no longer leaves that field out of its diff.",
  fix: "Remove `spec.preserveUnknownFields`, whose default is false, or add it to the Application's `ignoreDifferences`.",
  *check(context) {
    const { application, settings, jq } = context;
    if (!settings.behaviour.diffsPreserveUnknownFields || usesServerSideDiff(application, settings.serverSideDiff))
      return;
    for (const resource of introducing(context, (one) => one.is(CRD) && at(one.object, ...FIELD) === false)) {
      const ignored = rulesFor(context, resource.ref).flatMap((rule) => pathsNamedBy(rule, resource.object, jq));
      if (ignored.some((path) => startsWith(FIELD, path))) continue;
      yield {
        resource,
        field: FIELD.join("."),
        title: "The Application stays out of sync",
        message: `${named(resource)} sets \`preserveUnknownFields: false\`, which the API server drops. So it always differs from Git, and every commit syncs it again.`,
        needsNoEdit: true,
      };
    }
  },
};
