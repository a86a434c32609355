/* Models with constraints: binary, integer and real variables, a polynomial objective, polynomial
 * rows with bounds, and clauses. A solution is every variable's value. In a start, NaN leaves a
 * variable's value open.
 *
 * The problem's field "names" has the variables' names. A result also has "violated", the names of
 * the rows that its solution breaks by more than LEHR_FEASIBILITY_TOLERANCE, and "violated_by". */
#ifndef LEHR_CONSTRAINED_H
#define LEHR_CONSTRAINED_H

#include "core.h"

#define LEHR_FEASIBILITY_TOLERANCE 1e-6

/* ---- Building a model. Variables and rows are numbered from 0, in the order of adding. The first
 * failure is kept for lehr_builder_finish to report, and so is a NULL builder. ---- */

typedef struct lehr_builder lehr_builder;

/* The row of a term that belongs to the objective. */
#define LEHR_OBJECTIVE (-1)
/* In place of a binary variable's number: its negation, 1 - x. */
#define LEHR_NOT(variable) (-1 - (variable))

LEHR_API lehr_builder *lehr_builder_new(void);

/* Adds variables. Bounds may be infinite. Any array may be NULL: `lower` for zeros, `upper` for
 * ones, `integer` for all true, and `names` for x0, x1 and so on. */
LEHR_API void lehr_builder_variables(lehr_builder *builder, size_t count, const double *lower,
                                     const double *upper, const bool *integer,
                                     const char *const *names);

/* Adds rows, lower <= the sum of the row's terms <= upper. Any array may be NULL: the bounds for
 * none on that side, and `names` for r0, r1 and so on. */
LEHR_API void lehr_builder_rows(lehr_builder *builder, size_t count, const double *lower,
                                const double *upper, const char *const *names);

/* Adds terms in any order. Term t goes to rows[t], or to the objective if `rows` is NULL. It is
 * coefficients[t] times the `degree` variables from variables[t * degree] on. So degree 1 takes a
 * sparse matrix as triplets, and degree 0 a constant. Like terms are summed. */
LEHR_API void lehr_builder_terms(lehr_builder *builder, size_t count, size_t degree,
                                 const int32_t *rows, const int32_t *variables,
                                 const double *coefficients);

/* Adds a clause over binary variables and their negations, of which one must be 1. With a weight of
 * INFINITY it is a row. Otherwise the weight is added to the objective where the clause fails. */
LEHR_API void lehr_builder_clause(lehr_builder *builder, const int32_t *literals, size_t count,
                                  double weight);

/* Makes the problem, and frees the builder even if it fails. */
LEHR_API lehr_problem *lehr_builder_finish(lehr_builder *builder, bool maximize, lehr_error *error);
/* For a builder that is not to be finished. */
LEHR_API void lehr_builder_free(lehr_builder *builder);

/* Goes through what a solution breaks: rows, and then variables' bounds or integrality. Start with
 * *position at 0. Each call gives the next name and sets *amount, until it gives NULL. */
LEHR_API const char *lehr_constrained_next_violation(const lehr_problem *problem,
                                                     const double *solution, size_t length,
                                                     size_t *position, double *amount);

/* ---- Files. ---- */

/* Reads a model. `format` is "lp", "mps", "opb", "cnf" or "wcnf"; or NULL to go by the file's
 * extension, before any ".gz". */
LEHR_API lehr_problem *lehr_constrained_read(const char *path, const char *format,
                                             lehr_error *error);

/* Reads a solution of `problem`: a .sol file, with a name and a value on each line. Variables that
 * it leaves out get the value `absent`: 0 for a whole solution, or NaN for a partial start. The
 * caller frees *values with free(). */
LEHR_API lehr_status lehr_constrained_read_solution(const lehr_problem *problem, const char *path,
                                                    double absent, double **values, size_t *count,
                                                    lehr_error *error);

/* Writes a .sol file as MIPLIB's checker reads it, whole or not at all. */
LEHR_API lehr_status lehr_constrained_write_solution(const lehr_problem *problem,
                                                     const double *solution, size_t length,
                                                     const char *path, lehr_error *error);

#endif
