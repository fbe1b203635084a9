// `require` and `import` from the workspace. A module cannot be saved, but where it came from can.
"use strict";

const { createRequire } = require("node:module");
const vm = require("node:vm");

/** @typedef {{ module: string, member?: string }} Origin */

const fromWorkspace = createRequire("/workspace/");
/** @type {Map<unknown, string>} */
const loaded = new Map();

/** @param {string} name */
function requireModule(name) {
  const exported = fromWorkspace(name);
  loaded.set(exported, name);
  return exported;
}

/** @param {string} name @param {ImportCallOptions} [options] */
async function importModule(name, options) {
  const load = vm.runInThisContext("(name, options) => import(name, options)", {
    importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  });
  const namespace = await load(name, options);
  loaded.set(namespace, name);
  return namespace;
}

/** @param {unknown} value @returns {Origin | undefined} */
function originOf(value) {
  for (const [exported, module] of loaded) {
    if (exported === value) return { module };
    for (const [member, { value: held }] of Object.entries(
      Object.getOwnPropertyDescriptors(exported ?? {}),
    )) {
      if (held === value) return { module, member };
    }
  }
  return undefined;
}

/** @param {Origin} origin */
function restore({ module, member }) {
  const exported = requireModule(module);
  if (member === "default" && !("default" in Object(exported))) return exported;
  return member === undefined ? exported : exported[member];
}

module.exports = {
  require: Object.assign(requireModule, fromWorkspace),
  importModule,
  originOf,
  restore,
};
