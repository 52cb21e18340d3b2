// Bundles the page into one HTML document and writes it as a C++ source file.
// Usage, from the folder that holds node_modules: node bundle.mjs OUTPUT.cpp
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const source = (name) => fileURLToPath(new URL(`src/${name}`, import.meta.url));
const { buildSync } = createRequire(resolve("package.json"))("esbuild");

function bundle(entry) {
  const options = { bundle: true, minify: true, write: false, target: "es2022", legalComments: "none" };
  const { outputFiles, metafile } = buildSync({
    metafile: true,
    ...options,
    entryPoints: [source(entry)],
    nodePaths: [resolve("node_modules")],
  });
  const folders = Object.keys(metafile.inputs).map(
    (path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0],
  );
  return { text: outputFiles[0].text, packages: [...new Set(folders)].filter((folder) => folder) };
}

const { text: script, packages } = bundle("main.tsx");
const parts = {
  SCRIPT: script,
  SCRIPT_HASH: createHash("sha256").update(script).digest("base64"),
  STYLE: bundle("style/page.css").text,
  LICENCES: packages
    .map((folder) => `${folder.split("node_modules/").at(-1)}\n${readFileSync(`${folder}/LICENSE`, "utf8")}`)
    .join("\n"),
};
const html = readFileSync(source("page.html"), "utf8").replace(/@([A-Z_]+)@/g, (_, name) => parts[name]);

writeFileSync(
  process.argv[2],
  `#include <string_view>
namespace kinetrace {
std::string_view monitor_html() {
  static const char page[] = R"kinetrace(${html})kinetrace";
  return {page, sizeof page - 1};
}
}
`,
);
