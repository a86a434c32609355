/* Weighted MAX-3-SAT whose energies span several scales: rules of weight 10,000, wishes of weight
 * 100 and whims of weight 1, over 600 variables. A move flips one variable. */
#include "moves.h"

enum { VARIABLES = 600, WIDTH = 3, RULES = 1200, WISHES = 800, WHIMS = 3000 };
enum { CLAUSES = RULES + WISHES + WHIMS, RULE_WEIGHT = 10000, WISH_WEIGHT = 100 };
enum { MOST_OCCURRENCES = 64 }; /* of one literal: five times the mean */

/* Literal 2v + 1 says that variable v is true, and 2v that it is false. */
static int literals[CLAUSES][WIDTH], weight[CLAUSES];
static int occurrences[2 * VARIABLES][MOST_OCCURRENCES], occurrence_count[2 * VARIABLES];

typedef struct assignment {
    bool value[VARIABLES];
    uint8_t true_literals[CLAUSES];
} assignment;

static int count_true(const assignment *truth, int clause) {
    int count = 0;
    for (int k = 0; k < WIDTH; k++)
        count += truth->value[literals[clause][k] / 2] == literals[clause][k] % 2;
    return count;
}

static void initialize(void *state, lehr_step *step) {
    assignment *truth = state;
    for (int v = 0; v < VARIABLES; v++)
        truth->value[v] = below(step->random, 2);
    for (int clause = 0; clause < CLAUSES; clause++)
        truth->true_literals[clause] = (uint8_t)count_true(truth, clause);
}

static double evaluate(const void *state, void *user) {
    (void)user;
    int broken = 0;
    for (int clause = 0; clause < CLAUSES; clause++)
        broken += count_true(state, clause) == 0 ? weight[clause] : 0;
    return broken;
}

/* The weight of the literal's clauses that have just `count` true literals. */
static int weight_with(const assignment *truth, int literal, int count) {
    int sum = 0;
    for (int k = 0; k < occurrence_count[literal]; k++) {
        int clause = occurrences[literal][k];
        sum += (truth->true_literals[clause] == count) * weight[clause];
    }
    return sum;
}

static double propose(void *state, lehr_step *step) {
    const assignment *truth = state;
    int v = *(int *)step->scratch = below(step->random, VARIABLES);
    int falling = 2 * v + truth->value[v], rising = falling ^ 1;
    return weight_with(truth, falling, 1) - weight_with(truth, rising, 0);
}

static void commit(void *state, lehr_step *step) {
    assignment *truth = state;
    int v = *(const int *)step->scratch;
    int falling = 2 * v + truth->value[v], rising = falling ^ 1;
    for (int k = 0; k < occurrence_count[falling]; k++)
        truth->true_literals[occurrences[falling][k]]--;
    for (int k = 0; k < occurrence_count[rising]; k++)
        truth->true_literals[occurrences[rising][k]]++;
    truth->value[v] = !truth->value[v];
}

static int weight_of(int clause) {
    if (clause < RULES)
        return RULE_WEIGHT;
    return clause < RULES + WISHES ? WISH_WEIGHT : 1;
}

lehr_custom_problem clauses(lehr_random *random) {
    for (int clause = 0; clause < CLAUSES; clause++) {
        int variables[VARIABLES];
        random_permutation(random, variables, VARIABLES);
        weight[clause] = weight_of(clause);
        for (int k = 0; k < WIDTH; k++) {
            int literal = literals[clause][k] = 2 * variables[k] + below(random, 2);
            occurrences[literal][occurrence_count[literal]++] = clause;
        }
    }
    return (lehr_custom_problem){.state_size = sizeof(assignment),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(int),
                                 .size = VARIABLES,
                                 .thread_safe = true};
}
