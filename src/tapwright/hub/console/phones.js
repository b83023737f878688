// The list of phones, and pairing.

import {call, get, isLoopback, path, poll} from "./api.js";
import {
  badge,
  button,
  confirmFirst,
  copyable,
  empty,
  field,
  fill,
  formModal,
  h,
  heading,
  keyed,
  notice,
  options,
  prose,
  redraw,
} from "./dom.js";
import {installer, KINDS, readVitals} from "./health.js";
import {count} from "./words.js";

const PAGE = 48,
  VITALS_LAST = 30_000,
  VITALS_AT_ONCE = 2;

export function phonesView({query, remember, signal}) {
  let phones = null,
    most = PAGE,
    reading = 0;
  const trouble = notice(),
    adb = h("p.notice.warn"),
    cards = h("ul.cards"),
    below = h("div"),
    tally = h("span.soft.grow");
  const search = h("input", {
    type: "search",
    placeholder: "Filter by name or kind",
    "aria-label": "Filter phones",
    value: query.get("q"),
  });
  const state = h("select", {"aria-label": "State"}, options([["", "Any state"], ["free"], ["busy"], ["offline"]]));
  state.value = query.get("state") ?? "";

  const watcher = new IntersectionObserver(changes => {
    for (const {target, isIntersecting} of changes) target.inView = isIntersecting;
    readNext();
  });
  signal.addEventListener("abort", () => watcher.disconnect());

  // A browser has six connections to a host, and a slow phone holds one.
  async function readNext() {
    const due = [...cards.children].find(card => card.inView && card.online && card.due <= Date.now());
    if (!due || reading >= VITALS_AT_ONCE || signal.aborted || document.hidden) return;
    due.due = Infinity;
    reading++;
    readNext();
    fill(due.querySelector(".vitals"), await readVitals(due.key));
    due.due = Date.now() + VITALS_LAST;
    reading--;
    readNext();
  }

  function draw() {
    if (!phones) return;
    const words = search.value.trim().toLowerCase();
    const found = phones.filter(
      one =>
        (!state.value || one.state === state.value) &&
        `${one.device_id} ${one.kind} ${KINDS[one.kind] ?? ""}`.toLowerCase().includes(words),
    );
    keyed(
      cards,
      found.slice(0, most),
      one => one.device_id,
      one => card(one, () => refresh()),
    );
    watcher.disconnect();
    for (const node of cards.children) watcher.observe(node);
    const states = ["free", "busy", "offline"].map(name => [phones.filter(one => one.state === name).length, name]);
    fill(
      tally,
      states
        .filter(([number]) => number)
        .map(pair => pair.join(" "))
        .join(" · "),
    );
    redraw(below, [phones.length, found.length, most], () => {
      if (!phones.length)
        return empty(
          "No phones yet",
          prose("Plug one in with USB debugging on, pair one that dials in, or try `tapwright serve -d demo`."),
        );
      if (!found.length) return empty("No phone matches", "Change the filter to see the others.");
      return (
        found.length > most &&
        h(
          "div.row.more",
          h("span.soft", `${most} of ${count(found.length, "phone")}`),
          button("Show more", () => {
            most += PAGE;
            draw();
          }),
        )
      );
    });
  }

  const refresh = poll(
    signal,
    2500,
    async () => {
      const answer = await get("/devices");
      phones = answer.devices;
      redraw(adb, answer.adb, why => why && ["Attached phones cannot be listed: ", prose(why)]);
      draw();
    },
    message => fill(trouble, prose(message)),
  );

  function filter() {
    remember("q", search.value);
    remember("state", state.value);
    most = PAGE;
    draw();
  }
  return [
    heading(
      "Phones",
      tally,
      button("Pair a phone", () => pair(refresh), ".primary"),
    ),
    h("div.row.filters", {oninput: filter}, search, state),
    trouble,
    adb,
    cards,
    below,
  ];
}

function card({device_id: id, kind}, changed) {
  const status = h("span"),
    why = h("p"),
    vitals = h("div.vitals");
  const [install, findings] = installer(id, () => {
    node.due = 0;
    changed();
  });
  const revoke = button(
    "Revoke",
    () =>
      confirmFirst(
        `Revoke ${id}?`,
        "Its token stops working at once. To use the phone again, pair it again.",
        "Revoke",
        () => call("DELETE", path`/devices/${id}`).then(changed),
      ),
    ".danger",
  );
  const node = h(
    "li.card.stack",
    h("div.row", h("h2", h("a", {href: path`#/phones/${id}`}, id)), h("span.soft.grow", KINDS[kind] ?? kind), status),
    why,
    vitals,
    findings,
    h("div.row.foot", h("a.action", {href: path`#/phones/${id}`}, "Open"), kind === "dial-in" ? revoke : install),
  );
  node.due = 0;
  node.update = ({state, problem, task_id: task}) => {
    node.online = !problem;
    vitals.hidden = !node.online;
    install.disabled = state !== "free";
    redraw(status, state, badge);
    redraw(why, [problem, task], () =>
      problem ? h("span.warn", prose(problem)) : task && h("a", {href: path`#/tasks/${task}`}, "Follow its task"),
    );
  };
  return node;
}

function pair(changed) {
  const name = h("input", {placeholder: "kitchen", autocapitalize: "off"});
  const fields = [
    h("p", "A paired phone dials in to the hub, so it needs no cable and no adb."),
    field("Name", name, "Optional. Tasks ask for the phone by this name."),
  ];
  formModal("Pair a phone", "Get a code", notice(), fields, async ({show}) => {
    const {
      device_id: id,
      code,
      expires_in: seconds,
    } = await call("POST", "/devices", {device_id: name.value.trim() || undefined});
    const local = isLoopback();
    show(
      h("p", "Open Tapwright's companion app on the phone, and give it these two."),
      h("div.entry", h("span", "The hub's address"), copyable(location.origin)),
      local &&
        h(
          "p.notice.warn",
          prose(
            "A phone cannot reach this address. Start the hub with `--host`, and give the phone this computer's address on its network.",
          ),
        ),
      !local &&
        location.protocol === "http:" &&
        h("p.soft", "This address is not encrypted, so the app must be told to allow that."),
      h(
        "div.entry.code",
        h("span", `The code for ${id}`),
        copyable(code),
        h("small", `It works once, within ${count(Math.round(seconds / 60), "minute")}.`),
      ),
    );
    changed();
  });
}
