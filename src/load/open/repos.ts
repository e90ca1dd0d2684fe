import type { Cache } from "../../io/disk/cache.ts";
import type { Scratch } from "../../io/disk/scratch.ts";
import { readKeyring } from "../../io/remote/credentials.ts";
import { Downloads } from "../../io/remote/downloads.ts";
import { Http } from "../../io/remote/http.ts";
import type { Tree } from "../../io/remote/repositories.ts";
import { Repositories, type Subject } from "../../io/remote/repositories.ts";
import { fetchedOnBothSides } from "../../io/remote/submodules.ts";
import type { Config } from "../../model/config/config.ts";
import type { Side } from "../../model/inputs/inputs.ts";
import { bothSides, otherSide } from "../../model/inputs/sides.ts";
import type { ContentMemo } from "../../util/content-memo.ts";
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
  memo: ContentMemo;
}

async function withSubmodules(subject: Subject, repositories: Repositories): Promise<Subject> {
  const { trees, url } = subject;
  const isOneTree = trees.base.files === trees.head.files;
  const fetched = await bothSides((side) => repositories.submodulesOf(trees[side].files, url), isOneTree);
  const filled = (side: Side): Tree => ({
    ...trees[side],
    files: trees[side].files.withSubmodules(fetchedOnBothSides(fetched[side], fetched[otherSide(side)])),
  });
  const head = filled("head");
  return { ...subject, trees: { base: isOneTree ? { ...trees.base, files: head.files } : filled("base"), head } };
}

export async function openRepos(
  { runtime, signal, memo }: LoadRequest & Pick<Repos, "memo">,
  bare: Subject,
  config: Config,
  cache: Cache,
  scratch: Scratch,
): Promise<Repos> {
  const keyring = readKeyring(runtime);
  const http = new Http(runtime, signal, keyring.authorities);
  scratch.defer(() => http.close());
  const repositoriesFor = (subject: Subject): Repositories => {
    const repositories = new Repositories(subject, {
      runtime,
      keyring,
      reader: subject.ids[0] ?? "",
      scratch: scratch.folder,
      signal,
    });
    scratch.defer(() => repositories.close());
    return repositories;
  };
  const subject = await withSubmodules(bare, repositoriesFor(bare));
  return {
    subject,
    config,
    changes: Changes.between(subject.trees.base.files, subject.trees.head.files),
    repositories: repositoriesFor(subject),
    downloads: new Downloads(runtime, http, cache, keyring.credentials),
    memo,
  };
}
