"""eigh under jax.jit, vmap and grad. C works on XLA's own buffers, on its stream."""

from contextvars import copy_context
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from ._arrays import accept, transposed
from ._call import Call, fits_in_graph, request_of, run
from ._gradient import (
    PHASE,
    TOO_CLOSE,
    Library,
    Verdict,
    fold,
    gradient,
    judge,
    reflector,
)
from ._hermitian import measure_blocks, warn_of_gaps
from ._jax import kind
from ._kind import Array
from ._request import Request, Selection
from ._solve import Inputs, call_c

JAX = Library(jnp, jnp.conj, lambda x: x.astype(jnp.float64))
DLPACK_CPU = 1
CUDA_STREAM_LEGACY = 1


def _on_host(function: Any, shape: tuple[int, ...], *arrays: Array) -> Array:
    """The flags that `function` gives. Under vmap, its arrays have more first axes."""
    result = jax.ShapeDtypeStruct(shape, bool)
    return jax.pure_callback(function, result, *arrays, vmap_method="broadcast_all")


def _is_triangle(r: Request, x: Array, name: str) -> Array:
    """Whether each matrix stands for one of its triangles, and not for itself."""
    if not r.hermitian:
        return jnp.ones(x.shape[:-2], bool)

    def warn(found: Array) -> Array:
        rows = np.moveaxis(np.asarray(found, float), -2, 0)
        return warn_of_gaps(rows, r.dtype, name)

    x = jax.lax.stop_gradient(x)
    found = measure_blocks(kind, iter([(0, 0, x, x)]))
    return _on_host(warn, x.shape[:-2], jnp.moveaxis(found, 0, -2))


def _solve(r: Request, a: Array, b: Array, flags: list[Array]) -> tuple[Array, Array]:
    """The flags are operands only so that JAX keeps the checks that give them."""
    variables, (*stack, n, _), count = copy_context(), a.shape, r.selection.most

    def solve(where: Any, results: Any, a: Any, b: Any, _: Any) -> None:
        (w, z), (platform, card) = results, a.__dlpack_device__()
        on_host = platform == DLPACK_CPU
        stream = 0 if on_host else where.stream or CUDA_STREAM_LEGACY
        given = Inputs(a, b, is_transposed=False, lazy=False, copied=False, fact="")
        here = r._replace(card=None if on_host else card)
        variables.copy().run(call_c, here, given, w, z, count, stream)

    shapes = (
        jax.ShapeDtypeStruct((*stack, count), np.finfo(r.dtype).dtype),
        jax.ShapeDtypeStruct((*stack, count, n), r.dtype) if r.vectors else None,
    )
    w, z = buffer_callback(solve, shapes, vmap_method="broadcast_all")(a, b, flags)
    return w, transposed(z).conj() if r.vectors else None


# ---- Gradients ----


@partial(jnp.vectorize, signature="(n),(n,n)->(n,n)")
def _rotate_repeated_vectors(w: Array, v: Array) -> Array:
    level, n = jnp.searchsorted(w, w), len(w)
    repeated = jnp.searchsorted(w, w, side="right") - level > 1
    k = (jnp.arange(n) - level).astype(w.dtype)
    u = reflector(jnp, k, jnp.iscomplexobj(v))

    def over_level(x: Array) -> Array:
        return jax.ops.segment_sum(x, level, n, indices_are_sorted=True)[level]

    along = over_level((v * u).T).T
    return jnp.where(repeated, v - along * 2 * u.conj() / over_level(abs(u) ** 2), v)


def _constant(function: Any, *arrays: Array) -> Any:
    """Without the barrier, XLA may round two uses of one number differently."""
    return function(*jax.lax.optimization_barrier(jax.lax.stop_gradient(arrays)))


def _verdict_on(w: Array, *others: Array) -> Verdict:
    with jax.enable_x64(True):
        verdict = judge(JAX, w.shape[-1], w, *others)
        return verdict._replace(needed=verdict.needed.astype(w.dtype))


def _unless(x: Array, wrong: Array, message: str) -> Array:
    def check(wrong: Array) -> Array:
        if np.any(wrong):
            raise np.linalg.LinAlgError(message)
        return wrong

    return jnp.where(_on_host(check, (), wrong.any()), jnp.nan, x)


@jax.custom_vjp  # type: ignore[untyped-decorator]
def _guarded(x: Array, wrong_again: Array) -> Array:
    """x, whose own gradient is refused if `wrong_again`."""
    return x


_guarded.defvjp(
    lambda x, wrong: (x, wrong),
    lambda wrong, g: (_unless(g, wrong, TOO_CLOSE.format("second derivative")), None),
)


def _refuse(x: Array, wrong: Array, verdict: Verdict) -> Array:
    x = _unless(x, verdict.uses_phase, PHASE)
    x = _unless(x, wrong & ~verdict.uses_phase, TOO_CLOSE.format("gradient"))
    return _guarded(x, verdict.wrong_again)


def _differentiable(r: Request, for_gradient: bool = False) -> Any:
    """_solve for r. Where a gradient is wanted, it goes by way of all eigenvectors."""
    everything = r._replace(vectors=True, selection=Selection("A", r.a.shape[-1]))
    part = slice(max(r.selection.il - 1, 0), r.selection.iu or None)

    @jax.custom_vjp  # type: ignore[untyped-decorator]
    def solve(a: Array, b: Array, flags: list[Array]) -> Any:
        w, v = _solve(r, a, b, flags)
        return w, _rotate_repeated_vectors(w, v) if for_gradient else v

    def forward(a: Any, b: Any, flags: Any) -> Any:
        if b is not None:
            raise NotImplementedError(
                "there is no gradient with b; apply stop_gradient to both a and b"
            )
        triangular = flags[0].value
        w, v = _differentiable(everything, True)(a.value, None, [triangular])
        return (w[..., part], v[..., part] if r.vectors else None), (w, v, triangular)

    def widened(g: Any, whole: Array) -> Array:
        if g is None or isinstance(g, jax.custom_derivatives.SymbolicZero):
            return None
        return jnp.zeros_like(whole).at[..., part].set(g.conj())

    def backward(kept: Any, given: Any) -> Any:
        w, v, triangular = kept
        gw, gv = map(widened, given, (w, v))
        if gw is None and gv is None:
            return jnp.zeros_like(v), None, None
        with jax.default_matmul_precision("highest"):
            g = gradient(jnp, (w, v, gw, gv), _constant, _verdict_on, _refuse)
        return fold(jnp, g, triangular[..., None, None], r.lower).conj(), None, None

    solve.defvjp(forward, backward, symbolic_zeros=True)
    return solve


def _stand_in(x: Array) -> Array:
    return None if x is None else np.broadcast_to(np.zeros((), x.dtype), x.shape)


def record(call: Call) -> Any:
    """As run, if a or b is being traced."""
    if call.stream is not None or not fits_in_graph(call):
        return run(call)  # which refuses
    if call.by_value is not None:
        raise TypeError(
            "under jax.jit, vmap and grad, shapes are fixed; use subset_by_index"
        )
    a, b = (
        x if x is None or kind.is_traced(x) else jnp.asarray(accept(x, name))
        for x, name in ((call.a, "a"), (call.b, "b"))
    )
    r = request_of(call._replace(a=_stand_in(a), b=_stand_in(b)))
    r = r._replace(dtype=kind.supported(r.dtype), factor=None)
    a, b = (
        x if x is None else jnp.broadcast_to(x.astype(r.dtype), r.a.shape)
        for x in (a, b)
    )
    if 0 in r.a.shape:
        v = jnp.zeros((*r.a.shape[:-1], r.selection.most), r.dtype)
        return v.real.sum(-2), v
    given = {"a": a} if b is None else {"a": a, "b": b}
    flags = [_is_triangle(r, x, name) for name, x in given.items()]
    return _differentiable(r)(a, b, flags)
