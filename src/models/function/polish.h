/* The local descent, by whichever method suits the function. It leaves integers as they are. */
#ifndef LEHR_FUNCTION_POLISH_H
#define LEHR_FUNCTION_POLISH_H

#include "models/function/bfgs.h"
#include "models/function/marquardt.h"
#include "models/function/sqp.h"

typedef enum lehr_method { LEHR_BY_BFGS, LEHR_BY_MARQUARDT, LEHR_BY_SQP } lehr_method;

typedef struct lehr_polish {
    lehr_method method;
    bool running;
    lehr_descent descent;
    union {
        lehr_bfgs bfgs;
        lehr_marquardt marquardt;
        lehr_sqp sqp;
    };
} lehr_polish;

void lehr_polish_lay_out(lehr_polish *polish, const lehr_probe *probe, size_t workers,
                         lehr_arena *arena);
/* Begins from a point, aiming to beat the record. The caller may then set another goal. */
void lehr_polish_begin(lehr_polish *polish, const lehr_probe *probe, const double *point);
/* Reads its evaluated proposals and makes the next. Returns true instead if it has finished, with
 * the minimum in `descent`. */
bool lehr_polish_advance(lehr_polish *polish);
/* Whether it ended without having to widen or narrow its differences. */
bool lehr_polish_was_smooth(const lehr_polish *polish);
void lehr_polish_archive(lehr_polish *polish, lehr_archive *archive);

#endif
