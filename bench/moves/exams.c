/* Put 200 exams into 24 periods. No student may sit two at once, and two that are 1 to 5 periods
 * apart cost 16 to 1 (Carter, Laporte and Lee, 1996). A move gives one exam another period. */
#include "moves.h"

#include <stdlib.h>

enum { EXAMS = 200, PERIODS = 24, STUDENTS = 2000, EXAMS_EACH = 4, CLASH = 1000 };
/* Students choose among neighbouring exams, as those of one faculty do. */
enum { CHOICES = 30 };
static const int COST_OF_GAP[PERIODS] = {CLASH, 16, 8, 4, 2, 1};
static int shared[EXAMS][EXAMS], degree[EXAMS], rivals[EXAMS][EXAMS];

typedef struct timetable {
    int period[EXAMS];
    int clashes;
} timetable;

typedef struct move {
    int exam, period, more_clashes;
} move;

static void initialize(void *state, lehr_step *step) {
    timetable *table = state;
    table->clashes = 0;
    for (int exam = 0; exam < EXAMS; exam++) {
        table->period[exam] = below(step->random, PERIODS);
        for (int other = 0; other < exam; other++)
            if (table->period[other] == table->period[exam])
                table->clashes += shared[exam][other];
    }
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const int *period = ((const timetable *)state)->period;
    int cost = 0;
    for (int exam = 0; exam < EXAMS; exam++)
        for (int other = 0; other < exam; other++)
            cost += shared[exam][other] * COST_OF_GAP[abs(period[exam] - period[other])];
    return cost;
}

static int64_t clashes(const void *state, void *user) {
    (void)user;
    return ((const timetable *)state)->clashes;
}

static double propose(void *state, lehr_step *step) {
    const int *period = ((const timetable *)state)->period;
    int exam = below(step->random, EXAMS);
    int from = period[exam], to = other_than(step->random, PERIODS, from);
    int change = 0, more_clashes = 0;
    for (int k = 0; k < degree[exam]; k++) {
        int rival = rivals[exam][k], students = shared[exam][rival];
        int old_gap = abs(from - period[rival]), new_gap = abs(to - period[rival]);
        change += students * (COST_OF_GAP[new_gap] - COST_OF_GAP[old_gap]);
        more_clashes += students * ((new_gap == 0) - (old_gap == 0));
    }
    *(move *)step->scratch = (move){exam, to, more_clashes};
    return change;
}

static void commit(void *state, lehr_step *step) {
    timetable *table = state;
    const move *next = step->scratch;
    table->period[next->exam] = next->period;
    table->clashes += next->more_clashes;
}

static void enrol_student(lehr_random *random) {
    int first = below(random, EXAMS), choice[CHOICES];
    random_permutation(random, choice, CHOICES);
    for (int i = 0; i < EXAMS_EACH; i++)
        for (int j = 0; j < EXAMS_EACH; j++) {
            int a = (first + choice[i]) % EXAMS, b = (first + choice[j]) % EXAMS;
            if (a != b && shared[a][b]++ == 0)
                rivals[a][degree[a]++] = b;
        }
}

lehr_custom_problem exams(lehr_random *random) {
    for (int student = 0; student < STUDENTS; student++)
        enrol_student(random);
    return (lehr_custom_problem){.state_size = sizeof(timetable),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(move),
                                 .violations = clashes,
                                 .size = EXAMS,
                                 .thread_safe = true};
}
