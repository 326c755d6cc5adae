// Reads a JSON array of diagrams on stdin and prints, for each, the text of its nodes and its number of edges.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const modules = process.argv[2];
const { JSDOM } = createRequire(`${modules}/`)("jsdom");
globalThis.window = new JSDOM("").window;
globalThis.document = window.document;
const { default: mermaid } = await import(pathToFileURL(`${modules}/mermaid/dist/mermaid.core.mjs`));

// Mermaid keeps `#35;` in a private form until it draws the label as HTML.
function shown(label) {
  const element = document.createElement("div");
  element.innerHTML = label.replaceAll("ﬂ°°", "&#").replaceAll("ﬂ°", "&").replaceAll("¶ß", ";");
  element.querySelectorAll("br").forEach((gap) => gap.replaceWith("\n"));
  return element.textContent;
}

const results = [];
for (const text of JSON.parse(readFileSync(0, "utf8"))) {
  await mermaid.parse(text);
  const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
  results.push({ labels: [...db.getVertices().values()].map((node) => shown(node.text)), edges: db.getEdges().length });
}
console.log(JSON.stringify(results));
