import type { Notifier } from '../api/notifier.ts';
import type { ApiClient } from '../api/client.ts';
import { ignoreMissing } from '../api/errors.ts';
import { parseLean } from '../api/lean.ts';
import { paths, type Pod } from '../api/objects.ts';
import { keyOf, Watch } from '../api/watch.ts';
import type { Dra } from '../dra/dra.ts';
import { claimsOf, type PodClaims } from '../dra/pod-claims.ts';
import { leaseOf, runOf, runSelector, type RunRef } from '../keys.ts';
import { count } from '../nodes/node-view.ts';
import type { Settings } from '../settings.ts';

/** An unfinished pod of someone else that holds accelerators. */
export interface Holder {
  readonly kind: 'holder';
  /** `namespace/name`. */
  readonly name: string;
  readonly node: string;
  /** Set when another clustervet run made it. */
  readonly run?: RunRef;
  /** Set when it asks for no accelerator by name, so that it holds one only if these do. */
  readonly claims?: PodClaims;
}

/** What is kept of a pod of this run. */
export interface OwnPod {
  readonly kind: 'own';
  readonly name: string;
  readonly uid: string | undefined;
  readonly deleting: boolean;
  readonly schedulerName?: string;
  readonly status: NonNullable<Pod['status']>;
}

export const isFinished = ({ phase }: Pod['status'] = {}): boolean =>
  phase === 'Succeeded' || phase === 'Failed';

/** One watch that serves both questions about pods: how ours are doing, and which nodes are busy. */
export class PodStore {
  readonly #client: ApiClient;
  readonly #settings: Settings;
  readonly #runId: string;
  readonly #notifier: Notifier;
  readonly #dra: Dra;
  readonly #wholeCluster: boolean;
  readonly #watch: Watch<Pod, Holder | OwnPod>;
  /** The node of each of our pods that someone is waiting on. */
  readonly #tracked = new Map<string, string>();
  readonly #holders = new Map<string, Map<string, Holder>>();

  constructor(
    client: ApiClient,
    settings: Settings,
    {
      runId,
      notifier,
      dra,
      wholeCluster,
      onBroken,
    }: {
      runId: string;
      notifier: Notifier;
      dra: Dra;
      wholeCluster: boolean;
      onBroken: (error: unknown) => void;
    },
  ) {
    this.#client = client;
    this.#settings = settings;
    this.#runId = runId;
    this.#notifier = notifier;
    this.#dra = dra;
    this.#wholeCluster = wholeCluster;
    this.#watch = new Watch(client, {
      path: paths.pods(wholeCluster ? undefined : settings.namespace),
      query: { labelSelector: wholeCluster ? undefined : runSelector(runId) },
      parse: parseLean,
      view: (pod) => this.#view(pod),
      onChange: (after, before) => this.#onChange(after, before),
      onBroken,
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#watch.start(signal);
  }

  stop(): void {
    this.#watch.stop();
  }

  holdersOf(node: string): Holder[] {
    return [...(this.#holders.get(node)?.values() ?? [])].filter(
      ({ claims }) => !claims || this.#dra.excludes(claims),
    );
  }

  /** From now on, news of this pod wakes those who wait on its node. */
  track(name: string, node: string): void {
    this.#tracked.set(name, node);
  }

  get trackedCount(): number {
    return this.#tracked.size;
  }

  untrack(name: string): void {
    this.#tracked.delete(name);
    this.#watch.forget(this.#key(name));
  }

  notify(name: string): void {
    const node = this.#tracked.get(name);
    if (node !== undefined) this.#notifier.notify(node);
  }

  /** Nothing, once a pod that was created has gone. */
  get(name: string): OwnPod | undefined {
    const view = this.#watch.get(this.#key(name));
    return view?.kind === 'own' ? view : undefined;
  }

  offer(pod: Pod): void {
    this.#watch.offer(pod);
  }

  expectNews(): void {
    this.#watch.expectNews();
  }

  /** Asks the server, in case the watch is behind. */
  async refresh(name: string, signal: AbortSignal): Promise<OwnPod | undefined> {
    const pod = await this.#client
      .json<Pod>({ path: paths.pods(this.#settings.namespace, name), signal })
      .catch(ignoreMissing);
    if (pod) this.offer(pod);
    else this.#watch.forget(this.#key(name));
    return this.get(name);
  }

  /** Asks the server who is on a node, in case the watch is behind. */
  async refreshHolders(node: string, signal: AbortSignal): Promise<void> {
    if (!this.#wholeCluster) return;
    // Version 0 is served from the server's index by node. Any other can make etcd read every pod of the cluster.
    const query = { fieldSelector: `spec.nodeName=${node}`, resourceVersion: 0 };
    const { items } = await this.#client.json<{ items: Pod[] | null }>({ path: paths.pods(), query, signal });
    for (const pod of items ?? []) this.offer(pod);
  }

  #key(name: string): string {
    return keyOf(this.#settings.namespace, name);
  }

  #view(pod: Pod): Holder | OwnPod | undefined {
    const { metadata, spec, status = {} } = pod;
    const { name, namespace = '', uid, deletionTimestamp } = metadata;
    const runId = runOf(metadata.labels);
    if (runId === this.#runId && namespace === this.#settings.namespace) {
      return this.#tracked.has(name)
        ? {
            kind: 'own',
            name,
            uid,
            deleting: deletionTimestamp !== undefined,
            schedulerName: spec?.schedulerName,
            status,
          }
        : undefined;
    }
    // A nominated pod has preempted others for that node, and is about to take it.
    const node = spec?.nodeName ?? status.nominatedNodeName;
    if (!spec || !node || isFinished(status)) return undefined;
    const takes = (quantities: Record<string, string> = {}): boolean =>
      Object.entries(quantities).some(
        ([resource, amount]) => this.#settings.isAccelerator(resource) && count(amount) > 0,
      );
    const holds = [...spec.containers, ...(spec.initContainers ?? [])].some(
      ({ resources }) => takes(resources?.limits) || takes(resources?.requests),
    );
    const claims = holds ? undefined : claimsOf(pod);
    if (!holds && !claims) return undefined;
    const run = runId === undefined ? undefined : { runId, lease: leaseOf(namespace, runId) };
    return { kind: 'holder', name: keyOf(namespace, name), node, run, claims };
  }

  #onChange(after: Holder | OwnPod | undefined, before: Holder | OwnPod | undefined): void {
    if (before?.kind === 'holder') this.#holders.get(before.node)?.delete(before.name);
    if (after?.kind === 'holder') {
      this.#holders.set(
        after.node,
        (this.#holders.get(after.node) ?? new Map<string, Holder>()).set(after.name, after),
      );
    }
    for (const view of [before, after]) {
      if (view?.kind === 'holder') this.#notifier.notify(view.node);
      else if (view) this.notify(view.name);
    }
  }
}
