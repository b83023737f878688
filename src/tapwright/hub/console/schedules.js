// Tasks that come round.

import {call, get, path, poll} from "./api.js";
import {
  button,
  confirmFirst,
  empty,
  field,
  fill,
  formModal,
  h,
  heading,
  keyed,
  nameInput,
  notice,
  prose,
  redraw,
} from "./dom.js";
import {orderFields} from "./order.js";
import {orderLine} from "./tasks.js";
import {phoneOf, when} from "./words.js";

export function schedulesView({signal}) {
  const trouble = notice(),
    rows = h("ul.rows"),
    below = h("div");

  const row = ({schedule_id: id, cron, timezone, task, next}) =>
    h(
      "li.schedule",
      h("div.what", h("h2", id), orderLine(task), h("small", `on ${phoneOf(task.device_id)}`)),
      h("div", h("p", h("code", cron), " ", h("span.soft", timezone)), h("small", `Next: ${when(next)}`)),
      button(
        "Delete",
        () =>
          confirmFirst(`Delete ${id}?`, "Its past tasks are kept.", "Delete", () =>
            call("DELETE", path`/schedules/${id}`).then(refresh),
          ),
        ".danger",
      ),
    );

  const refresh = poll(
    signal,
    10_000,
    async () => {
      const {schedules} = await get("/schedules");
      keyed(rows, schedules, JSON.stringify, row);
      redraw(
        below,
        schedules.length,
        any =>
          !any &&
          empty("No schedules yet", "A schedule starts a task at set times, such as a song at 7:30 on weekdays."),
      );
    },
    message => fill(trouble, prose(message)),
  );

  return [
    heading(
      "Schedules",
      h("span.grow"),
      button("Add a schedule", () => add(refresh), ".primary"),
    ),
    trouble,
    rows,
    below,
  ];
}

function add(added) {
  const trouble = notice(),
    order = orderFields(trouble);
  const name = nameInput({placeholder: "wake-up"});
  const cron = h("input", {required: true, placeholder: "30 7 * * mon-fri", autocapitalize: "off"});
  const zone = h("input", {required: true, value: Intl.DateTimeFormat().resolvedOptions().timeZone});
  const fields = [
    field("Name", name),
    h("div.pair", field("When", cron, "minute hour day month weekday"), field("Time zone", zone)),
    order.nodes,
  ];
  formModal("Add a schedule", "Add", trouble, fields, async ({close}) => {
    // The hub would write over it.
    if ((await get("/schedules")).schedules.some(one => one.schedule_id === name.value)) {
      throw new Error(`There is a schedule \`${name.value}\`; choose another name.`);
    }
    await call("PUT", path`/schedules/${name.value}`, {cron: cron.value, timezone: zone.value, task: order.read()});
    close();
    added();
  });
}
