import pLimit from "p-limit";

export interface Progress {
  /** A few words, such as "Rendering". */
  message: string;
  done?: number;
  total?: number;
}

/** How a caller follows long work, and stops it. */
export interface Monitor {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** Enough to keep the renderers busy while other items wait for a download. */
const AT_ONCE = 16;

/** Maps several items at a time. After a failure it starts no more, and throws once those under way have ended. */
export async function mapWithProgress<T, R>(
  items: readonly T[],
  message: string,
  { onProgress }: Monitor,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const limit = pLimit({ concurrency: AT_ONCE, rejectOnClear: true });
  let done = 0;
  const run = async (item: T): Promise<R> => {
    const result = await work(item).catch((error) => {
      limit.clearQueue();
      throw error;
    });
    onProgress?.({ message, done: ++done, total: items.length });
    return result;
  };
  const settled = await Promise.allSettled(items.map((item) => limit(run, item)));
  return settled.map((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}
