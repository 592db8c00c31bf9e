// Makes the current folder a user's project: it depends on the packed docot, and has a program and a tiny checkpoint.
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [root, tarball] = process.argv.slice(2);
const project = { type: "module", dependencies: { docot: `file:${tarball}` } };
writeFileSync("package.json", JSON.stringify(project));

writeFileSync(
  "program.ts",
  `import { readTrials, run, type Spec } from "docot";

const spec: Spec = { models: ["checkpoint"], tasks: ["addition:2"], items: 3, arms: ["control"], maxTokens: 4, out: "run" };
const { folder, report } = await run({ ...spec, workers: 1, threads: 1 });
console.log(\`\${report.cells[0]?.items} items, \${[...readTrials(folder)].length} trials\`);
`,
);

// The tests' helpers are TypeScript, which vitest's Vite can load.
const fromVitest = createRequire(createRequire(join(root, "package.json")).resolve("vitest/package.json"));
const { runnerImport } = await import(pathToFileURL(fromVitest.resolve("vite")));
const { module: helper } = await runnerImport(join(root, "test/support/checkpoint.ts"), { root });
mkdirSync("checkpoint");
helper.writeCheckpoint("checkpoint");
