#!/usr/bin/env node
// Stands in for the `minizinc` program with the WebAssembly build in its makers' npm package.
// That build is a web worker with a file system of its own, so files are copied in and out.
const fs = require("fs");
const path = require("path");

const PACKAGE = path.join(__dirname, "../../../build/npm/node_modules/minizinc/dist");
const ROOT = "/minizinc";

const files = {};
const outputFiles = [];

function copyIn(file) {
  files[file.slice(1)] = fs.readFileSync(file);
  if (file.endsWith(".msc")) {
    const solver = JSON.parse(files[file.slice(1)]);
    for (const name of fs.readdirSync(solver.mznlib).filter((name) => name.endsWith(".mzn"))) {
      copyIn(path.join(solver.mznlib, name));
    }
    files[file.slice(1)] = JSON.stringify({ ...solver, mznlib: ROOT + solver.mznlib });
  }
}

const args = process.argv.slice(2).map((word, index, words) => {
  if (!path.isAbsolute(word)) return word;
  if (["--fzn", "--ozn"].includes(words[index - 1])) outputFiles.push(word.slice(1));
  else copyIn(word);
  return ROOT + word;
});

let send;
globalThis.addEventListener = (_, listener) => (send = (data) => listener({ data }));
globalThis.postMessage = (message) => {
  if (message.type !== "exit") return;
  process.stdout.write(message.stdout ?? "");
  process.stderr.write(message.stderr ?? message.message ?? "");
  for (const [name, text] of Object.entries(message.outputFiles ?? {})) {
    if (text !== null) fs.writeFileSync(`/${name}`, text);
  }
  process.exitCode = message.code;
};

// The package marks its scripts as modules, in which the worker would not find `require`.
eval(fs.readFileSync(path.join(PACKAGE, "minizinc-worker.js"), "utf8"));
send({
  wasmURL: path.join(PACKAGE, "minizinc.wasm"),
  dataURL: path.join(PACKAGE, "minizinc.data"),
}).then(() => send({ args, files, outputFiles }));
