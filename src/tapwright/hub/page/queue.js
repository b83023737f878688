// A watch's events on this device, and the hub's record of the open activity. All tabs share them.

import {newId} from "./api.js";
import {transact} from "./store.js";

export class Queue extends EventTarget {
  /** Oldest first. A row is `waiting`, `rejected`, or `sent` but perhaps not yet in `record`. */
  rows = [];
  record = null;
  #watch;
  #tabs;

  constructor(watch) {
    super();
    this.#watch = watch;
    this.#tabs = new BroadcastChannel(`queue ${watch}`);
    this.#tabs.onmessage = () => this.load();
  }

  having(status) {
    return this.rows.filter(row => row.status === status);
  }

  async load() {
    const [rows, record] = await transact("readonly", (events, notes) => [
      events.index("watch").getAll(this.#watch),
      notes.get(["record", this.#watch]),
    ]);
    this.rows = rows.result;
    this.record = record.result ?? null;
    this.dispatchEvent(new Event("change"));
  }

  async #change(work) {
    await transact("readwrite", work);
    this.#tabs.postMessage("changed");
    await this.load();
  }

  add(type, values) {
    const event = {id: newId(), type, time_ms: Date.now(), values};
    return this.#change(events => events.add({watch: this.#watch, status: "waiting", event}));
  }

  /** Each verdict is a row's `number`, with its new `status` and `error`. */
  mark(verdicts) {
    return this.#change(events => {
      for (const verdict of verdicts) {
        // Another tab may have sent and removed it meanwhile.
        events.get(verdict.number).onsuccess = ({target: {result: row}}) => row && events.put({...row, ...verdict});
      }
    });
  }

  dismiss(row) {
    return this.#change(events => events.delete(row.number));
  }

  /** `record` was read after the rows `sent` were accepted, so it takes their place. */
  settle(sent, record) {
    return this.#change((events, notes) => {
      for (const row of sent) events.delete(row.number);
      notes.put(record, ["record", this.#watch]);
    });
  }
}
