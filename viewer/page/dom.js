// Elements and numbers. Text enters the page only as text, never as markup.

/**
 * @template {Element} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.querySelector(`#${id}`);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {Kind} */ (found);
}

export const openDialog = () => document.querySelector("dialog[open]");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
export function makeSvg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/**
 * Equal text is left alone, and so is the user's selection in it.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  const element = byId(id);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Lines after the first quote a rule, and keep their columns for the caret's sake.
 * @param {string} id
 * @param {string} message
 */
export function writeMessage(id, message) {
  if (byId(id).textContent === message) return;
  const [first, ...source] = message.split(/(?<=\n)/);
  byId(id).replaceChildren(first, ...(source.length > 0 ? [make("pre", {}, ...source)] : []));
}

/**
 * @template {HTMLElement | SVGElement} Kind
 * @param {Kind} element
 * @param {string} color
 */
export function tinted(element, color) {
  element.style.setProperty("--color", color);
  return element;
}

/** @param {string} color */
export const dot = (color) => tinted(make("span", { className: "swatch round" }), color);

/**
 * A term and its value, for a list of them.
 * @param {string} name
 * @param {string} value
 * @param {string} [color]
 */
export function entry(name, value, color) {
  return [make("dt", { title: name }, color ? dot(color) : "", name), make("dd", {}, value)];
}

/** @param {number} color As 0xRRGGBB. */
export const cssColor = (color) => `#${color.toString(16).padStart(6, "0")}`;

/** @param {{color: number, opacity: number}} tint */
export const cssTint = ({ color, opacity }) =>
  `${cssColor(color)}${Math.round(255 * opacity)
    .toString(16)
    .padStart(2, "0")}`;

export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const fourDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }).format;
export const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

/**
 * For a number of the user's, which may have any size.
 * @param {number} number
 */
export function figure(number) {
  const size = Math.abs(number);
  if (size >= 1e12 || (size > 0 && size < 1e-5)) return number.toExponential(2).replace(/\.?0*e/, "e");
  return size >= 1000 ? whole(number) : fourDigits(number || 0);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 1) return `${brief(seconds)} s`;
  return seconds >= 1e-3
    ? `${brief(seconds * 1e3)} ms`
    : `${(seconds * 1e6).toFixed(seconds < 1e-4 ? 1 : 0)} µs`;
}

/** @param {string} text Of the server, which writes as the command line does. One that quotes a rule stays as it is. */
export const sentence = (text) =>
  text.includes("\n") ? text : `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
