"""numba functions that are only ever linked into others, and the entry points that link them.

numba optimises every function and turns it into machine code on its own, together with all that it
calls, and again for each constant passed to it. For hundreds of small kernels that Python never
calls, leaving this out about halves the first start. It leans on numba's internals, which is why
`pyproject.toml` bounds its version closely.
"""

from functools import cached_property
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, event, typed_passes, untyped_passes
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
_LINKED_AT_ONCE = 32
LINKING = "sim3d:link"  # an event, whose data is the number of kernels


class _Library(JITCodeLibrary):
    """One kernel's code, as it was written. Its callees are only listed."""

    can_fail = False

    def add_ir_module(self, module: Any) -> None:
        blocks = (block for function in module.functions for block in function.blocks)
        statuses = (b.terminator.return_value for b in blocks if isinstance(b.terminator, ir.Ret))
        self.can_fail = any(getattr(each, "constant", None) != 0 for each in statuses)
        self.add_llvm_module(binding.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def finalize(self) -> None:
        self._finalized = True

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _SeldomLibrary(_Library):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration:
                function.attributes.update(("cold", "noinline"))
        super().add_ir_module(module)


class _EntryLibrary(JITCodeLibrary):
    """Links in every kernel that it needs, each once, and optimises them together."""

    def finalize(self) -> None:
        callees_first: dict[Any, None] = {}
        _list_callees(self, callees_first)
        self._own = {function.name for function in self.get_defined_functions()}
        kernels = [each for each in reversed(callees_first) if isinstance(each, _Library)]
        # Each link reads through all that is there already, so they are joined in batches.
        for first in range(0, len(kernels), _LINKED_AT_ONCE):
            batch, *rest = (each._final_module for each in kernels[first:][:_LINKED_AT_ONCE])
            batch = batch.clone()
            for module in rest:
                batch.link_in(module, preserve=True)
            self._final_module.link_in(batch)
        self._linking_libraries = [each for each in callees_first if not isinstance(each, _Library)]
        with event.trigger_event(LINKING, len(kernels)):
            super().finalize()

    def _optimize_final_module(self) -> None:
        # Nothing outside can call the kernels, so the optimiser may merge them into their callers.
        for function in self.get_defined_functions():
            if function.name not in self._own:
                function.linkage = "internal"
        builder = self._codegen._pass_builder(opt=2, loop_vectorize=False)
        self._passes(builder).run(self._final_module, builder)

    def _passes(self, builder: Any) -> Any:
        return builder.getModulePassManager()


class _BriefLibrary(_EntryLibrary):
    """Only tidies the kernels, which takes a seventh of the time."""

    def _passes(self, builder: Any) -> Any:
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_ipsccp_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        return passes


def _list_callees(library: Any, found: dict[Any, None]) -> None:
    for callee in library._linking_libraries:
        if callee not in found:
            if isinstance(callee, _Library):
                _list_callees(callee, found)
            found[callee] = None


class _Pipeline(Compiler):
    library_class = _Library

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.state.library = self.library_class(self.state.targetctx.codegen(), "kernel")
        self.state.flags.no_compile = True

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class _SeldomPipeline(_Pipeline):
    library_class = _SeldomLibrary


class _EntryPipeline(Compiler):
    library_class = _EntryLibrary

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.state.library = self.library_class(self.state.targetctx.codegen(), "entry")
        self.state.library.enable_object_caching()


class _BriefPipeline(_EntryPipeline):
    library_class = _BriefLibrary


def compiled_alone(function: Any, options: dict[str, Any], is_brief: bool = False) -> Any:
    """A function that Python can call, with its callees linked in."""
    pipeline = _BriefPipeline if is_brief else _EntryPipeline
    return numba.njit(nogil=True, pipeline_class=pipeline, **options)(function)


def _general(argument: Any) -> Any:
    """So that a kernel is compiled once, whatever constants or narrow columns it is given."""
    argument = types.unliteral(argument)
    return types.int64 if isinstance(argument, types.Integer) and argument.signed else argument


def _unchecked_call(callee: Any, library: Any) -> Any:
    """Of a kernel that cannot raise, so that no code is needed to pass its error on."""

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.add_linking_libs([library])
        function = context.declare_function(builder.module, callee)
        result_type, error_type = function.function_type.args[:2]
        result = cgutils.alloca_once(builder, result_type.pointee, zfill=True)
        packed = context.get_arg_packer(callee.argtypes).as_arguments(builder, arguments)
        builder.call(function, [result, error_type(None), *packed])
        return context.get_returned_value(builder, callee.restype, builder.load(result))

    return call


class LinkedFunction(CPUDispatcher):
    def __init__(self, function: Any, options: dict[str, Any], is_seldom: bool = False) -> None:
        own = {"nopython": True, "no_cpython_wrapper": True}
        pipeline = _SeldomPipeline if is_seldom else _Pipeline
        super().__init__(function, targetoptions=options | own, pipeline_class=pipeline)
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
        if result.library.can_fail or isinstance(result.fndesc.restype, types.Optional):
            self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        else:
            call = _unchecked_call(result.fndesc, result.library)
            self.targetctx.insert_func_defn([(call, result.entry_point, result.fndesc.argtypes)])
        self.overloads[tuple(result.signature.args)] = result
