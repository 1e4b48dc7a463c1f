import type { Notifier } from './api/notifier.ts';
import type { ApiClient } from './api/client.ts';
import type { Dra } from './dra/dra.ts';
import type { NodeStore } from './nodes/node-store.ts';
import type { Warnings } from './pods/events.ts';
import type { PodStore } from './pods/pod-store.ts';
import type { SpentPods } from './pods/spent-pods.ts';
import type { Settings } from './settings.ts';

/** What one run knows of its cluster. */
export interface Cluster {
  readonly runId: string;
  readonly settings: Settings;
  readonly client: ApiClient;
  readonly nodes: NodeStore;
  readonly pods: PodStore;
  readonly spent: SpentPods;
  readonly dra: Dra;
  readonly warnings: Warnings;
  readonly notifier: Notifier;
  /** The pods whose logs are being followed. */
  readonly followed: Set<string>;
  /** The run is a watcher's, so nothing can be left for its end. */
  readonly isLasting?: boolean;
}
