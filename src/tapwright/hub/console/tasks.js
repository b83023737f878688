// Tasks, newest first.

import {get, path, poll} from "./api.js";
import {badge, button, empty, fill, h, heading, keyed, notice, options, prose, redraw} from "./dom.js";
import {kindOf, paramsOf, phoneOf, titleOf, took, when} from "./words.js";

const PAGE = 50;
const STATUSES = ["running", "queued", "completed", "failed", "interrupted", "expired", "cancelled"];

export const orderLine = order =>
  h("p.clipped", h("b", {dir: "auto"}, titleOf(order)), " ", h("span.soft", paramsOf(order) || kindOf(order)));

export function taskRow(task) {
  const result = task.error ?? task.result?.answer;
  return h(
    "li",
    h(
      "a.task",
      {href: path`#/tasks/${task.task_id}`},
      h("span", badge(task.status)),
      h(
        "div.what",
        orderLine(task.request),
        result && h(`p.clipped.ending.${task.status === "failed" ? "bad" : "soft"}`, prose(result)),
      ),
      h("span.clipped", phoneOf(task.device_id)),
      h("span.soft", when(task.created)),
      h("span.soft.took", took(task)),
    ),
  );
}

export function tasksView({query, remember, signal}) {
  let page = Math.max(0, parseInt(query.get("page")) || 0);
  const trouble = notice(),
    rows = h("ul.rows"),
    below = h("div"),
    known = h("datalist", {id: "phones"});
  const phone = h("input", {
    type: "search",
    list: "phones",
    placeholder: "Any phone",
    "aria-label": "Phone",
    value: query.get("phone"),
  });
  const status = h("select", {"aria-label": "Status"}, options([["", "Any status"], ...STATUSES.map(name => [name])]));
  status.value = query.get("status") ?? "";
  get("/devices").then(
    ({devices}) => fill(known, options(devices.map(one => [one.device_id]))),
    () => {},
  );

  function turn(to) {
    remember("page", (page = to));
    remember("phone", phone.value.trim());
    remember("status", status.value);
    refresh();
  }

  const refresh = poll(
    signal,
    2000,
    async () => {
      const filters = Object.entries({device_id: phone.value.trim(), status: status.value}).filter(
        ([, value]) => value,
      );
      const {tasks} = await get(
        `/tasks?${new URLSearchParams([...filters, ["limit", PAGE + 1], ["offset", page * PAGE]])}`,
      );
      keyed(rows, tasks.slice(0, PAGE), task => task.task_id + task.status, taskRow);
      redraw(below, [page, tasks.length, filters], () => {
        if (tasks.length || page)
          return h(
            "div.row.more",
            page > 0 && button("Newer", () => turn(page - 1)),
            tasks.length > PAGE && button("Older", () => turn(page + 1)),
          );
        if (filters.length) return empty("No task matches", "A phone's name must be given in full.");
        return empty(
          "No tasks yet",
          h("a", {href: "#/start"}, "Start a recipe, a goal or a crawl"),
          ", and it will be listed here.",
        );
      });
    },
    message => fill(trouble, prose(message)),
  );

  return [heading("Tasks"), h("div.row.filters", {oninput: () => turn(0)}, phone, known, status), trouble, rows, below];
}
