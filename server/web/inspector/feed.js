// The events that pass a filter, newest first. The server does the filtering, and wherever events are
// missing between two rows, a gap says so.
import { read } from "./api.js";
import { count } from "./format.js";

const PAGE_SIZE = 100;
/** One call looks through only so many events, and a rare one can lie many pages back. */
const MOST_PAGES_AT_ONCE = 20;
/** Past this many new rows, the feed begins again at the newest. The others are then among the older. */
const MOST_NEW_ROWS = 400;

/** @typedef {WorldEvent | string} Row Text is a gap or a rewind. */

/**
 * @param {string} missed
 * @returns {Row[]}
 */
const gapOf = (missed) =>
  missed === "0"
    ? []
    : [`Gap: about here, up to ${count(missed)} events came faster than the server keeps them.`];

/** @param {WorldEvent} event */
const rowOf = (event) =>
  event.type === "EVENT_TYPE_REWOUND"
    ? `The world was rewound to tick ${count(event.tick)}. What came after that tick's frame is void in the rows below.`
    : event;

export class Feed {
  /** @type {Row[]} */
  rows = [];
  /** @type {Row[]} Those that are newer, and wait until the reader lets the rows move. */
  waiting = [];
  /** Empty if there are no older rows. */
  olderToken = "";
  #newRows = 0;
  /** @type {{ cursor: string } | { after_sequence: string } | undefined} */
  #start;
  #filter;

  /** @param {object} filter With the world. */
  constructor(filter) {
    this.#filter = filter;
  }

  /** Whether more are new than `waiting` holds. */
  get isOverrun() {
    return this.#newRows > MOST_NEW_ROWS;
  }

  /**
   * @param {() => boolean} isHeld
   * @param {AbortSignal} signal
   */
  async refresh(isHeld, signal) {
    if (this.#start) await this.#readNewer(signal);
    if (!this.#start || (this.isOverrun && !isHeld()))
      await this.#begin(() => Boolean(this.#start) && isHeld(), signal);
    if (!isHeld() && !this.isOverrun) this.rows.unshift(...this.waiting.splice(0));
  }

  async readOlder() {
    const token = this.olderToken;
    const older = await this.#readPages(token);
    if (token !== this.olderToken) return;
    this.rows.push(...older.rows);
    this.olderToken = older.token;
  }

  /**
   * @param {() => boolean} isHeld
   * @param {AbortSignal} signal
   */
  async #begin(isHeld, signal) {
    const { rows, token, sequence } = await this.#readPages("", signal);
    if (isHeld()) return;
    Object.assign(this, { rows, waiting: [], olderToken: token });
    this.#newRows = 0;
    this.#start = { after_sequence: sequence };
  }

  /**
   * @param {string} token
   * @param {AbortSignal} [signal]
   */
  async #readPages(token, signal) {
    /** @type {Row[]} */
    const rows = [];
    let sequence = "";
    for (let pages = 0; pages < MOST_PAGES_AT_ONCE && rows.length < PAGE_SIZE; pages++) {
      const page = await read(
        "ListEvents",
        { ...this.#filter, page_size: PAGE_SIZE, page_token: token },
        signal,
      );
      sequence ||= page.header.sequence;
      token = page.next_page_token;
      rows.push(...page.events.map(rowOf), ...gapOf(page.missed_events));
      if (page.older_events_gone) rows.push("Gap: the server no longer keeps what came before.");
      if (!token) break;
    }
    return { rows, token, sequence };
  }

  /** @param {AbortSignal} signal */
  async #readNewer(signal) {
    const request = { ...this.#filter, ...this.#start, allow_gaps: true };
    const message = await read("Watch", request, signal);
    this.#start = { cursor: message.cursor };
    /** @type {Row[]} */
    const rows = [...message.events.map(rowOf).reverse(), ...gapOf(message.missed_events)];
    this.#newRows += rows.length;
    if (!this.isOverrun) this.waiting.unshift(...rows);
  }
}
