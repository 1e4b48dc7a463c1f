import { ClustervetError, type Companion, type Launch, type Privileges, type Rank } from '@clustervet/core';
import type {
  V1Container,
  V1EnvVar,
  V1ObjectMeta,
  V1PodSpec,
  V1SecurityContext,
  V1VolumeMount,
} from '@kubernetes/client-node';
import { isMap } from '../api/objects.ts';
import { acceleratorClaims, channelClaims, type RankClaim } from '../dra/render.ts';
import { CHECK_LABEL, runLabels, SHARD_LABEL } from '../keys.ts';
import type { Settings } from '../settings.ts';
import { gateContainers, gateVolumes, MASTER_ADDR, PEER_ACCESS } from './gate.ts';
import { withMarks } from './log-marks.ts';
import { placementOf } from './placement.ts';
import { isMountVolume, FILES_PATH, storageFor } from './volumes.ts';

export interface PodManifest {
  readonly apiVersion: 'v1';
  readonly kind: 'Pod';
  readonly metadata: V1ObjectMeta & { name: string };
  readonly spec: V1PodSpec;
}

/** The client's models are classes, but ours are plain objects. */
type Container = Pick<V1Container, keyof V1Container>;

export const MAIN_CONTAINER = 'check';
const MASTER_PORT = 29500;
const NOBODY = 65534;
/** A shell as process 1 ignores TERM, and a check has nothing to save. */
const GRACE_SECONDS = 2;
/** So that the engine's own time-outs, which can tell start from run, come first. */
const DEADLINE_MARGIN_SECONDS = 10;

/** One pod per rank. Pure, so that a dry run shows exactly what a run creates. */
export function renderPods(launch: Launch, settings: Settings): PodManifest[] {
  if (!launch.workload.image) {
    throw new ClustervetError(
      'unsupported',
      `${launch.check} has no image, and Kubernetes needs one. Give it an "image".`,
    );
  }
  const channel = channelClaims(launch, settings);
  return launch.ranks.map((rank, index) => renderPod(launch, rank, index, channel, settings));
}

function renderPod(
  launch: Launch,
  rank: Rank,
  index: number,
  channel: readonly RankClaim[],
  settings: Settings,
): PodManifest {
  const { workload, runId, check } = launch;
  const { privileges } = workload;
  const { volumes, volumeMounts, annotations } = storageFor(workload);
  const isGroup = launch.ranks.length > 1;
  const dropsLogEnd = 'dropsLogEnd' in rank.node && rank.node.dropsLogEnd === true;
  const asRoot = isRoot(privileges);
  const variables = {
    ...(!asRoot && { HOME: '/tmp' }),
    ...workload.env,
    NODE_NAME: rank.node.name,
    NODE_RANK: String(index),
    NNODES: String(launch.ranks.length),
    ...(!isGroup && { MASTER_ADDR: '127.0.0.1' }),
    MASTER_PORT: String(MASTER_PORT),
  };
  const container = ({ name, image, command, env }: Companion): Container => ({
    name,
    image,
    command: command?.map(literal),
    env: Object.entries({ ...variables, ...env }).map(([key, value]): V1EnvVar => ({
      name: key,
      value: literal(value),
    })),
    volumeMounts: nonEmpty('recursiveReadOnly' in rank.node ? volumeMounts.map(withSubmounts) : volumeMounts),
    securityContext: securityContext(privileges),
  });
  const claimed = acceleratorClaims(launch, rank, settings);
  const claims = [...claimed, ...channel];
  const limits = {
    ...workload.resources,
    ...(workload.memory && { memory: workload.memory }),
    ...(rank.accelerators &&
      claimed.length === 0 && { [rank.accelerators.resource]: String(rank.accelerators.count) }),
  };
  const main: V1Container = {
    ...container({
      name: MAIN_CONTAINER,
      image: workload.image ?? '',
      command: launch.readsOutput ? withMarks(workload.command, dropsLogEnd) : workload.command,
    }),
    workingDir: Object.keys(workload.files ?? {}).length > 0 ? FILES_PATH : undefined,
    resources: {
      limits,
      requests: workload.cpu === undefined ? undefined : { cpu: workload.cpu },
      claims: nonEmpty(claims.map(({ name }) => ({ name }))),
    },
  };

  if (isGroup) main.env = [...(main.env ?? []).filter(({ name }) => name !== MASTER_ADDR.name), MASTER_ADDR];
  const announce = isGroup ? workload.announce?.map(literal) : undefined;
  const whole = overlay(overlay(main, announce && PEER_ACCESS), settings.pod?.container);

  const placement = placementOf(launch, rank, settings);
  const spec: V1PodSpec = {
    ...placement.spec,
    restartPolicy: 'Never',
    activeDeadlineSeconds:
      Math.ceil((launch.startTimeoutMs + launch.timeoutMs) / 1000) + DEADLINE_MARGIN_SECONDS,
    terminationGracePeriodSeconds: GRACE_SECONDS,
    priorityClassName: settings.priorityClass,
    imagePullSecrets: nonEmpty(settings.imagePullSecrets?.map((name) => ({ name }))),
    serviceAccountName: privileges.serviceAccount,
    automountServiceAccountToken: privileges.serviceAccount !== undefined,
    enableServiceLinks: false,
    hostNetwork: privileges.hostNetwork,
    hostPID: privileges.hostPID,
    hostIPC: privileges.hostIPC,
    dnsPolicy: privileges.hostNetwork ? 'ClusterFirstWithHostNet' : undefined,
    securityContext: {
      ...(!asRoot && { runAsNonRoot: true, ...userOf(workload, settings) }),
      ...(!privileges.privileged && { seccompProfile: { type: 'RuntimeDefault' } }),
    },
    initContainers: nonEmpty([
      // So that the pod's status carries the end of a failed one's log.
      ...workload.setup.map((each) => ({
        ...container(each),
        terminationMessagePolicy: 'FallbackToLogsOnError',
      })),
      ...workload.sidecars.map((each) => ({ ...container(each), restartPolicy: 'Always' })),
      ...(isGroup ? gateContainers(whole, announce) : []),
    ]),
    containers: [whole],
    resourceClaims: nonEmpty(
      claims.map(({ name, source }) => ({ name, resourceClaimTemplateName: source.name })),
    ),
    volumes: nonEmpty(isGroup ? [...volumes, ...gateVolumes(announce !== undefined)] : volumes),
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      // Short enough to be a host name, which must differ between ranks.
      name: `cv-${check.slice(0, 24)}-${runId}-${launch.serial}${isGroup ? `-${index}` : ''}`,
      namespace: settings.namespace,
      labels: {
        ...settings.pod?.labels,
        ...runLabels(runId),
        [CHECK_LABEL]: check,
        [SHARD_LABEL]: String(launch.serial),
        ...placement.labels,
      },
      annotations: {
        ...placement.annotations,
        ...(rank.accelerators && rank.machineType?.podAnnotations),
        ...settings.pod?.annotations,
        ...annotations,
      },
    },
    spec: overlay(spec, settings.pod?.spec),
  };
}

/** How many pods the launch of this one has. */
export const ranksOf = ({ spec }: PodManifest): number =>
  Number(spec.containers[0]?.env?.find(({ name }) => name === 'NNODES')?.value);

const isRoot = ({ root, imageUser, privileged, capabilities }: Privileges): boolean =>
  Boolean(root || imageUser || privileged || capabilities?.length);

/** A pod that reaches the host is admitted under looser rules, which give it no user. */
function userOf({ privileges, mounts }: Launch['workload'], { variant, namespace }: Settings): object {
  const { hostNetwork, hostPID, hostIPC } = privileges;
  const reachesHost = hostNetwork || hostPID || hostIPC || mounts.some(({ hostPath }) => hostPath);
  return !reachesHost && variant.assignsUser?.(namespace) ? {} : { runAsUser: NOBODY, runAsGroup: NOBODY };
}

function securityContext(privileges: Privileges): V1SecurityContext {
  if (privileges.privileged) return { privileged: true };
  if (privileges.capabilities?.length) return { capabilities: { add: [...privileges.capabilities] } };
  return { allowPrivilegeEscalation: false, ...(!privileges.root && { capabilities: { drop: ['ALL'] } }) };
}

/**
 * The kubelet expands `$(NAME)`, turns `$$` into `$`, and garbles a multi-byte character after a `$`.
 * This makes it hand over the text as it was written.
 */
const literal = (text: string): string => text.replace(/\$(?=[$(]|\P{ASCII})/gu, () => '$$');

const nonEmpty = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined);

/** Maps merge by key, lists are appended to, and anything else is replaced. */
function overlay<T>(base: T, extra: unknown): T {
  if (extra === undefined) return base;
  if (Array.isArray(base) && Array.isArray(extra))
    return [...(base as unknown[]), ...(extra as unknown[])] as T;
  if (!isMap(base) || !isMap(extra)) return extra as T;
  const merged = Object.entries(extra).map(([key, value]) => [key, overlay(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) } as T;
}

/** `readOnly` alone leaves the file systems below a host path writable. Kubernetes 1.29 does not know this field. */
const withSubmounts = (mount: Pick<V1VolumeMount, keyof V1VolumeMount>): V1VolumeMount =>
  mount.readOnly && isMountVolume(mount.name) ? { ...mount, recursiveReadOnly: 'IfPossible' } : mount;
