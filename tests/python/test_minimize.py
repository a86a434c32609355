"""lehr.minimize, for interpreted, vectorised and compiled functions."""

import ctypes
import datetime
import pickle
import subprocess
import sys
import threading

import lehr
import numpy as np
import pytest
import scipy
import scipy.optimize

BOX = [(-5.12, 5.12)] * 4
CENTRE = np.array([1.0, -2.0, 0.5, 3.0])
DOUBLES = ctypes.POINTER(ctypes.c_double)
SOURCE = """
#include <stddef.h>
double bowl(const double *x, size_t n, void *user) {
    double sum = 0, centre = user ? *(double *)user : 1;
    for (size_t i = 0; i < n; i++) sum += (x[i] - centre) * (x[i] - centre);
    return sum;
}
double count_first(int n, double *x, void *user) { return bowl(x, n, user); }
double slopes(const double *x, size_t n, double *gradient, void *user) {
    for (size_t i = 0; i < n; i++) gradient[i] = 2 * (x[i] - 1);
    return bowl(x, n, user);
}
"""


def rastrigin(x, centre=CENTRE):
    z = (x.T - centre).T
    return np.sum(z * z + 10 - 10 * np.cos(2 * np.pi * z), axis=0)


def slopes(x, centre=CENTRE):
    return 2 * (x - centre) + 20 * np.pi * np.sin(2 * np.pi * (x - centre))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("compiled") / "bowl.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", path], input=SOURCE, text=True)
    loaded = ctypes.CDLL(str(path))
    for function, arguments in (
        (loaded.bowl, (DOUBLES, ctypes.c_size_t)),
        (loaded.count_first, (ctypes.c_int, DOUBLES)),
        (loaded.slopes, (DOUBLES, ctypes.c_size_t, DOUBLES)),
    ):
        function.argtypes, function.restype = (*arguments, ctypes.c_void_p), ctypes.c_double
    return loaded


def test_the_result_is_in_scipys_style():
    points, threads = [], set()

    def recorded(x):
        points.append(x)
        threads.add(threading.get_ident())
        return rastrigin(x)

    result = lehr.minimize(recorded, BOX, steps=5000, seed=1)
    assert result.x == pytest.approx(CENTRE, abs=1e-5)
    assert result.fun == rastrigin(result.x) == min(map(rastrigin, points)) == result["objective"]
    assert result.nfev == len(points) <= 5000
    assert (result.success, result.status, result.stop) == (True, 0, "steps")
    assert threads == {threading.get_ident()}
    assert np.abs(points).max() <= 5.12
    assert pickle.loads(pickle.dumps(result)).history.best[-1] == result.fun
    assert "message: Took all its steps" in repr(result)


def test_a_function_may_spoil_its_argument():
    def spoiling(x):
        value = rastrigin(x)
        x[:] = np.nan
        return np.array([value])

    plain = lehr.minimize(rastrigin, BOX, steps=500, seed=2)
    assert lehr.minimize(spoiling, BOX, steps=500, seed=2).x.tolist() == plain.x.tolist()


def test_vectorised_functions_get_batches():
    shapes = []

    def recorded(x):
        shapes.append(x.shape)
        return rastrigin(x)

    result = lehr.minimize(recorded, BOX, vectorized=True, target=1e-8, seed=3)
    assert result.stop == "target"
    assert {rows for rows, _ in shapes} == {4}
    assert result.nfev == sum(columns for _, columns in shapes) > 2 * len(shapes)
    with pytest.raises(ValueError, match="columns of x"):
        lehr.minimize(lambda x: np.zeros(x.shape[1] + 1), BOX, vectorized=True)


@pytest.mark.parametrize(
    ("fun", "jac"), [(rastrigin, slopes), (lambda x, c: (rastrigin(x, c), slopes(x, c)), True)]
)
def test_gradients_and_arguments(fun, jac):
    result = lehr.minimize(fun, BOX, args=(-CENTRE,), jac=jac, target=1e-10, seed=4)
    assert result.x == pytest.approx(-CENTRE, abs=1e-5)
    assert result.njev > 0


def test_kinds_of_variable_and_bounds():
    bounds = scipy.optimize.Bounds([-10, 1e-9, 2], [10, 1e3, 2])
    result = lehr.minimize(
        lambda x: -((x[0] - 2.4) ** 2) - np.log(x[1] / 1e-6) ** 2,
        bounds,
        integrality=[1, 0, 0],
        log=[False, True, False],
        maximize=True,
        steps=2000,
        seed=5,
    )
    assert result.x == pytest.approx([2, 1e-6, 2], rel=1e-4)
    assert result.fun == pytest.approx(-0.16)


def test_the_callback_sees_each_record_and_may_stop():
    seen = []
    result = lehr.minimize(rastrigin, BOX, callback=lambda x, f: seen.append(f) or f < 5, seed=6)
    assert seen == sorted(set(seen), reverse=True)
    assert seen[-2] >= 5 > seen[-1] >= result.fun
    assert (result.stop, result.success) == ("cancelled", False)


def test_options_in_pythons_own_types(tmp_path):
    brief = lehr.minimize(rastrigin, BOX, time=datetime.timedelta(milliseconds=20), target=None)
    assert brief.stop == "time"
    assert lehr.minimize(rastrigin, BOX, x0=CENTRE, steps=np.float32(20)).fun == 0
    seeded = [lehr.minimize(rastrigin, BOX, steps=9, seed=np.random.default_rng(1)) for _ in "ab"]
    assert seeded[0].seed == seeded[1].seed
    assert lehr.minimize(rastrigin, BOX, steps=9, seed=2**62 + 1).seed == 2**62 + 1
    saving = {"checkpoint": tmp_path / "run", "steps": 200}
    first = lehr.minimize(rastrigin, BOX, fingerprint="one", **saving)
    assert lehr.minimize(rastrigin, BOX, fingerprint="one", **saving).seed == first.seed
    with pytest.raises(ValueError, match="for another problem"):
        lehr.minimize(rastrigin, BOX, fingerprint="another", **saving)


def test_the_keywords_are_the_commands_flags(command):
    flags = command("minimize", "--help").stdout
    assert "steps" in lehr.OPTIONS
    assert all(f"--{name.replace('_', '-')} " in flags for name in lehr.OPTIONS)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"stesp": 5}, TypeError, "unknown option 'stesp'"),
        ({"steps": 0}, ValueError, "steps takes"),
        ({"steps": True}, ValueError, "steps takes"),
        ({"exchange": "all"}, ValueError, "auto|none"),
        ({"x0": [9, 0, 0, 0]}, ValueError, "9"),
        ({"bounds": [(1, 0)]}, ValueError, "wrong order"),
        ({"bounds": [(0, None)]}, ValueError, "finite"),
        ({"bounds": [0, 1]}, ValueError, "pair"),
        ({"fun": lambda x: None}, ValueError, "returned None"),
        ({"fun": lambda x: x}, ValueError, "must have 1 value"),
        ({"fun": lambda x: 1j}, TypeError, "complex"),
        ({"fun": lambda x: np.nan, "steps": 50}, ValueError, "no finite value"),
        ({"fun": 3}, TypeError, "not callable"),
        ({"jac": lambda x: [1.0]}, ValueError, "gradient must have 4"),
        ({"checkpoint": "unnamed"}, ValueError, "fingerprint"),
    ],
)
def test_mistakes_are_named(keywords, error, message):
    with pytest.raises(error, match=message):
        lehr.minimize(**{"fun": rastrigin, "bounds": BOX, **keywords})


def test_compiled_functions(library):
    options = {"steps": 20000, "chains": 4, "seed": 7}
    alone = lehr.minimize(library.bowl, BOX, **options)
    shared = lehr.minimize(library.count_first, BOX, threads=2, **options)
    assert (alone.threads, shared.threads) == (1, 2)
    assert alone.x.tolist() == shared.x.tolist() == pytest.approx([1] * 4)
    assert lehr.minimize(library.bowl, BOX, jac=library.slopes, **options).njev > 0
    centre = ctypes.c_double(-3)
    with_data = scipy.LowLevelCallable(library.bowl, ctypes.c_void_p(ctypes.addressof(centre)))
    assert lehr.minimize(with_data, BOX, **options).x == pytest.approx([-3] * 4)
    with pytest.raises(TypeError, match="argtypes"):
        lehr.minimize(library["bowl"], BOX)
    with pytest.raises(TypeError, match="takes no args"):
        lehr.minimize(library.bowl, BOX, args=(1,))


def test_numba():
    import numba

    @numba.cfunc("float64(CPointer(float64), intp, voidptr)")
    def bowl(x, n, user):
        return (x[0] - 2) ** 2 + (x[n - 1] + 1) ** 2

    result = lehr.minimize(bowl, BOX[:2], chains=2, threads=2, seed=8)
    assert (result.x.tolist(), result.threads) == (pytest.approx([2, -1]), 2)


def numba_pole():
    import numba

    return numba.cfunc("float64(CPointer(float64), intp, voidptr)")(
        lambda x, n, user: 1 / x[0] + x[0]
    )


def ctypes_pole():
    kind = ctypes.CFUNCTYPE(ctypes.c_double, DOUBLES, ctypes.c_size_t, ctypes.c_void_p)
    return kind(lambda x, n, user: 1 / x[0] + x[0])


@pytest.mark.parametrize("make", [numba_pole, ctypes_pole])
def test_a_compiled_functions_exception_is_raised(make):
    pole, hook = make(), sys.unraisablehook
    for threads in (1, 2):
        with pytest.raises(ZeroDivisionError):
            lehr.minimize(pole, [(0, 5)], x0=[0], chains=2, threads=threads)
    assert lehr.minimize(pole, [(0.1, 5)], steps=500).fun == pytest.approx(2)
    assert sys.unraisablehook is hook


def test_a_compiled_function_with_constraints(library):
    below = scipy.optimize.LinearConstraint([1, 1], ub=1)
    result = lehr.minimize(library.bowl, BOX[:2], constraints=below, steps=1000, seed=1)
    assert result.x == pytest.approx([0.5, 0.5], abs=1e-3)
