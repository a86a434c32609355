/* Levenberg-Marquardt for a sum of squares, within the box: the scaling of Moré (1978), on J = QR
 * so that nearly dependent parameters keep their digits, and the damping rule of Nielsen (1999).
 * A step that falls short is bent along the valley, much as by geodesic acceleration (Transtrum and
 * Sethna 2012). */
#ifndef LEHR_FUNCTION_MARQUARDT_H
#define LEHR_FUNCTION_MARQUARDT_H

#include "models/function/descent.h"
#include "models/function/jacobian.h"

/* Beyond this many real variables, the factorisation costs more than it saves. */
enum { LEHR_MARQUARDT_MOST = 400 };

typedef struct lehr_marquardt {
    double *residuals;
    lehr_jacobian jacobian;  /* whose columns become Q */
    double *triangle;        /* R' */
    double *projection;      /* Q'r */
    double *slopes;          /* J'r */
    double *scales;          /* the longest that each column has lately been */
    double *factor;          /* of the damped J'J */
    double *step, *image;    /* and R times it */
    double *straight, *bend; /* the parts of a corrected step */
    double *spare;
    double *nearings; /* for each axis, the iterations in a row that it has pressed on a bound */
    double foretold;  /* the gain of the straight step */
    uint32_t corrections;
    double damping, growth;
    bool settled;   /* next to nothing is left to gain */
    double widened; /* the energy when the differences were last widened */
} lehr_marquardt;

void lehr_marquardt_lay_out(lehr_marquardt *fit, lehr_descent *descent, lehr_arena *arena);
/* Reads the descent's proposals and makes the next, or returns true if it is over. */
bool lehr_marquardt_advance(lehr_marquardt *fit, lehr_descent *descent);
void lehr_marquardt_archive(lehr_marquardt *fit, const lehr_descent *descent,
                            lehr_archive *archive);

/* After a descent: whether some parameter has no effect, or is held by a bound. */
bool lehr_marquardt_holds_any(const lehr_marquardt *fit, const lehr_descent *descent);

/* Near 2 for independent residuals, and near 0 for ones that follow their neighbours. */
double lehr_durbin_watson(const double *residuals, size_t m);

#endif
