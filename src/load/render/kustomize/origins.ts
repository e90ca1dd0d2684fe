import type { Snapshot } from "../../../io/git/snapshot.ts";
import type { Document } from "../../../model/kube/document.ts";
import type { Location } from "../../../model/location.ts";

interface Declaration {
  kind: string;
  name: string;
  origin: Location;
}

function declarationsIn(path: string, text: string): Declaration[] {
  let line = 1;
  return text.split(/^(?=---)/m).flatMap((part) => {
    const kind = /^kind: *["']?(\w+)/m.exec(part);
    const name = /^metadata:.*?\bname: *["']?([\w.:-]+)/ms.exec(part)?.[1];
    const origin = { path, line: line + part.slice(0, kind?.index ?? 0).split("\n").length - 1 };
    if (part.length < text.length) line += part.split("\n").length - 1;
    return kind?.[1] && name ? { kind: kind[1], name, origin } : [];
  });
}

/** Kustomize does not say where an object came from: take the file that declares its kind and most of its name. */
export async function withOrigins(
  documents: Document[],
  files: Snapshot,
  resources: string[],
  fallback?: string,
): Promise<Document[]> {
  const declared = (
    await Promise.all(resources.map(async (path) => declarationsIn(path, await files.text(path))))
  ).flat();
  declared.sort((a, b) => b.name.length - a.name.length);
  return documents.map((document) => {
    const found = declared.find(({ kind, name }) => kind === document.ref.kind && document.ref.name.includes(name));
    return { ...document, origin: found?.origin ?? (fallback ? { path: fallback } : undefined) };
  });
}
