// The page is one file, so its modules and the diff library become one script.
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const [SOURCE, BUILT] = ["src/report/page", "dist/report/page"];
const read = (...path) => readFileSync(join(...path), "utf8");

export function buildPage(npm) {
  const compiled = mkdtempSync("dist/browser-");
  try {
    npm(`exec --offline --no -- tsc --project ${SOURCE}/browser --outDir ${compiled}`);
    const diff = dirname(createRequire(import.meta.url).resolve("diff/package.json"));
    const modules = [
      ["diff", `/* ${read(diff, "LICENSE")} */\n${read(diff, "dist/diff.min.js")}`],
      ...readdirSync(join(compiled, "browser")).map((name) => [`./${name}`, read(compiled, "browser", name)]),
    ];
    const script = `(() => {
const modules = {${modules.map(([name, code]) => `"${name}"(exports, require, module) {\n${code}\n}`).join(",\n")}};
const loaded = {};
function require(name) {
  if (!loaded[name]) modules[name]((loaded[name] = {}), require, {});
  return loaded[name];
}
require("./main.js");
})();`;
    // A browser checks the script's hash after it has made every line end the same.
    writeFileSync(join(BUILT, "browser.js"), script.replaceAll("\r\n", "\n"));
    for (const name of ["style.css", "items.css", "steps.css"]) copyFileSync(join(SOURCE, name), join(BUILT, name));
  } finally {
    rmSync(compiled, { recursive: true, force: true });
  }
}
