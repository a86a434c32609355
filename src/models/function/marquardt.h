/* Levenberg-Marquardt for a sum of squares, projected onto the box: the scaling of Moré (1978),
 * the damping rule of Nielsen (1999), and a Jacobian by forward differences. A step that falls
 * short is bent along the valley, much as by geodesic acceleration (Transtrum and Sethna 2012). */
#ifndef LEHR_FUNCTION_MARQUARDT_H
#define LEHR_FUNCTION_MARQUARDT_H

#include "models/function/descent.h"

/* Beyond this many real variables, solving the normal equations costs more than it saves. */
enum { LEHR_MARQUARDT_MOST = 400 };

typedef struct lehr_marquardt {
    double *residuals;
    double *columns; /* of J, per axis width */
    uint32_t column; /* the next to measure */
    double *normal;  /* J'J */
    double *slopes;  /* J'r */
    double *scales;  /* the largest diagonal of J'J so far */
    double *factor;  /* of the damped J'J */
    double *step;
    double *straight, *bend; /* the parts of a corrected step */
    uint32_t corrections;
    double damping, growth;
} lehr_marquardt;

void lehr_marquardt_lay_out(lehr_marquardt *fit, const lehr_space *space, lehr_arena *arena);
/* Takes the next stage of a descent, and returns whether that was the last. */
bool lehr_marquardt_advance(lehr_marquardt *fit, lehr_descent *descent, lehr_probe *probe);
void lehr_marquardt_archive(lehr_marquardt *fit, const lehr_space *space, lehr_archive *archive);

#endif
