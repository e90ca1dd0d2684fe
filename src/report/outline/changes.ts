import type { Ref } from "../../model/kube/ref.ts";
import type { ApplicationPlan, Plan } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import { groupBy, unique } from "../../util/group.ts";
import { resourceName, type Where } from "./names.ts";
import type { Item } from "./section.ts";

/** Where a long list is cut, these must be in the part that is kept. */
const holdsData = ["Namespace", "PersistentVolumeClaim", "PersistentVolume", "CustomResourceDefinition", "Application"];

export function resourceItems(plan: Plan, where: Where, pick: (application: ApplicationPlan) => Ref[]): Item[] {
  const hits = plan.applications
    .flatMap((application) => pick(application).map((ref) => ({ application, ref })))
    .sort((a, b) => Number(holdsData.includes(b.ref.kind)) - Number(holdsData.includes(a.ref.kind)));
  return groupBy(hits, ({ ref }) => resourceName(ref)).map((group) => {
    const applications = unique(group.map((hit) => hit.application));
    const namespaces = unique(group.map(({ ref }) => code(ref.namespace)));
    const several = group.length > applications.length ? ` in namespaces ${list(namespaces)}` : "";
    return { text: `${resourceName(group[0].ref)}${several} (${where(applications)})`, applications };
  });
}

export function versionItems(plan: Plan, where: Where, field: "images" | "charts"): Item[] {
  const hits = plan.applications.flatMap((application) =>
    application[field].map(({ name, from, to }) => ({
      application,
      text: `${code(name)} ${from ? code(from) : "new"} → ${to ? code(to) : "removed"}`,
    })),
  );
  return groupBy(hits, ({ text }) => text).map((group) => {
    const applications = group.map((hit) => hit.application);
    return { text: `${group[0].text} (${where(applications)})`, applications };
  });
}
