import { messageOf, parseSelector, type ConnectRequest, type Fleet } from '@clustervet/core';
import { diagnose } from './access/diagnose.ts';
import { assertPermitted, preflight } from './access/preflight.ts';
import { withIdleClass } from './access/priority.ts';
import { rehearse } from './access/rehearse.ts';
import { Notifier } from './api/notifier.ts';
import type { ApiClient } from './api/client.ts';
import { hasStatus } from './api/errors.ts';
import type { Cluster } from './cluster.ts';
import { diagnoseDra } from './dra/diagnose.ts';
import { Dra } from './dra/dra.ts';
import { Supplier } from './dra/supplier.ts';
import { provideServices } from './manifests/provide.ts';
import { nodeActions } from './nodes/actions.ts';
import { Claims } from './nodes/claims.ts';
import { collect } from './nodes/collect.ts';
import { repairConditions, withWrongCondition } from './nodes/condition.ts';
import { releasePatch } from './nodes/node-patches.ts';
import { NodeStore } from './nodes/node-store.ts';
import { matchingNames, poolFilter } from './nodes/selector.ts';
import { Warnings } from './pods/events.ts';
import { PodStore } from './pods/pod-store.ts';
import { runLaunch } from './pods/run-launch.ts';
import { SpentPods } from './pods/spent-pods.ts';
import { Lead } from './runs/lead.ts';
import { holdLease } from './runs/lease.ts';
import { removeRunPods } from './runs/remove-pods.ts';
import { keepUp } from './runs/upkeep.ts';
import type { Settings } from './settings.ts';

export async function connectFleet(
  client: ApiClient,
  given: Settings,
  request: ConnectRequest,
): Promise<Fleet> {
  const { runId, needs, cleanup, selector } = request;
  const settings = await withIdleClass(client, given, needs, request.signal);
  // Nodes join and change their labels under a watcher, so it cannot have the server match them once.
  const matches = needs.watch && selector !== undefined ? parseSelector(selector) : undefined;
  const notifier = new Notifier(client.clock);
  const onBroken = (error: unknown): void =>
    request.abort({ reason: 'api-error', message: `The run lost sight of the cluster. ${messageOf(error)}` });
  const dra = new Dra(client, { notifier, onBroken });
  const nodes = new NodeStore(client, settings, { notifier, onBroken, dra });
  const pods = new PodStore(client, settings, {
    runId,
    notifier,
    onBroken,
    dra,
    wholeCluster: needs.busyNodes,
  });
  const warnings = new Warnings(client, settings.namespace, (pod) => pods.notify(pod));
  const cluster: Cluster = {
    runId,
    settings,
    client,
    nodes,
    pods,
    spent: new SpentPods(client, settings.namespace, runId),
    dra,
    warnings,
    notifier,
    followed: new Set(),
    isLasting: needs.watch,
  };
  const claims = new Claims(cluster);
  const supplier = new Supplier(cluster, request.signal);
  cleanup.defer('stop watching', () => [nodes, pods, dra, warnings].forEach((each) => each.stop()));

  const [selected] = await Promise.all([
    selector === undefined || matches || needs.nodeless
      ? undefined
      : matchingNames(client, selector, request.signal),
    needs.nodeless ? undefined : nodes.start(request.signal),
    needs.nodeless ? undefined : dra.start(needs, request.signal),
    needs.workloads || needs.busyNodes ? pods.start(request.signal) : undefined,
  ]).catch(async (error: unknown) => {
    // The server names only the first permission that is missing.
    if (hasStatus(error, 403) && (needs.workloads || needs.busyNodes))
      await assertPermitted(cluster, needs, request.signal);
    throw error;
  });
  await dra.survey(nodes.all(), request.signal);
  const isInPools = poolFilter(nodes.all(), needs.nodeless ? undefined : settings.variant.nodePools);
  const targets = (): ReturnType<NodeStore['all']> =>
    nodes
      .all()
      .filter((node) => (matches?.(node.labels) ?? selected?.has(node.name) ?? true) && isInPools(node));
  if (!needs.readOnly || needs.busyNodes) await claims.survey(targets(), request.signal);
  const leads = new Map<string, Lead>();

  return {
    clusterId: client.server,
    nodes: targets,
    allNodes: () => nodes.all(),
    node: (name) => nodes.get(name),
    obstacle: (use) => claims.obstacle(use),
    claim: (use, options) => claims.claim(use, options),
    release: (use, recording, signal) => claims.release(use, recording, signal),
    run: (launch, control) =>
      runLaunch(cluster, claims, supplier, launch, control).finally(() => {
        // Launches go first. Once all have started, the server has time to spare.
        if (claims.queued === 0) cluster.spent.sweep(pods.trackedCount, request.signal);
      }),
    collect: (use, signal) => collect(cluster, claims, use, signal),
    ...nodeActions(cluster, claims),
    rehearse: async (samples, signal) =>
      (await Promise.all([rehearse(cluster, needs, samples, signal), supplier.rehearse(samples)])).flat(),
    diagnose: async (signal) => [...(await diagnose(cluster, needs, signal)), ...diagnoseDra(dra, targets())],
    service: provideServices(cluster, onBroken, needs),
    async lead(key, signal) {
      // A standby learns of a missing right now, and not when it is needed.
      if (leads.size === 0) await assertPermitted(cluster, { ...needs, watch: true }, signal);
      const lead = leads.get(key) ?? new Lead(cluster, key, cleanup);
      leads.set(key, lead);
      const lost = await lead.take(signal);
      void keepUp(cluster, { claims, needs, targets }, lost);
      return { lost };
    },
    async begin(signal) {
      await preflight(cluster, needs, signal);
      await holdLease(cluster, request);
      cleanup.defer('release the remaining claims', (undoSignal) => releaseStragglers(cluster, undoSignal));
      if (needs.quarantine) await repairConditions(cluster, withWrongCondition(cluster, targets()), signal);
      if (!needs.workloads) return;
      cleanup.defer(`delete the resource claims of the run in ${settings.namespace}`, (undoSignal) =>
        supplier.removeAll(undoSignal),
      );
      cleanup.defer(`delete the pods of the run in ${settings.namespace}`, async (undoSignal) => {
        // Nobody is waiting for news of the thousands of deletions.
        pods.stop();
        await cluster.spent.finish(undoSignal);
        await removeRunPods(client, settings.namespace, runId, undoSignal);
      });
    },
  };
}

/** A claim whose request timed out can land after its release has looked and found nothing. */
async function releaseStragglers({ nodes, runId }: Cluster, signal: AbortSignal): Promise<void> {
  for (const { name, claim: seen } of nodes.all()) {
    if (typeof seen !== 'object' || seen.runId !== runId) continue;
    await nodes.update(name, signal, (node) =>
      typeof node?.claim === 'object' && node.claim.runId === runId ? releasePatch(node.claim) : undefined,
    );
  }
}
