import type { Cache } from "../../io/disk/cache.ts";
import type { Scratch } from "../../io/disk/scratch.ts";
import { readCredentials } from "../../io/remote/credentials.ts";
import { Downloads } from "../../io/remote/downloads.ts";
import { Http } from "../../io/remote/http.ts";
import { Repositories, type Subject } from "../../io/remote/repositories.ts";
import type { Config } from "../../model/config/config.ts";
import { Changes } from "./changes.ts";
import type { LoadRequest } from "./request.ts";

/** The repository under review, and the way to every other one that its sources name. */
export interface Repos {
  subject: Subject;
  /** The target branch's `.syncplan.yaml`, under the central policy. */
  config: Config;
  changes: Changes;
  repositories: Repositories;
  downloads: Downloads;
}

export function openRepos(
  { runtime, signal }: LoadRequest,
  subject: Subject,
  config: Config,
  cache: Cache,
  scratch: Scratch,
): Repos {
  const credentials = readCredentials(runtime);
  const http = new Http(runtime, signal);
  const access = { runtime, credentials, reader: subject.ids[0] ?? "", scratch: scratch.folder, signal };
  const repositories = new Repositories(subject, access);
  scratch.defer(() => repositories.close());
  scratch.defer(() => http.close());
  return {
    subject,
    config,
    changes: Changes.between(subject.trees.base.files, subject.trees.head.files),
    repositories,
    downloads: new Downloads(runtime, http, cache, credentials),
  };
}
