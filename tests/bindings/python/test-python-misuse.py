# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calls every function of a typelib with one bad argument at a time, raw and overridden.

After a crash, a critical or a hang, the top of the printed stack names the call.
"""

import contextlib
import faulthandler
import functools
import inspect
import itertools
import math
import os
import signal
import types

import gi
import misuse_api
import python_support
from gi.repository import Gio, GLib, GObject
from misuse_api import INTEGERS, Tag
from misuse_world import World, look_up, members_of
from python_support import Cug

NAMESPACE = os.environ.get("CUG_TEST_NAMESPACE", "CuGraphics")
gi.require_version(NAMESPACE, "1.0")
if NAMESPACE == "CuGraphics":
    python_support.use_private_runtime_dir()

# What a call may give, besides the name of an error code.
ANYTHING, AN_ERROR, SUCCESS = "anything", "an error", "success"

CROSSES_CONTEXTS = {
    "Buffer.copy_from:source Tensor.copy_from:source": "it is how data gets to another context",
    "Stream.wait:other Stream.wait_event:event": "the driver orders work across contexts",
}
# Where values that are bad elsewhere have a meaning.
EVERY_NUMBER = range(-(2**63), 2**64)
MEANINGFUL = {
    "Buffer.read*:size GLBuffer.read:size": [-1, 0],
    "Buffer.slice*:size": [-1],
    "GLBuffer.map:shape": [-1, 0, []],
    "Tensor.new:shape Sender.lend_tensor:shape": [0, []],
    "Receiver.receive:timeout": range(-1, 2**64),
    "Tensor.reshape:shape": [-1],
    "*:shape *:extent": [0],
    "*:microseconds *:max_wait": range(2**63),
    "Buffer.write*:data": [b""],
    "*:n_levels *:max_slots *:changed Stream.new_wrapped:handle": [0],
    "*:strides": [0, []],
    "*:pitches *:coordinates": [[]],
    "*:offsets": [0, []],
    "Tensor.*:dimension Tensor.select:index Tensor.permute:dimensions": [-2, -1],
    "Tensor.slice:start Tensor.slice:stop": EVERY_NUMBER,
    "Tensor.slice:step": [-(2**63), -2, -1, 2**32 + 2, 2**62, 2**63 - 1],
    "ExternalMemory.get_buffer:size": [-1],
    "Semaphore.*:value": EVERY_NUMBER,
    "*:bitrate": range(2**32),
    "*:priority": [-1, -2],
    "Arguments.set_*int:value": [-2, -1, 0],
    "Buffer.fill:value Arguments.set_address:address": EVERY_NUMBER,
    "MemoryPool.trim:keep_bytes MemoryPool.set_release_threshold:bytes": EVERY_NUMBER,
}
OF_ANY_LENGTH = {"*:coordinates stack:sources": True}
# These would take as much of the device, or of its time, as they are asked for.
TAKES_WHAT_IS_ASKED = {
    "Buffer.new:size *.new_pinned:size *.new_allocated:size *.allocate:size": True,
    "Buffer.new_staging:size": True,
    "Tensor.new:shape *:extent": True,
    "Buffer.new_shareable:size Sender.lend_tensor:shape": True,
}
MAY_FAIL_WHEN_VALID = {
    "Context.new_partition": "older drivers have no partitions",
    "GLContext.check_interop": "GL may be on another GPU",
}
# The call that must come before, or after, a valid one.
BEFORE = {"Context.pop": "push"}
AFTER = {"Context.push": "pop", "GLContext.release_current": "make_current"}
# A setter cannot fail, so the error is left to the call that takes its object.
USES = {
    "Arguments": lambda world, arguments: arguments.launch(),
    "Conversion": lambda world, conversion: world.make("Tensor").convert(conversion),
    "TextureOptions": lambda world, options: Cug.Texture.new(world.make("Array"), options),
}


@functools.cache
def leaks_arrays_of_values():
    target = Gio.Cancellable()
    GObject.signal_emitv([target], GObject.signal_lookup("cancelled", Gio.Cancellable), 0, 0)
    return target.__grefcount__ > 1


def run_as(name, action):
    """Runs the action under a frame of that name, which is all that faulthandler can print."""

    def frame(action):
        return action()

    return types.FunctionType(frame.__code__.replace(co_name=name), {})(action)


def outcome_of(action):
    try:
        action()
    except GLib.Error as error:
        if error.domain != GLib.quark_to_string(Cug.error_quark()):
            return AN_ERROR, error
        return next(name for name, code in vars(Cug.Error).items() if code == error.code), error
    except (AttributeError, BufferError, OverflowError, TypeError, ValueError) as error:
        return AN_ERROR, error
    return SUCCESS, None


def satisfies(outcome, expected):
    return expected in (outcome, ANYTHING) or (expected == AN_ERROR and outcome != SUCCESS)


def wait_for(start):
    results = []
    start(lambda source, result, *_: results.append(result))
    while not results:
        GLib.MainContext.default().iteration(True)
    return results[0]


def find_twin(function, suffix):
    return FUNCTIONS[f"{function.name.rpartition('_')[0]}_{suffix}"]


def call(function, spelling, arguments):
    """An asynchronous call is taken to its end."""
    target = function.callables[spelling]
    if "callback" in arguments:
        result = wait_for(lambda done: target(*(arguments | {"callback": done}).values()))
        finish = find_twin(function, "finish").callables
        receiver = [arguments["self"]] if "self" in arguments else []
        return finish.get(spelling, finish["raw"])(*receiver, result)
    if spelling == "overridden":
        arguments = {name: each for name, each in arguments.items() if not name.endswith("_data")}
        if "stream" in arguments and not function.name.endswith(".begin_access"):
            stream = arguments.pop("stream")
            return target(*arguments.values(), stream=stream)
    return target(*arguments.values())


def list_bad_integers(key, parameter, valid):
    """None of them is a size that could fill a device, or an address that is mapped."""
    limits = INTEGERS[parameter.tag]
    numbers = {0, -1, -2, limits[0], limits[-1], limits[-1] // 2 + 1, limits[-1] + 1}
    if parameter.name in ("handle", "address"):
        numbers |= {7, 8}
    elif 2**32 in limits and not look_up(TAKES_WHAT_IS_ASKED, key):
        # It would pass for the valid one if it were cut to 32 bits.
        numbers.add(2**32 + valid)
    return sorted(numbers - {valid})


def expect_for(key, value):
    return ANYTHING if value in look_up(MEANINGFUL, key, []) else AN_ERROR


def list_bad_values(key, parameter, valid):
    """Gives each with what is expected of a function that throws."""
    if parameter.enumeration is not None:
        members = members_of(parameter.enumeration)
        numbers = [-1, 2**30, 2**32]
        if issubclass(parameter.enumeration, GObject.GFlags):
            numbers.append(parameter.enumeration(2**30))
        others = [(member, ANYTHING) for member in members if member != valid]
        return [(number, AN_ERROR) for number in numbers] + others
    if parameter.tag in INTEGERS:
        return [(each, expect_for(key, each)) for each in list_bad_integers(key, parameter, valid)]
    if parameter.tag == Tag.DOUBLE:
        return [(number, ANYTHING) for number in (0.0, -1.0, 1e308, math.inf, math.nan)]
    if parameter.tag in (Tag.UTF8, Tag.FILENAME):
        return [("", ANYTHING)]
    if parameter.type_name == "Bytes":
        return [(GLib.Bytes.new(data), expect_for(key, data)) for data in (b"", bytes(1001))]
    return []


class Misuse(python_support.Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        if NAMESPACE == "CuGraphicsGtk":
            from gi.repository import Gtk

            Gtk.init()
        device = cls.context.get_device()

        @functools.cache
        def get_gl():
            gl = Cug.GLContext.new_headless(device)
            gl.make_current()
            return gl

        cls.world = World(cls.context, get_gl)
        cls.other_world = World(Cug.Context.new(device), get_gl)
        cls.unusable = {}

    @classmethod
    def tearDownClass(cls):
        del cls.world, cls.other_world, cls.unusable
        super().tearDownClass()

    def setUp(self):
        self.complaints = []
        faulthandler.dump_traceback_later(60, exit=True)

    def tearDown(self):
        run_as(f"the work that {self.id()} left behind", self.settle)
        faulthandler.cancel_dump_traceback_later()
        if self.complaints:
            self.fail("\n".join(["", *self.complaints]))

    def settle(self):
        for world in (self.world, self.other_world):
            world.kept.clear()
            world.context.synchronize()
        Cug.drain_releases()
        while GLib.MainContext.default().iteration(False):
            pass

    def expect(self, expected, name, action):
        outcome, error = run_as(name, functools.partial(outcome_of, action))
        if not satisfies(outcome, expected):
            self.complaints.append(f"{name}: expected {expected}, got {error or outcome}")

    def get_unusable(self, cls):
        """Objects of a class that are closed in each way there is, by their description."""
        name = cls.__name__
        # Arguments are never closed themselves, so an earlier call may have changed them.
        if cls not in self.unusable or cls is Cug.Arguments:
            found = self.unusable[cls] = {"never constructed": GObject.new(cls)}
            if hasattr(cls, "close"):
                found["closed"] = self.world.make(name)
                found["closed"].close()
                found["disposed"] = self.world.make(name)
                found["disposed"].run_dispose()
            if hasattr(cls, "get_gl_context"):
                with self.world.make("GLContext") as gl:
                    gl.make_current()
                    found["of a closed GL context"] = World(self.context, lambda: gl).make(name)
                self.world.gl.make_current()
            if hasattr(cls, "get_context") or name == "Arguments":
                world = World(self.world.make("Context"), lambda: self.world.gl)
                found["of a closed context"] = world.make(name)
                world.context.close()
        return self.unusable[cls]

    def list_bad_objects(self, key, valid, n_in_context):
        if not isinstance(valid, GObject.Object):
            return []
        found = [("of another class", GObject.Object(), AN_ERROR)]
        # PyGObject itself crashes on None in an array of GValues.
        if not key.endswith(":values"):
            found.append(("None", None, ANYTHING))
        if not is_constructed(type(valid)):
            return found
        found += [(*each, "CLOSED") for each in self.get_unusable(type(valid)).items()]
        if key.startswith("Arguments.set_") and key.endswith(":self"):
            # They can still be filled in for another kernel with the same parameters.
            found[-1] = (*found[-1][:2], ANYTHING)
        if belongs_to_context(valid) and n_in_context > 1 and not key.endswith(":self"):
            name = type(valid).__name__
            may_cross = look_up(CROSSES_CONTEXTS, key)
            other = self.other_world.context if name == "Context" else self.other_world.make(name)
            found.append(("of another context", other, SUCCESS if may_cross else "WRONG_CONTEXT"))
        return found

    def list_mistakes(self, function, parameter, arguments):
        """Gives a description, a value and what is expected, for each."""
        everything = [
            item
            for each in arguments.values()
            for item in (each if isinstance(each, list) else [each])
        ]
        n_in_context = sum(map(belongs_to_context, everything))

        key = f"{function.name}:{parameter.name}"

        def replace(valid):
            values = list_bad_values(key, parameter, valid)
            found = [(repr(value), value, expected) for value, expected in values]
            return found + self.list_bad_objects(key, valid, n_in_context)

        valid = arguments[parameter.name]
        if not parameter.is_array:
            return replace(valid)
        found = [("empty", [], expect_for(key, []))]
        if not look_up(OF_ANY_LENGTH, key):
            found.append(("too long", valid * 9, AN_ERROR))
        for index, item in enumerate(valid):
            found += [
                (f"{text} at {index}", [*valid[:index], value, *valid[index + 1 :]], expected)
                for text, value, expected in replace(item)
            ]
        if parameter.tag == Tag.INT64:
            found.append(("overflowing as a product", [2**62 // 4] * len(valid), AN_ERROR))
        return found

    def make_arguments(self, function):
        if not function.name.endswith("_finish"):
            return self.world.make_arguments(function)
        start = find_twin(function, "async")
        arguments = self.world.make_arguments(start)
        result = wait_for(
            lambda done: start.callables["raw"](*(arguments | {"callback": done}).values())
        )
        return {name: arguments[name] for name in arguments.keys() & {"self"}} | {"result": result}

    def check_valid(self, function, spelling):
        arguments = self.make_arguments(function)
        if function.name in BEFORE:
            getattr(arguments["self"], BEFORE[function.name])()
        expected = ANYTHING if function.name in MAY_FAIL_WHEN_VALID else SUCCESS
        name = f"{spelling} {function.name} with valid arguments"
        self.expect(expected, name, lambda: call(function, spelling, arguments))
        if function.name in AFTER:
            getattr(arguments["self"], AFTER[function.name])()

    def check_mistake(self, function, spelling, parameter, mistake):
        text, value, expected = mistake
        arguments = self.make_arguments(function) | {parameter.name: value}
        # A close may be repeated.
        if function.name.endswith(".close") or not (function.throws or "callback" in arguments):
            expected = ANYTHING
        elif function.name.endswith("_finish"):
            expected = AN_ERROR
        name = f"{spelling} {function.name} with {parameter.name} {text}"
        self.expect(expected, name, lambda: call(function, spelling, arguments))

        use = USES.get(type(arguments.get("self")).__name__)
        if use is not None and ".set_" in function.name:
            self.expect(ANYTHING, f"a use after {name}", lambda: use(self.world, arguments["self"]))

    def check_function(self, function):
        takes_values = any(
            each.type_name == "Value" for each in function.parameters if each.is_array
        )
        if takes_values and leaks_arrays_of_values():
            self.skipTest("this PyGObject leaks the objects in an array of GValues")
        for spelling in function.callables:
            self.check_valid(function, spelling)
            for parameter in function.parameters:
                mistakes = self.list_mistakes(function, parameter, self.make_arguments(function))
                if parameter.name == "result":
                    mistakes = [("of another call", Gio.Task(), AN_ERROR)]
                for mistake in mistakes:
                    self.check_mistake(function, spelling, parameter, mistake)

    def check_attributes(self, cls):
        """Properties, repr(), and the methods that only Python has and that need no argument."""
        for text, instance in self.get_unusable(cls).items():
            name = f"{cls.__name__} {text}"
            self.expect(SUCCESS, f"repr() of {name}", functools.partial(repr, instance))
            for spec in cls.list_properties():
                read = functools.partial(instance.get_property, spec.name)
                self.expect(SUCCESS, f"property {spec.name} of {name}", read)
            for attribute in list_python_attributes(cls):
                read = functools.partial(use_attribute, instance, attribute)
                self.expect(ANYTHING, f"{attribute} of {name}", read)
            self.expect(
                AN_ERROR, f"memoryview() of {name}", functools.partial(memoryview, instance)
            )

    def check_settable_properties(self, cls):
        """GObject itself warns about a number that is no member of an enumeration."""
        numbers = (0, -1, 2**30, -(2**31), 2**31 - 1, 2**32)
        specs = [each for each in cls.list_properties() if not each.value_type.is_a(GObject.GEnum)]
        for spec, number in itertools.product(specs, numbers):
            instance = cls()
            name = f"{cls.__name__} with the property {spec.name} {number}"
            self.expect(ANYTHING, name, functools.partial(instance.set_property, spec.name, number))
            use = functools.partial(USES[cls.__name__], self.world, instance)
            self.expect(ANYTHING, f"a use of {name}", use)


def is_constructed(cls):
    """Whether it is a class of the library that needs a constructor, unlike those of options."""
    new = CORE_FUNCTIONS.get(f"{cls.__name__}.new")
    return (
        issubclass(cls, GObject.Object)
        and cls.__gtype__.name.startswith("Cug")
        and (new is None or bool(new.parameters))
    )


def belongs_to_context(value):
    return isinstance(value, Cug.Context | Cug.Arguments) or (
        hasattr(value, "get_context") and is_constructed(type(value))
    )


def list_python_attributes(cls):
    return [
        name
        for base in cls.__mro__
        if base.__module__.startswith("gi.overrides.CuGraphics")
        for name, value in vars(base).items()
        if (name.endswith("__") or not name.startswith("_"))
        and (
            isinstance(value, property)
            or (
                inspect.isfunction(value)
                and needs_only_self(value)
                and name not in ("__init__", "__exit__")
            )
        )
    ]


def needs_only_self(function):
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    return not function.__name__.endswith(("_async", "__anext__"))


def use_attribute(instance, name):
    value = getattr(instance, name)
    if inspect.ismethod(value):
        value = value()
    if isinstance(value, contextlib.AbstractContextManager):
        with value:
            pass


def add_test(name, check, subject):
    setattr(Misuse, f"test_{name.replace('.', '_')}", lambda self: check(self, subject))


CORE_FUNCTIONS = {each.name: each for each in misuse_api.list_functions("CuGraphics")}
FUNCTIONS = {each.name: each for each in misuse_api.list_functions(NAMESPACE)}
for each in FUNCTIONS.values():
    add_test(each.name, Misuse.check_function, each)
for each in map(misuse_api.class_of, misuse_api.list_classes(NAMESPACE)):
    if is_constructed(each):
        add_test(f"{each.__name__}_attributes", Misuse.check_attributes, each)
    elif issubclass(each, GObject.InitiallyUnowned):
        continue  # A widget. GObject itself warns about values beyond the bounds of its properties.
    elif issubclass(each, GObject.Object) and each.list_properties():
        add_test(f"{each.__name__}_properties", Misuse.check_settable_properties, each)

if __name__ == "__main__":
    faulthandler.enable()
    # GLib ends the process with this signal after a fatal warning.
    faulthandler.register(signal.SIGTRAP, chain=True)
    python_support.main()
