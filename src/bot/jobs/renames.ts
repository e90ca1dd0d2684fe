import type { Repository } from "../core/events.ts";
import { repositoryKey, withFormerUrls } from "../core/events.ts";
import { unlessRefused } from "../core/http.ts";
import type { JobContext } from "./context.ts";
import { forgeOf } from "./context.ts";
/**
 * Asks the forge for the repository's name. It tries each record, since after a transfer only the newer one has access.
 */
export async function askForName(context: JobContext, records: Repository[]): Promise<Repository | undefined> {
  for (const record of records) {
    const asking = forgeOf(context, record)
      .open(record)
      .then((client) => client.current());
    const found = await unlessRefused(asking);
    if (!found) continue;
    const repository = records.reduce(withFormerUrls, found);
    await context.tables.repositories.set(repositoryKey(repository), repository);
    return repository;
  }
  return undefined;
}

/** An event's repository as it is called now. The event may be older than a rename, or the first to tell of one. */
export async function underCurrentName(context: JobContext, given: Repository): Promise<Repository> {
  const stored = await context.tables.repositories.get(repositoryKey(given));
  if (!stored) return given;
  const asked = stored.name === given.name ? undefined : await askForName(context, [given, stored]);
  return asked ?? withFormerUrls(given, stored);
}
