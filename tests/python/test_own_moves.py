"""lehr.anneal: a class's own moves."""

import gc
import json
import signal
import weakref

import lehr
import pytest

START = [3, 7, 0, 5, 9, 1, 8, 2, 6, 4]


class Sorting:
    def evaluate(self, order):
        return sum(abs(item - place) for place, item in enumerate(order))

    def swap(self, order, step=None):
        i, j = self.pair
        order[i], order[j] = order[j], order[i]

    def pick(self, order, step):
        i, j = self.pair = step.below(len(order)), step.below(len(order))
        return abs(order[i] - j) + abs(order[j] - i) - abs(order[i] - i) - abs(order[j] - j)


class InPlace(Sorting):
    def perturb(self, order, step):
        self.pick(order, step)
        self.swap(order)


class Returning(Sorting):
    def initial(self, step):
        return tuple(START)

    def perturb(self, order, step):
        self.pick(order, step)
        self.swap(changed := list(order))
        return tuple(changed)


class Committing(Sorting):
    propose, commit = Sorting.pick, Sorting.swap


class Undoing(Sorting):
    undo = Sorting.swap

    def propose(self, order, step):
        change = self.pick(order, step)
        if self.pair[0] == self.pair[1]:
            return step.skip()
        self.swap(order)
        return change


@pytest.mark.parametrize("moves", [InPlace, Returning, Committing, Undoing])
def test_each_form_finds_the_optimum_and_repeats(moves):
    start = None if moves is Returning else list(START)
    first, again = (lehr.anneal(moves(), start, steps=4000, seed=1, check=True) for _ in "ab")
    assert (list(first.x), first.fun) == (list(range(10)), 0)
    assert first.history.current.tolist() == again.history.current.tolist()
    assert start in (None, START)


def test_a_wrong_change_is_warned_of_or_caught():
    class Wrong(Committing):
        def propose(self, order, step):
            return 2 * self.pick(order, step)

    with pytest.warns(RuntimeWarning, match="wrong change") as caught:
        lehr.anneal(Wrong(), START, steps=500, seed=1)
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match="propose gave a change"):
        lehr.anneal(Wrong(), START, steps=500, seed=1, check=True)


@pytest.mark.parametrize("form", [Committing, Undoing])
@pytest.mark.parametrize("budget", [{}, {"steps": 500}, {"time": 0.1}])
def test_the_new_value_in_place_of_the_change_is_an_error(form, budget):
    class Wrong(form):
        def propose(self, order, step):
            before = self.evaluate(order)
            return before + (super().propose(order, step) or 0)

    with pytest.raises(ValueError, match="propose"):
        lehr.anneal(Wrong(), START, seed=1, **budget)


def test_ctrl_c_waits_for_the_end_of_a_move():
    class Interrupted(Undoing):
        calls = 0

        def swap(self, order):
            self.calls += 1
            i, j = self.pair
            held, order[i] = order[i], order[j]
            if self.calls == 2000:
                signal.raise_signal(signal.SIGINT)
            order[j] = held

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            lehr.anneal(Interrupted(), START, time=60, seed=1)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, previous)
    best = caught.value.result
    assert sorted(best.x) == list(range(10))
    assert best.fun == Sorting().evaluate(best.x)


def test_constraints_rank_first():
    class Constrained(InPlace):
        def violations(self, order):
            return int(order[0] == 0)

        def evaluate(self, order):
            return super().evaluate(order) + 1.5 * self.violations(order)

    assert lehr.anneal(Constrained(), START, steps=6000, seed=1).fun == 2


def test_a_checkpoint_holds_the_states(tmp_path):
    class Saved(Committing):
        fingerprint = "sorting"
        load = staticmethod(json.loads)

        def save(self, order):
            return json.dumps(order).encode()

    first = lehr.anneal(Saved(), START, steps=60, checkpoint=tmp_path / "run")
    assert lehr.anneal(Saved(), START, steps=60, checkpoint=tmp_path / "run").x == first.x


def test_a_step_ends_with_its_call():
    class Keeping(InPlace):
        def perturb(self, order, step):
            self.kept = step
            assert 0 <= step.uniform() < 1 and step.normal() < 9
            assert step.temperature >= 0 and step.chain >= 0

    lehr.anneal(moves := Keeping(), START, steps=100)
    with pytest.raises(RuntimeError, match="only during the call"):
        moves.kept.uniform()


@pytest.mark.parametrize("broken", ["evaluate", "propose", "commit", "copy", None])
def test_no_state_outlives_the_run(broken):
    alive, calls = weakref.WeakValueDictionary(), iter(range(10**9))

    class Order(list):
        pass

    class Counted(Committing):
        def copy(self, order):
            made = alive[next(calls)] = Order(order)
            return made

    def fail_later(*arguments):
        return 1 / 0 if next(calls) > 8 else getattr(Counted(), broken)(*arguments)

    moves = Counted()
    if broken:
        setattr(moves, broken, fail_later)
        with pytest.raises((ZeroDivisionError, AttributeError)):
            lehr.anneal(moves, START, steps=3000)
    else:
        assert lehr.anneal(moves, START, steps=3000).x in alive.values()
    gc.collect()
    assert not alive


@pytest.mark.parametrize("method", ["copy", "perturb", "evaluate"])
@pytest.mark.parametrize("calls", [70, 1501])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, ZeroDivisionError])
def test_an_exception_leaves_a_sound_best_state(method, calls, failure):
    class Copying(InPlace):
        copy = list

    def interrupted(*arguments):
        if next(countdown) == 0:
            raise failure
        return getattr(Copying(), method)(*arguments)

    moves, countdown = Copying(), iter(range(calls, -(10**9), -1))
    setattr(moves, method, interrupted)
    with pytest.raises(failure) as caught:
        lehr.anneal(moves, START, steps=20000, seed=1, hot=2, cold=0.1)
    best = caught.value.result
    assert sorted(best.x) == list(range(10))
    assert best.fun == moves.evaluate(best.x) < moves.evaluate(START)


def test_missing_methods_are_named():
    with pytest.raises(ValueError, match="perturb or propose"):
        lehr.anneal(Sorting(), START)
    with pytest.raises(TypeError, match="initial"):
        lehr.anneal(InPlace())
