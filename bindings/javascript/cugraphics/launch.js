// SPDX-License-Identifier: LGPL-2.1-or-later
/* exported createLaunchers */

// Kernel launches with plain arguments. Each call into C costs about a fifth of a launch, so a
// kernel keeps one Arguments object, and what has changed goes along with the launch itself.

const {CuGraphics: Cug} = imports.gi;
const {errors, options, values} = imports.cugraphics;
const {_, describe, invalid} = errors;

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

function setValue(target, {index, parameter, isScalar}, value) {
    const {POINTER, STRUCT, UNKNOWN, VECTOR} = Cug.ParameterKind;
    const kind = parameter.get_kind();
    const isList = Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);

    if (value instanceof Cug.Resource)
        target.set_resource(index, value);
    else if (typeof value === 'number' && isScalar)
        target.set_float(index, value);
    else if (typeof value === 'boolean')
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

        return {index, parameter, isScalar: parameter.get_kind() === Cug.ParameterKind.SCALAR, value: unset};
    });

    return {target, slots, sharedBytes: 0, grid: unset, block: unset};
}

/** Call this before the typelib's functions are adapted: it takes them without their checks. */
function createLaunchers() {
    // In a script, each use of a name from outside this function costs a tenth of a microsecond.
    const {getPrototypeOf, is, prototype: plainPrototype} = Object;
    const {isArray} = Array;
    const {isSafeInteger} = Number;
    const {Arguments, Resource} = Cug;
    const {launch, launch_over} = Cug.Kernel.prototype;
    const {set_extent, set_grid, update_and_launch} = Arguments.prototype;

    const convertSizes = values.createConverter('gint64', true);
    const states = new WeakMap();
    const unset = Symbol('unset');
    // In place of a block, for a launch over an extent.
    const anyBlock = Symbol('any block');

    function copySizes(value, name) {
        if (isSafeInteger(value))
            return [value];
        return isArray(value) && value.every(isSafeInteger) ? [...value] : convertSizes(value, name);
    }

    function isSameSize(value, known) {
        if (!isArray(known))
            return value === known;
        if (!isArray(value))
            return known.length === 1 && value === known[0];
        return value.length === known.length && known.every((size, i) => size === value[i]);
    }

    function setGeometry(state, grid, block) {
        if (isSameSize(grid, state.grid) && isSameSize(block, state.block))
            return;

        state.grid = copySizes(grid, block === anyBlock ? 'extent' : 'grid');
        state.block = block === anyBlock ? anyBlock : copySizes(block, 'block');
        if (block === anyBlock)
            set_extent.call(state.target, state.grid);
        else
            set_grid.call(state.target, state.grid, state.block);
    }

    function setValuesAndLaunch({target, slots}, args, stream) {
        const resources = [null, null, null, null];
        const numbers = [0, 0, 0, 0];
        let changed = 0, nResources = 0, nNumbers = 0;

        for (let i = 0; i < args.length; i++) {
            const slot = slots[i], value = args[i];
            if (is(value, slot.value))
                continue;

            slot.value = value;
            if (i < 31 && nNumbers < 4 && slot.isScalar && typeof value === 'number') {
                numbers[nNumbers++] = value;
                changed |= 1 << i;
            } else if (i < 31 && nResources < 4 && !slot.isScalar && value instanceof Resource) {
                resources[nResources++] = value;
                changed |= 1 << i;
            } else {
                setValue(target, slot, value);
                // The contents of an array may change.
                if (typeof value === 'object' && !(value instanceof Resource))
                    slot.value = unset;
            }
        }
        return update_and_launch.call(target, changed, resources[0], resources[1], resources[2],
            resources[3], numbers[0], numbers[1], numbers[2], numbers[3], stream);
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

    /** The form of the typelib: Arguments, and perhaps a stream. */
    function launchPrepared(kernel, grid, block, args, given) {
        if (args.length > 2 || given.shared_bytes)
            throw invalid(_('An Arguments object holds all the arguments. Only a stream may follow it.'));

        const stream = args[1] ?? given.stream ?? null;
        if (block === anyBlock)
            return launch_over.call(kernel, copySizes(grid, 'extent'), args[0], stream);
        return launch.call(kernel, copySizes(grid, 'grid'), copySizes(block, 'block'), args[0], stream);
    }

    function launchAny(kernel, grid, block, args) {
        const given = takeOptions(args);
        const sharedBytes = given.shared_bytes ?? 0;

        let state = states.get(kernel);
        if (!state)
            states.set(kernel, state = createState(kernel, unset));

        if (args[0] instanceof Arguments || (args[0] === null && state.slots.length === 0))
            return launchPrepared(kernel, grid, block, args, given);
        if (args.length !== state.slots.length) {
            throw invalid(_('The kernel %s(%s) takes %s arguments, not %s.'),
                kernel.get_name(), kernel.get_signature(), state.slots.length, args.length);
        }

        try {
            if (sharedBytes !== state.sharedBytes)
                state.target.set_shared_bytes(state.sharedBytes = sharedBytes);
            setGeometry(state, grid, block);
            return setValuesAndLaunch(state, args, given.stream ?? null);
        } catch (error) {
            // It is unknown how much was set.
            states.delete(kernel);
            throw error;
        }
    }

    return {
        launch(grid, block, ...args) {
            return launchAny(this, grid, block, args);
        },
        launch_over(extent, ...args) {
            return launchAny(this, extent, anyBlock, args);
        },
    };
}
