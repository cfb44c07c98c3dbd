'use strict';
// The plugin of tokio_server.rs. Its one setting is the file greeting.txt in the working folder.

const { existsSync, readFileSync } = require('node:fs');

let greeting = '';
let answered = 0;

exports.load = () => {
  greeting = existsSync('greeting.txt') ? readFileSync('greeting.txt', 'utf8').trim() : 'hello';
  console.log(`plugin: says ${greeting}`);
};

/** @type {(name: string) => Promise<string>} */
exports.answer = async (name) => {
  answered += 1;
  return `${greeting}, ${name}`;
};

process.on('SIGTERM', () => console.log('plugin: stopping'));
process.on('exit', () => console.log(`plugin: answered ${answered}`));
