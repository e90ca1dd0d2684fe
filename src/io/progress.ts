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
