/** On every pod and Lease that a run makes. */
const RUN_LABEL = 'clustervet/run';
export const CHECK_LABEL = 'clustervet/check';
/** The number of a pod's launch, by which one call deletes the pods of any set of launches. */
export const SHARD_LABEL = 'clustervet/shard';
/** On every object and pod of a manifest. They have no run label, so that a run's nodes see them as other work. */
export const MANIFEST_LABEL = 'clustervet/manifest';
/** Which of a manifest's objects a pod belongs to. */
export const OBJECT_LABEL = 'clustervet/object';
/** On a node while a run holds it. */
export const CLAIM_ANNOTATION = 'clustervet/claim';
/** The node condition that goes with a quarantine. */
export const UNHEALTHY = 'ClustervetUnhealthy';

const SUFFIX = '-healthcheck';
const MANAGER_LABEL = 'app.kubernetes.io/managed-by';

/** The labels by which `clean` finds a run's pods and Leases. */
export const runLabels = (runId: string): Record<string, string> => ({
  [MANAGER_LABEL]: 'clustervet',
  [RUN_LABEL]: runId,
});

const LEAD_LABEL = 'clustervet/lead';
/** On the Lease by which watchers choose a leader. It passes from run to run, so it has no run's label. */
export const leadLabels = { [MANAGER_LABEL]: 'clustervet', [LEAD_LABEL]: 'true' };
export const LEAD_SELECTOR = `${MANAGER_LABEL}=clustervet,${LEAD_LABEL}`;

/** Selects what one run made, or what any run made. */
export const runSelector = (runId?: string): string =>
  `${MANAGER_LABEL}=clustervet,${RUN_LABEL}${runId === undefined ? '' : `=${runId}`}`;

/** The run that made an object. Only what `runSelector` would select counts, since only that gets removed. */
export const runOf = (labels: Readonly<Record<string, string>> = {}): string | undefined =>
  (labels[MANAGER_LABEL] === 'clustervet' && labels[RUN_LABEL]) || undefined;

/** A run, with the Lease that says whether it lives. */
export interface RunRef {
  readonly runId: string;
  /** `namespace/name`. */
  readonly lease: string;
}

export const leaseOf = (namespace: string, runId: string): string => `${namespace}/clustervet-${runId}`;
export const namespaceOf = (lease: string): string => lease.slice(0, lease.indexOf('/'));

/** The keys of one check on a node, in Cluster Health Scanner's scheme. */
export function checkKeys(
  prefix: string,
  check: string,
): Record<'launch' | 'result' | 'time' | 'record', string> {
  const stem = `${prefix}/${check}${SUFFIX}`;
  return {
    launch: `${stem}-test`,
    result: `${stem}-result`,
    time: `${stem}-runtime-sec`,
    record: `${stem}-record`,
  };
}

/** The check whose result label, or record annotation, this is. */
export function checkOfKey(prefix: string, key: string, kind: 'result' | 'record'): string | undefined {
  const ending = `${SUFFIX}-${kind}`;
  return key.endsWith(ending) && key.startsWith(`${prefix}/`)
    ? key.slice(prefix.length + 1, -ending.length)
    : undefined;
}

interface Prefixes {
  readonly labelPrefix: string;
  readonly taintPrefix?: string;
}

/** Cluster Autoscaler leaves taints of this prefix out of its picture of a new node, from 1.29 on. */
export const STATUS_PREFIX = 'status-taint.cluster-autoscaler.kubernetes.io';

/** A prefix of the user's own keeps their taints apart from other users', so only the default gives way. */
export const mayUseStatusPrefix = ({ taintPrefix, labelPrefix }: Prefixes): boolean =>
  taintPrefix === undefined && labelPrefix === 'aiinfra';

export const taintPrefixOf = ({ taintPrefix, labelPrefix }: Prefixes): string => taintPrefix ?? labelPrefix;

export const taintKey = (prefixes: Prefixes, check: string): string =>
  `${taintPrefixOf(prefixes)}/${check}${SUFFIX}`;

/** Under any prefix. */
export const isQuarantineKey = (key: string): boolean => key.endsWith(SUFFIX);

/** The check that a taint quarantines for. The labels' prefix counts too, since it was the taints' until one was set. */
export function checkOfTaint(prefixes: Prefixes, key: string): string | undefined {
  const own = mayUseStatusPrefix(prefixes) ? STATUS_PREFIX : prefixes.taintPrefix;
  const prefix = [own, prefixes.labelPrefix].find((each) => each !== undefined && key.startsWith(`${each}/`));
  return prefix !== undefined && key.endsWith(SUFFIX)
    ? key.slice(prefix.length + 1, -SUFFIX.length)
    : undefined;
}
