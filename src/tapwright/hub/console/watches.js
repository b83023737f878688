// The list of watches, starting one, and the mark in the navigation.

import {call, get, path, poll} from "./api.js";
import {
  badge,
  button,
  empty,
  field,
  fill,
  formModal,
  h,
  heading,
  keyed,
  nameInput,
  notice,
  options,
  prose,
  redraw,
} from "./dom.js";
import {fileChoice} from "./order.js";
import {liveState} from "./state.js";
import {count} from "./words.js";

/** Every reading of the watches brings the mark up to date. */
export async function readWatches() {
  const answer = await get("/watches"),
    mark = document.getElementById("mark");
  const worst = ["offline", "degraded"].find(health => answer.watches.some(one => one.health === health));
  mark.hidden = !worst;
  mark.className = worst === "offline" ? "bad" : "warn";
  mark.ariaLabel = mark.title = worst ? `A watch is ${worst}` : "";
  return answer;
}

function card({watch_id: id}) {
  const head = h("div.row"),
    state = liveState(),
    foot = h("span.soft.grow"),
    href = path`#/watches/${id}`;
  const node = h("li.card.stack.watched", head, state, h("div.row.foot", h("a.action", {href}, "Open"), foot));
  node.update = watch => {
    redraw(head, [watch.watch, watch.device_id, watch.health], () => [
      h("h2", h("a", {href}, id)),
      h("span.soft.grow", `${watch.watch} on ${watch.device_id}`),
      badge(watch.health),
    ]);
    state.update(watch);
    fill(
      foot,
      count(watch.clients.length, "client"),
      watch.waiting > 0 && [" · ", h("span.warn", `${watch.waiting} to deliver`)],
    );
  };
  return node;
}

export function watchesView({signal}) {
  const trouble = notice(),
    cards = h("ul.cards"),
    below = h("div");
  poll(
    signal,
    1000,
    async () => {
      const {watches} = await readWatches();
      keyed(cards, watches, one => one.watch_id, card);
      redraw(
        below,
        watches.length,
        any => !any && empty("No watches yet", "A watch turns an app's notifications and screen into live state."),
      );
    },
    message => fill(trouble, prose(message)),
  );
  return [heading("Watches", h("span.grow"), button("Start a watch", start, ".primary")), trouble, cards, below];
}

function start() {
  const trouble = notice(),
    name = nameInput({placeholder: "gym"}),
    phone = h("select", {required: true});
  const file = fileChoice("watch", trouble, async () => {
    const [{available}, {devices}] = await Promise.all([readWatches(), get("/devices")]);
    const phones = devices.map(one => [one.device_id]);
    fill(phone, options(phones.length === 1 ? phones : [["", "Choose a phone"], ...phones]));
    return available;
  });
  const fields = [h("div.pair", field("Name", name), field("Phone", phone)), file.nodes];
  formModal("Start a watch", "Start", trouble, fields, async () => {
    // The hub would write over it.
    if ((await readWatches()).watches.some(one => one.watch_id === name.value))
      throw new Error(`There is a watch \`${name.value}\`; choose another name.`);
    await call("PUT", path`/watches/${name.value}`, {...file.read(), device_id: phone.value});
    location.assign(path`#/watches/${name.value}`);
  });
}
