import { groupBy } from '../../base/group-by.ts';
import { shuffled, type Random } from '../../base/random.ts';
import type { Grouping } from '../../model/topology.ts';

/** Beyond this size nodes meet again whatever we do, and looking for repeats would be quadratic. */
const MAX_SIZE_TO_VARY = 8;
const SWAP_TRIES = 24;

/** A node whose rack and block can be compared with those of others. */
export interface Grouped {
  readonly rack?: unknown;
  readonly block?: unknown;
}

/** What a grouping keeps together or apart. */
export const domainOf = (site: Grouped, grouping: Grouping): unknown =>
  grouping === 'random' ? undefined : grouping === 'across-blocks' ? site.block : site.rack;

/** Puts every node in one group. A group that is short of `size` has to borrow partners later. */
export function formGroups<T extends Grouped>(
  sites: readonly T[],
  { size, grouping }: { readonly size: number; readonly grouping: Grouping },
  random: Random,
  haveMet: (a: T, b: T) => boolean = () => false,
): T[][] {
  const domains = [...groupBy(shuffled(sites, random), (site) => domainOf(site, grouping)).values()];
  const apart = grouping.startsWith('across');
  const batches = apart ? [deal(domains.flat(), size)] : domains.map((members) => chunk(members, size));
  const clash = (a: T, b: T): number =>
    Number(haveMet(a, b)) + (apart && domainOf(a, grouping) === domainOf(b, grouping) ? 100 : 0);
  if (size <= MAX_SIZE_TO_VARY) for (const groups of batches) vary(groups, clash, random);
  // Where one domain holds most nodes, some groups lie inside it. They leave a seat for a partner from outside.
  const isInside = (group: readonly T[]): boolean =>
    group.length === size && new Set(group.map((site) => domainOf(site, grouping))).size === 1;
  return batches
    .flat()
    .flatMap((group) => (apart && size > 1 && isInside(group) ? chunk(group, size - 1) : [group]));
}

function chunk<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Deals like cards, so that neighbours in the list land in different groups. */
function deal<T>(items: readonly T[], size: number): T[][] {
  const hands = Math.floor(items.length / size);
  const groups = Array.from({ length: hands }, (_, hand) =>
    Array.from({ length: size }, (_unused, round) => items[round * hands + hand] as T),
  );
  return items.length > hands * size ? [...groups, items.slice(hands * size)] : groups;
}

/** Swaps members between groups wherever that lowers the clashes. */
function vary<T>(groups: T[][], clash: (a: T, b: T) => number, random: Random): void {
  const cost = (group: readonly T[]): number =>
    group.reduce((sum, a, index) => group.slice(index + 1).reduce((inner, b) => inner + clash(a, b), sum), 0);
  const pick = (length: number): number => Math.floor(random() * length);
  for (const group of groups) {
    for (let tries = 0; tries < SWAP_TRIES && groups.length > 1 && cost(group) > 0; tries += 1) {
      const other = groups[pick(groups.length)] ?? group;
      const [mine, theirs] = [pick(group.length), pick(other.length)];
      const before = cost(group) + cost(other);
      const swap = (): void => {
        [group[mine], other[theirs]] = [other[theirs] as T, group[mine] as T];
      };
      swap();
      if (cost(group) + cost(other) > before) swap();
    }
  }
}
