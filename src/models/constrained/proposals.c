#include "models/constrained/proposals.h"

static uint32_t below(lehr_random *random, size_t bound) {
    return lehr_random_below(random, (uint32_t)bound);
}

double lehr_random_stride(lehr_random *random, bool whole, double reach) {
    enum { REAL_OCTAVES = 24 };
    double sign = lehr_random_bits(random) & 1 ? 1 : -1;
    double share = lehr_random_uniform(random);
    if (!whole)
        return sign * ldexp(share * reach, -(int)below(random, REAL_OCTAVES));
    if (below(random, 2))
        return sign;
    return sign * (1 + floor(ldexp(share * reach, -(int)below(random, 1 + ilogb(reach)))));
}

/* The value at which one of the variable's rows is just met. */
static double value_at_a_row(lehr_mip_walker *walker, lehr_random *random, int32_t variable) {
    const lehr_lists *live = &walker->form->live;
    size_t entry = live->first[variable] + below(random, lehr_list_length(live, variable));
    const lehr_row *row = &walker->row[live->index[entry]];
    bool to_upper = isinf(row->lower) || (isfinite(row->upper) && below(random, 2));
    double by = ((to_upper ? row->upper : row->lower) - row->sum) / live->value[entry];
    if (walker->form->variable[variable].integer)
        by = to_upper == (live->value[entry] > 0) ? floor(by + 1e-9) : ceil(by - 1e-9);
    return walker->x[variable] + by;
}

static double general_value(lehr_mip_walker *walker, lehr_random *random, int32_t variable) {
    const lehr_form *form = walker->form;
    uint32_t way = below(random, 4);
    double value;
    if (way == 0 && form->variable[variable].live) {
        value = value_at_a_row(walker, random, variable);
    } else if (way == 1 && form->square[variable] > 0) {
        value = -(walker->field[variable] + walker->tilt[variable]) / (2 * form->square[variable]);
        value = form->variable[variable].integer ? round(value) : value;
    } else {
        /* An unbounded variable may show its scale only by the values that it takes. */
        double range = form->bounds[variable].upper - form->bounds[variable].lower;
        double reach = fmax(form->reach[variable], fmin(range, fabs(walker->x[variable]) / 2));
        value = walker->x[variable] +
                lehr_random_stride(random, form->variable[variable].integer, reach);
    }
    walker->work += 6;
    return fmin(fmax(value, form->bounds[variable].lower), form->bounds[variable].upper) + 0;
}

lehr_jump lehr_random_jump(lehr_mip_walker *walker, lehr_random *random, int32_t variable) {
    lehr_variable kind = walker->form->variable[variable];
    if (!kind.binary)
        return (lehr_jump){variable, general_value(walker, random, variable), 0};
    if (kind.group == LEHR_NONE)
        return (lehr_jump){variable, !walker->on[variable], 0};
    const lehr_lists *members = &walker->form->groups.members;
    if (walker->on[variable])
        variable = members->index[members->first[kind.group] +
                                  below(random, lehr_list_length(members, kind.group))];
    return (lehr_jump){variable, 1, 0};
}
