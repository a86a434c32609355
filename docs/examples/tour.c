/* The shortest tour of a 10 by 10 grid of cities. */
#include <lehr.h>
#include <stdio.h>

int main(void) {
    double cities[10][10][2];
    for (int x = 0; x < 10; x++)
        for (int y = 0; y < 10; y++) {
            cities[x][y][0] = x;
            cities[x][y][1] = y;
        }
    lehr_error error;
    lehr_problem *problem = lehr_tsp_coordinates(&cities[0][0][0], 100, 2, "euclidean", &error);
    lehr_result *result = lehr_solve(problem, NULL, &error);
    lehr_problem_free(problem);
    if (!result) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("length %g, from city %g to city %g and on\n", result->objective, result->solution[0],
           result->solution[1]);
    lehr_result_free(result);
    return 0;
}
