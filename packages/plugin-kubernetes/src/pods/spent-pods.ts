import { untilAborted } from '@clustervet/core';
import pLimit from 'p-limit';
import type { ApiClient } from '../api/client.ts';
import { runSelector, SHARD_LABEL } from '../keys.ts';
import { deletePod, deleteSelected } from '../runs/remove-pods.ts';
import type { PodManifest } from './render-pods.ts';

/** Fewer pods are not worth calls of their own, since the server lists the namespace for each. */
const MANY = { atTheEnd: 50, meanwhile: 200 };
/** The server works through one collection in sequence, but through several at once. */
const AT_ONCE = 4;
/** Keeps a selector within the 8 KB that proxies allow a URL. */
const MOST_PER_CALL = 600;

/** Our pods that have ended and been read. They hold nothing, so they wait to be deleted together. */
export class SpentPods {
  readonly #client: ApiClient;
  readonly #namespace: string;
  readonly #runId: string;
  readonly #limit = pLimit(AT_ONCE);
  /** The shard of each, by its name. */
  readonly #waiting = new Map<string, string>();
  #sweep: Promise<unknown> | undefined;
  #hasRemoved = false;
  /** A server that has refused one sweep gets no more, which would come with every launch. */
  #hasFailed = false;

  constructor(client: ApiClient, namespace: string, runId: string) {
    this.#client = client;
    this.#namespace = namespace;
    this.#runId = runId;
  }

  add({ metadata: { name, labels } }: PodManifest): void {
    this.#waiting.set(name, labels?.[SHARD_LABEL] ?? '');
  }

  /** Starts to delete them if they far outnumber the `live` pods, and no earlier sweep is still at work. */
  sweep(live: number, signal: AbortSignal): void {
    if (this.#hasFailed || this.#waiting.size <= MANY.meanwhile + live) return;
    this.#sweep ??= this.#deleteTogether(signal).finally(() => (this.#sweep = undefined));
  }

  /** For the end of a run, whose last call deletes the few that this leaves. */
  async finish(signal: AbortSignal): Promise<void> {
    const rest = this.#waiting.size > MANY.atTheEnd && this.#deleteTogether(signal);
    await untilAborted(Promise.all([this.#sweep, rest]), signal);
  }

  /** Some quotas count pods that have ended. True if any were removed since it was last asked. */
  async makeRoom(signal: AbortSignal): Promise<boolean> {
    if (this.#sweep) await untilAborted(this.#sweep, signal);
    const names = [...this.#waiting.keys()];
    await Promise.all(names.map((name) => deletePod(this.#client, this.#namespace, name, false, signal)));
    for (const name of names) this.#waiting.delete(name);
    const hasRemoved = this.#hasRemoved || names.length > 0;
    this.#hasRemoved = false;
    return hasRemoved;
  }

  /** It never rejects: the pods of a call that fails go on waiting. */
  #deleteTogether(signal: AbortSignal): Promise<unknown> {
    const pods = [...this.#waiting];
    this.#waiting.clear();
    const size = Math.min(Math.ceil(pods.length / AT_ONCE), MOST_PER_CALL);
    return Promise.all(
      Array.from({ length: Math.ceil(pods.length / size) }, (_, part) =>
        this.#limit(() => this.#delete(pods.slice(part * size, (part + 1) * size), signal)),
      ),
    );
  }

  async #delete(pods: readonly [name: string, shard: string][], signal: AbortSignal): Promise<void> {
    const selector = `${runSelector(this.#runId)},${SHARD_LABEL} in (${pods.map(([, shard]) => shard).join()})`;
    try {
      await deleteSelected(this.#client, this.#namespace, selector, signal);
      this.#hasRemoved = true;
    } catch {
      this.#hasFailed = true;
      for (const [name, shard] of pods) this.#waiting.set(name, shard);
    }
  }
}
