const code = /((`{3,}|~{3,})[\s\S]*?(?:\2|$)|`[^`\n]*`)/.source;
const doubled = /(?<!\$)\$\$(?![$)])([\s\S]+?)\$\$/.source;
const display = /\\\[((?:(?!\\\[)[\s\S])+?)\\\]/.source;
const inline = /\\\(((?:(?!\\\().)+?)\\\)/.source;
// Between single dollars nothing may look like two prices, or like the sign itself, as in "Price ($)".
const dollars = /(?<![\w\\$])\$(?![\s$)\]/"'])([^$\n]+?)(?<![\s\\("])\$(?![\w$])/.source;
// Nor may it be a sentence from one amount to another, as in "$1,000 and 2,000$".
const amounts = /^(?!.*[\\^_={])\d.*?(\s\p{L}{2,}\s|[–—])/u;
const maths = new RegExp([code, doubled, display, inline, dollars].join("|"), "g");

/** Models write maths in four ways. This turns them into the one that the parser reads. */
export const withOneMathsSyntax = (text: string) =>
  text.replace(maths, (whole, kept, _fence, doubled, bracketed, parenthesised, single, at: number) => {
    if (kept || amounts.test(single ?? "")) return whole;
    const tex: string = doubled ?? bracketed ?? parenthesised ?? single;
    const indent = text.slice(text.lastIndexOf("\n", at) + 1, at);
    const alone = !indent.trim() && /^[ \t]*(\n|$)/.test(text.slice(at + whole.length, at + whole.length + 80));
    return (doubled ?? bracketed) && alone ? `$$\n${indent}${tex.trim()}\n${indent}$$` : `$$${tex}$$`;
  });

/** Cuts a text where what follows cannot change what came before, so that only the last piece is parsed anew. */
export function settledPieces(text: string) {
  const pieces = [""];
  let fence: string | undefined;
  let afterGap = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (!fence && afterGap && /^[^\s\d*+-]/.test(line)) pieces.push("");
    pieces[pieces.length - 1] += line;
    const mark = /^\s*(`{3,}|~{3,}|\$\$(?!.*\$\$))/.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) fence = fence ? undefined : mark;
    afterGap = !line.trim();
  }
  return pieces;
}

interface Node {
  type: string;
  value?: string;
  url?: string;
  children?: Node[];
}

/** Is a plugin that keeps the lines of a letter or an address, and those of a table's cell, which models end with <br>. */
export const keepLines = () =>
  function visit(node: Node) {
    node.children &&= node.children.flatMap((child): Node[] => {
      visit(child);
      const { type, value = "" } = child;
      if (type === "html" && /^<br ?\/?>$/i.test(value)) return [{ type: "break" }];
      if (type !== "text") return [child];
      return value.split(/(\n)/).map((value) => (value === "\n" ? { type: "break" } : { type, value }));
    });
  };

export const sourceLink = "#source-";

/** Is a plugin that turns [1] and [1, 2] into links to the sources that exist. */
export const linkCitations = (numbers: number[]) =>
  function visit(node: Node) {
    node.children &&= node.children.flatMap((child): Node[] => {
      if (child.type !== "text") {
        if (child.type !== "link") visit(child);
        return [child];
      }
      return (child.value ?? "").split(/(\[\d+(?:\s*,\s*\d+)*\])/).flatMap((value, i): Node[] => {
        const cited = i % 2 ? (value.match(/\d+/g) ?? []) : [];
        if (!cited.length || !cited.every((n) => numbers.includes(Number(n)))) return [{ type: "text", value }];
        return cited.map((n) => ({ type: "link", url: sourceLink + n, children: [{ type: "text", value: n }] }));
      });
    });
  };
