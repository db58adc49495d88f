// SPDX-License-Identifier: LGPL-2.1-or-later
/* exported createLaunchers */

// Kernel launches with plain arguments. Each call into C costs about a fifth of a launch, so a
// kernel keeps one Arguments object, and only what has changed is set again.

const {CuGraphics: Cug} = imports.gi;
const {errors, options, values} = imports.cugraphics;
const {_, describe, invalid} = errors;

const FLOAT_TYPES = [Cug.DType.FLOAT16, Cug.DType.BFLOAT16, Cug.DType.FLOAT32, Cug.DType.FLOAT64];
const UNSET = Symbol('unset');

// The typelib's own functions, without the checks that are made here.
const {launch, launch_over} = Cug.Kernel.prototype;
const {set_boolean, set_float, set_int, set_resource} = Cug.Arguments.prototype;
const {Arguments, Resource} = Cug;

const toSizes = values.createConverter('gint64', true);

class Slot {
    constructor(kernel, index) {
        const parameter = kernel.get_parameter(index);

        this.index = index;
        this.kind = parameter.get_kind();
        this.isFloat = FLOAT_TYPES.includes(parameter.get_dtype());
        this.isScalar = this.kind === Cug.ParameterKind.SCALAR;
        this.description = parameter.get_description();
        this.value = UNSET;
    }

    update(target, value) {
        if (Object.is(value, this.value))
            return;

        this.value = UNSET;
        if (typeof value === 'number' && this.isScalar) {
            const set = this.isFloat || !Number.isSafeInteger(value) ? set_float : set_int;
            set.call(target, this.index, value);
        } else if (value instanceof Resource) {
            set_resource.call(target, this.index, value);
        } else if (Object(value) === value) {
            // Its contents may change, so it is never taken for set.
            this.setContents(target, value);
            return;
        } else {
            this.setPrimitive(target, value);
        }
        this.value = value;
    }

    setPrimitive(target, value) {
        const {POINTER, UNKNOWN} = Cug.ParameterKind;

        if (typeof value === 'boolean') {
            set_boolean.call(target, this.index, value);
        } else if (value === null || (typeof value === 'bigint' && this.kind === POINTER)) {
            target.set_address(this.index, value ?? 0);
        } else if (typeof value === 'number' && this.kind === UNKNOWN) {
            throw invalid(_('The type of the %s is unknown, and a number may mean an integer or a float. Give a typed array of one element, or get the kernel with its signature.'),
                this.description);
        } else if (typeof value === 'bigint') {
            target[value < 0 ? 'set_int' : 'set_uint'](this.index, value);
        } else {
            throw this.refuse(value);
        }
    }

    setContents(target, value) {
        const {STRUCT, UNKNOWN, VECTOR} = Cug.ParameterKind;
        const isList = Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);

        if (this.kind === VECTOR && isList)
            target.set_vector(this.index, value);
        else if ([STRUCT, UNKNOWN, VECTOR].includes(this.kind) && values.isHostData(value))
            target.set_bytes(this.index, value);
        else
            throw this.refuse(value);
    }

    refuse(value) {
        if (this.kind === Cug.ParameterKind.POINTER) {
            return invalid(_('The %s cannot take %s. Give a Tensor, a Buffer, null, or an address as a BigInt.'),
                this.description, describe(value));
        }
        return invalid(_('The %s cannot take %s. Give a value of its type.'),
            this.description, describe(value));
    }
}

class Launcher {
    constructor(kernel) {
        this.arguments = Arguments.new(kernel);
        this.slots = Array.from({length: kernel.get_n_parameters()}, (_slot, i) => new Slot(kernel, i));
        this.sharedBytes = 0;
    }

    setValues(kernel, args, sharedBytes) {
        if (args.length !== this.slots.length) {
            throw invalid(_('The kernel %s takes %s arguments, not %s: %s'),
                kernel.get_name(), this.slots.length, args.length, kernel.get_signature() ?? '?');
        }
        for (let i = 0; i < args.length; i++)
            this.slots[i].update(this.arguments, args[i]);
        if (sharedBytes !== this.sharedBytes) {
            this.arguments.set_shared_bytes(sharedBytes);
            this.sharedBytes = sharedBytes;
        }
    }
}

const launchers = new WeakMap();

/** Turns what follows a launch's sizes into the typelib's Arguments and stream. */
function prepare(kernel, args) {
    let stream = null;
    let sharedBytes = 0;

    if (options.isPlainObject(args[args.length - 1])) {
        const given = options.readOptions(args.pop(), ['stream', 'shared_bytes']);
        stream = given.get('stream') ?? null;
        sharedBytes = given.get('shared_bytes') ?? 0;
    }

    let launcher = launchers.get(kernel);
    if (launcher === undefined)
        launchers.set(kernel, launcher = new Launcher(kernel));

    if (args[0] instanceof Arguments || (args[0] === null && launcher.slots.length === 0)) {
        if (args.length > 2 || sharedBytes !== 0)
            throw invalid(_('An Arguments object holds all the arguments. Only a stream may follow it.'));
        return [args[0], args[1] ?? stream];
    }
    launcher.setValues(kernel, args, sharedBytes);
    return [launcher.arguments, stream];
}

function createLaunchers() {
    return {
        launch(grid, block, ...args) {
            const prepared = prepare(this, args);
            return launch.call(this, toSizes(grid, 'grid'), toSizes(block, 'block'), prepared[0], prepared[1]);
        },
        launch_over(extent, ...args) {
            const prepared = prepare(this, args);
            return launch_over.call(this, toSizes(extent, 'extent'), prepared[0], prepared[1]);
        },
    };
}
