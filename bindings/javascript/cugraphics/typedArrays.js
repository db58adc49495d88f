// SPDX-License-Identifier: LGPL-2.1-or-later
/* exported install */

// Typed arrays to and from tensors, buffers and arrays.

const {CuGraphics: Cug, GLib} = imports.gi;
const {errors, options, values} = imports.cugraphics;
const {_, describe, invalid} = errors;

// The first type of each array is its own. The others have no typed array, and come as their parts.
const ARRAY_TYPES = new Map([
    [Cug.DType.INT8, Int8Array],
    [Cug.DType.UINT8, Uint8Array],
    [Cug.DType.INT16, Int16Array],
    [Cug.DType.UINT16, Uint16Array],
    [Cug.DType.INT32, Int32Array],
    [Cug.DType.UINT32, Uint32Array],
    [Cug.DType.INT64, BigInt64Array],
    [Cug.DType.UINT64, BigUint64Array],
    [Cug.DType.FLOAT32, Float32Array],
    [Cug.DType.FLOAT64, Float64Array],
    [Cug.DType.BOOL, Uint8Array],
    [Cug.DType.FLOAT16, Uint16Array],
    [Cug.DType.BFLOAT16, Uint16Array],
    [Cug.DType.COMPLEX64, Float32Array],
    [Cug.DType.COMPLEX128, Float64Array],
]);

const toDType = values.createConverter('DType');

/** Anything but a typed array of wider or signed elements is plain bytes. */
function findDType(data) {
    if (globalThis.Float16Array && data instanceof globalThis.Float16Array)
        return Cug.DType.FLOAT16;
    return [...ARRAY_TYPES].find(([, type]) => data instanceof type)?.[0] ?? Cug.DType.UINT8;
}

function measure(data) {
    const bytes = values.toBytes(data, 'data');

    return bytes instanceof GLib.Bytes ? bytes.get_size() : bytes.length;
}

function getArrayType(dtype) {
    const type = ARRAY_TYPES.get(toDType(dtype, 'dtype'));

    if (type === undefined)
        throw invalid(_('A typed array needs a definite type, such as “float32”.'));
    return type;
}

function toArray(bytes, dtype = Cug.DType.UINT8) {
    const type = getArrayType(dtype);
    const data = bytes instanceof GLib.Bytes ? bytes.toArray() : values.toBytes(bytes, 'bytes');

    if (data.length % type.BYTES_PER_ELEMENT !== 0)
        throw invalid(_('%s bytes do not make a whole %s. Read another size.'), data.length, type.name);
    // The collector does not see the size of GLib's memory, so only a copy makes it run in time.
    return new type(data.slice().buffer);
}

/** Makes an object and fills it, leaving no memory to the collector if that fails. */
function fill(resource, data, stream) {
    try {
        resource.write(data, {stream});
        return resource;
    } catch (error) {
        resource.close();
        throw error;
    }
}

function createTensor(context, data, object = {}) {
    const given = options.readOptions(object, ['shape', 'dtype', 'stream']);
    const dtype = toDType(given.get('dtype') ?? findDType(data), 'dtype');
    const shape = given.get('shape') ?? Math.floor(measure(data) / (Cug.DType.get_size(dtype) || 1));

    return fill(Cug.Tensor.new(context, dtype, shape), data, given.get('stream'));
}

function createBuffer(context, data, object = {}) {
    const given = options.readOptions(object, ['stream']);

    return fill(Cug.Buffer.new(context, measure(data)), data, given.get('stream'));
}

function addTypedMethods(prototype) {
    const {write} = prototype;

    prototype.write = function (data, ...rest) {
        const dtype = this.get_dtype();
        const type = ARRAY_TYPES.get(dtype);

        if (type && !(data instanceof type) && ![Cug.DType.UINT8, dtype].includes(findDType(data))) {
            throw invalid(_('The data is a %s, and the elements are %s. Use a %s, or plain bytes.'),
                describe(data), Cug.DType.get_name(dtype), type.name);
        }
        return write.call(this, data, ...rest);
    };
    prototype.to_array = function (...args) {
        return toArray(this.read(...args), this.get_dtype());
    };
}

function install() {
    Cug.to_array = toArray;
    Cug.Tensor.from = createTensor;
    Cug.Buffer.from = createBuffer;
    Cug.Buffer.prototype.to_array = function (dtype, ...args) {
        return toArray(this.read(...args), dtype);
    };
    addTypedMethods(Cug.Tensor.prototype);
    addTypedMethods(Cug.Array.prototype);
}
