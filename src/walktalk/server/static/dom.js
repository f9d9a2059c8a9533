// Building elements. Strings only ever become text nodes or attribute values.

const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export const still = matchMedia("(prefers-reduced-motion: reduce)");
export const dark = matchMedia("(prefers-color-scheme: dark)");

/** The present values of these colours of view.css, for a canvas. */
export function themeOf(element, names) {
  const style = getComputedStyle(element);
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
}

/** Control characters are spelled out, as in the terminal. */
export function printable(text) {
  return text.replace(CONTROL, (found) => {
    const code = found.charCodeAt(0).toString(16).padStart(2, "0");
    return (code.length > 2 ? "\\u" : "\\x") + code;
  });
}

/** `h("p.note", {title, onclick, style}, ...children)`. A child that is empty, false or 0 is left out. */
export function h(kind, { style = {}, ...attributes } = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, printable(String(value)));
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter(Boolean);
  element.replaceChildren(...kept.map((child) => (typeof child === "string" ? printable(child) : child)));
  return element;
}

/** The text, with `mark(words, mention)` in place of each mention. Offsets count code points. */
export function marked(text, mentions, mark = (words, { name }) => h("mark", { title: name }, words)) {
  const letters = Array.from(text);
  const between = (start, end) => letters.slice(start, end).join("");
  const parts = mentions.map((mention, at) => [
    between(mentions[at - 1]?.end ?? 0, mention.start),
    mark(between(mention.start, mention.end), mention),
  ]);
  return [parts, between(mentions.at(-1)?.end ?? 0)];
}

/** A name that can be clicked. Unlike a button, it wraps with the text around it. */
export function clickable(words, entity, onEntity) {
  const onclick = () => onEntity(entity);
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onclick();
  };
  return h("bdi.entity", { role: "button", tabindex: 0, title: entity.label ?? `About ${entity.name}`, onclick, onkeydown }, words);
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share > 0 && share < 0.0095 ? 1 : 0)}%`;
}
