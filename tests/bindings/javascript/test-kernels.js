// SPDX-License-Identifier: LGPL-2.1-or-later

import Cug from 'gi://CuGraphics?version=1.0';
import System from 'system';

import {assert, assertEqual, assertFails, assertRejects, run} from './harness.js';

const SOURCE = `
struct Pair { int count; float weight; };

__global__ void saxpy(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
__global__ void sum(float *total, const float *x, int n) {
    extern __shared__ float values[];
    values[threadIdx.x] = threadIdx.x < n ? x[threadIdx.x] : 0;
    atomicAdd(total, values[threadIdx.x]);
}
__global__ void echo(unsigned char *out, long long a, unsigned long long b, bool c, float3 d,
                     Pair e, const float *f, double g) {
    *(long long *) out = a;
    *(unsigned long long *) (out + 32) = b;
    *(bool *) (out + 64) = c;
    *(float3 *) (out + 96) = d;
    *(Pair *) (out + 128) = e;
    *(const float **) (out + 160) = f;
    *(double *) (out + 192) = g;
}
__global__ void echo_many(int *out, int a, int b, int c, int d, int e, int f) {
    int values[] = {a, b, c, d, e, f};
    for (int i = 0; i < 6; i++) out[8 * i] = values[i];
}
__global__ void geometry(uint3 *out) {
    out[0] = gridDim;
    out[1] = blockDim;
}
__global__ void empty() {}
extern "C" __global__ void scale(float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= a;
}`;

const context = Cug.Context.get_default();
const module = await Cug.Module.compile_async(context, SOURCE);
const floats = (use, ...values) => use(Cug.Tensor.from(context, Float32Array.from(values)));

await run({
    'plain arguments, changed and unchanged'(use) {
        const saxpy = use(module.get_kernel('saxpy'));
        const stream = use(Cug.Stream.new(context));
        const x = floats(use, 1, 2, 3);
        const y = floats(use, 10, 20, 30);

        saxpy.launch(1, 32, y, x, 2, 3);
        saxpy.launch([1, 1], [32n], y, x, 2, 3, {stream});
        saxpy.launch_over(3, y, x, 0.5, 2);
        assertEqual(y.to_array(), Float32Array.of(14.5, 29, 42));
        saxpy.launch_over([3], x, y, 2, 3n, {stream});
        assertEqual(x.to_array(), Float32Array.of(30, 60, 87));
    },

    'each kind of value'(use) {
        const echo = use(module.get_kernel('echo'));
        const out = use(Cug.Buffer.new(context, 224));
        const at = (i, dtype, size) => out.to_array(dtype, 32 * i, size);
        const pair = Int32Array.of(7, 0);
        const vector = [1, 2.5, 3];

        echo.launch(1, 1, out, -(2n ** 63n), 2n ** 64n - 1n, true, vector, pair, 0x1000n, -0);
        assertEqual(at(0, 'int64', 8), BigInt64Array.of(-(2n ** 63n)));
        assertEqual(at(1, 'uint64', 8), BigUint64Array.of(2n ** 64n - 1n));
        assertEqual(at(2, 'uint8', 1), Uint8Array.of(1));
        assertEqual(at(3, 'float32', 12), Float32Array.of(1, 2.5, 3));
        assertEqual(at(4, 'int32', 8), Int32Array.of(7, 0));
        assertEqual(at(5, 'uint64', 8), BigUint64Array.of(0x1000n));
        assert(Object.is(at(6, 'float64', 8)[0], -0));

        pair[0] = vector[0] = 8;
        echo.launch(1, 1, out, 2 ** 53 - 1, 0, false, vector, pair, null, 0);
        assertEqual(at(0, 'int64', 8), BigInt64Array.of(2n ** 53n - 1n));
        assertEqual(at(3, 'float32', 12), Float32Array.of(8, 2.5, 3));
        assertEqual(at(4, 'int32', 8), Int32Array.of(8, 0));
        assertEqual(at(5, 'uint64', 8), BigUint64Array.of(0n));
        assert(Object.is(at(6, 'float64', 8)[0], 0));

        assertFails(() => echo.launch(1, 1, out, 2 ** 60, 0, false, vector, pair, null, 0),
            'INVALID_ARGUMENT');
    },

    'more changes than one call takes'(use) {
        const echo = use(module.get_kernel('echo_many'));
        const out = use(Cug.Tensor.new(context, 'int32', 48));

        for (const numbers of [[1, 2, 3, 4, 5, 6], [1, 7, 3, 8, 5, 9], [6, 5, 4, 3, 2, 1]]) {
            echo.launch(1, 1, out, ...numbers);
            assertEqual(out.to_array().filter((_value, i) => i % 8 === 0), Int32Array.from(numbers));
        }
    },

    'sizes, changed and unchanged'(use) {
        const geometry = use(module.get_kernel('geometry'));
        const out = use(Cug.Tensor.new(context, 'uint32', 6));
        const grid = [2, 3];
        const check = (block, ...expected) => {
            geometry.launch(grid, block, out);
            assertEqual(out.to_array(), Uint32Array.from(expected));
        };

        check(4, 2, 3, 1, 4, 1, 1);
        check([4, 2], 2, 3, 1, 4, 2, 1);
        grid[1] = 5;
        check([4, 2], 2, 5, 1, 4, 2, 1);
        geometry.launch_over(grid, out);
        check([4, 2], 2, 5, 1, 4, 2, 1);
        for (let i = 0; i < 2; i++)
            assertFails(() => geometry.launch(grid, 2048, out), 'INVALID_ARGUMENT');
    },

    'shared memory'(use) {
        const total = floats(use, 0);

        use(module.get_kernel('sum')).launch(1, 4, total, floats(use, 1, 2, 3), 3, {sharedBytes: 16});
        assertEqual(total.to_array(), Float32Array.of(6));
    },

    'wrong arguments name the parameter, and leave nothing behind'(use) {
        const saxpy = use(module.get_kernel('saxpy'));
        const x = floats(use, 1);
        const y = floats(use, 0);
        const doubles = use(Cug.Tensor.from(context, Float64Array.of(1)));
        const refuses = (words, ...args) => {
            for (let i = 0; i < 2; i++)
                assertFails(() => saxpy.launch(1, 1, ...args), 'INVALID_ARGUMENT', words);
        };

        saxpy.launch(1, 1, y, x, 1, 1);
        refuses('4 arguments, not 3', y, x, 1);
        refuses('“n”', y, x, 1, 2 ** 31);
        refuses('“n”', y, x, 1, 1.5);
        refuses('“n”', y, x, 1, undefined);
        refuses('“a”', y, x, '1', 1);
        refuses('“a”', y, x, Int32Array.of(1), 1);
        refuses('“x”', y, doubles, 1, 1);
        refuses('Give a Tensor', y, new Float32Array(2), 1, 1);
        refuses('Give a Tensor', y, 4096, 1, 1);
        refuses('shared_bytes', y, x, 1, 1, {shared: 4});
        assertFails(() => saxpy.launch(1.5, 1, y, x, 1, 1), 'INVALID_ARGUMENT', 'grid');

        saxpy.launch(1, 1, y, x, 1, 1);
        assertEqual(y.to_array(), Float32Array.of(2));
        x.close();
        assertFails(() => saxpy.launch(1, 1, y, x, 1, 1), 'CLOSED');
    },

    'a kernel of unknown types takes typed arrays'(use) {
        const binary = use(Cug.Module.new_from_bytes(context, module.get_image()));
        const scale = use(binary.get_kernel('scale'));
        const x = floats(use, 3);

        assertFails(() => scale.launch(1, 1, x, 2, 1), 'INVALID_ARGUMENT', 'unknown');
        scale.launch(1, 1, x, Float32Array.of(2), Int32Array.of(1));
        assertEqual(x.to_array(), Float32Array.of(6));
    },

    'an Arguments object still works'(use) {
        const scale = use(module.get_kernel('scale'));
        const args = Cug.Arguments.new(scale);
        const x = floats(use, 3);

        args.set_resource(0, x);
        args.set_float(1, 2);
        args.set_int(2, 1);
        scale.launch([1], [1], args, null);
        scale.launch_over(1, args);
        assertEqual(x.to_array(), Float32Array.of(12));
        use(module.get_kernel('empty')).launch([1], [1], null, null);
    },

    'graphs'(use) {
        const scale = use(module.get_kernel('scale'));
        const stream = use(Cug.Stream.new(context));
        const x = floats(use, 1);
        const graph = use(Cug.Graph.begin(stream));

        scale.launch(1, 1, x, 2, 1, {stream});
        scale.launch(1, 1, x, 3, 1, {stream});
        graph.end();
        System.gc();
        graph.launch();
        graph.launch({stream});
        assertEqual(x.to_array(), Float32Array.of(36));
    },

    async 'compile options as an object'(use) {
        const source = '#include "check.h"\n__global__ void empty() {}';
        const headers = {'check.h': 'static_assert(SIZE == 4, "wrong size");'};

        use(await Cug.Module.compile_async(context, source, {headers, defines: {SIZE: 4}}));
        await assertRejects(Cug.Module.compile_async(context, source, {headers, flags: ['-DSIZE=5']}),
            'COMPILATION', 'wrong size');
    },
});
