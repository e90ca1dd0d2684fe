import type { Promoted } from "../../model/evidence.ts";
import { hoursInWords, isProven } from "../../model/evidence.ts";
import type { Plan } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import { groupBy, unique } from "../../util/group.ts";
import { nameOf } from "../../util/paths.ts";
import { shortVersion } from "./changes.ts";
import { word } from "./names.ts";
import type { Item } from "./section.ts";
import { merged } from "./section.ts";

const dayOf = (time: string): string => time.slice(0, "YYYY-MM-DD".length);

function liveText({ live }: Promoted): string {
  if (!live) return "";
  if (!live.runs) return ", but does not run it yet";
  const time = live.hours === undefined ? "" : ` for ${hoursInWords(live.hours)}`;
  return live.health === "Healthy" ? `, and has run it healthy${time}` : `, but is ${word(live.health || "Unknown")}`;
}

/** What the environment before has to do with a version, as the end of a sentence that starts with its name. */
function stayText(promoted: Promoted, versions: string): string {
  const { state, since, until } = promoted;
  switch (state) {
    case "has":
      return `${since ? `has had ${versions} since ${dayOf(since)}` : `has ${versions}`}${liveText(promoted)}`;
    case "had":
      return `had ${versions}${since ? ` from ${dayOf(since)}` : ""}${until ? ` until ${dayOf(until)}` : ""}`;
    case "lacks":
      return `has not had ${versions}`;
    case "unknown":
      return `could not be rendered, so it may lack ${versions}`;
  }
}

/** One line for the versions of which the same is said. Those that the environment before has not proved come first. */
export function promotionItems({ applications }: Plan): Item[] {
  const hits = applications
    .flatMap((application) => (application.promoted ?? []).map((promoted) => ({ application, promoted })))
    .sort((a, b) => Number(isProven(a.promoted)) - Number(isProven(b.promoted)));
  return groupBy(hits, ({ promoted }) => `${promoted.environment} ${stayText(promoted, "")}`).map((group) =>
    merged(group, (some) => {
      const [{ promoted }] = some;
      const versions = unique(
        some.map(
          ({ promoted: one }) => `${code(nameOf(one.name))} ${shortVersion(one.version.replace(/(.)@.*/, "$1"))}`,
        ),
      );
      const text = `${word(promoted.environment)} ${stayText(promoted, list(versions, 2))}`;
      return { text, applications: unique(some.map(({ application }) => application)) };
    }),
  );
}
