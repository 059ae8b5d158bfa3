"""A numba function that is only ever linked into others.

numba turns every function into machine code on its own, together with all that it calls, and
again for each constant passed to it. For some two hundred small kernels that Python never calls,
leaving this out takes a third off the first start. It leans on numba's internals, which is why
`pyproject.toml` bounds its version closely.
"""

from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _Library(JITCodeLibrary):
    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Pipeline(Compiler):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.state.library = _Library(self.state.targetctx.codegen(), "kernel")
        self.state.flags.no_compile = True


class LinkedFunction(CPUDispatcher):
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        own = {"nopython": True, "no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options | own, pipeline_class=_Pipeline)

    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"{self.__name__} is a kernel: only compiled code can call it")

    def get_call_template(self, args: Any, kwargs: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kwargs)

    def add_overload(self, result: Any) -> None:
        result = result._replace(entry_point=object())  # the key by which callers find its code
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result
