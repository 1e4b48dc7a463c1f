import { expect, test } from 'vitest';
import { currentLab, waitFor } from '../lab/index.ts';
import { outcomes, PASS } from './support/checks.ts';
import { gate, setUp } from './support/set-up.ts';

test.skipIf(!currentLab())(
  'finished pods are deleted while a run goes on, and one that still runs is not',
  async (context) => {
    const slow = gate();
    let pods = 0;
    const world = await setUp(context, {
      count: 26,
      script: () => ({ until: ++pods === 1 ? slow.opened : undefined }),
    });
    const run = world.run({ passes: 9 });
    const left = async () => (await world.lab.api.list(world.podsPath)).length;
    await waitFor('the other nodes to finish', () => pods === 1 + 25 * 9, { timeoutMs: 300_000 });
    await waitFor('most of their pods to go', async () => (await left()) < 50, { timeoutMs: 300_000 });
    slow.open();
    expect(outcomes(await run)).toEqual(Array(26).fill(PASS));
    expect(await world.leftovers()).toEqual([]);
  },
);
