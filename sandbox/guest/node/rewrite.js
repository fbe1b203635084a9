// Turns a cell into an async function whose top-level names are globals. Line numbers stay.
"use strict";

// @ts-expect-error: Node's own copy of the parser, which has no published types at this path.
const acorn = require("internal/deps/acorn/acorn/dist/acorn");

/** @param {any} pattern @returns {string[]} */
function boundNames(pattern) {
  if (!pattern) return [];
  if (pattern.type === "Identifier") return [pattern.name];
  const parts = pattern.properties ?? pattern.elements;
  return (parts ?? [pattern.value ?? pattern.left ?? pattern.argument]).flatMap(boundNames);
}

/** The text of each function or class that can see only globals. @param {any} node @returns {any[]} */
function outermostDefinitions(node) {
  if (typeof node !== "object" || node === null) return [];
  if (/Function|^Class/.test(node.type ?? "")) return [node];
  if (/^(Block|For|Switch)/.test(node.type ?? "")) return [];
  return Object.values(node).flatMap(outermostDefinitions);
}

/** @param {any} node @param {(node: any) => string} text */
function rewriteImport(node, text) {
  const attributes = node.attributes?.length ? `, { with: { ${node.attributes.map(text)} } }` : "";
  const bindings = node.specifiers.map((/** @type {any} */ specifier) => {
    const member = specifier.imported?.name ?? specifier.imported?.value ?? "default";
    const whole = specifier.type === "ImportNamespaceSpecifier";
    return `${specifier.local.name} = __module${whole ? "" : `[${JSON.stringify(member)}]`};`;
  });
  return `{ const __module = await __import(${text(node.source)}${attributes}); ${bindings.join(" ")} }`;
}

/** @param {string} code */
function rewrite(code) {
  const program = acorn.parse(code, {
    ecmaVersion: "latest",
    allowAwaitOutsideFunction: true,
    allowImportExportEverywhere: true,
  });
  /** @param {any} node */
  const text = (node) => code.slice(node.start, node.end);
  /** @type {string[]} */
  const names = [];
  let hoisted = "";

  /** @param {any} node @returns {string} */
  function statement(node) {
    switch (node.type) {
      case "ExportNamedDeclaration":
        return node.declaration ? statement(node.declaration) : ";";
      case "ImportDeclaration":
        names.push(...node.specifiers.map((/** @type {any} */ each) => each.local.name));
        return rewriteImport(node, text);
      case "VariableDeclaration": {
        if (node.kind.includes("using")) return text(node);
        let rewritten = "";
        let position = node.start + node.kind.length;
        for (const part of node.declarations) {
          names.push(...boundNames(part.id));
          const blank = part.init || node.kind === "var" ? "" : " = undefined";
          rewritten += code.slice(position, part.end) + blank;
          position = part.end;
        }
        return `void (${rewritten});`;
      }
      case "FunctionDeclaration":
        names.push(node.id.name);
        hoisted += `globalThis.${node.id.name} = ${node.id.name};`;
        return text(node);
      case "ClassDeclaration":
        names.push(node.id.name);
        return `${node.id.name} = ${text(node)};`;
      case "ExpressionStatement":
        if (node === program.body.at(-1) && node.expression.type !== "AssignmentExpression") {
          return `return (${text(node.expression)});`;
        }
    }
    return `${text(node)};`;
  }

  let body = "";
  let position = 0;
  for (const node of program.body) {
    const rewritten = statement(node);
    const lostLines = text(node).split("\n").length - rewritten.split("\n").length;
    body += code.slice(position, node.start).replace(/^#!.*/, "") + rewritten;
    body += "\n".repeat(Math.max(lostLines, 0));
    position = node.end;
  }
  return {
    source: `(async () => {${hoisted}${body}\n})()`,
    names,
    definitions: outermostDefinitions(program).map(text),
  };
}

module.exports = { rewrite };
