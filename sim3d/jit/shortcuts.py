"""numba works out the same things for every `+` and every row. These spare it that."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from numba import types
from numba.core import base, transforms
from numba.core.base import BaseContext
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager
from numba.core.postproc import PostProcessor, VariableLifetime
from numba.core.types.functions import BaseFunction
from numba.core.typing.context import BaseContext as BaseTypingContext

_PLAIN_TYPES = (types.Number, types.Boolean, types.Array, types.Record, types.EnumMember)
_post_process = PostProcessor.run

# numba spells out each row type again and again, for messages that it seldom prints.
types.Record.__repr__ = cache(types.Record.__repr__)


@contextmanager
def shortcuts() -> Iterator[None]:
    """They hold only for kernels, so no other thread may compile meanwhile."""
    with global_compiler_lock, ExitStack() as undo:
        for owner, name, quicker in (
            (BaseFunction, "get_call_type", _remembered_calls(BaseFunction.get_call_type)),
            (BaseContext, "get_abi_sizeof", cache(BaseContext.get_abi_sizeof)),
            (BaseContext, "refresh", cache(BaseContext.refresh)),
            (BaseTypingContext, "refresh", cache(BaseTypingContext.refresh)),
            (base, "_has_loc", cache(base._has_loc)),
            (PassManager, "_runPass", _run_pass),
            (PostProcessor, "run", _only_canonical),
        ):
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, quicker)
        yield


def _remembered_calls(resolve: Callable[..., Any]) -> Callable[..., Any]:
    known = cache(lambda function, context, arguments: resolve(function, context, arguments, {}))

    def call_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or not all(isinstance(each, _PLAIN_TYPES) for each in arguments):
            return resolve(function, context, arguments, keywords)
        return known(function, context, tuple(arguments))

    return call_type


def _run_pass(manager: Any, index: int, compiler_pass: Any, state: Any) -> None:
    """Without the timings, events and checks that serve numba's own developers."""
    compiler_pass.analysis = manager._analysis
    compiler_pass.run_pass(state)


def _only_canonical(processor: Any, emit_dels: bool = False, **options: Any) -> None:
    """Variables' lifetimes matter only to generators, and to freeing what was allocated."""
    function = processor.func_ir
    if emit_dels or function.is_generator:
        _post_process(processor, emit_dels, **options)
    else:
        function.blocks = transforms.canonicalize_cfg(function.blocks)
        function.variable_lifetime = VariableLifetime(function.blocks)
        function.generator_info = None
