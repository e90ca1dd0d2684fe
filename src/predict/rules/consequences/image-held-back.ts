import type { Json } from "../../../model/json.ts";
import { equal } from "../../../model/json.ts";
import { imageOf } from "../../../model/kube/image.ts";
import { containersOf } from "../../../model/kube/pods.ts";
import { code } from "../../../model/prose.ts";
import { numbersOf } from "../../../model/versions.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import type { Change } from "../../diff/changes.ts";

/** What changes besides labels and annotations, which every new chart version does. */
const changesSubstance = ({ paths }: Change): boolean =>
  !paths.length || paths.some((path) => !path.includes("metadata"));

export const imageHeldBack: Rule = {
  id: "image-held-back",
  severity: "warning",
  summary: "A chart moves on, and the values pin its image at an older version",
  reason:
    "A chart's flags, probes and settings are written for its own version of the program. The older one may lack them.",
  fix: "Move the pinned tag in the same change, or remove it so that the chart chooses.",
  *check({ input, head, base, changes }) {
    for (const { chart, key, tag, wanted } of input.heldImages ?? []) {
      const containerIn = (manifest: Manifest | undefined): Json | undefined =>
        manifest?.content.mentions(tag)
          ? containersOf(manifest.object).find((one) =>
              imageOf(one).version.replace(/^v/, "").startsWith(tag.replace(/^v/, "")),
            )
          : undefined;
      const resource = head.targets.find(containerIn);
      const old = containerIn(base.targets.find((one) => one.key === resource?.key));
      if (!resource || !old) continue;
      const isPatchBehind = equal(numbersOf(tag).slice(0, 2), numbersOf(wanted).slice(0, 2));
      if (isPatchBehind ? equal(old, containerIn(resource)) : !changes.some(changesSubstance)) continue;
      yield {
        resource,
        key,
        title: `The chart ${code(chart)} moves past its pinned image`,
        message: `Its manifests change, and are now written for ${code(wanted)}. ${code(key)} pins the image of ${named(resource)} at ${code(tag)}.`,
        fix: `Set ${code(key)} to ${code(wanted)} in the same change, or remove it.`,
        needsNoEdit: true,
      };
    }
  },
};
