// SPDX-License-Identifier: LGPL-2.1-or-later

// A launch from GJS, in turns with the same launch from a C program.

import Cug from 'gi://CuGraphics?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import {MEASURING, report, timeHost, wants} from './cug-bench.js';

const SOURCE = `
__global__ void saxpy(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}`;
const REPEATS = 2000;

const folder = GLib.getenv('G_TEST_BUILDDIR') ?? Gio.File.new_for_uri(import.meta.url).get_parent().get_path();
const child = Gio.Subprocess.new([`${folder}/launch-from-c`, SOURCE],
    Gio.SubprocessFlags.STDIN_PIPE | Gio.SubprocessFlags.STDOUT_PIPE);
const answers = Gio.DataInputStream.new(child.get_stdout_pipe());

const context = Cug.Context.get_default();
const saxpy = Cug.Module.compile(context, SOURCE).get_kernel('saxpy');
const stream = Cug.Stream.get_default(context);
const xs = [0, 1].map(() => Cug.Tensor.from(context, Float32Array.of(1, 0)));
const ys = [0, 1].map(() => Cug.Tensor.from(context, Float32Array.of(0, 0)));

// Each adds 1 for an even turn, and 2 for an odd one.
const LAUNCHES = {
    'GJS launch, one argument changing': odd => saxpy.launch(1, 32, ys[0], xs[0], 1 + odd, 1),
    'GJS launch, the same on a stream': odd => saxpy.launch(1, 32, ys[0], xs[0], 1 + odd, 1, {stream}),
    'GJS launch, all four changing': odd => saxpy.launch(1, 32, ys[odd], xs[odd], 1 + odd, odd + 1),
};

function timeC() {
    child.get_stdin_pipe().write_all(`${MEASURING ? REPEATS : 2}\n`, null);
    const microseconds = parseFloat(answers.read_line_utf8(null)[0]);
    if (Number.isNaN(microseconds))
        throw new Error('the C program has failed');
    return microseconds;
}

const sumResults = () => ys[0].to_array()[0] + ys[1].to_array()[0];

for (const [name, launch] of Object.entries(LAUNCHES).filter(([each]) => wants(each))) {
    const before = sumResults();
    const cSamples = [];
    let turns = 0;

    const ours = {
        name: 'GJS',
        prepare() {
            cSamples.push(timeC());
            sumResults();
        },
        run: () => launch(turns++ % 2),
        finish: () => context.synchronize(),
    };
    timeHost([ours], REPEATS);

    if (sumResults() - before !== 1.5 * turns)
        throw new Error(`${name}: wrong result`);
    report(name, ours, {name: 'the launch from C', samples: cSamples.slice(1)}, {within: 2});
}

child.get_stdin_pipe().close(null);
child.wait_check(null);
