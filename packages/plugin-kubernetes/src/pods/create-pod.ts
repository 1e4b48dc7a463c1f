import {
  messageOf,
  ObstacleError,
  sleep,
  type Clock,
  type LaunchControl,
  type NodeUse,
  type Obstacle,
} from '@clustervet/core';
import { ApiError, hasStatus, ignoreMissing } from '../api/errors.ts';
import { parseLean } from '../api/lean.ts';
import { metadataOnly, paths, type Pod } from '../api/objects.ts';
import type { Cluster } from '../cluster.ts';
import { lossOf } from '../nodes/obstacle.ts';
import { deletePod, STUCK_MS, stuckError } from '../runs/remove-pods.ts';
import { Ballot } from './ballot.ts';
import { hasMounted, HostPaths } from './host-paths.ts';
import { inGroupOfRound, isInKueueGroup } from './kueue.ts';
import { isFinished } from './pod-store.ts';
import { QueueTime } from './queue-time.ts';
import { isQuotaFull, QuotaQueue, type NewPod } from './quota.ts';
import { ranksOf, type PodManifest } from './render-pods.ts';

const MAX_TRIES = 10;
/** The server's own words. The bare word can also be in the name of a pod or a namespace. */
const QUOTA = /(exceeded|failed|insufficient|status unknown for) quota/;
const WITHOUT_PRIVILEGES = 'A check that has the option "unprivileged" can run without its privileges.';

/** Why the server would not take a pod, with what to do about it. */
export function refusalOf(error: unknown): Obstacle {
  const message = messageOf(error);
  if (!hasStatus(error, 400, 403, 404, 422)) {
    return { reason: error instanceof ObstacleError ? error.reason : 'api-error', message };
  }
  if (QUOTA.test(message)) {
    return {
      reason: 'quota-exceeded',
      message: `${message}. Raise the quota, or give the check "cpu" and "memory".`,
    };
  }
  if (message.includes('PodSecurity')) {
    return {
      reason: 'pod-security',
      message: `${message}. Use a namespace that allows what the check declares. ${WITHOUT_PRIVILEGES}`,
    };
  }
  if (message.includes('denied by autogke-'))
    return { reason: 'pod-rejected', message: `${message}. GKE Autopilot is not supported.` };
  // Gatekeeper and Kyverno refuse privileges in words of their own.
  const advice = /\bprivileged\b|hostPID/i.test(message) ? `. ${WITHOUT_PRIVILEGES}` : '';
  return { reason: 'pod-rejected', message: `${message}${advice}` };
}

/** What the pods of one run share. */
const runs = new WeakMap<
  Cluster,
  { quota: QuotaQueue; queueTime: QueueTime; pathTypes: Map<string, string> }
>();

const ballots = new WeakMap<LaunchControl, Ballot>();

/** Replaces a pod whose command could not start by one with this command. */
export type Recreate = (command: string[]) => Promise<void>;

/**
 * Creates a pod once the quota has room, with the types that its host paths have, and waits while it is queued. Its
 * removal is registered first.
 */
export async function createPod(
  cluster: Cluster,
  manifest: PodManifest,
  use: NodeUse,
  control: LaunchControl,
): Promise<Recreate> {
  const { client, pods, settings } = cluster;
  const { cleanup, signal } = control;
  const { name } = manifest.metadata;
  const { quota, queueTime, pathTypes } = runs.get(cluster) ?? {
    quota: new QuotaQueue(client.clock, (within) => cluster.spent.makeRoom(within)),
    queueTime: new QueueTime(),
    pathTypes: new Map<string, string>(),
  };
  runs.set(cluster, { quota, queueTime, pathTypes });
  pods.track(name, use.node.name);
  let giveUpAt: number | undefined;
  cleanup.defer(`delete the pod ${settings.namespace}/${name}`, (undoSignal) =>
    removePod(cluster, manifest, use, (giveUpAt ??= client.clock.now() + STUCK_MS), undoSignal).finally(
      () => {
        quota.release(name);
        queueTime.release(control);
      },
    ),
  );

  const hostPaths = new HostPaths(manifest, pathTypes);
  let round = 0;
  let isInKueue = false;
  const create = async (wanted = hostPaths.manifest): Promise<void> => {
    const made = await post(cluster, inGroupOfRound(wanted, isInKueue ? round : 0), signal);
    isInKueue ||= isInKueueGroup(made);
  };
  const pod: NewPod = {
    name,
    create,
    // By force, so that its name is free at once. Its command has not started, so no process holds a device.
    withdraw: async () => void (await deletePod(client, settings.namespace, name, true, signal)),
  };
  const recreate: Recreate = (command) => {
    const other = structuredClone(hostPaths.manifest);
    Object.assign(other.spec.containers[0] ?? {}, { command });
    return replace(client.clock, { ...pod, create: () => create(other) }, signal);
  };
  await quota.admit(pod, ranksOf(manifest), control);
  const ballot = ballots.get(control) ?? new Ballot(ranksOf(manifest));
  ballots.set(control, ballot);
  try {
    for (;;) {
      await queueTime.wait(cluster, name, use, control);
      const isRefused = await hostPaths.areRefused(cluster, use, signal);
      if (!isRefused && !hasMounted(pods.get(name))) return recreate;
      if (!(isInKueue ? await ballot.vote(isRefused, signal) : isRefused)) return recreate;
      if (isInKueue) queueTime.release(control);
      round += 1;
      await replace(client.clock, pod, signal);
    }
  } finally {
    ballot.close();
  }
}

/** The pod keeps its place in the quota, whose controller may be slow to see the old one go. */
async function replace(clock: Clock, pod: NewPod, signal: AbortSignal): Promise<void> {
  await pod.withdraw();
  for (;;) {
    try {
      return await pod.create();
    } catch (error) {
      if (!isQuotaFull(error)) throw error;
      await sleep(clock, 1000, signal);
    }
  }
}

/** Makes no second pod, whatever replies are lost. */
async function post(
  { client, pods, settings }: Cluster,
  manifest: PodManifest,
  signal: AbortSignal,
): Promise<Pod> {
  // Strict decoding is slower, and only the user's own fields can be misspelt.
  const query = { fieldValidation: settings.pod ? 'Strict' : undefined };
  const path = paths.pods(settings.namespace);
  for (let tries = 1; ; tries += 1) {
    try {
      const made = await client.json<Pod>({
        method: 'POST',
        path,
        query,
        headers: metadataOnly.object,
        parse: parseLean,
        body: manifest,
        signal,
      });
      pods.offer(made);
      return made;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // The name is ours alone. A pod that exists also uses up the quota that its retry is then refused for.
      const mayExist = (error.retried || error.status === 409) && error.status < 500 && error.status > 0;
      const own = paths.pods(settings.namespace, manifest.metadata.name);
      const found = mayExist ? await client.json<Pod>({ path: own, signal }).catch(ignoreMissing) : undefined;
      if (found) pods.offer(found);
      // One that is being deleted is a withdrawn one, which a finalizer such as Kueue's still holds.
      if (found && !found.metadata.deletionTimestamp) return found;
      const { reason, message } = refusalOf(error);
      if (error.status !== 409 || tries >= MAX_TRIES) throw new ObstacleError(reason, message);
      await sleep(client.clock, 200 * tries * (1 + Math.random()), signal);
    }
  }
}

/** Returns when the pod no longer holds its node, so that the next user finds the accelerators free. */
async function removePod(
  cluster: Cluster,
  manifest: PodManifest,
  use: NodeUse,
  giveUpAt: number,
  signal: AbortSignal,
): Promise<void> {
  const { client, pods, nodes, notifier, settings } = cluster;
  const { name } = manifest.metadata;
  const seen = pods.get(name);
  if (seen && isFinished(seen.status)) {
    if (cluster.isLasting) await deletePod(client, settings.namespace, name, false, signal);
    else cluster.spent.add(manifest);
    return pods.untrack(name);
  }
  const isDown = (): boolean => lossOf(use, nodes.get(use.node.name)) !== undefined;
  let forced = isDown();
  const deleted = await deletePod(client, settings.namespace, name, forced, signal);
  if (deleted && !forced) {
    pods.offer(deleted);
    for (let pod = pods.get(name); pod && !isFinished(pod.status) && !forced; pod = pods.get(name)) {
      signal.throwIfAborted();
      const late = client.clock.now() >= giveUpAt;
      if (!late) await notifier.next(use.node.name, signal, 5000);
      if (pods.get(name) === pod && !(await pods.refresh(name, signal))) break;
      forced = isDown();
      if (forced) await deletePod(client, settings.namespace, name, true, signal);
      else if (late) throw stuckError(`${settings.namespace}/${name}`);
    }
  }
  pods.untrack(name);
}
