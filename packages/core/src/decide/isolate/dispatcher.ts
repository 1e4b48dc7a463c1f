import { Queue } from '../../base/queue.ts';
import { failuresNeeded } from './spurious-rate.ts';
import type { Member, Purpose, GroupTest, TestOutcome } from './group-test.ts';
import type { TestHistory } from './test-history.ts';
import type { TestRequest } from './partners.ts';
import type { Recall, Seat } from './recall.ts';

/** Yields the tests that it needs next, and is given each when it has ended, or nothing if it could not be run. */
export type Steps<T = void> = Generator<readonly TestRequest[], T, readonly (GroupTest | undefined)[]>;

/** Tests a group. It must not reject. */
export type RunTest = (nodes: readonly string[], purpose: Purpose, seat?: Seat) => Promise<TestOutcome>;

interface Pending {
  readonly request: TestRequest;
  readonly settle: (test: GroupTest | undefined) => void;
}

/** After this many requests in a row found no nodes, the rest can wait for what has started. */
const ENOUGH_MISSES = 64;

/**
 * Starts each requested test as soon as its nodes are free, and never gives one node to two. A failure is handed back
 * only when a later test has passed, so an outage sets off no retests. Where no such test is under way, it runs a control.
 */
export class Dispatcher {
  readonly #history: TestHistory;
  readonly #partners: Recall;
  readonly #run: RunTest;
  readonly #stopped: () => boolean;
  readonly #pending = new Queue<Pending>();
  /** Failures that wait for a later pass, each with the function that hands it back. */
  readonly #held = new Map<GroupTest, Pending['settle']>();
  readonly #onControl: Pending['settle'];
  /** How many tests have been started, and the last of them to have ended. Retests overtake queued screenings. */
  readonly #lanes = { screening: { started: 0, ended: 0 }, retest: { started: 0, ended: 0 } };
  #controlsRunning = 0;
  /** The test that began last is still running, and will most likely fail. */
  #expectsFailure = false;
  #retestsLeft: number;
  #running = 0;
  #done: { resolve(): void; reject(error: unknown): void } | undefined;

  constructor(
    history: TestHistory,
    partners: Recall,
    options: { run: RunTest; maxRetests: number; stopped: () => boolean; onControl: Pending['settle'] },
  ) {
    this.#history = history;
    this.#partners = partners;
    this.#run = options.run;
    this.#onControl = options.onControl;
    this.#stopped = options.stopped;
    this.#retestsLeft = options.maxRetests;
  }

  start(steps: Steps<unknown>): void {
    this.#advance(steps, []);
  }

  /** Resolves when all steps have ended. */
  finished(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#done = { resolve, reject };
      this.#serve(0);
    });
  }

  #advance(steps: Steps<unknown>, given: readonly (GroupTest | undefined)[]): void {
    const { value: requests, done } = steps.next(given);
    if (done) return;
    const tests: (GroupTest | undefined)[] = requests.map(() => undefined);
    let open = requests.length;
    if (open === 0) return this.#advance(steps, tests);
    requests.forEach((request, index) => {
      const settle = (test: GroupTest | undefined): void => {
        tests[index] = test;
        if (--open === 0) this.#advance(steps, tests);
      };
      if (!this.#place({ request, settle }, false)) this.#pending.push({ request, settle });
    });
  }

  #mayStart(purpose: Purpose): boolean {
    if (this.#stopped()) return false;
    return purpose === 'screening' || (this.#retestsLeft > 0 && !this.#history.streaks.open.isOutage);
  }

  /** True if the test has started. */
  #place({ request, settle }: Pending, stalled: boolean): boolean {
    const partners = this.#mayStart(request.purpose) && this.#partners.choose(request, stalled);
    if (!Array.isArray(partners)) return false;
    this.#launch(request.members.concat(partners), request.purpose, settle, this.#partners.seatOf(request));
    return true;
  }

  #launch(members: readonly Member[], purpose: Purpose, settle: Pending['settle'], seat?: Seat): void {
    const history = this.#history;
    const { screening, retest } = this.#lanes;
    const lane = purpose === 'screening' ? screening : retest;
    const place = ++lane.started;
    const order = screening.started + retest.started;
    const [subject] = members;
    this.#expectsFailure = purpose === 'retest' && subject?.passes === 0 && subject.tests.length > 1;
    for (const member of members) member.busy = true;
    if (purpose === 'screening') history.screeningsDue += 1;
    else this.#retestsLeft -= 1;
    if (purpose === 'control') this.#controlsRunning += 1;
    this.#running += 1;
    this.#run(
      members.map(({ name }) => name),
      purpose,
      seat,
    )
      .then((outcome) => {
        for (const member of members) member.busy = false;
        this.#running -= 1;
        lane.ended = Math.max(lane.ended, place);
        if (purpose === 'screening') history.screeningsDue -= 1;
        if (purpose === 'control') this.#controlsRunning -= 1;
        if (order === screening.started + retest.started) this.#expectsFailure = false;
        const { test, ended } = history.record(members, purpose, {
          ...outcome,
          order: outcome.order ?? order,
        });
        if (test.verdict === 'fail') this.#held.set(test, settle);
        else settle(test);
        this.#handBack(ended);
        this.#serve(2 * members.length + 4);
      })
      .catch((error: unknown) => this.#done?.reject(error));
  }

  #handBack(failures: readonly GroupTest[]): void {
    for (const failure of failures) {
      const settle = this.#held.get(failure);
      this.#held.delete(failure);
      settle?.(failure);
    }
  }

  /**
   * Runs a control for the held failures, unless tests that are under way may serve as one. A retest that will most
   * likely fail gets its control at once, which saves a round.
   */
  #control(): void {
    const { streaks } = this.#history;
    const { screening, retest } = this.#lanes;
    // A test that a later one has overtaken may hang, and so may a single one.
    const underWay = screening.started - screening.ended + retest.started - retest.ended;
    if (!this.#expectsFailure && (this.#held.size === 0 || this.#controlsRunning > 0)) return;
    streaks.open.isOutage ||= streaks.failedControls.length > failuresNeeded(this.#history.spuriousRate);
    const members =
      underWay - this.#controlsRunning < 2 && this.#mayStart('control') && this.#partners.forControl();
    if (members) this.#launch(members, 'control', this.#onControl);
  }

  /** Gives the longest-waiting requests a try. When nothing runs, lesser partners will do, and failing that, none. */
  #serve(tries: number): void {
    for (const pending of this.#pending.take(tries)) {
      if (!this.#place(pending, false)) this.#pending.push(pending);
    }
    this.#control();
    while (this.#running === 0 && this.#pending.size + this.#held.size > 0) {
      // No control can be had, so these go on without one, and count against nobody until a test passes.
      this.#handBack([...this.#held.keys()]);
      let misses = 0;
      for (const pending of this.#pending.take()) {
        misses = this.#place(pending, true) ? 0 : misses + 1;
        if (misses > 0) this.#pending.push(pending);
        if (misses >= ENOUGH_MISSES && this.#running > 0) break;
      }
      if (this.#running > 0) return;
      for (const pending of this.#pending.take()) pending.settle(undefined);
    }
    if (this.#running === 0) this.#done?.resolve();
  }
}
