// SPDX-License-Identifier: LGPL-2.1-or-later
/* exported createLaunchers */

// Kernel launches with plain arguments. Each call into C costs about a fifth of a launch, so a
// kernel keeps one Arguments object, and only what has changed is set again.

const {CuGraphics: Cug} = imports.gi;
const {errors, options, values} = imports.cugraphics;
const {_, describe, invalid} = errors;

const FLOAT_TYPES = [Cug.DType.FLOAT16, Cug.DType.BFLOAT16, Cug.DType.FLOAT32, Cug.DType.FLOAT64];
const OPTION_NAMES = ['stream', 'shared_bytes'];

function refuse(parameter, value) {
    const kind = parameter.get_kind();
    const description = parameter.get_description();

    if (kind === Cug.ParameterKind.POINTER) {
        return invalid(_('The %s cannot take %s. Give a Tensor, a Buffer, null, or an address as a BigInt.'),
            description, describe(value));
    }
    if (kind === Cug.ParameterKind.UNKNOWN && typeof value === 'number') {
        return invalid(_('The type of the %s is unknown, and a number may mean an integer or a float. Give a typed array of one element, or get the kernel with its signature.'),
            description);
    }
    return invalid(_('The %s cannot take %s. Give a value of its type.'), description, describe(value));
}

/** Sets what is neither a resource nor a number for a scalar. */
function setOther(target, {index, parameter}, value) {
    const {POINTER, STRUCT, UNKNOWN, VECTOR} = Cug.ParameterKind;
    const kind = parameter.get_kind();
    const isList = Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);

    if (typeof value === 'boolean')
        target.set_boolean(index, value);
    else if (value === null || (typeof value === 'bigint' && kind === POINTER))
        target.set_address(index, value ?? 0);
    else if (typeof value === 'bigint')
        target[value < 0 ? 'set_int' : 'set_uint'](index, value);
    else if (kind === VECTOR && isList)
        target.set_vector(index, value);
    else if ([STRUCT, UNKNOWN, VECTOR].includes(kind) && values.isHostData(value))
        target.set_bytes(index, value);
    else
        throw refuse(parameter, value);
}

function createState(kernel, unset) {
    const target = Cug.Arguments.new(kernel);
    const slots = Array.from({length: kernel.get_n_parameters()}, (_slot, index) => {
        const parameter = kernel.get_parameter(index);
        const isScalar = parameter.get_kind() === Cug.ParameterKind.SCALAR;

        return {index, parameter, isScalar, isFloat: FLOAT_TYPES.includes(parameter.get_dtype()), value: unset};
    });

    return {target, slots, sharedBytes: 0};
}

/** Call this before the typelib's functions are adapted: it takes them without their checks. */
function createLaunchers() {
    // In a script, each use of a name from outside this function costs a tenth of a microsecond.
    const {getPrototypeOf, is, prototype: plainPrototype} = Object;
    const {isArray} = Array;
    const {isSafeInteger} = Number;
    const {Arguments, Resource} = Cug;
    const {launch, launch_over} = Cug.Kernel.prototype;
    const {set_float, set_int, set_resource} = Arguments.prototype;

    const convertSizes = values.createConverter('gint64', true);
    const states = new WeakMap();
    const unset = Symbol('unset');

    function toSizes(value, name) {
        if (isSafeInteger(value))
            return [value];
        return isArray(value) && value.every(isSafeInteger) ? value : convertSizes(value, name);
    }

    function update(target, slot, value) {
        slot.value = unset;
        if (typeof value === 'number' && slot.isScalar) {
            (slot.isFloat || !isSafeInteger(value) ? set_float : set_int).call(target, slot.index, value);
        } else if (value instanceof Resource) {
            set_resource.call(target, slot.index, value);
        } else {
            setOther(target, slot, value);
            // The contents of an array may change.
            if (typeof value === 'object' && value !== null)
                return;
        }
        slot.value = value;
    }

    function takeOptions(args) {
        const last = args[args.length - 1];

        if (typeof last !== 'object' || last === null || getPrototypeOf(last) !== plainPrototype)
            return {};
        args.pop();
        for (const key in last) {
            if (key !== 'stream' && key !== 'shared_bytes')
                return Object.fromEntries(options.readOptions(last, OPTION_NAMES));
        }
        return last;
    }

    /** Turns what follows a launch's sizes into the typelib's Arguments and stream. */
    function prepare(kernel, args) {
        const given = takeOptions(args);
        const stream = given.stream ?? null;
        const sharedBytes = given.shared_bytes ?? 0;

        let state = states.get(kernel);
        if (!state)
            states.set(kernel, state = createState(kernel, unset));
        const {target, slots} = state;

        if (args[0] instanceof Arguments || (args[0] === null && slots.length === 0)) {
            if (args.length > 2 || sharedBytes !== 0)
                throw invalid(_('An Arguments object holds all the arguments. Only a stream may follow it.'));
            return {target: args[0], stream: args[1] ?? stream};
        }

        if (args.length !== slots.length) {
            throw invalid(_('The kernel %s(%s) takes %s arguments, not %s.'),
                kernel.get_name(), kernel.get_signature(), slots.length, args.length);
        }
        for (let i = 0; i < args.length; i++) {
            if (!is(args[i], slots[i].value))
                update(target, slots[i], args[i]);
        }
        if (sharedBytes !== state.sharedBytes) {
            target.set_shared_bytes(sharedBytes);
            state.sharedBytes = sharedBytes;
        }
        return {target, stream};
    }

    return {
        launch(grid, block, ...args) {
            const {target, stream} = prepare(this, args);
            return launch.call(this, toSizes(grid, 'grid'), toSizes(block, 'block'), target, stream);
        },
        launch_over(extent, ...args) {
            const {target, stream} = prepare(this, args);
            return launch_over.call(this, toSizes(extent, 'extent'), target, stream);
        },
    };
}
