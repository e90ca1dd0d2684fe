import { splitImage } from "../../model/kube/image.ts";
import type { Ref } from "../../model/kube/ref.ts";
import type { ApplicationPlan, Plan, VersionChange } from "../../model/plan.ts";
import { code, list, plural } from "../../model/prose.ts";
import { isDowngrade, type VersionStep, versionStep } from "../../model/versions.ts";
import { type Group, groupBy, unique } from "../../util/group.ts";
import { resourceName, type Where } from "./names.ts";
import { type Item, merged } from "./section.ts";

type Listed = Ref & { losesData?: true };

const HOLDS_MORE = [
  "Namespace",
  "PersistentVolumeClaim",
  "PersistentVolume",
  "CustomResourceDefinition",
  "Application",
];

/** How much a deletion matters. The heaviest are listed first, so that they survive when the list is cut. */
function weight({ kind, losesData }: Listed): number {
  if (losesData) return kind === "Namespace" ? 2 : 3;
  return Number(HOLDS_MORE.includes(kind));
}

/** Names the Applications after a line, unless only one deploys anything besides other Applications. */
function suffixFor(plan: Plan, where: Where): (applications: ApplicationPlan[]) => string {
  const deploying = plan.applications.filter(
    ({ diffs }) => diffs.length === 0 || diffs.some(({ group }) => group !== "argoproj.io"),
  );
  const [sole] = deploying.length === 1 ? deploying : [];
  return (applications) => (applications.every((each) => each === sole) ? "" : ` (${where(applications)})`);
}

export function resourceItems(plan: Plan, where: Where, pick: (application: ApplicationPlan) => Listed[]): Item[] {
  const hits = plan.applications
    .flatMap((application) => pick(application).map((ref) => ({ application, ref })))
    .sort((a, b) => weight(b.ref) - weight(a.ref));
  const suffix = suffixFor(plan, where);
  const tell = (group: Group<(typeof hits)[number]>): Item => {
    const applications = unique(group.map((hit) => hit.application));
    const namespaces = unique(group.map(({ ref }) => code(ref.namespace)));
    const several = group.length > applications.length ? ` in namespaces ${list(namespaces)}` : "";
    const loss = group.some(({ ref }) => ref.losesData) ? " with its data" : "";
    return { text: `${resourceName(group[0].ref)}${several}${loss}${suffix(applications)}`, applications };
  };
  return groupBy(hits, ({ ref }) => resourceName(ref)).map((group) => merged(group, tell));
}

/** A digest is told from another by its start. */
export function shortVersion(version: string): string {
  return code(version.replace(/([0-9a-f]{12})[0-9a-f]{28,}/g, "$1…"));
}

const STEPS = { major: ", a major version", unstable: ", which counts as major before 1.0", other: "" };

function versionText({ from, to }: Omit<VersionChange, "name">, told: VersionStep[]): string {
  const step = from && to ? versionStep(from, to) : "other";
  // Show the digests only if the tag stays the same.
  const [oldTag, tag] = [from, to].map((version) => version?.replace(/@.*/, ""));
  const [old, now] = oldTag === tag ? [from, to] : [oldTag, tag];
  return `${old ? shortVersion(old) : "new"} → ${now ? shortVersion(now) : "removed"}${told.includes(step) ? STEPS[step] : ""}${isDowngrade({ from, to }) ? ", a downgrade" : ""}`;
}

/** A chart's versions, and those of its application where they differ. */
export function chartVersions(version: Omit<VersionChange, "name">, application?: Omit<VersionChange, "name">): string {
  const bare = ({ from, to }: typeof version): string => [from, to].join().replaceAll("v", "");
  const own = versionText(version, ["major", "unstable"]);
  const isApart = application && bare(application) !== bare(version);
  return isApart ? `${own} (its application ${versionText(application, ["major"])})` : own;
}

function chartText(change: VersionChange, { upgrade }: ApplicationPlan): string {
  return chartVersions(change, upgrade?.charts.find(({ name }) => name === change.name)?.appVersion);
}

/** The images that change, and the new ones that could not be verified. */
function imageHits({ images, newImages = [] }: ApplicationPlan): { change: VersionChange; text: string }[] {
  const unverified = newImages.filter(({ status }) => status === "not-verified").map(({ image }) => image);
  const standsFor = ({ name, to }: VersionChange, image: string): boolean =>
    to === image || (splitImage(image).repository === name && splitImage(image).version === to);
  const added = unverified
    .filter((image) => !images.some((change) => standsFor(change, image)))
    .map((image) => ({ name: splitImage(image).repository, to: splitImage(image).version }));
  return [...images, ...added].map((change) => {
    const doubt = unverified.some((image) => standsFor(change, image)) ? ", not verified" : "";
    return { change, text: `${versionText(change, ["major"])}${doubt}` };
  });
}

function chartHits(application: ApplicationPlan): { change: VersionChange; text: string }[] {
  return application.charts.map((change) => ({ change, text: chartText(change, application) }));
}

/** One change of version is one line, however many images or charts get it. The major ones come first. */
export function versionItems(plan: Plan, where: Where, field: "images" | "charts"): Item[] {
  const isMajor = ({ from = "", to = "" }: VersionChange): number => Number(versionStep(from, to) === "major");
  const hits = plan.applications
    .flatMap((application) =>
      (field === "charts" ? chartHits : imageHits)(application).map((hit) => ({ application, ...hit })),
    )
    .sort((a, b) => isMajor(b.change) - isMajor(a.change));
  const suffix = suffixFor(plan, where);
  const tell = (group: Group<(typeof hits)[number]>): Item => {
    const applications = unique(group.map((hit) => hit.application));
    const [first = "", ...others] = unique(group.map(({ change }) => code(change.name)));
    const names = others.length > 1 ? `${first} and ${plural(others.length, "other")}` : list([first, ...others]);
    return { text: `${names} ${group[0].text}${suffix(applications)}`, applications };
  };
  return groupBy(hits, ({ text }) => text).map((group) => merged(group, tell));
}
