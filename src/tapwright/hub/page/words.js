// Values, as people read them.

export const label = name => name.replaceAll("_", " ");

/** The hub puts names in backticks. */
export const plain = message => message.replaceAll("`", "");

export function written(type, value) {
  if (value == null) return "";
  if (type === "boolean") return value ? "yes" : "no";
  if (type !== "duration") return String(value);
  const seconds = Math.round(Math.abs(value));
  return `${value < 0 ? "-" : ""}${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** "Squat, set 2": text speaks for itself, and anything else needs its name. */
export const phrase = (fields, values) =>
  fields
    .filter(({name}) => values[name] != null)
    .map(({name, type}) => (type === "text" ? values[name] : `${label(name)} ${written(type, values[name])}`))
    .join(", ");

export function ago(seconds) {
  const [size, unit] = [
    [86_400, "d"],
    [3600, "h"],
    [60, "min"],
  ].find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit} ago`;
}
