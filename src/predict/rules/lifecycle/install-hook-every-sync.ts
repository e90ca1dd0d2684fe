import { HELM_HOOK, HOOK, valuesOf, waveOf } from "../../../model/argocd/hooks.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

const typesOf = ({ annotations }: Manifest): string[] => (HOOK in annotations ? [] : valuesOf(annotations, HELM_HOOK));

/** Helm would run it on an install or on an upgrade, but not on both. */
function isOnlyFor(manifest: Manifest, event: "install" | "upgrade", moment: "pre" | "post"): boolean {
  const types = manifest.is(JOB) ? typesOf(manifest) : [];
  return (
    types.includes(`${moment}-${event}`) && !types.includes(`${moment}-${event === "install" ? "upgrade" : "install"}`)
  );
}

export const installHookEverySync: Rule = {
  id: "install-hook-every-sync",
  severity: "note",
  summary: "A Helm install hook runs on every sync",
  reason:
    "Argo CD does not tell an install from an upgrade. Both kinds of hook run each time, side by side if their weights are equal.",
  fix: "Make the Job safe to run again, and give the two kinds different weights.",
  *check(context) {
    for (const moment of ["pre", "post"] as const) {
      const installs = introducing(context, (manifest) => isOnlyFor(manifest, "install", moment));
      for (const resource of installs) {
        yield {
          resource,
          key: moment,
          title: `${named(resource)} runs on every sync`,
          message: `It is a \`${moment}-install\` hook, which Argo CD runs on every sync, not only the first.`,
        };
      }
      const isNew = [...installs, ...introducing(context, (manifest) => isOnlyFor(manifest, "upgrade", moment))];
      const having = (event: "install" | "upgrade"): Manifest[] =>
        isNew.length ? context.head.targets.filter((manifest) => isOnlyFor(manifest, event, moment)) : [];
      for (const resource of having("install")) {
        const twins = having("upgrade").filter(
          (twin) =>
            waveOf(twin.annotations) === waveOf(resource.annotations) &&
            (isNew.includes(twin) || isNew.includes(resource)),
        );
        if (!twins.length) continue;
        yield {
          resource,
          key: `${moment}-twins`,
          title: "An install and an upgrade hook run side by side",
          message: `${named(resource)} (\`${moment}-install\`) and ${allNamed(twins)} (\`${moment}-upgrade\`) start at the same time, on every sync.`,
        };
      }
    }
  },
};
