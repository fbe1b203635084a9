"""Finds what a statement may change in a library, and watches that from just before it runs.

A statement is suspected if it assigns into something (`px.defaults.width = 600`), names a part of
something (`dark = pio.templates["dark"]`), or makes a call and ignores the result
(`tqdm.pandas()`). A call whose result is used counts only if it is to a setter, or to a method of
an object that a library shares. `sys.monitoring` reports each one the first time that it runs, and
costs nothing after that. The code itself is not changed.
"""

import ast
import builtins
import contextlib
import dis
import functools
import inspect
import linecache
import os
import sys
from collections import deque
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from bancada_runner import hidden_state, leftovers, own_modules, ownership, patches
from bancada_runner.patches import Slot, Watch
from bancada_runner.reducers import objects
from bancada_runner.reducers.definitions import names_in

type Position = tuple[int | None, ...]

_TOOL = 4  # a number that no debugger or profiler has taken
# How far a call is followed into the functions that it calls.
_MAX_DEPTH, _MAX_FUNCTIONS = 2, 40
# Their state is carried by `settings`, or belongs to one sandbox alone.
_NOT_FOLLOWED = (
    "asyncio.", "bancada_runner.", "bancada_tables.", "concurrent.", "importlib.", "logging.",
    "matplotlib.pyplot.", "multiprocessing.", "pandas._config.", "random.", "threading.",
    "warnings.",
)  # fmt: skip


class Site(NamedTuple):
    """The attributes that a statement follows from a name: `a.b.c` is `a` with ("b", "c")."""

    name: str
    attributes: tuple[str, ...]
    is_called: bool
    is_last: bool = False  # the cell's last expression, whose result is shown if it has one
    is_result_used: bool = False


def _site(
    node: ast.expr, is_called: bool, is_last: bool = False
) -> Iterator[tuple[Position, Site]]:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
        else:
            attributes, is_called = [], False
        node = node.value
    if isinstance(node, ast.Name):
        position = node.lineno, node.end_lineno, node.col_offset, node.end_col_offset
        yield position, Site(node.id, tuple(attributes), is_called, is_last)


def _sites_of_target(node: ast.expr) -> Iterator[tuple[Position, Site]]:
    if isinstance(node, ast.Tuple | ast.List):
        for element in node.elts:
            yield from _sites_of_target(element)
    elif isinstance(node, ast.Attribute | ast.Subscript):
        inner: ast.expr = node
        while isinstance(inner, ast.Attribute | ast.Subscript):
            inner = inner.value
        # In `get_config().size = 1`, what changes is whatever the function can reach.
        yield from _site(inner.func, True) if isinstance(inner, ast.Call) else _site(node, False)


def _sites_of_call(call: ast.Call, is_last: bool) -> Iterator[tuple[Position, Site]]:
    name = call.func.id if isinstance(call.func, ast.Name) else ""
    if name in ("setattr", "delattr") and call.args:
        for position, site in _site(call.args[0], False):
            yield position, site._replace(attributes=(*site.attributes, "*"))
    elif name not in vars(builtins):
        yield from _site(call.func, True, is_last)


def _sites_of(node: ast.AST, last: ast.AST) -> Iterator[tuple[Position, Site]]:
    match node:
        case ast.Assign(targets=[ast.Name(id="_")], value=ast.Call() as call):
            yield from _sites_of_call(call, is_last=False)
        case ast.Assign(targets=[ast.Name()], value=ast.Attribute() | ast.Subscript() as part):
            yield from _site(part, False)
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            for target in targets:
                yield from _sites_of_target(target)
        case ast.AugAssign(target=ast.Name() as target):
            yield from _site(target, False)
        case ast.AugAssign(target=target) | ast.AnnAssign(target=target):
            yield from _sites_of_target(target)
        case ast.Expr(value=ast.Call() as call):
            yield from _sites_of_call(call, node is last)
    for decorator in getattr(node, "decorator_list", ()):
        yield from _site(decorator.func if isinstance(decorator, ast.Call) else decorator, True)
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for inner in getattr(node, block, ()):
            yield from _sites_of(inner, last)


@functools.cache
def sites_in(source: str) -> dict[Position, Site]:
    """By the position of the name that each starts from."""
    module = ast.parse(source)
    used = {
        position: site._replace(is_result_used=True)
        for node in ast.walk(module)
        if isinstance(node, ast.Call)
        for position, site in _sites_of_call(node, is_last=False)
    }
    return used | dict(_sites_of(module, module.body[-1])) if module.body else {}


def _is_followed(module: str) -> bool:
    return not f"{module}.".startswith(_NOT_FOLLOWED)


def _can_be_patched(value: Any) -> bool:
    kept_elsewhere = (
        os.environ,
        sys.path,
        sys.meta_path,
        sys.modules["matplotlib"].rcParams,
    )
    return patches.is_owner(value) and not any(value is each for each in kept_elsewhere)


def _is_watchable(value: Any) -> bool:
    if value is sys.modules:  # libraries add to it as they please
        return False
    return _can_be_patched(value) and _is_followed(patches.module_of(value))


def _is_shared_object(value: Any) -> bool:
    """One instance that a library keeps for everyone, such as a registry."""
    return ownership.is_owned(value) and _is_watchable(value)


def _member(owner: Any, name: str) -> Any:
    """Like `getattr`, but it runs no code."""
    is_class = issubclass(type(owner), type)
    own = {} if is_class else objects.attributes_of(owner)
    for members in (own, *map(vars, (owner if is_class else type(owner)).__mro__)):
        if name in members:
            found = members[name]
            return found.__func__ if type(found) in (classmethod, staticmethod) else found
    return None


def _attribute(owner: Any, name: str) -> Any:
    """Methods come bound, but no property is run."""
    if issubclass(type(owner), ModuleType):
        return getattr(owner, name, None)
    member = _member(owner, name)
    return getattr(owner, name) if type(member) is FunctionType else member


def _watch_tables_of(module: Any) -> list[Watch]:
    """Compiled code has no names to follow, but it may keep a registry in its module."""
    if type(module) is not ModuleType or module is sys:
        return []
    tables = [each for each in vars(module).values() if type(each) is dict and _is_watchable(each)]
    return list(filter(None, (patches.watch(table, deliberate=False) for table in tables)))


def _watch_call(callee: Any) -> list[Watch]:
    """Watches what the function names, and what the functions that it calls name."""
    if type(callee) is BuiltinFunctionType:
        return _watch_tables_of(callee.__self__)
    receiver = callee.__self__ if type(callee) is MethodType else None
    pending = deque([(getattr(callee, "__func__", callee), receiver, 0)])
    watches = [patches.watch(receiver, deliberate=False) if _is_shared_object(receiver) else None]
    followed: set[int] = set()
    while pending and len(followed) < _MAX_FUNCTIONS:
        function, receiver, depth = pending.popleft()
        if type(function) is not FunctionType or id(function) in followed:
            continue
        home = sys.modules.get(function.__globals__.get("__name__", ""))
        if home is None or not _is_watchable(home):
            continue
        followed.add(id(function))
        if wrapped := vars(function).get("__wrapped__"):
            pending.appendleft((wrapped, receiver, depth))
        for owner, name, value in _named_by(function, home, receiver):
            if type(value) is FunctionType:
                if depth < _MAX_DEPTH and _package(value.__module__) == _package(home.__name__):
                    pending.append((value, owner, depth + 1))
            elif _is_watchable(value) and not issubclass(type(value), ModuleType):
                watches.append(patches.watch(value, deliberate=False))
            if owner is home and _may_be_a_setting(name, value, depth):
                deliberate = depth == 0 and _only_assigns(function.__code__, name)
                watches.append(patches.watch(home, Slot("attribute", name), deliberate))
    return list(filter(None, watches))


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]


def _may_be_a_setting(name: str, value: object, depth: int) -> bool:
    """A helper's private flag usually records set-up, which a later cell must do again."""
    return depth == 0 or not (name.startswith("_") and isinstance(value, int))


def _only_assigns(code: CodeType, name: str) -> bool:
    """A setter assigns its global. A function that fills a cache reads it too."""
    if dis.opmap["STORE_GLOBAL"] not in code.co_code[::2]:
        return False
    uses = {each.opname for each in dis.get_instructions(code) if each.argval == name}
    return uses == {"STORE_GLOBAL"}


def _named_by(function: FunctionType, home: Any, receiver: Any) -> Iterator[tuple[Any, str, Any]]:
    """(owner, name, value) for each member of a module that the function's names could lead to."""
    names = sorted(names_in(function.__code__))
    imported = (sys.modules[name] for name in names if name in sys.modules)
    defaults = list(filter(_is_watchable, function.__defaults__ or ()))
    yield from ((function, "", default) for default in defaults)
    owners = [home, *defaults, *filter(_is_watchable, (receiver, *imported))]
    seen = set(map(id, owners))
    for owner in owners:
        members = vars(owner) if issubclass(type(owner), ModuleType) else None
        for name in names:
            value = _member(owner, name) if members is None else members.get(name)
            if value is not None or (owner is home and name in vars(home)):
                yield owner, name, value
                if id(value) not in seen and _is_watchable(value):
                    seen.add(id(value))
                    owners.append(value)


_of_last_call: list[Watch] = []


def _watch_call_for_a_result(site: Site, value: Any) -> None:
    """Most such calls change nothing, so they are not followed."""
    for name in site.attributes:
        if not _is_watchable(value):
            return
        value = _attribute(value, name)
    if type(value) is MethodType and _is_shared_object(value.__self__):
        patches.watch(value.__self__, deliberate=False)
    _carry_settings(site, value)


def _watch_site(site: Site, value: Any) -> None:
    is_wanted = _is_watchable if site.is_called else _can_be_patched
    for name in site.attributes:
        if not is_wanted(value):
            return
        # First, because a module may make the attribute when it is first asked for.
        owner, value = value, _attribute(value, name)
        is_one_member = issubclass(type(owner), ModuleType) and name != "*"
        if not (site.is_called and is_one_member):
            patches.watch(owner, Slot("attribute", name) if is_one_member else None)
    if not site.is_called:
        if is_wanted(value) and not issubclass(type(value), ModuleType):
            patches.watch(value)
        return
    watches = _watch_call(value)
    if site.is_last and not (type(value) is MethodType and _is_watchable(value.__self__)):
        _of_last_call.extend(watches)
    _carry_settings(site, value)


def _setters_behind(callee: Any) -> Iterator[tuple[ModuleType, str]]:
    """By module and name: the callee if it has a getter or is compiled, or else what it wraps."""
    home: Any = sys.modules.get(callee.__module__) if inspect.isroutine(callee) else None
    # All the data of the notebook's own modules is carried anyway.
    is_library = _is_watchable(home) and not own_modules.is_own(home.__name__)
    if not (is_library and hidden_state.may_be_a_setter(home, callee.__name__)):
        return
    is_exported = vars(home).get(callee.__name__) is callee
    if hidden_state.has_a_getter(home, callee.__name__) or (is_exported and _is_compiled(callee)):
        yield home, callee.__name__
    elif type(function := inspect.unwrap(getattr(callee, "__func__", callee))) is FunctionType:
        for owner, name, value in _named_by(function, home, None):
            is_compiled_function = type(owner) is ModuleType and _is_compiled(value)
            if is_compiled_function and hidden_state.may_be_a_setter(owner, name):
                yield owner, name


def _is_compiled(value: object) -> bool:
    return inspect.isroutine(value) and type(value) not in (FunctionType, MethodType)


def _carry_settings(site: Site, callee: Any) -> None:
    # A class such as polars' Config takes settings as arguments, and undoes them only in a `with`.
    if issubclass(type(callee), type) and _member(callee, "__exit__"):
        for name in [each for each in vars(callee) if each.startswith("set")]:
            _carry_settings(site._replace(is_result_used=True), _attribute(callee, name))
    for module, setter in _setters_behind(callee):
        if hidden_state.has_a_getter(module, setter):
            patches.carry(module, Slot("hidden", setter), deliberate=True)
        elif not site.is_result_used:  # or else it may be a function such as `setdiff`
            leftovers.lost_settings.add(".".join((site.name, *site.attributes)))


def last_call_gave(value: object) -> None:
    """If it was made for its result, whatever else it changed is a cache. A setter may return a
    context manager, to undo itself."""
    if value is not None and not isinstance(value, contextlib.AbstractContextManager):
        patches.cancel(_of_last_call)


# By the code's id: the code, its source, and the position of each of its instructions.
_followed: dict[int, tuple[CodeType, str, list[Position]]] = {}


def _on_instruction(code: CodeType, offset: int) -> object:
    _, source, positions = _followed[id(code)]
    # Watching is a help to later cells, and must never fail this one.
    with contextlib.suppress(Exception):
        # The instruction before, so that the name has been looked up and its variable loaded.
        if offset and (site := sites_in(source).get(positions[offset // 2 - 1])):
            frame = sys._getframe(1)
            scope = frame.f_locals if site.name in frame.f_locals else frame.f_globals
            watch = _watch_call_for_a_result if site.is_result_used else _watch_site
            watch(site, scope[site.name])
    return sys.monitoring.DISABLE


def follow(code: CodeType, source: str) -> None:
    """Follows the notebook's code, and the functions and classes in it."""
    if id(code) in _followed or not source or not sites_in(source):
        return
    if not _followed:
        sys.monitoring.use_tool_id(_TOOL, "bancada")
        sys.monitoring.register_callback(_TOOL, sys.monitoring.events.INSTRUCTION, _on_instruction)
    _followed[id(code)] = code, source, list(code.co_positions())
    sys.monitoring.set_local_events(_TOOL, code, sys.monitoring.events.INSTRUCTION)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            follow(inner, source)


def follow_module(module: ModuleType) -> None:
    """Follows the functions and methods of one of the notebook's own modules."""
    path = module.__file__ or ""
    source = "".join(linecache.getlines(path))
    for member in list(vars(module).values()):
        for each in vars(member).values() if issubclass(type(member), type) else (member,):
            function = each.__func__ if type(each) in (classmethod, staticmethod) else each
            if type(function) is FunctionType and function.__code__.co_filename == path:
                follow(function.__code__, source)
