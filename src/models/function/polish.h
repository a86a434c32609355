/* The local descent, by whichever method suits the function. It leaves integers as they are. */
#ifndef LEHR_FUNCTION_POLISH_H
#define LEHR_FUNCTION_POLISH_H

#include "models/function/bfgs.h"
#include "models/function/marquardt.h"

typedef struct lehr_polish {
    bool running;
    bool least_squares;
    lehr_descent descent;
    lehr_bfgs bfgs;
    lehr_marquardt marquardt;
} lehr_polish;

void lehr_polish_lay_out(lehr_polish *polish, const lehr_probe *probe, lehr_arena *arena);
/* Begins from descent.point, aiming to beat the record. The caller may then set other aims. */
void lehr_polish_begin(lehr_polish *polish, const lehr_probe *probe);
/* Returns whether it has finished, with the minimum in `descent`. */
bool lehr_polish_advance(lehr_polish *polish, lehr_probe *probe);
void lehr_polish_archive(lehr_polish *polish, const lehr_space *space, lehr_archive *archive);

#endif
