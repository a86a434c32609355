// A state that is a std::vector: sort numbers by annealing, undoing the swaps that are refused.
#include <cstdio>
#include <cstdlib>
#include <lehr.h>
#include <new>
#include <vector>

using State = std::vector<int>;
struct Swap {
    uint32_t a, b;
};

static int distance(const State &order, size_t place) {
    return std::abs(order[place] - static_cast<int>(place));
}

static void exchange(void *state, lehr_step *step) {
    auto &order = *static_cast<State *>(state);
    auto *swap = static_cast<Swap *>(step->scratch);
    std::swap(order[swap->a], order[swap->b]);
}

int main() {
    State start{7, 2, 9, 0, 5, 3, 8, 1, 6, 4};
    lehr_custom_problem description{};
    description.create = [](void *) -> void * { return new (std::nothrow) State; };
    description.copy = [](void *to, const void *from, void *) {
        *static_cast<State *>(to) = *static_cast<const State *>(from);
    };
    description.destroy = [](void *state, void *) { delete static_cast<State *>(state); };
    description.start = &start;
    description.size = start.size();
    description.evaluate = [](const void *state, void *) {
        auto &order = *static_cast<const State *>(state);
        double sum = 0;
        for (size_t place = 0; place < order.size(); place++)
            sum += distance(order, place);
        return sum;
    };
    description.propose = [](void *state, lehr_step *step) -> double {
        auto &order = *static_cast<State *>(state);
        auto size = static_cast<uint32_t>(order.size());
        Swap swap{lehr_random_below(step->random, size), lehr_random_below(step->random, size)};
        *static_cast<Swap *>(step->scratch) = swap;
        int before = distance(order, swap.a) + distance(order, swap.b);
        exchange(state, step);
        return distance(order, swap.a) + distance(order, swap.b) - before;
    };
    description.undo = exchange;
    description.scratch_size = sizeof(Swap);
    description.thread_safe = true;

    lehr_error error;
    lehr_problem *problem = lehr_custom(&description, &error);
    lehr_result *result = lehr_solve(problem, nullptr, &error);
    if (!result)
        return std::fprintf(stderr, "%s\n", error.message), 1;
    for (int value : *static_cast<const State *>(result->state))
        std::printf("%d ", value);
    std::printf("\n");
    lehr_result_free(result);
    lehr_problem_free(problem);
}
