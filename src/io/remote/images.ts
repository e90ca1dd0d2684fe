import { distance } from "fastest-levenshtein";
import pLimit from "p-limit";
import type { BroughtImage, ImageAnswer } from "../../model/inputs/images.ts";
import { questionKey } from "../../model/inputs/images.ts";
import { compareText } from "../../model/json.ts";
import type { ImageAddress } from "../../model/kube/image.ts";
import { addressOfImage } from "../../model/kube/image.ts";
import { explainCause } from "../../model/wording/unchecked.ts";
import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo } from "../../util/memo.ts";
import type { Cache } from "../disk/cache.ts";
import { NotChecked, type UnusableInput } from "../errors.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import { credentialFor } from "./credentials.ts";
import { withHttpFor } from "./deadline.ts";
import { readDockerLogins } from "./docker-logins.ts";
import type { FoundImage } from "./registry.ts";
import { Registry } from "./registry.ts";

/** For all of a plan's images together. */
const MOST_MILLISECONDS = 3000;
const AT_ONCE = 16;
const MOST_TAG_PAGES = 5;
const MOST_NEAR_TAGS = 3;
/** Reading an image's platforms counts as a pull, and the last ones are left for the cluster. */
const PULLS_TO_SPARE = 50;

type Question = Pick<BroughtImage, "image" | "replaces">;
type ImageSettings = NonNullable<RuntimeSettings["images"]>;

const notVerified = (reason: string): ImageAnswer => ({ status: "not-verified", reason });

/** The tags nearest in spelling. Ties go to the longest shared start, and then to the tag that sorts last. */
function nearestTags(wanted: string, tags: string[]): string[] {
  const shared = (tag: string): number => [...`${wanted}\n`].findIndex((letter, index) => letter !== tag[index]);
  return tags
    .filter((tag) => !/^sha256-/.test(tag))
    .map((tag) => ({ tag, far: distance(wanted, tag), shared: shared(tag) }))
    .sort((a, b) => a.far - b.far || b.shared - a.shared || compareText(b.tag, a.tag))
    .slice(0, MOST_NEAR_TAGS)
    .map(({ tag }) => tag);
}

/** Asks registries about images, each thing once. */
class ImageFinder {
  readonly #registries = new Memo<Registry>();
  readonly #found = new Memo<Promise<FoundImage | undefined>>();
  readonly #open: (name: string) => Registry;
  readonly #cache: Cache;

  constructor(open: (name: string) => Registry, cache: Cache) {
    this.#open = open;
    this.#cache = cache;
  }

  /** Yields ever fuller answers, so that the last one before the deadline can be used. Throws `NotChecked`. */
  async *answersFor({ image, replaces = "" }: Question): AsyncGenerator<ImageAnswer> {
    const [address, old] = [image, replaces].map(addressOfImage);
    if (!address) return yield notVerified("It is no address of an image.");
    const found = await this.#find(address);
    if (found) {
      yield { status: "found" };
      const foundOld = old && (await this.#find(old));
      if (!old || !foundOld || (found.digest && found.digest === foundOld.digest)) return;
      const [has, had] = await Promise.all([this.#platforms(address, found), this.#platforms(old, foundOld)]);
      if (has.length) yield { status: "found", lostPlatforms: had.filter((platform) => !has.includes(platform)) };
      return;
    }
    const isSameHost = old?.name.split("/")[0] === address.name.split("/")[0];
    if (old && isSameHost && !(await this.#find(old)))
      return yield notVerified("The old image is not in that registry either, so the cluster pulls from elsewhere.");
    yield { status: "absent", nearestTags: [] };
    if (!address.tag || address.digest) return;
    yield {
      status: "absent",
      nearestTags: nearestTags(address.tag, await this.#registry(address).tags(MOST_TAG_PAGES)),
    };
  }

  #registry({ name }: ImageAddress): Registry {
    return this.#registries.get(name, () => this.#open(name));
  }

  /** With a digest, a container runtime ignores the tag. */
  #find(address: ImageAddress): Promise<FoundImage | undefined> {
    const reference = address.digest ?? address.tag ?? "";
    return this.#found.get(`${address.name} ${reference}`, () => this.#registry(address).findImage(reference));
  }

  /** None where they cannot be had. Those of a digest never change. */
  async #platforms(address: ImageAddress, { digest, pullsLeft = PULLS_TO_SPARE }: FoundImage): Promise<string[]> {
    const key = keyOf("platforms", address.name, digest);
    const known = digest && this.#cache.get(key)?.toString();
    if (known) return known.split(" ");
    if (pullsLeft < PULLS_TO_SPARE) return [];
    const platforms = await this.#registry(address).platformsOf(digest ?? address.digest ?? address.tag ?? "");
    if (digest) this.#cache.put(key, platforms.join(" "));
    return platforms;
  }
}

function mirrored(name: string, { mirrors }: ImageSettings): string {
  const [own] = mirrors
    .filter(({ prefix }) => `${name}/`.startsWith(`${prefix}/`))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  return own ? own.mirror.replace(/^\w+:\/\/|\/$/g, "") + name.slice(own.prefix.length) : name;
}

/** What the registries say, by `questionKey`. Whatever goes wrong, an image is only not verified. */
export async function askRegistries(
  questions: Question[],
  owner: { runtime: RuntimeSettings; signal?: AbortSignal },
  cache: Cache,
): Promise<Map<string, ImageAnswer>> {
  const { images: settings, offline } = owner.runtime;
  if (!settings || !questions.length) return new Map();
  const allSay = (reason: string): Map<string, ImageAnswer> =>
    new Map(questions.map((question) => [questionKey(question), notVerified(reason)]));
  if (offline) return allSay("syncplan is offline.");
  const logins = await readDockerLogins(settings.loginsFile).catch((error: UnusableInput) => error);
  if (logins instanceof Error) return allSay(`${logins.message}.`);

  const late = notVerified("Its registry did not answer in time.");
  const answers = new Map<string, ImageAnswer>();
  await withHttpFor(MOST_MILLISECONDS, owner, (http, credentials) => {
    const open = (name: string): Registry => {
      const asked = mirrored(name, settings);
      return new Registry(http, asked, credentialFor([...credentials, ...logins], `oci://${asked}`));
    };
    const finder = new ImageFinder(open, cache);
    return pLimit(AT_ONCE).map(uniqueBy(questions, questionKey), async (question) => {
      const key = questionKey(question);
      try {
        for await (const answer of finder.answersFor(question)) answers.set(key, answer);
      } catch (error) {
        if (!answers.has(key) && error instanceof NotChecked)
          answers.set(key, notVerified(explainCause(error.cause).reason));
      }
    });
  });
  return new Map(questions.map(questionKey).map((key) => [key, answers.get(key) ?? late]));
}
