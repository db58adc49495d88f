/* SPDX-License-Identifier: LGPL-2.1-or-later */

// What every benchmark in JavaScript shares. See docs/benchmarks.md.
// A side is {name, run}, with optional prepare and finish around the runs of one sample.

import GLib from 'gi://GLib';

const ROUNDS = 15;

// False when run as a test, and on the fake driver: then use tiny sizes, as nothing is timed.
export const MEASURING = GLib.getenv('CUG_BENCH') === 'measure';

export function wants(name) {
    return name.includes(GLib.getenv('CUG_BENCH_MATCH') ?? '');
}

function sample({run, prepare, finish}, repeats) {
    prepare?.();
    const start = GLib.get_monotonic_time();
    for (let i = 0; i < repeats; i++)
        run();
    finish?.();
    return (GLib.get_monotonic_time() - start) / repeats;
}

// After a round to warm up, the sides take turns. When not measuring, each runs twice.
export function timeHost(sides, repeats) {
    for (const side of sides) {
        sample(side, MEASURING ? repeats : 2);
        side.samples = [];
    }
    for (let round = 0; MEASURING && round < ROUNDS; round++) {
        for (let turn = 0; turn < sides.length; turn++) {
            const side = sides[(round + turn) % sides.length];
            side.samples.push(sample(side, repeats));
        }
    }
}

// The target is {faster: FACTOR}, {within: FACTOR} or none.
export function report(name, ours, baseline, target = {}) {
    const samples = {'ours_us': ours.samples, 'baseline_us': baseline.samples};
    print(JSON.stringify({name, baseline: baseline.name, ...samples, ...target}));
}

export function skip(name, reason) {
    print(JSON.stringify({name, skipped: reason}));
}
