// SPDX-License-Identifier: LGPL-2.1-or-later

// Runs tests one after another, and reports them as TAP.

import Cug from 'gi://CuGraphics?version=1.0';
import GLib from 'gi://GLib';
import System from 'system';

class Skip extends Error {}

export function skip(reason) {
    throw new Skip(reason);
}

export function isFake() {
    const [, maps] = GLib.file_get_contents('/proc/self/maps');

    return /fake-driver\/libcuda/.test(new TextDecoder().decode(maps));
}

function show(value) {
    if (ArrayBuffer.isView(value) || Array.isArray(value))
        return `${value.constructor.name}[${Array.from(value, show).join(', ')}]`;
    return `${typeof value} ${value}`;
}

export function assert(condition, message = 'assertion failed') {
    if (!condition)
        throw new Error(message);
}

/** Compares types and values, inside arrays too. */
export function assertEqual(actual, expected) {
    assert(show(actual) === show(expected), `got ${show(actual)}, expected ${show(expected)}`);
}

function checkError(error, code, words) {
    assert(error instanceof GLib.Error && error.matches(Cug.Error, Cug.Error[code]) &&
        error.message.includes(words), `got ${error}, expected ${code} with "${words}"`);
}

export function assertFails(body, code, words = '') {
    let caught = 'no error';

    try {
        body();
    } catch (error) {
        caught = error;
    }
    checkError(caught, code, words);
}

export async function assertRejects(promise, code, words = '') {
    checkError(await promise.then(() => 'no error', error => error), code, words);
}

/** Each test is given the `use` of a scope of its own. */
export async function run(tests) {
    let hasFailed = false;

    print(`1..${Object.keys(tests).length}`);
    for (const [i, [name, body]] of Object.entries(tests).entries()) {
        try {
            await Cug.scoped(body);
            print(`ok ${i + 1} ${name}`);
        } catch (error) {
            if (error instanceof Skip) {
                print(`ok ${i + 1} ${name} # SKIP ${error.message}`);
                continue;
            }
            print(`${error}\n${error.stack}`.trim().replace(/^/gm, '# '));
            print(`not ok ${i + 1} ${name}`);
            hasFailed = true;
        }
    }
    if (hasFailed)
        System.exit(1);
}
