// Turns the server's answers into elements. Users' text only ever becomes a text node.

const SIDES = ["left", "right"];
export const OTHER = { left: "right", right: "left" };
const FIRST_ITEMS = 8;

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child));
  return made;
}

export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

// Isolated, so that right-to-left text leaves its surroundings in order.
export const text = (words, className = "") => element("bdi", className, words);
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function records(pair, lookUp) {
  const names = SIDES.map((side) => {
    const entity = pair[side];
    if (!entity) return element("div", "quiet", "No candidate");
    return element("div", "", element("h3", "", text(entity.label)), text(entity.shown_id, "id"));
  });
  const parts = [element("div", "row names", ...names)];
  for (const [title, rows] of [["Values", pair.values], ["Neighbours", pair.neighbours]]) {
    if (rows.length) parts.push(element("h2", "", title));
    for (const row of rows) {
      parts.push(element("div", "row", ...SIDES.map((side) => cell(row[side], side, lookUp))));
    }
  }
  if (pair.left && pair.right) {
    const key = "✓ The other record has it too.  ≠ It has something else. Neighbours are compared by their links.";
    parts.push(element("p", "key quiet", key));
  }
  return parts;
}

function cell(property, side, lookUp) {
  if (!property) return element("div");
  const item = ({ id, mark, parts }) => {
    const words = parts.map(([piece, differs]) => (differs ? element("mark", "", piece) : piece));
    const shown = element("bdi", "", ...words);
    return element("div", `item ${mark ?? ""}`, id ? button("link", () => lookUp(side, id), shown) : shown);
  };
  const items = element("div", "", ...property.items.slice(0, FIRST_ITEMS).map(item));
  const showAll = () => {
    const rest = property.total - property.items.length;
    items.replaceChildren(...property.items.map(item));
    if (rest) items.append(element("div", "quiet", `and ${number(rest)} more`));
  };
  if (property.total > FIRST_ITEMS) {
    items.append(button("link more", showAll, `Show ${number(property.total - FIRST_ITEMS)} more`));
  }
  const sign = property.sign === "=" ? "" : ` ${property.sign}`;
  return element("div", "cell", element("div", "property", text(property.property), sign), items);
}

export function evidence({ reason, groups, rivals, clusters = [], path = [], source }, swapIn) {
  const fact = (parts) => {
    if (!parts) return element("div", "quiet", "–");
    const [name, sign, value] = parts;
    return element("div", "", text(name, "quiet"), element("span", "quiet", ` ${sign} `), text(value));
  };
  const parts = [element("h2", "", "What the run decided"), element("p", "reason", reason)];
  for (const rival of rivals) {
    const said = `, score ${rival.score}${rival.linked ? ", linked" : ""}`;
    const opener = button("link more", () => swapIn(rival.side, rival.id), text(rival.label));
    const title = element("span", "quiet", `Runner-up for the ${OTHER[rival.side]} entity: `);
    parts.push(element("p", "rival", title, opener, said));
  }
  for (const { title, members, more } of clusters) {
    parts.push(element("h2", "", title));
    for (const { side, id, label, shown_id, score } of members) {
      const name = side ? button("link more", () => swapIn(side, id), text(label)) : text(label);
      parts.push(element("p", "member", name, " ", text(shown_id, "id"), `, score ${score}`));
    }
    if (more) parts.push(element("p", "quiet", `and ${number(more)} more`));
  }
  if (path.length) parts.push(element("h2", "", "The likeliest path between them"), ...path.map((step) => element("p", "step", step)));
  if (source) parts.push(element("h2", "", "Evidence"), element("p", "quiet", source));
  groups.forEach(({ lines, more }, at) => {
    const way = at ? "against" : "for";
    if (lines.length) parts.push(element("h2", "", `Evidence ${way}`));
    for (const line of lines) {
      const cells = [line.weight, line.finding].map((words) => element("div", "", words));
      parts.push(element("div", `line ${way}`, ...cells, ...SIDES.map((side) => fact(line[side]))));
    }
    if (more) parts.push(element("p", "quiet", `and ${number(more)} more`));
  });
  return parts;
}
