import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { escapes, joinPath } from "../../util/paths.ts";
import { NotChecked } from "../errors.ts";

/** The regular files of a tar archive, compressed or not. Nothing touches the disk, so no name in it can do harm. */
export async function unpack(archive: Buffer, maxBytes: number): Promise<Map<string, Buffer>> {
  const { Parser } = await import("tar");
  const files = new Map<string, Buffer>();
  let total = 0;
  await new Promise((resolve, reject) => {
    const parser = new Parser({ strict: true });
    parser.on("entry", (entry) => {
      const path = joinPath(entry.path);
      total += entry.size + 512;
      if (total > maxBytes) parser.abort(new Error("too large"));
      else if (entry.type !== "File" || escapes(path)) entry.resume();
      else {
        const chunks: Buffer[] = [];
        entry.on("data", (chunk: Buffer) => chunks.push(chunk)).on("end", () => files.set(path, Buffer.concat(chunks)));
      }
    });
    parser.on("error", (error) =>
      reject(
        new NotChecked(
          total > maxBytes
            ? { kind: "limit", limit: "download", subject: "an unpacked archive" }
            : { kind: "bad-archive", output: error.message },
        ),
      ),
    );
    parser.on("end", resolve).end(archive);
  });
  return files;
}

/** A gzipped tar archive. Helm refuses a file of over 5 MB in a chart, so it must really be compressed. */
export async function pack(files: Iterable<[string, Buffer]>): Promise<Buffer> {
  const { Header, Pax } = await import("tar");
  const blocks = [...files].flatMap(([path, content]) => {
    const header = Buffer.alloc(512);
    const needsPax = new Header({ path, size: content.length, mode: 0o644, type: "File" }).encode(header);
    return [...(needsPax ? [new Pax({ path }).encode()] : []), header, content, Buffer.alloc(-content.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]), { level: 1 });
}

/** The regular files of a folder that the operator named. */
export async function readFolder(folder: string): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (entry.isFile()) files.set(relative(folder, file), await readFile(file));
  }
  return new Map([...files].sort(([a], [b]) => (a < b ? -1 : 1)));
}
