/* The LP format lets a name hold almost anything, and needs no declarations. So a slip of the hand
 * would silently make a new variable, and another model. */
#include "formats/constrained/lp_words.h"

#include <string.h>

static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
enum { LONGEST_NAME = 255 }; /* that CPLEX takes, and far more than anyone types */

static const char *slip_in_signs(const char *name) {
    if (strchr(",;", name[strlen(name) - 1]))
        return "ends in a comma or a semicolon, which LP files do without";
    if (strstr(name, "\u00A0"))
        return "holds a no-break space";
    if (strstr(name, "\u2212"))
        return "holds a typeset minus sign";
    if (strstr(name, "\u00B2") || strstr(name, "\u00B3"))
        return "holds a typeset power: write it as in x^2";
    return NULL;
}

/* Whether the name is that of another variable, then `sign` and more. */
static bool goes_on_from_variable(const lehr_lp *lp, const char *name, char sign) {
    const char *at = strchr(name, sign);
    return at && lehr_reader_find(lp->reader, name, (size_t)(at - name)) >= 0;
}

static bool is_like_heading(const char *name) {
    static const char *const STEMS[] = {"binar", "bound",   "continuous",
                                        "free",  "general", "integer"};
    enum { LONGEST_ENDING = 3 };
    for (size_t i = 0; i < sizeof STEMS / sizeof *STEMS; i++) {
        size_t length = lehr_match_words(name, STEMS[i]);
        size_t ending = strspn(name + length, LETTERS);
        if (length && ending <= LONGEST_ENDING && name[length + ending] == '\0')
            return true;
    }
    return false;
}

/* Whether a variable in use has this name with only its first `capitals` letters large. */
static bool is_used_in_case(const lehr_lp *lp, const char *name, size_t capitals) {
    char twin[LONGEST_NAME];
    size_t length = strlen(name);
    if (length > LONGEST_NAME)
        return false;
    const size_t alphabet = strlen(LETTERS) / 2;
    for (size_t i = 0; i < length; i++) {
        const char *letter = strchr(LETTERS, name[i]);
        twin[i] = name[i];
        if (letter)
            twin[i] = LETTERS[(size_t)(letter - LETTERS) % alphabet + (i < capitals) * alphabet];
    }
    int32_t other = lehr_reader_find(lp->reader, twin, length);
    return other >= 0 && lp->mentions[other].in_sum;
}

/* Programs too write variables that are in no sum, so that alone is no slip. */
static const char *slip_in_unused(const lehr_lp *lp, const char *name) {
    if (goes_on_from_variable(lp, name, ','))
        return "looks like a list: put blanks between names, and give each bound its own line";
    if (is_like_heading(name))
        return "is in no row or objective, and looks like a heading; the sections are Bounds, "
               "Generals and Binaries";
    if (is_used_in_case(lp, name, 0) || is_used_in_case(lp, name, 1) ||
        is_used_in_case(lp, name, LONGEST_NAME))
        return "is in no row or objective, and differs from another only in letter case; if it is "
               "meant, add it to the objective times 0";
    return NULL;
}

static const char *slip_in(const lehr_lp *lp, int32_t variable) {
    const char *name = lehr_names_at(&lp->reader->problem->variable_names, variable);
    const char *slip = slip_in_signs(name);
    if (slip)
        return slip;
    if (goes_on_from_variable(lp, name, '/'))
        return "looks like a division, which LP files lack: write x/2 as 0.5 x";
    return lp->mentions[variable].in_sum ? NULL : slip_in_unused(lp, name);
}

void lehr_lp_refuse_slips(lehr_lp *lp) {
    const lehr_constrained *problem = lp->reader->problem;
    for (int32_t v = 0; !lp->scanner->status && v < problem->variables; v++) {
        const char *slip = slip_in(lp, v);
        if (!slip)
            continue;
        lp->scanner->line = lp->mentions[v].first_line;
        lehr_scan_fail(lp->scanner, "the name \"%.200s\" %s",
                       lehr_names_at(&problem->variable_names, v), slip);
    }
}
