import type { Render } from "../../model/inputs/render.ts";
import { manifestOf } from "../../model/kube/document.ts";
import { refKey } from "../../model/kube/ref.ts";
import { differences } from "../render/core/unstable.ts";

/** The same objects, byte for byte, apart from those that change on every render. */
export function sameOutput(a: Render | undefined, b: Render | undefined): boolean {
  if (a?.status !== "rendered" || b?.status !== "rendered") return a?.status === b?.status;
  const varying = new Set(a.unstable.map(({ ref }) => refKey(ref)));
  const isSame = (document: (typeof a.documents)[number], index: number): boolean => {
    const other = b.documents[index];
    if (!other || document.hash === other.hash) return other !== undefined;
    if (!varying.has(refKey(document.ref))) return false;
    const moving = new Set(
      a.unstable.flatMap(({ ref, paths }) => (refKey(ref) === refKey(document.ref) ? paths.map(String) : [])),
    );
    return differences(manifestOf(document), manifestOf(other)).every((path) => moving.has(String(path)));
  };
  return a.documents.length === b.documents.length && a.documents.every(isSame);
}
