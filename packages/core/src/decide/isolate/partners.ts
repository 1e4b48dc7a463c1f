import type { Random } from '../../base/random.ts';
import { haveMet, isTestable, isProven, type Member, type Purpose } from './group-test.ts';
import type { TestHistory } from './test-history.ts';
import { isFair, LEVELS, reaches, type Zone } from './zones.ts';

/** A test that an investigation asks for. */
export interface TestRequest {
  readonly purpose: Purpose;
  readonly members: readonly [Member, ...Member[]];
  /** How many partners to add. */
  readonly partners?: number;
  /** Where they should stand, seen from the first member. Defaults to anywhere. */
  readonly where?: 'same-rack' | 'other-rack' | 'other-block';
}

/** The partners, or `busy` when some would do and are in use. */
type Drawn = Member[] | 'busy' | undefined;

interface Tier {
  readonly pool: readonly Member[];
  accepts(partner: Member): boolean;
}

/** While other tests are running a better chance will come soon, so a look at this many nodes is enough. */
const QUICK_LOOK = 64;
/** Bounds the look when nothing else can run, which would be quadratic in a fleet that has no fitting partner. */
const LONG_LOOK = 256;
/** Where a retest also screens the partner, it takes the least tested of this many. */
const CANDIDATES = 4;
/** How many failures a node may have with partners behind an uplink that is in doubt, before it gets no more such. */
const UNFAIR_TRIES = 2;
/** Tests between unproven nodes, for when no good partner exists. They are limited, since all may fail. */
const SEARCHES_PER_RACK = 12;
const SEARCHES_WITH_NO_PASS = 32;

/** These tests are of no use with a lesser partner. */
const needsGood = (purpose: Purpose): boolean => purpose === 'follow-up' || purpose === 'control';

/** Chooses partners: new, known-good and free if there are such, and else the best that is left. */
export class Partners {
  readonly #history: TestHistory;
  readonly #random: Random;
  readonly #searches = new Map<Zone<Member>, number>();
  #allSearches = 0;

  constructor(history: TestHistory, random: Random) {
    this.#history = history;
    this.#random = random;
  }

  /** `stalled` says that nothing is running, so waiting would bring no better partner. */
  choose(request: TestRequest, stalled: boolean): Drawn {
    if (request.members.some(({ busy }) => busy)) return 'busy';
    if (!request.partners) return [];
    for (const tier of this.#tiers(request)) {
      const drawn = this.#draw(tier, request, stalled);
      if (drawn || !stalled) return drawn;
    }
    return needsGood(request.purpose) ? undefined : this.#search(request);
  }

  /** Two nodes that have passed together, so that their link works too. At best, neither has failed since. */
  forControl(): Member[] | undefined {
    const { passes } = this.#history.streaks;
    const start = Math.floor(this.#random() * passes.length);
    const isFree = (each: Member): boolean => !each.busy && isTestable(each);
    const isBest = (each: Member): boolean =>
      isFree(each) && !each.suspicion && each.tests.at(-1)?.verdict === 'pass';
    for (const accepts of [isBest, isFree]) {
      for (let step = 0; step < Math.min(passes.length, LONG_LOOK); step += 1) {
        const pair = passes[(start + step) % passes.length]?.members.filter(accepts).slice(0, 2);
        if (pair?.length === 2) return pair;
      }
    }
    return undefined;
  }

  /** The best first. */
  *#tiers({ members: [subject], partners, where, purpose }: TestRequest): Generator<Tier> {
    const history = this.#history;
    const { passed } = history;
    const pool = where === 'same-rack' ? subject.rack.members : passed;
    const placed = ({ rack, block }: Member): boolean =>
      where === 'other-block' ? block !== subject.block : where !== 'other-rack' || rack !== subject.rack;
    const fresh = (each: Member): boolean => !haveMet(subject, each, partners === 1 ? 2 : undefined);
    yield {
      pool,
      accepts: (each) => placed(each) && reaches(subject, each) && history.isGood(each) && fresh(each),
    };

    const pairs = subject.tests.filter(({ members }) => members.length === 2);
    const usable = (each: Member): boolean =>
      needsGood(purpose)
        ? history.isGood(each)
        : isProven(each) && isTestable(each) && !history.isImplicated(each);
    const newRack = ({ rack }: Member): boolean =>
      !pairs.some(({ members }) => members.some((each) => each.rack === rack));
    yield {
      pool,
      accepts: (each) =>
        placed(each) && usable(each) && fresh(each) && (reaches(subject, each) || newRack(each)),
    };

    const doubted = LEVELS.findLast((level) => !subject[level].isReachable);
    const near = doubted ? subject[doubted].members : passed;
    yield { pool: near, accepts: (each) => isFair([subject, each]) && usable(each) && fresh(each) };
    yield { pool: near, accepts: (each) => isFair([subject, each]) && usable(each) };

    const unfair = pairs.filter(
      ({ verdict, members }) =>
        verdict === 'fail' && members.some((each) => isProven(each) && !isFair([subject, each])),
    );
    // A failure with one of these proves nothing, but a pass proves the node and both uplinks.
    if (unfair.length < UNFAIR_TRIES) yield { pool: passed, accepts: (each) => usable(each) && fresh(each) };
  }

  /** Unproven partners, in the hope of a first pass. */
  #search(request: TestRequest): Drawn {
    const { members: everyone, passed } = this.#history;
    const [subject] = request.members;
    const searches = this.#searches.get(subject.rack) ?? 0;
    const limit = subject.rack.name === undefined ? SEARCHES_WITH_NO_PASS : SEARCHES_PER_RACK;
    if (searches >= limit || (passed.length === 0 && this.#allSearches >= SEARCHES_WITH_NO_PASS))
      return undefined;

    const accepts = (each: Member): boolean =>
      isTestable(each) && (request.partners !== 1 || !haveMet(subject, each, 2));
    const drawn =
      this.#draw({ pool: subject.rack.members, accepts }, request, true) ??
      this.#draw({ pool: everyone, accepts: (each) => accepts(each) && !isProven(each) }, request, true) ??
      (request.purpose === 'screening' ? this.#draw({ pool: everyone, accepts }, request, true) : undefined);
    if (Array.isArray(drawn)) {
      this.#searches.set(subject.rack, searches + 1);
      this.#allSearches += 1;
    }
    return drawn;
  }

  /** Walks the pool from a random place. Only a stalled request needs to know whether a busy node would do. */
  #draw(tier: Tier, request: TestRequest, stalled: boolean): Drawn {
    const { members, partners: count = 0 } = request;
    const { pool } = tier;
    const wanted = this.#screensPartner(request) ? CANDIDATES : count;
    const taken = new Set(members);
    const drawn: Member[] = [];
    let fitting = 0;
    const start = Math.floor(this.#random() * pool.length);
    const steps = Math.min(pool.length, (stalled ? LONG_LOOK : QUICK_LOOK) + 4 * (count + members.length));
    for (let step = 0; step < steps; step += 1) {
      const partner = pool[(start + step) % pool.length];
      if (
        !partner ||
        (partner.busy && (!stalled || fitting >= count)) ||
        taken.has(partner) ||
        !tier.accepts(partner)
      )
        continue;
      fitting += 1;
      if (!partner.busy && drawn.push(partner) === wanted) break;
    }
    if (drawn.length > count) return drawn.sort((a, b) => a.passes - b.passes).slice(0, count);
    return drawn.length === count ? drawn : fitting >= count ? 'busy' : undefined;
  }

  /**
   * The subject is most likely healthy, so a failure would show a flaky partner. A single pass leaves too few tests to
   * clear the subject of that failure.
   */
  #screensPartner({ purpose, members: [subject] }: TestRequest): boolean {
    const history = this.#history;
    const hasPassed = purpose === 'retest' && subject.tests.at(-1)?.verdict === 'pass';
    return history.passes > 1 && hasPassed && !history.isImplicated(subject);
  }
}
