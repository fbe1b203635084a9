// `display()` for JavaScript cells. bancada_runner/child.py describes the requests.
"use strict";

const fs = require("node:fs");
const util = require("node:util");

const channel = Number(process.env.BANCADA_FD);

/** @param {string} kind @param {string} payload */
function request(kind, payload) {
  fs.writeFileSync(channel, `${kind} ${payload}\0`);
  const answer = Buffer.alloc(65536);
  const problem = answer.toString("utf8", 0, fs.readSync(channel, answer)).trim();
  if (problem) throw new Error(problem);
}

/** @param {unknown} value @returns {value is Record<string, unknown>} */
function isRecord(value) {
  return typeof value === "object" && value?.constructor === Object;
}

/** @param {unknown} value */
function isTable(value) {
  /** @param {unknown} cell */
  const isFlat = (cell) => cell === null || typeof cell !== "object" || cell instanceof Date;
  return (
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((row) => isRecord(row) && Object.values(row).every(isFlat))
  );
}

/** @param {"display" | "result"} kind @param {unknown} value */
function show(kind, value) {
  const isBundle =
    isRecord(value) && Object.keys(value).some((key) => /^(text|image)\/[\w+.-]+$/.test(key));
  const message = {
    data: isBundle ? value : { "text/plain": util.inspect(value, { depth: 4 }) },
    records: isTable(value) ? value : undefined,
  };
  request(
    kind,
    JSON.stringify(message, (_, part) => (typeof part === "bigint" ? `${part}` : part)),
  );
}

/** @param {unknown} value */
function isFile(value) {
  return typeof value === "string" && fs.existsSync(value) && fs.statSync(value).isFile();
}

/**
 * Shows a file by its name, an array of records as a table, an object whose keys are MIME types as
 * that content, and anything else as text.
 * @param {unknown[]} values
 */
function display(...values) {
  for (const value of values) {
    if (isFile(value)) request("file", fs.realpathSync(String(value)));
    else show("display", value);
  }
}

module.exports = { display, request, show };
