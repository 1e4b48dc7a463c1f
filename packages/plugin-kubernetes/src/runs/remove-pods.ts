import { finished } from 'node:stream/promises';
import { Backoff, ObstacleError, sleep } from '@clustervet/core';
import type { ApiClient } from '../api/client.ts';
import { ignoreMissing } from '../api/errors.ts';
import { list } from '../api/list.ts';
import { metadataOnly, paths, type KubeNode, type Pod } from '../api/objects.ts';
import { runSelector } from '../keys.ts';
import { releaseFromKueue } from '../pods/kueue.ts';
import { isFinished } from '../pods/pod-store.ts';

/** Longer than Kubernetes takes to notice that a kubelet has died. */
export const STUCK_MS = 75_000;
const LOOKS = new Backoff({ firstMs: 250, longestMs: 2000 });
/** The server deletes a collection one by one, and gives up after a minute. */
const COLLECTION_IDLE_MS = 70_000;

export const stuckError = (pod: string): ObstacleError =>
  new ObstacleError(
    'pod-stuck',
    `The pod ${pod} does not stop. Its process may hang in a driver, or a finalizer holds it.`,
  );

/**
 * `force` is only for a node that is down, or a pod whose command has not started. For any other it would tell the
 * scheduler that accelerators are free while a process still holds them.
 */
export async function deletePod(
  client: ApiClient,
  namespace: string,
  name: string,
  force: boolean,
  signal: AbortSignal,
): Promise<Pod | undefined> {
  const query = { gracePeriodSeconds: force ? 0 : undefined };
  const pod = await client
    .json<Pod>({ method: 'DELETE', path: paths.pods(namespace, name), query, signal })
    .catch(ignoreMissing);
  if (pod) await releaseFromKueue(client, pod, signal);
  return pod;
}

export async function listRunPods(
  client: ApiClient,
  namespace: string,
  runId: string,
  signal: AbortSignal,
): Promise<{ name: string; node?: string; deletedAt?: string; finished: boolean }[]> {
  const call = { path: paths.pods(namespace), query: { labelSelector: runSelector(runId) }, signal };
  const { items } = await list(client, call, ({ metadata, spec, status }: Pod) => ({
    name: metadata.name,
    node: spec?.nodeName,
    deletedAt: metadata.deletionTimestamp,
    finished: isFinished(status),
  }));
  return items;
}

export function deleteSelected(
  client: ApiClient,
  namespace: string,
  labelSelector: string,
  signal: AbortSignal,
): Promise<void> {
  const call = { path: paths.pods(namespace), query: { labelSelector }, headers: metadataOnly.list, signal };
  return client.send({ ...call, method: 'DELETE', idleMs: COLLECTION_IDLE_MS }, (response) =>
    finished(response.resume()),
  );
}

/** Deletes all the pods of one run in one call, and waits until they are gone. */
export async function removeRunPods(
  client: ApiClient,
  namespace: string,
  runId: string,
  signal: AbortSignal,
): Promise<void> {
  const deleteAll = (): Promise<void> => deleteSelected(client, namespace, runSelector(runId), signal);
  await deleteAll();
  for (let round = 0; ; round += 1) {
    const items = await listRunPods(client, namespace, runId, signal);
    if (items.length === 0) return;
    if (items.some(({ deletedAt }) => deletedAt === undefined)) await deleteAll();
    const overdue = items.filter(({ deletedAt = '' }) => Date.parse(deletedAt) < client.serverNow() - 2000);
    const forced = await Promise.all(
      overdue.map(
        async ({ name, node }) =>
          (await isDown(client, node, signal)) && deletePod(client, namespace, name, true, signal),
      ),
    );
    const stuck = overdue.filter(
      ({ deletedAt = '' }) => Date.parse(deletedAt) < client.serverNow() - STUCK_MS,
    );
    if (stuck[0] && stuck.length === items.length && (round > 2 || !forced.some(Boolean)))
      throw stuckError(`${namespace}/${stuck[0].name}`);
    await sleep(client.clock, LOOKS.pauseMs(round), signal);
  }
}

async function isDown(client: ApiClient, name: string | undefined, signal: AbortSignal): Promise<boolean> {
  const node =
    name && (await client.json<KubeNode>({ path: paths.nodes(name), signal }).catch(ignoreMissing));
  return !node || !node.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
}
