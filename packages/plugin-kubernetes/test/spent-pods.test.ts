import { expect, test } from 'vitest';
import { SHARD_LABEL } from '../src/keys.ts';
import { SpentPods } from '../src/pods/spent-pods.ts';
import { loopbackClient } from './loopback-client.ts';

const { signal } = new AbortController();
const COUNT = 201;

/** Starts a sweep, which the server answers with `status`. It deletes any pod that is asked for by name. */
async function sweepWith(status: number) {
  const asked = { sweeps: 0, names: new Set<string>() };
  const client = await loopbackClient((request, response) => {
    const name = /\/pods\/([\w-]+)/.exec(request.url ?? '')?.[1];
    if (name) asked.names.add(name);
    else asked.sweeps += 1;
    response.writeHead(name ? 200 : status).end(JSON.stringify({ metadata: { name } }));
  });
  const spent = new SpentPods(client, 'checks', 'run');
  const addAndSweep = () => {
    for (let serial = 0; serial < COUNT; serial += 1) {
      const metadata = { name: `pod-${serial}`, labels: { [SHARD_LABEL]: String(serial) } };
      spent.add({ apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers: [] } });
    }
    spent.sweep(0, signal);
  };
  addAndSweep();
  return { spent, asked, addAndSweep };
}

test('a wait for quota is told once that a sweep has made room', async () => {
  const { spent, asked } = await sweepWith(200);
  expect([await spent.makeRoom(signal), await spent.makeRoom(signal)]).toEqual([true, false]);
  expect(asked).toEqual({ sweeps: 4, names: new Set() });
});

test('after a refused sweep, a wait for quota deletes its pods by name, and no further sweep is tried', async () => {
  const { spent, asked, addAndSweep } = await sweepWith(405);
  expect(await spent.makeRoom(signal)).toBe(true);
  expect(asked.names.size).toBe(COUNT);
  addAndSweep();
  await spent.makeRoom(signal);
  expect(asked.sweeps).toBe(4);
});
