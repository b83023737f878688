// One task: its events as they come, its result and its trace.

import {address, call, get, path, poll} from "./api.js";
import {attempt, badge, button, facts, fill, h, keyed, notice, prose, redraw} from "./dom.js";
import {starter} from "./order.js";
import {taskRow} from "./tasks.js";
import {count, duration, isOpen, kindOf, paramsOf, phoneOf, titleOf, took, when} from "./words.js";

const MOST_STEPS = 300,
  MOST_PARTS = 200;

function timeline() {
  const list = h("ol.timeline", {"aria-label": "Steps"}),
    progress = h("p.soft"),
    steps = new Map();

  function step(number, text, depth = 0) {
    const node = h("li", h("b.sign", {"aria-busy": "true"}), h("code", text), h("small"));
    node.style.paddingLeft = `${Math.min(depth, 4)}em`;
    steps.set(number, list.appendChild(node));
    if (steps.size > MOST_STEPS) {
      const [[oldest, gone]] = steps;
      steps.delete(oldest);
      gone.remove();
    }
    return node;
  }

  // A model's thought comes before the step that it leads to.
  const remark = (number, tone, text) =>
    (steps.get(number) ?? list.lastChild ?? list.appendChild(h("li"))).append(h(`p.${tone}`, text));
  const handlers = {
    step_started: event => step(event.step, event.text, event.depth),
    step_finished({step: number, text, ok, error, duration_ms: ms}) {
      const [sign, code, time] = (steps.get(number) ?? step(number, text)).children;
      sign.replaceWith(ok ? h("b.sign.good", "✓") : h("b.sign.bad", "✗"));
      fill(code, text);
      fill(time, duration(ms));
      if (error) remark(number, "bad", prose(error));
    },
    thought: event => remark(event.step, "thought", event.text),
    noted: event => remark(event.step, event.degraded ? "warn" : "soft", event.message),
    recovery: event =>
      remark(event.step, "warn", `Recovery ${event.attempt} of ${event.maximum} ${event.phase}: ${event.reason}`),
    progress: event =>
      fill(
        progress,
        [
          count(event.steps, "step"),
          count(event.screens, "screen"),
          count(event.findings, "finding"),
          `${event.left} left to try`,
        ].join(" · "),
      ),
  };

  function hear(event) {
    const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
    handlers[event.type]?.(event);
    if (atEnd) list.scrollTop = list.scrollHeight;
  }

  function clear() {
    steps.clear();
    fill(list);
  }

  function replay(results) {
    clear();
    for (const {number, step: text, depth, ok, duration_ms, thoughts, notes, degraded, recoveries} of results.slice(
      -MOST_STEPS,
    )) {
      step(number, text, depth);
      handlers.step_finished({step: number, text, ok, duration_ms});
      for (const one of thoughts) handlers.thought({...one, step: number});
      for (const message of notes) handlers.noted({message, degraded, step: number});
      for (const one of recoveries) handlers.recovery({...one, step: number});
    }
  }
  return {nodes: [progress, list], hear, clear, replay};
}

function summary(task, whole) {
  const {result, request, device_id: phone} = task;
  return [
    whole
      ? facts([
          ["Kind", kindOf(request)],
          ["Phone", phone && !task.tasks ? h("a", {href: path`#/phones/${phone}`}, phone) : phoneOf(phone)],
          ["Parameters", paramsOf(request)],
          ["Asked", when(task.created)],
          ["Took", !task.tasks && took(task)],
          ["Driver", result?.driver],
          ["Model", result?.model],
          ["Id", task.task_id],
        ])
      : paramsOf(request) && h("p.soft", paramsOf(request)),
    task.status === "queued" &&
      h("p.soft", `Waiting for a phone to be free. What has not started by ${when(task.expires)} expires.`),
    task.error && !task.tasks && h(task.status === "cancelled" ? "p.notice.warn" : "p.notice.bad", prose(task.error)),
    result &&
      facts([
        ["Answer", result.answer],
        [result.verified ? "Verified by" : "Only claimed, citing", result.evidence],
        ...Object.entries(result.outputs),
      ]),
  ];
}

/** With `close` it is a panel beside a phone's screen, and otherwise a whole page. */
export function follower(id, signal, {ended, close} = {}) {
  let events;
  const whole = !close,
    trouble = notice(),
    unread = notice(),
    steps = timeline(),
    start = starter();
  const head = h(whole ? "div.heading" : "div.row"),
    about = h("div.stack"),
    parts = h("ul.rows"),
    trace = h("div.stack");
  const cancel = button(
    "Cancel",
    attempt(trouble, async () => {
      await call("POST", path`/tasks/${id}/cancel`);
      fill(cancel, "Stopping…").disabled = true;
      refresh();
    }),
    ".danger",
  );
  const again = ({request}) =>
    button(
      "Run again",
      attempt(trouble, async () => location.assign(path`#/tasks/${(await start(request)).task_id}`)),
    );
  signal.addEventListener("abort", () => events?.close());

  function listen() {
    events = new EventSource(address(path`/tasks/${id}/events`));
    events.onopen = steps.clear; // each connection gets the events from the start
    events.onmessage = ({data}) => {
      const event = JSON.parse(data);
      steps.hear(event);
      if (event.type === "ended") events.close();
      if (["started", "ended"].includes(event.type)) refresh();
    };
  }

  function traceOf({request}) {
    const report = path`/tasks/${id}/report`,
      name = request.crawl ? "map" : "trace";
    if (!whole) return h("a", {href: path`#/tasks/${id}`}, `Open its ${name}`);
    return [
      h(
        "div.row",
        h("h2.grow", request.crawl ? "Map" : "Trace"),
        h("a", {href: report, target: "_blank", rel: "noopener"}, `Open the ${name} in a new tab`),
      ),
      h("iframe", {sandbox: "allow-scripts", src: report, title: `The task's ${name}`}),
    ];
  }

  const refresh = poll(
    signal,
    2000,
    async () => {
      const task = await get(path`/tasks/${id}`),
        open = isOpen(task);
      if (signal.aborted) return false;
      redraw(head, task.status, () => [
        h(whole ? "h1" : "h2", {dir: "auto"}, titleOf(task.request)),
        h("span.grow", badge(task.status)),
        open ? cancel : whole ? again(task) : button("Close", close, ".small"),
      ]);
      redraw(about, [task.status, task.device_id], () => summary(task, whole));
      if (task.tasks) {
        const troubled = task.tasks.toSorted((one, other) => Boolean(other.error) - Boolean(one.error));
        keyed(parts, troubled.slice(0, MOST_PARTS), part => part.task_id + part.status, taskRow);
        redraw(
          trace,
          task.tasks.length,
          all => all > MOST_PARTS && h("p.soft", `${MOST_PARTS} of ${count(all, "phone")}, failures first.`),
        );
      } else if (open && (!events || events.readyState === EventSource.CLOSED)) listen();
      if (open) return true;
      events?.close();
      if (task.result) {
        steps.replay(task.result.steps);
        fill(trace, traceOf(task));
      }
      ended?.();
      return false;
    },
    message => fill(unread, prose(message)),
  );

  const body = [about, steps.nodes];
  return [head, unread, trouble, whole ? h("div.card.stack.result", body) : body, parts, trace];
}

export const taskView = ({id, signal}) => h("div.stack.loose", follower(id, signal));
