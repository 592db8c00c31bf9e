// Side A, in a process of its own so that its time includes all of starting up. It ends with the reports, as `docot run` does.

import { saveRunPage } from "../../dist/report/save-run-page.js";
import { reportText } from "../../dist/report/terminal/report-text.js";
import { oneModel } from "../../dist/run/models.js";
import { withEngine } from "../../dist/run/with-engine.js";
import { drive } from "./drive.js";

const { spec, round } = JSON.parse(process.argv[2]);
const model = await oneModel(spec.models[0], spec, {});
const work = await withEngine(await model.prepare(), undefined, async (engine) => {
  await drive(spec, round, engine);
  return { ...engine.usage, ...engine.passes, settings: engine.info.settings };
});
reportText((await saveRunPage(spec.out)).report);
console.log(JSON.stringify(work));
