/* An exam timetable, in the incremental form. No student may sit two exams at once, and no slot
 * may hold more exams than there are rooms. Exams in successive slots are merely unwelcome. */
#include <lehr.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXAMS = 60, SLOTS = 12, ROOMS = 6, STUDENTS = 90, PENALTY = 1000000 };

static int shared[EXAMS][EXAMS]; /* students who take both */

typedef struct {
    int slot[EXAMS];
    int broken; /* hard constraints; kept here because lehr asks after every accepted move */
} timetable;

typedef struct {
    int exam, slot, broken;
} move;

/* What putting the exam in the slot adds, beside the first `others` exams. */
static int add_cost(const timetable *plan, int exam, int slot, int others, int *broken) {
    int unwelcome = 0, booked = 0;
    *broken = 0;
    for (int other = 0; other < others; other++) {
        int apart = other == exam ? SLOTS : abs(plan->slot[other] - slot);
        booked += apart == 0;
        *broken += apart == 0 && shared[exam][other];
        unwelcome += apart == 1 ? shared[exam][other] : 0;
    }
    *broken += booked >= ROOMS;
    return unwelcome + PENALTY * *broken;
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const timetable *plan = state;
    double cost = 0;
    for (int exam = 0, broken; exam < EXAMS; exam++)
        cost += add_cost(plan, exam, plan->slot[exam], exam, &broken);
    return cost;
}

static void initialize(void *state, lehr_step *step) {
    timetable *plan = state;
    for (int exam = 0, broken; exam < EXAMS; exam++) {
        plan->slot[exam] = (int)lehr_random_below(step->random, SLOTS);
        add_cost(plan, exam, plan->slot[exam], exam, &broken);
        plan->broken += broken;
    }
}

static double propose(void *state, lehr_step *step) {
    const timetable *plan = state;
    move *next = step->scratch;
    next->exam = (int)lehr_random_below(step->random, EXAMS);
    next->slot = (int)lehr_random_below(step->random, SLOTS);
    int before, after;
    int change = add_cost(plan, next->exam, next->slot, EXAMS, &after) -
                 add_cost(plan, next->exam, plan->slot[next->exam], EXAMS, &before);
    next->broken = after - before;
    step->no_move = next->slot == plan->slot[next->exam];
    return change;
}

static void commit(void *state, lehr_step *step) {
    timetable *plan = state;
    const move *next = step->scratch;
    plan->slot[next->exam] = next->slot;
    plan->broken += next->broken;
}

static int64_t violations(const void *state, void *user) {
    (void)user;
    return ((const timetable *)state)->broken;
}

/* Each made-up student takes three exams. */
static void enrol(void) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int student = 0; student < STUDENTS; student++) {
        uint32_t exams[3];
        for (int i = 0; i < 3; i++) {
            exams[i] = lehr_random_below(&random, EXAMS);
            for (int j = 0; j < i; j++)
                shared[exams[j]][exams[i]] = ++shared[exams[i]][exams[j]];
        }
    }
}

int main(void) {
    enrol();
    lehr_custom_problem description = {
        .state_size = sizeof(timetable),
        .initialize = initialize,
        .evaluate = evaluate,
        .propose = propose,
        .commit = commit,
        .scratch_size = sizeof(move),
        .violations = violations,
        .size = EXAMS,
        .thread_safe = true,
    };
    lehr_error error;
    lehr_problem *problem = lehr_custom(&description, &error);
    lehr_result *result = lehr_solve(problem, NULL, &error);
    if (!result)
        return fprintf(stderr, "%s\n", error.message), 1;
    printf("%s, with %g back-to-back exams\n", result->feasible ? "feasible" : "not feasible",
           result->objective);
    lehr_result_free(result);
    lehr_problem_free(problem);
}
