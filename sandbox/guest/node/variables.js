// The notebook's JavaScript variables: plain data, functions, classes and modules.
"use strict";

const fs = require("node:fs");
const { randomBytes } = require("node:crypto");
const v8 = require("node:v8");
const modules = require("./modules.js");

/** @typedef {{ data: unknown } | { source: string, fields: object } | { origin: modules.Origin }} Stored */
/** @typedef {{ blobs: string[], names: string[] }} Group */

const globals = /** @type {Record<string, any>} */ (globalThis);
const PLAIN = new Set([
  null,
  ...[Object, Array, Map, Set, Date, RegExp, ArrayBuffer].map((type) => type.prototype),
]);

/** Every object that plain data holds; throws if the value is not plain data. @param {unknown} value */
function objectsIn(value) {
  const seen = new Set();
  for (const queue = [value]; queue.length > 0;) {
    const next = queue.pop();
    if (typeof next === "function") throw new Error("it holds a function");
    if (typeof next !== "object" || next === null || seen.has(next)) continue;
    seen.add(next);
    if (ArrayBuffer.isView(next)) continue;
    if (!PLAIN.has(Object.getPrototypeOf(next))) {
      throw new Error(`a ${next.constructor?.name} is not plain data`);
    }
    const parts = next instanceof Map || next instanceof Set ? [...next] : Object.values(next);
    for (const part of parts) queue.push(part);
  }
  return seen;
}

/** @param {any} value */
function summarise(value) {
  if (Array.isArray(value)) return { kind: `JavaScript array of ${value.length} items` };
  const simple = ["number", "string", "boolean", "bigint"].includes(typeof value);
  return { kind: `JavaScript ${typeof value}`, value: simple ? String(value).slice(0, 100) : "" };
}

/** A value that was only loaded can serialise to other bytes. @param {Buffer} stored @param {Buffer} bytes */
function isSame(stored, bytes) {
  const small = stored.length < 200_000;
  return stored.equals(bytes) || (small && v8.serialize(v8.deserialize(stored)).equals(bytes));
}

class Variables {
  /** @param {Group[]} groups @param {(source: string, name: string) => any} evaluate */
  constructor(groups, evaluate) {
    this.evaluate = evaluate;
    this.builtIn = new Set(Object.getOwnPropertyNames(globalThis));
    this.stored = groups.flatMap((group) => group.names);
    /** Not loaded yet. */
    this.pending = new Set(this.stored);
    /** @type {string[]} */
    this.used = [];
    /** The text of functions that can be made again from it alone. */
    this.definitions = new Set();
    /** @type {[string, Buffer][]} The blobs that were loaded, with their bytes. */
    this.loaded = [];
    for (const group of groups) {
      for (const name of group.names) {
        this.builtIn.delete(name);
        Object.defineProperty(globalThis, name, {
          configurable: true,
          enumerable: true,
          get: () => (this.load(group), globals[name]),
          set: (value) => {
            this.assign(name, value);
          },
        });
      }
    }
  }

  /** @param {string} name @param {unknown} value */
  assign(name, value) {
    this.pending.delete(name);
    const ordinary = { configurable: true, enumerable: true, writable: true };
    Object.defineProperty(globalThis, name, { value, ...ordinary });
  }

  /** @param {string[]} names @param {string[]} definitions */
  declare(names, definitions) {
    for (const name of names) {
      // A cell may name a variable `crypto` or `performance`, as a script may.
      if (this.builtIn.delete(name) || !(name in globalThis)) this.assign(name, globals[name]);
    }
    for (const source of definitions) this.definitions.add(source);
  }

  /** @param {Group} group */
  load(group) {
    const bytes = fs.readFileSync(`/bancada/variables/${group.blobs[0]}`);
    this.loaded.push([group.blobs[0], Buffer.from(bytes)]); // a copy: typed arrays are views of it
    /** @type {Map<string, Stored>} */
    const values = v8.deserialize(bytes);
    for (const name of group.names.filter((each) => this.pending.has(each))) {
      const stored = /** @type {Stored} */ (values.get(name));
      this.used.push(name);
      if ("data" in stored) {
        this.assign(name, stored.data);
      } else if ("origin" in stored) {
        this.assign(name, modules.restore(stored.origin));
      } else {
        this.definitions.add(stored.source);
        const made = this.evaluate(`({ ${name}: (${stored.source}) }).${name}`, name);
        this.assign(name, Object.assign(made, stored.fields));
      }
    }
  }

  /** @param {unknown} value @returns {{ stored: Stored, objects: Set<unknown> }} */
  prepare(value) {
    const origin = Object(value) === value && modules.originOf(value);
    if (origin) return { stored: { origin }, objects: new Set() };
    if (typeof value === "symbol") throw new Error("it is a symbol");
    if (typeof value !== "function") return { stored: { data: value }, objects: objectsIn(value) };
    const source = Function.prototype.toString.call(value);
    if (!this.definitions.has(source))
      throw new Error("it was made inside another function or block");
    const fields = Object.fromEntries(
      Object.entries(value).filter(([, each]) => typeof each !== "function"),
    );
    return { stored: { source, fields }, objects: objectsIn(fields) };
  }

  /** Writes what was used or assigned, in groups that share objects, and says what changed. */
  save() {
    /** @type {Record<string, string>} */
    const problems = {};
    /** @type {{ values: Map<string, Stored>, objects: Set<unknown> }[]} */
    let groups = [];
    for (const name of Object.getOwnPropertyNames(globalThis)) {
      if (this.builtIn.has(name) || this.pending.has(name)) continue;
      try {
        const { stored, objects } = this.prepare(globals[name]);
        v8.serialize(stored);
        const joined = { values: new Map([[name, stored]]), objects };
        groups = groups.filter((other) => {
          if (other.objects.isDisjointFrom(objects)) return true;
          for (const [key, value] of other.values) joined.values.set(key, value);
          joined.objects = joined.objects.union(other.objects);
          return false;
        });
        groups.push(joined);
      } catch (error) {
        problems[name] = /** @type {Error} */ (error).message.slice(0, 100);
      }
    }
    const saved = groups.map(({ values }) => {
      const bytes = v8.serialize(values);
      const same = this.loaded.find(([, earlier]) => isSame(earlier, bytes));
      const blob = same?.[0] ?? randomBytes(8).toString("hex");
      if (!same) fs.writeFileSync(`/bancada/outbox/${blob}`, bytes);
      const summaries = [...values.keys()].map((name) => [name, summarise(globals[name])]);
      return { blobs: [blob], variables: Object.fromEntries(summaries) };
    });
    const forgotten = this.stored.filter(
      (name) => !this.pending.has(name) || !(name in globalThis),
    );
    return { saved, forgotten, used: this.used, problems };
  }
}

module.exports = { Variables };
