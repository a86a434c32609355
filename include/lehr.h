/* lehr: parallel simulated annealing.
 *
 * Make a problem, set options, call lehr_solve, read the result. lehr/core.h has what all problems
 * share, and each other header has the constructors of one family. */
#ifndef LEHR_H
#define LEHR_H

#include "lehr/assignment.h"
#include "lehr/constrained.h"
#include "lehr/core.h"
#include "lehr/custom.h"
#include "lehr/function.h"
#include "lehr/measure.h"
#include "lehr/network.h"
#include "lehr/optimizer.h"
#include "lehr/queens.h"
#include "lehr/random.h"
#include "lehr/spins.h"
#include "lehr/table.h"
#include "lehr/tour.h"

#endif
