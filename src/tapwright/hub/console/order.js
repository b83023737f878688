// The form for a recipe, a goal or a crawl, which is started now or put in a schedule.

import {call, get, newId, path} from "./api.js";
import {attempt, button, check, field, fill, h, heading, notice, options, prose} from "./dom.js";

const RISKS = {pay: "Pay", delete: "Delete", grant: "Grant access"};
const number = (value, more) => h("input", {type: "number", min: 1, value, ...more});
const given = input => (input.value ? Number(input.value) : undefined);

/** A choice among the files of a `kind` that `list` gives, with the chosen one's parameters. */
export function fileChoice(kind, trouble, list, only) {
  let files = [],
    inputs = [];
  const details = h("div.stack"),
    choice = h("select", {required: true, onchange: describe});

  function describe() {
    const {description, params = {}, secrets = []} = files.find(one => one.name === choice.value) ?? {};
    inputs = Object.entries(params)
      .filter(([name]) => !secrets.includes(name))
      .map(([name, value]) => [name, h("input", {value, required: value === null})]);
    fill(
      details,
      description && h("p.soft", prose(description)),
      inputs.map(([name, input]) => field(name, input)),
      secrets.map(name =>
        h(
          "p.soft",
          prose(`The secret \`${name}\` is read from \`TAPWRIGHT_SECRET_${name.toUpperCase()}\` where it runs.`),
        ),
      ),
    );
  }

  async function reload() {
    try {
      files = (await list()).filter(one => !only || one.name === only);
      fill(choice, !only && options([["", `Choose a ${kind}`]]), options(files.map(one => [one.name])));
      describe();
    } catch {
      fill(
        trouble,
        `The ${kind} files cannot be listed. `,
        button(
          "Try again",
          () => {
            fill(trouble);
            reload();
          },
          ".small",
        ),
      );
    }
  }
  reload();
  const read = () => ({
    [kind]: only ?? choice.value,
    params: Object.fromEntries(inputs.map(([name, input]) => [name, input.value])),
  });
  return {nodes: [!only && field(kind[0].toUpperCase() + kind.slice(1), choice), details], read, reload};
}

const recipePart = (trouble, only) =>
  fileChoice("recipe", trouble, async () => (await get("/recipes")).recipes, only);

function goalPart() {
  const goal = h("textarea", {rows: 3, required: true, placeholder: "Turn on the dark theme"});
  const steps = number(30, {max: 1000}),
    seconds = number(60);
  const allowed = Object.keys(RISKS).map(value => h("input", {type: "checkbox", value}));
  return {
    nodes: [
      field("Goal", goal, "A model works towards it, one step at a time."),
      h(
        "fieldset",
        h("legend", "It may also"),
        h(
          "div.row.wide",
          allowed.map(box => check(RISKS[box.value], box)),
        ),
      ),
      h("div.pair", field("Most steps", steps), field("Timeout (s)", seconds)),
    ],
    read: () => ({
      ai_prompt: goal.value,
      max_steps: given(steps),
      timeout_seconds: given(seconds),
      allow: allowed.filter(box => box.checked).map(box => box.value),
    }),
  };
}

function crawlPart() {
  const app = h("input", {required: true, placeholder: "com.example.app", autocapitalize: "off"});
  const steps = number(200),
    seconds = number(null, {placeholder: "none"});
  return {
    nodes: [
      field("Package", app, "The crawler maps the app's screens and looks for crashes."),
      h("div.pair", field("Most steps", steps), field("Timeout (s)", seconds)),
    ],
    read: () => ({crawl: {package: app.value.trim(), steps: given(steps)}, timeout_seconds: given(seconds)}),
  };
}

/** With `phone`, the choice is that one, any or all. With `recipe`, there is no choice of work. */
export function orderFields(trouble, {phone, recipe} = {}) {
  const parts = {Recipe: recipePart(trouble, recipe), Goal: goalPart(), Crawl: crawlPart()},
    body = h("div.stack");
  const kinds = h(
    "div.segments",
    Object.keys(parts).map(name => button(name, () => open(name))),
  );
  const target = h(
    "select",
    phone && options([[phone, "This phone"]]),
    options([
      ["any", "Any free phone"],
      ["all", "Every phone"],
    ]),
  );
  if (!phone)
    get("/devices").then(
      ({devices}) => target.append(...options(devices.map(one => [one.device_id]))),
      () => {},
    );
  let part;
  function open(name) {
    fill(body, (part = parts[name]).nodes);
    for (const kind of kinds.children) kind.ariaPressed = kind.textContent === name;
  }
  open("Recipe");
  return {
    nodes: recipe ? body : [kinds, body, field("On", target)],
    read: () => ({...part.read(), device_id: target.value}),
    reload: parts.Recipe.reload,
  };
}

/** Keeps an order's id until the hub has answered, so that trying again after a lost answer runs nothing twice. */
export function starter() {
  let unanswered;
  return async order => {
    const asked = JSON.stringify(order);
    if (unanswered?.asked !== asked) unanswered = {asked, id: newId("task")};
    const task = await call("POST", "/tasks/mobile?wait=false", {...order, task_id: unanswered.id});
    unanswered = null;
    return task;
  };
}

export function startForm({started, verb = "Start", ...choices}) {
  const trouble = notice(),
    {nodes, read, reload} = orderFields(trouble, choices),
    start = starter();
  const submit = attempt(trouble, async () => started(await start(read())));
  return Object.assign(h("form.stack", {onsubmit: submit}, nodes, trouble, h("div.row", h("button.primary", verb))), {
    reload,
  });
}

export const startView = () => [
  heading("New task"),
  h("div.card.narrow", startForm({started: task => location.assign(path`#/tasks/${task.task_id}`)})),
];
