import { expect, test } from 'vitest';
import { seededRandom } from '../src/base/random.ts';
import { isolate } from '../src/decide/isolate/isolate.ts';

const SEEDS = Array.from({ length: 12 }, (_, seed) => seed);

/** Simulated: 128 nodes in racks of 16, of which each `every`th fails half of its tests. */
async function play(seed: number, every: number, cutRack?: string) {
  const sites = Array.from({ length: 128 }, (_, index) => ({ name: `${index}`, rack: `r${index >> 4}` }));
  const random = seededRandom(1000 + seed);
  const isFlaky = (name: string) => Number(name) % every === 0;
  const { nodes } = await isolate(sites, { groupSize: 2, grouping: 'random', passes: 3, seed }, (group) => {
    const isCut = group.filter((name) => sites[Number(name)]?.rack === cutRack).length === 1;
    const fails = isCut || group.some((name) => isFlaky(name) && random() < 0.5);
    return Promise.resolve({ verdict: fails ? 'fail' : 'pass' });
  });
  return { nodes, isFlaky };
}

test('a failure that no partner explains is outweighed by four more passes, or the node does not pass', async () => {
  const passesOfDoubted: number[] = [];
  for (const seed of SEEDS) {
    const { nodes } = await play(seed, 5);
    const isGood = ({ name }: { name: string }) => nodes.get(name)?.kind === 'good';
    for (const { tests } of nodes.values()) {
      if (tests.some(({ verdict, members }) => verdict === 'fail' && members.every(isGood)))
        passesOfDoubted.push(tests.filter(({ verdict }) => verdict === 'pass').length);
    }
  }
  expect(passesOfDoubted.length).toBeGreaterThan(5);
  expect(Math.min(...passesOfDoubted)).toBeGreaterThanOrEqual(3 + 4);
});

test("one rack's bad uplink does not excuse the flaky nodes of other racks", async () => {
  const condemned = async (cutRack?: string) => {
    const runs = await Promise.all(SEEDS.map((seed) => play(seed, 20, cutRack)));
    return runs.flatMap(({ nodes, isFlaky }) =>
      [...nodes].filter(([name, { kind }]) => isFlaky(name) && ['bad', 'unreliable'].includes(kind)),
    ).length;
  };
  expect(await condemned('r4')).toBeGreaterThan(0.8 * (await condemned()));
});
