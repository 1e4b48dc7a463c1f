import { expect, test } from 'vitest';
import { seededRandom } from '../src/base/random.ts';
import { isolate } from '../src/decide/isolate/isolate.ts';
import { TestHistory } from '../src/decide/isolate/test-history.ts';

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

test('a failure that no partner explains is outweighed by further passes, or the node does not pass', async () => {
  const passesOfDoubted: number[] = [];
  for (let seed = 0; seed < 60; seed += 1) {
    const { nodes } = await play(seed, 14);
    const isGood = ({ name }: { name: string }) => nodes.get(name)?.kind === 'good';
    for (const { tests } of nodes.values()) {
      if (tests.some(({ verdict, members }) => verdict === 'fail' && members.every(isGood)))
        passesOfDoubted.push(tests.filter(({ verdict }) => verdict === 'pass').length);
    }
  }
  expect(passesOfDoubted.length).toBeGreaterThan(5);
  expect(Math.min(...passesOfDoubted)).toBeGreaterThanOrEqual(5);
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

test('a node that dies as a partner after the last pass does not pass', async () => {
  const sites = Array.from({ length: 32 }, (_, index) => ({ name: `${index}` }));
  const kinds: string[] = [];
  for (let seed = 0; seed < 400; seed += 1) {
    /** Gives the tests too. From the `from`th test on, that test's partner is dead. */
    const run = async (from = Infinity) => {
      const random = seededRandom(1000 + seed);
      const groups: (readonly string[])[] = [];
      const { nodes } = await isolate(
        sites,
        { groupSize: 2, grouping: 'random', passes: 3, seed },
        (group) => {
          groups.push(group);
          const fails = group.some(
            (name) => name === groups[from]?.[1] || (+name % 5 === 0 && random() < 0.5),
          );
          return Promise.resolve({ verdict: fails ? 'fail' : 'pass' });
        },
      );
      return { nodes, groups };
    };
    const { nodes, groups } = await run();
    const [subject = '', partner = ''] = groups.at(-1) ?? [];
    const { kind, tests = [] } = nodes.get(subject) ?? {};
    // Its last retest came after a screening that it passed, so no investigation was under way.
    const before = tests.findLast(({ purpose }) => purpose !== 'retest');
    const isLastLook =
      tests.at(-1)?.purpose === 'retest' && before?.purpose === 'screening' && before.verdict === 'pass';
    const failures = tests.filter(({ verdict }) => verdict === 'fail');
    if (kind === 'good' && isLastLook && failures.length === 1 && tests.at(-2)?.verdict === 'pass')
      kinds.push((await run(groups.length - 1)).nodes.get(partner)?.kind ?? '');
  }
  expect(kinds.length).toBeGreaterThan(2);
  expect(kinds).not.toContain('good');
});

test('a block is in doubt although it has as many nodes as a rack that lies partly outside it', () => {
  const sites = [
    { name: 'a', rack: 'r0' },
    { name: 'b', rack: 'r0', block: 'b0' },
    { name: 'c', rack: 'r1', block: 'b0' },
    { name: 'd', rack: 'r2', block: 'b1' },
    { name: 'e', rack: 'r2', block: 'b1' },
  ];
  const { members } = new TestHistory(sites, 1);
  expect(members.map(({ block }) => block.isReachable)).toEqual([true, false, false, true, true]);
});

test('a dead node among flaky rack-mates is tested inside its rack, which rules out their uplink', async () => {
  const sites = Array.from({ length: 256 }, (_, index) => ({ name: `${index}`, rack: `r${index >> 4}` }));
  const counts: number[] = [];
  for (const seed of SEEDS) {
    const random = seededRandom(1000 + seed);
    const { nodes } = await isolate(
      sites,
      { groupSize: 2, grouping: 'across-racks', passes: 1, seed },
      (group) => {
        const fails = group.some((name) => +name % 16 === 0 || (+name < 16 && random() < 0.5));
        return Promise.resolve({ verdict: fails ? 'fail' : 'pass' });
      },
    );
    const { kind, tests = [] } = nodes.get('0') ?? {};
    expect(kind).toBe('bad');
    counts.push(tests.length);
  }
  expect(counts.toSorted((a, b) => a - b)[SEEDS.length / 2]).toBeLessThanOrEqual(5);
});
