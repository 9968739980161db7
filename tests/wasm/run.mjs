// Checks every golden scene in the WebAssembly module that is named on the command line.

import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const wasm = /** @type {{scene_count: () => number, matches_golden: (index: number) => number}} */ (instance.exports);

/** @type {number[]} */
const failed = [...Array(wasm.scene_count()).keys()].filter((index) => !wasm.matches_golden(index));
console.log(`${wasm.scene_count() - failed.length} scenes match; these do not, counted from 0: [${failed}]`);
process.exit(failed.length ? 1 : 0);
