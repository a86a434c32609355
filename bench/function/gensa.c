/* The suite's functions for R, through .Call, which is its quickest way into C. */
#include "suite.h"

#include <dlfcn.h>
#include <time.h>

/* From Rinternals.h, so that this builds without R. */
typedef struct SEXPREC *SEXP;
double *REAL(SEXP vector);
int LENGTH(SEXP vector);
SEXP STRING_ELT(SEXP vector, ptrdiff_t index);
const char *R_CHAR(SEXP string);
SEXP Rf_ScalarReal(double value);

static suite_function function;

SEXP choose(SEXP names, SEXP optimum, SEXP rotation, SEXP target);
SEXP value(SEXP x);
SEXP calls(void);
SEXP reached(void);
SEXP seconds(void);

/* `names` are the suite's library and a shape in it. The script keeps the arrays alive. */
SEXP choose(SEXP names, SEXP optimum, SEXP rotation, SEXP target) {
    function = (suite_function){.optimum = REAL(optimum),
                                .rotation = LENGTH(rotation) ? REAL(rotation) : NULL,
                                .target = *REAL(target)};
    void *library = dlopen(R_CHAR(STRING_ELT(names, 0)), RTLD_NOW);
    *(void **)&function.shape = dlsym(library, R_CHAR(STRING_ELT(names, 1)));
    return names;
}

SEXP value(SEXP x) {
    return Rf_ScalarReal(suite_value(REAL(x), (size_t)LENGTH(x), &function));
}

SEXP calls(void) {
    return Rf_ScalarReal(function.calls);
}

SEXP reached(void) {
    return Rf_ScalarReal(function.reached);
}

/* R's own CPU clock counts only milliseconds. */
SEXP seconds(void) {
    return Rf_ScalarReal((double)clock() / CLOCKS_PER_SEC);
}
