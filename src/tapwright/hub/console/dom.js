// Building the page. A string only ever becomes a text node.

const present = children => children.flat(Infinity).filter(child => child || child === 0);

/** `h("p.soft", {title: "…", onclick}, "text", node)`. The attributes are optional. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...present(children));
  return node;
}

/** Nodes whose key remains are kept, and with them the focus and any selected text. */
export function keyed(parent, items, keyOf, make) {
  const wanted = new Map(items.map(item => [keyOf(item), item]));
  for (const node of [...parent.children]) if (!wanted.has(node.key)) node.remove();
  const kept = new Map([...parent.children].map(node => [node.key, node]));
  [...wanted].forEach(([key, item], index) => {
    const node = kept.get(key) ?? Object.assign(make(item), {key});
    node.update?.(item);
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  });
}

/** Draws again only when `value` differs from the last one. */
export function redraw(node, value, draw) {
  const state = JSON.stringify(value);
  if (node.drawn !== state) fill(Object.assign(node, {drawn: state}), draw(value));
  return node;
}

export const button = (label, onclick, kind = "") => h(`button${kind}`, {type: "button", onclick}, label);
export const badge = state => h("span.badge", {"data-state": state}, state);
export const heading = (title, ...rest) => h("div.heading", h("h1", title), rest);
export const empty = (title, ...advice) => h("div.empty", h("b", title), h("p", advice));
export const field = (label, input, hint) => h("label.entry", h("span", label), input, hint && h("small", hint));
export const check = (label, input) => h("label.check", input, label);
export const facts = pairs =>
  h(
    "dl",
    pairs.map(([name, value]) => value && h("div", h("dt", name), h("dd", value))),
  );
export const nameInput = attributes =>
  h("input", {
    required: true,
    pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]*",
    title: "Letters, digits, dots, _ and -",
    autocapitalize: "off",
    ...attributes,
  });
export const notice = () => h("p.notice.bad", {role: "alert"});
export const options = pairs => pairs.map(([value, label = value]) => h("option", {value}, label));

/** Messages from the hub put commands and names in backticks. */
export const prose = text => text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));

/** A handler that runs once at a time, and shows its failure in `trouble`. */
export function attempt(trouble, work) {
  let running = false;
  return async event => {
    event.preventDefault();
    if (running) return;
    const control = event.submitter ?? event.currentTarget;
    running = control.ariaBusy = true;
    fill(trouble);
    try {
      await work();
    } catch (error) {
      fill(trouble, prose(error.message));
    } finally {
      running = control.ariaBusy = false;
    }
  };
}

/** Gives what closes it. The `close` event comes up to a frame later, and until then a token would stay in the page. */
function modal(title, ...content) {
  const dialog = h(
    "dialog",
    {"aria-label": title, onclose: () => dialog.remove()},
    h("div.stack", h("h2", title), content),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return {
    close() {
      dialog.close();
      dialog.remove();
    },
  };
}

/** `work` is given `close`, and `show`, which puts a result in the form's place. */
export function formModal(title, verb, trouble, fields, work) {
  const close = () => dialog.close();
  function show(...result) {
    const done = button("Done", close);
    form.replaceWith(h("div.stack", result, h("div.row.end", done)));
    done.focus();
  }
  const form = h(
    "form.stack",
    {onsubmit: attempt(trouble, () => work({close, show}))},
    fields,
    trouble,
    h("div.row.end", button("Cancel", close), h("button.primary", verb)),
  );
  const dialog = modal(title, form);
}

export function confirmFirst(title, consequence, verb, work) {
  const trouble = notice();
  const agree = attempt(trouble, () => work().then(() => dialog.close()));
  const dialog = modal(
    title,
    h("p", consequence),
    trouble,
    h(
      "div.row.end",
      button("Keep it", () => dialog.close()),
      button(verb, agree, ".danger"),
    ),
  );
}

export function copyable(text) {
  const code = h("code", text);
  const copy = button(
    "Copy",
    async () => {
      getSelection().selectAllChildren(code);
      // A page on plain HTTP has no navigator.clipboard.
      const copied =
        (await navigator.clipboard?.writeText(text).then(
          () => true,
          () => false,
        )) || document.execCommand("copy");
      fill(copy, copied ? "Copied" : "Selected");
      setTimeout(() => fill(copy, "Copy"), 1500);
    },
    ".small",
  );
  return h("div.copyable", code, copy);
}
