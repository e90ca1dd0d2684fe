/** A part of a comment that can do with fewer of its items. */
export interface Part {
  /** Parts with a lower rank get room first. */
  rank: number;
  /** The fraction of the room that it may take before the later parts have had their turn. */
  share: number;
  /** The most bytes that it takes, however much room is left. Its first item may be longer. */
  most?: number;
  /** Each is written only if there may be room for it. */
  items: (() => string)[];
  frame(shown: string[], omitted: number): string;
}

const GAP = "\n\n";
const encoder = new TextEncoder();

export function bytes(text: string): number {
  return encoder.encode(text).length;
}

/** Joins the parts within `limit` bytes, with as many of their items as there is room for. */
export function fit(parts: Part[], limit: number): string {
  const states = parts.map((part) => ({ part, shown: [] as string[] }));
  // Reserve each frame's largest size, which it has with both an item and a count of those left out.
  const frames = parts.reduce((sum, part) => sum + bytes(part.frame([""], part.items.length) + GAP), 0);
  const room = limit - frames;
  let left = room;

  for (const capped of [true, false]) {
    for (const { part, shown } of states.toSorted((a, b) => a.part.rank - b.part.rank)) {
      let allowed = capped ? Math.min(left, room * part.share) : left;
      for (const item of part.items.slice(shown.length)) {
        const written = item();
        const size = bytes(written + GAP);
        if (size > allowed || (part.most && shown.length > 0 && size + bytes(shown.join(GAP)) > part.most)) break;
        shown.push(written);
        allowed -= size;
        left -= size;
      }
    }
  }
  return states.map(({ part, shown }) => part.frame(shown, part.items.length - shown.length)).join(GAP);
}
