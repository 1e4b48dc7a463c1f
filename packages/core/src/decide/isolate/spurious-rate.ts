import { groupBy } from '../../base/group-by.ts';

/** However seldom tests fail at random, a node is condemned on no fewer failures than this. */
const LEAST_FAILURES = 4;
/** The accepted number of healthy nodes that are condemned by bad luck, for each dead one. */
const RISK = 2e-3;
/** Bounds on the share of dead nodes that the risk is based on. */
const [FEW_DEAD, MANY_DEAD] = [0.02, 0.2];
/** Added to the nodes that were tested, so that one dead node in a small fleet is no trend. */
const ASSUMED_NODES = 32;
/** Above this rate no affordable number of tests would do, and the evidence needed stops growing. */
const MAX_RATE = 0.75;
/** Added to the passes that were seen, so that one failure in a small fleet is no trend. */
const ASSUMED_PASSES = 8;
/** The shares of nodes that may be flaky or dead without raising the estimate. A flaky node fails half of its tests. */
const [FLAKY, DEAD] = [0.15, 0.05];
const ITERATIONS = 8;

/** Counts of tests. */
export interface Tally {
  failed: number;
  passed: number;
}

export const rateOf = ({ failed, passed }: Tally): number => failed / (failed + passed + ASSUMED_PASSES);

/**
 * Adds up the tests of the healthy nodes. Which nodes those are depends on how often a healthy node fails, so each node
 * counts by the chance that it is healthy, and the two estimates refine each other (expectation-maximisation).
 */
export function tallyOfHealthy(nodes: readonly Tally[]): Tally {
  const alike = [...groupBy(nodes, ({ failed, passed }) => failed * 1e6 + passed).values()];
  let sum = { failed: 0, passed: 0 };
  for (let step = 0; step < ITERATIONS; step += 1) {
    const rate = rateOf(sum);
    sum = { failed: 0, passed: 0 };
    for (const { 0: { failed, passed } = sum, length } of alike) {
      // How much likelier these results are for a flaky or a dead node than for a healthy one.
      const flaky = FLAKY * ((1 + rate) / 2 / rate) ** failed * 0.5 ** passed;
      const dead = passed === 0 ? DEAD / rate ** failed : 0;
      const weight = step === 0 ? length : length / (1 + (flaky + dead) / (1 - FLAKY - DEAD));
      sum.failed += weight * failed;
      sum.passed += weight * passed;
    }
  }
  return sum;
}

/** The share of the nodes that look dead so far. */
export const deadShareOf = (nodes: readonly Tally[]): number =>
  nodes.filter(({ failed, passed }) => passed === 0 && failed >= 2).length / (nodes.length + ASSUMED_NODES);

/**
 * The failures that condemn a node which also has `passes`, at this rate of spurious failures. The rarer dead nodes
 * are, the likelier it is that a run of failures is a healthy node's bad luck.
 */
export function failuresNeeded(rate: number, passes = 0, deadShare = 0): number {
  const risk = RISK * Math.min(Math.max(deadShare, FEW_DEAD), MANY_DEAD);
  // Many dead nodes come with flaky ones, whose partners' failures raise the estimate. Otherwise it falls short above a
  // tenth, since unlucky healthy nodes then look flaky. Both margins are from the benchmark.
  const likely = Math.min(rate < deadShare ? 0.8 * rate : rate + 0.7 * Math.max(0, rate - 0.1), MAX_RATE);
  let [failures, chance] = [0, 1];
  while (failures < LEAST_FAILURES || chance > risk) {
    failures += 1;
    // The chance of this many failures, in any order among the passes.
    chance *= (likely * (failures + passes)) / failures;
  }
  return failures;
}
