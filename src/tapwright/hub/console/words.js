// Figures and orders, as people read them.

export const when = time => time && new Date(time).toLocaleString([], {dateStyle: "medium", timeStyle: "medium"});
export const size = bytes => `${(bytes / 2 ** 30).toFixed(1)} GB`;
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

export function ago(seconds) {
  if (seconds < 60) return `${Math.floor(seconds)} s ago`;
  return seconds < 3600 ? `${Math.floor(seconds / 60)} min ago` : `${Math.floor(seconds / 3600)} h ago`;
}

/** Of a watch's field. */
export function value(type, given) {
  if (type !== "duration" || given === null || given < 0) return String(given ?? "–");
  const seconds = Math.round(given);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export const took = task => task.started && task.finished && duration(new Date(task.finished) - new Date(task.started));
export const isOpen = task => ["queued", "running"].includes(task.status);
export const kindOf = order => (order.recipe ? "recipe" : order.crawl ? "crawl" : "goal");
export const titleOf = order => order.recipe ?? order.crawl?.package ?? order.ai_prompt;
export const paramsOf = order =>
  Object.entries(order.params ?? {})
    .map(pair => pair.join(" = "))
    .join(", ");
export const phoneOf = id => ({any: "any phone", all: "every phone"})[id ?? "any"] ?? id;
