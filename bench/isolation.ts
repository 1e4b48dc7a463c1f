import { setImmediate } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { Site } from '../packages/core/src/model/topology.ts';
import type { RunTest } from '../packages/core/src/decide/isolate/dispatcher.ts';
import { isolate } from '../packages/core/src/decide/isolate/isolate.ts';
import { seededRandom, shuffled, type Random } from '../packages/core/src/base/random.ts';

/** Simulated: a fleet with planted faults, in which a test is a draw from a seeded generator. */
interface World {
  readonly sites: readonly Site[];
  readonly dead: ReadonlySet<string>;
  readonly flaky: ReadonlySet<string>;
  readonly atOnce: number | undefined;
  readonly cutRack: string | undefined;
  tests: number;
  fails(nodes: readonly string[]): boolean;
}

interface Scenario {
  readonly nodes: number;
  readonly dead: number;
  readonly flaky: number;
  readonly rackSize?: number;
  readonly badUplink?: boolean;
  /** The share of all tests that fail at random. */
  readonly spurious?: number;
  /** Every test fails after this many, for `length` tests or for good. */
  readonly outage?: { readonly after: number; readonly length?: number };
  /** How many tests can run at once, as under `maxNodes`. Retests go ahead of the queue. */
  readonly atOnce?: number;
}

type Verdicts = Map<string, 'pass' | 'warn' | 'fail' | 'inconclusive'>;
type Method = (world: World, seed: number) => Promise<{ verdicts: Verdicts; uplinks: string[] }>;

const SPURIOUS = 0.01;

function createWorld(scenario: Scenario, random: Random): World {
  const { nodes, dead, flaky, rackSize, badUplink, spurious = SPURIOUS, outage, atOnce } = scenario;
  const sites = Array.from({ length: nodes }, (_, index) => ({
    name: `n${index}`,
    rack: rackSize === undefined ? undefined : `r${Math.floor(index / rackSize)}`,
  }));
  const racks = new Map(sites.map(({ name, rack }) => [name, rack]));
  const order = shuffled(sites, random).map(({ name }) => name);
  return {
    sites,
    dead: new Set(order.slice(0, dead)),
    flaky: new Set(order.slice(dead, dead + flaky)),
    cutRack: badUplink ? 'r0' : undefined,
    atOnce,
    tests: 0,
    fails(group) {
      this.tests += 1;
      if (outage && this.tests > outage.after && this.tests <= outage.after + (outage.length ?? Infinity))
        return true;
      const inside = group.filter((name) => badUplink && racks.get(name) === this.cutRack).length;
      const broken = group.some((name) => this.dead.has(name) || (this.flaky.has(name) && random() < 0.5));
      return broken || (inside > 0 && inside < group.length) || random() < spurious;
    },
  };
}

/** Random pairs, then each suspect once with a node that passed. That second verdict is final. */
const twoPass: Method = async (world, seed) => {
  const random = seededRandom(seed);
  const names = shuffled(world.sites, random).map(({ name }) => name);
  const [passed, suspects]: [string[], string[]] = [[], []];
  for (let index = 0; index < names.length; index += 2) {
    const pair = names.slice(index, index + 2);
    (world.fails(pair) ? suspects : passed).push(...pair);
  }
  const verdicts: Verdicts = new Map(passed.map((name) => [name, 'pass']));
  const partners = shuffled(passed, random);
  suspects.forEach((name, index) =>
    verdicts.set(name, world.fails([name, partners[index % partners.length] ?? name]) ? 'fail' : 'pass'),
  );
  return { verdicts, uplinks: [] };
};

const VERDICTS = {
  good: 'pass',
  'link-end': 'pass',
  bad: 'fail',
  unreliable: 'fail',
  named: 'fail',
  flaky: 'warn',
  'cut-off': 'warn',
  suspect: 'inconclusive',
  'in-outage': 'inconclusive',
  untested: 'inconclusive',
} as const;

/** Runs each test when the world has room for it. All take equally long. */
function runnerFor(world: World): RunTest {
  const waiting: Record<'screenings' | 'retests', (() => void)[]> = { screenings: [], retests: [] };
  let free = world.atOnce ?? Infinity;
  return async (group, purpose) => {
    if (free > 0) free -= 1;
    else
      await new Promise<void>((go) => waiting[purpose === 'screening' ? 'screenings' : 'retests'].push(go));
    const outcome = { verdict: world.fails(group) ? 'fail' : 'pass', order: world.tests } as const;
    if (world.atOnce === undefined) return outcome;
    await setImmediate();
    const next = waiting.retests.shift() ?? waiting.screenings.shift();
    if (next) next();
    else free += 1;
    return outcome;
  };
}

const ours =
  (passes: number): Method =>
  async (world, seed) => {
    const { nodes, fabric } = await isolate(
      world.sites,
      { groupSize: 2, grouping: 'random', passes, seed },
      runnerFor(world),
    );
    return {
      verdicts: new Map([...nodes].map(([name, { kind }]) => [name, VERDICTS[kind]])),
      uplinks: fabric.flatMap(({ uplink }) => uplink?.zones ?? []),
    };
  };

type Score = Record<
  | 'tests'
  | 'deadMissed'
  | 'healthyFailed'
  | 'healthyNotPassed'
  | 'flakyFound'
  | 'flakyFailed'
  | 'uplinkNamed',
  number
>;

async function score(method: Method, scenario: Scenario, trials: number): Promise<Score> {
  const sum: Score = {
    tests: 0,
    deadMissed: 0,
    healthyFailed: 0,
    healthyNotPassed: 0,
    flakyFound: 0,
    flakyFailed: 0,
    uplinkNamed: 0,
  };
  for (let trial = 0; trial < trials; trial += 1) {
    const world = createWorld(scenario, seededRandom(1_000_003 * (trial + 1)));
    const { verdicts, uplinks } = await method(world, trial);
    sum.tests += world.tests;
    sum.uplinkNamed += Number(uplinks.length === 1 && uplinks[0] === world.cutRack);
    for (const [name, verdict] of verdicts) {
      if (world.dead.has(name)) sum.deadMissed += Number(verdict !== 'fail');
      else if (world.flaky.has(name)) {
        sum.flakyFound += Number(verdict === 'warn' || verdict === 'fail') / scenario.flaky;
        sum.flakyFailed += Number(verdict === 'fail') / scenario.flaky;
      } else {
        sum.healthyFailed += Number(verdict === 'fail');
        sum.healthyNotPassed += Number(verdict !== 'pass');
      }
    }
  }
  return Object.fromEntries(Object.entries(sum).map(([key, total]) => [key, total / trials])) as Score;
}

const { values } = parseArgs({ options: { trials: { type: 'string', default: '2000' } } });
const usual = { nodes: 256, dead: 5, flaky: 5 };
const scenarios: Record<string, Scenario> = {
  '5 dead, 5 flaky': usual,
  'The same, in racks of 16': { ...usual, rackSize: 16 },
  '10% bad': { nodes: 256, dead: 13, flaky: 13 },
  '30% bad': { nodes: 256, dead: 38, flaky: 39 },
  'Bad uplink, racks of 16': { ...usual, rackSize: 16, badUplink: true },
  'Lasting outage': { ...usual, outage: { after: 64 } },
  'Lasting outage, rolling': { ...usual, outage: { after: 64 }, atOnce: 12 },
  'Passing outage': { ...usual, outage: { after: 64, length: 60 } },
  'Passing outage, rolling': { ...usual, outage: { after: 64, length: 60 }, atOnce: 12 },
  '20% spurious': { ...usual, spurious: 0.2 },
  '30% spurious': { ...usual, spurious: 0.3 },
  '30% spurious, rolling': { ...usual, spurious: 0.3, atOnce: 12 },
  '50% spurious': { ...usual, spurious: 0.5 },
};
const methods = { 'two-pass': twoPass, clustervet: ours(1), 'clustervet, passes: 3': ours(3) };

console.log(
  `Simulated: 256 nodes, 1% spurious failures unless the row says otherwise, ${values.trials} seeded trials. Figures are per run.\n`,
);
console.log(
  '| Fleet | Method | Tests | Dead not failed | Healthy failed | Healthy not passed | Flaky found | Flaky failed | Uplink named |',
);
console.log('|---|---|---|---|---|---|---|---|---|');
const scores = new Map<string, Score>();
for (const [fleet, scenario] of Object.entries(scenarios)) {
  for (const [name, method] of Object.entries(methods)) {
    // The rows with a high spurious rate take many tests each.
    if (name.includes('passes') && (scenario.spurious ?? scenario.outage)) continue;
    const each = await score(method, scenario, Number(values.trials));
    scores.set(`${fleet}: ${name}`, each);
    const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
    const counts = [each.deadMissed, each.healthyFailed, each.healthyNotPassed].map((count) =>
      count.toFixed(4),
    );
    const cells = [
      fleet,
      name,
      each.tests.toFixed(1),
      ...counts,
      percent(each.flakyFound),
      percent(each.flakyFailed),
      scenario.badUplink ? percent(each.uplinkNamed) : '',
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
}

console.log('\n| Nodes, in racks of 16 | Bad | Tests | Planning time |\n|---|---|---|---|');
for (const [bad, dead, flaky] of [
  ['4%', 0.02, 0.02],
  ['30%', 0.15, 0.15],
  ['all', 1, 0],
] as const) {
  for (const nodes of [10_000, 100_000]) {
    const world = createWorld(
      { nodes, dead: nodes * dead, flaky: nodes * flaky, rackSize: 16 },
      seededRandom(1),
    );
    const start = performance.now();
    await ours(1)(world, 1);
    console.log(`| ${nodes} | ${bad} | ${world.tests} | ${(performance.now() - start).toFixed(0)} ms |`);
  }
}

const [baseline, once, thrice] = [...scores.values()] as [Score, Score, Score];
const blamesFew = (row: RegExp): boolean =>
  [...scores].every(([name, { healthyFailed }]) => !row.test(name) || healthyFailed <= 0.05);
const targets = {
  'every dead node fails': once.deadMissed === 0,
  'at most 0.015 healthy nodes fail': once.healthyFailed <= 0.015,
  'at most 0.5 healthy nodes do not pass': once.healthyNotPassed <= 0.5,
  'at least 45% of flaky nodes are found': once.flakyFound >= 0.45,
  'at most 1.3 times the tests': once.tests <= 1.3 * baseline.tests,
  'at least 80% are found with three passes': thrice.flakyFound >= 0.8,
  'at most 0.05 healthy nodes fail in an outage': blamesFew(/outage.*clustervet/),
  'at most 0.05 healthy nodes fail at 30% spurious failures': blamesFew(/30% spurious.*clustervet/),
};
console.log();
for (const [target, met] of Object.entries(targets)) console.log(`${met ? 'Met' : 'MISSED'}: ${target}`);
if (Object.values(targets).includes(false)) process.exitCode = 1;
