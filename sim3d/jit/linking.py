"""numba functions that are only ever linked into others, and the entry points that link them.

numba optimises every function and turns it into machine code on its own, together with all that it
calls, and again for each constant passed to it. For hundreds of small kernels that Python never
calls, leaving this out about halves the first start. It leans on numba's internals, which is why
`pyproject.toml` bounds its version closely.
"""

from functools import cache, cached_property
from typing import Any

import numba
from numba import types
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

# Kernels hold no closures, array expressions or counted references, and LLVM inlines and prunes.
_NEEDLESS_PASSES = (
    untyped_passes.InlineClosureLikes,
    untyped_passes.DeadBranchPrune,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,
)

# numba spells out each row type again and again, for messages that it seldom prints.
types.Record.__repr__ = cache(types.Record.__repr__)


class _Library(JITCodeLibrary):
    """One kernel's code, as it was written. Its callees are only listed."""

    def finalize(self) -> None:
        self._finalized = True

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _EntryLibrary(JITCodeLibrary):
    """Links in every kernel that it needs, each once, and optimises them together."""

    def finalize(self) -> None:
        callees_first: dict[Any, None] = {}
        _list_callees(self, callees_first)
        self._linking_libraries = list(callees_first)[::-1]  # the linker drops what is not yet used
        self._own = {function.name for function in self.get_defined_functions()}
        super().finalize()

    def _optimize_final_module(self) -> None:
        # Nothing outside can call the kernels, so the optimiser may merge them into their callers.
        for function in self.get_defined_functions():
            if function.name not in self._own:
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False)
        passes.run(self._final_module, builder)


def _list_callees(library: Any, found: dict[Any, None]) -> None:
    for callee in library._linking_libraries:
        if callee not in found:
            if isinstance(callee, _Library):
                _list_callees(callee, found)
            found[callee] = None


class _Pipeline(Compiler):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.state.library = _Library(self.state.targetctx.codegen(), "kernel")
        self.state.flags.no_compile = True

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class _EntryPipeline(Compiler):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), "entry")
        self.state.library.enable_object_caching()


def compiled_alone(function: Any, options: dict[str, Any]) -> Any:
    """A function that Python can call, with its callees linked in."""
    return numba.njit(nogil=True, pipeline_class=_EntryPipeline, **options)(function)


def _general(argument: Any) -> Any:
    """So that a kernel is compiled once, whatever constants or narrow columns it is given."""
    argument = types.unliteral(argument)
    return types.int64 if isinstance(argument, types.Integer) and argument.signed else argument


class LinkedFunction(CPUDispatcher):
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        own = {"nopython": True, "no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options | own, pipeline_class=_Pipeline)
        self._options = options

    @cached_property
    def _alone(self) -> Any:
        return compiled_alone(self.py_func, self._options)

    def __call__(self, *args: Any) -> Any:
        return self._alone(*args)

    def get_call_template(self, args: Any, kwargs: Any) -> Any:
        return super().get_call_template(tuple(map(_general, args)), kwargs)

    def add_overload(self, result: Any) -> None:
        result = result._replace(entry_point=object())  # the key by which callers find its code
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result
