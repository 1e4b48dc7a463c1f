import type { Site } from '../../model/topology.ts';

/** The kinds of zone that have an uplink, the larger first. */
export const LEVELS = ['block', 'rack'] as const;
export type Level = (typeof LEVELS)[number];

/** A rack or a block. The nodes with no label for it make one zone too, which has no name and no uplink. */
export interface Zone<T> {
  readonly name: string | undefined;
  readonly members: T[];
  /** The way out is known to work, or cannot be told apart from the zone's only part. */
  isReachable: boolean;
}

/** A node, and the zones that it stands in. */
export type Placed<T = unknown> = Readonly<Record<Level, Zone<T>>>;

/** Makes a node of each site, which shares its zones with its neighbours. */
export function place<T extends Placed<T>>(
  sites: readonly Site[],
  nodeOf: (site: Site, zones: Placed<T>) => T,
): T[] {
  const known = { block: new Map<unknown, Zone<T>>(), rack: new Map<unknown, Zone<T>>() };
  const zoneOf = (level: Level, name: string | undefined): Zone<T> => {
    const zone = known[level].get(name) ?? { name, members: [], isReachable: name === undefined };
    known[level].set(name, zone);
    return zone;
  };
  const nodes = sites.map((site) => {
    const node = nodeOf(site, { block: zoneOf('block', site.block), rack: zoneOf('rack', site.rack) });
    node.block.members.push(node);
    node.rack.members.push(node);
    return node;
  });
  for (const zone of [...known.rack.values(), ...known.block.values()])
    zone.isReachable ||= zone.members.length === 1;
  for (const block of known.block.values()) {
    const rack = block.members[0]?.rack;
    block.isReachable ||=
      rack?.name !== undefined &&
      rack.members.length === block.members.length &&
      !spans(block.members, 'rack');
  }
  return nodes;
}

export const spans = (nodes: readonly Placed[], level: Level): boolean =>
  nodes.some((node) => node[level] !== nodes[0]?.[level]);

/** No uplink above the node is in doubt. */
export const getsOut = ({ block, rack }: Placed): boolean => block.isReachable && rack.isReachable;

/** These nodes have passed a test together. */
export function prove(nodes: readonly Placed[]): void {
  for (const level of LEVELS)
    if (spans(nodes, level)) for (const node of nodes) node[level].isReachable = true;
}

/** Whether a failure between these two could not be the fault of an uplink on the side of `to`. */
export const reaches = (from: Placed, { block, rack }: Placed): boolean =>
  (block.isReachable || block === from.block) && (rack.isReachable || rack === from.rack);

/** No uplink between these nodes is in doubt. */
export function isFair(nodes: readonly Placed[]): boolean {
  const [first] = nodes;
  return !first || nodes.every((node) => reaches(first, node) && reaches(node, first));
}
