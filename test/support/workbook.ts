import { zipSync } from "fflate";

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** `{ stored }` is a number with the digits that a spreadsheet writes for it. */
function cellXml(cell, place) {
  if (cell === null) return "";
  if (typeof cell === "string") return `<c r="${place}" t="inlineStr"><is><t>${cell}</t></is></c>`;
  return `<c r="${place}"${typeof cell === "boolean" ? ' t="b"' : ""}><v>${cell.stored ?? Number(cell)}</v></c>`;
}

const rowXml = (cells, at) =>
  `<row r="${at + 1}">${cells.map((cell, column) => cellXml(cell, "ABCDEFGH"[column] + (at + 1))).join("")}</row>`;

/** The bytes of an .xlsx file with these rows on each named sheet. */
export function workbook(sheets) {
  const each = (write) =>
    Object.keys(sheets)
      .map((name, at) => write(at + 1, name))
      .join("");
  const parts = {
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets>${each((id, name) => `<sheet name="${name}" sheetId="${id}" r:id="r${id}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${each((id) => `<Relationship Id="r${id}" Type="${RELATIONS}/worksheet" Target="worksheets/sheet${id}.xml"/>`)}</Relationships>`,
  };
  for (const [at, rows] of Object.values(sheets).entries())
    parts[`xl/worksheets/sheet${at + 1}.xml`] =
      `<worksheet ${MAIN}><sheetData>${rows.map(rowXml).join("")}</sheetData></worksheet>`;
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, Buffer.from(xml)]))));
}
