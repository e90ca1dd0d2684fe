import { UnusableInput } from "../io/errors.ts";
import type { ApplicationInput } from "../model/inputs.ts";
import { compareText } from "../model/json.ts";
import { nearest } from "../util/nearest.ts";
import { assumedEntries, usesThisRepository } from "./discover/assumed.ts";
import { discover } from "./discover/discover.ts";
import { aliasHint } from "./discover/identity.ts";
import { withSession } from "./open.ts";
import type { LoadRequest } from "./request.ts";
import { assumptionsAbout } from "./select/assumptions.ts";
import { forEach } from "./select/renders.ts";
import { catalogOf, renderCandidate } from "./select/versions.ts";

/** What one commit declares. */
export interface Survey {
  url: string;
  argocdVersion?: string;
  /** Only `head` is set, and its render is `renders.head`. */
  applications: ApplicationInput[];
  /** Where discovery could not go on, and why. */
  skipped: { what: string; reason: string }[];
  /** The clusters that ApplicationSets select, where neither Git nor configuration describes any. */
  unknownClusters: { labels: Record<string, string> }[];
  assumptions: string[];
}

/** Finds every Application at `request.head`, and renders those in `names`, or all if there are none. */
export function survey(request: LoadRequest, names: readonly string[] = []): Promise<Survey> {
  return withSession(request, true, async ({ session, assumptions }) => {
    request.onProgress?.({ message: "Finding Applications" });
    const discovery = await discover(session, request.known);
    const guesses = usesThisRepository(discovery) ? [] : await assumedEntries(discovery, [], session);
    const all = [...discovery.entries, ...guesses].sort(
      (a, b) => compareText(a.instance, b.instance) || compareText(a.name, b.name),
    );
    const spellings = ({ name, instance }: { name: string; instance: string }): string[] => [
      name,
      `${instance}/${name}`,
    ];
    const unknown = names.find((name) => !all.some((entry) => spellings(entry).includes(name)));
    if (unknown) {
      const guess = nearest(
        unknown,
        all.map(({ name }) => name),
      );
      throw new UnusableInput(
        `there is no Application "${unknown}". ${guess ? `Did you mean "${guess}"?` : "syncplan doctor lists them."}`,
      );
    }
    const { candidates } = catalogOf(all, discovery, session);
    const chosen = candidates.filter(
      ({ input }) => !names.length || spellings(input).some((name) => names.includes(name)),
    );
    await forEach(chosen, "Rendering", request.onProgress, async (candidate) => {
      const { head } = candidate.input;
      if (head) head.renders.head = await renderCandidate(candidate, "head", "head", session);
    });
    const gaps = discovery.gaps.head
      .filter(({ quiet }) => !quiet)
      .map(({ what, setback }) => ({ what, reason: setback.message }));
    return {
      url: session.subject.url,
      argocdVersion: session.config.argocdVersion,
      applications: chosen.map(({ input }) => ({ ...input, base: undefined })),
      skipped: [...gaps, ...discovery.unread],
      unknownClusters: discovery.harvests.head.flatMap(({ standIns }) => standIns),
      assumptions: [
        ...assumptions,
        ...(usesThisRepository(discovery) ? [] : await aliasHint(session)),
        ...assumptionsAbout(chosen, session),
      ],
    };
  });
}
