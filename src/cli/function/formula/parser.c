/* Recursive descent, with C's precedence:
 *
 *     choice  = binary [ "?" choice ":" choice ]
 *     binary  = unary { operator unary }
 *     unary   = ( "-" | "+" | "!" ) unary | primary [ ( "^" | "**" ) unary ]
 *     primary = number | name | name "(" choice { "," choice } ")" | "(" choice ")"
 *
 * After a fault the parser sees the end of the text, so that every rule returns at once. */
#include "cli/function/formula/parser.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXCERPT = 36, /* bytes that an error shows on either side of its caret */
    MOST_DEPTH =
        5000, /* of nested rules, which keeps the parser within a megabyte or two of stack */
};

typedef enum precedence { OR = 1, AND, COMPARISON, SUM, PRODUCT } precedence;

typedef struct infix {
    const char *spelling;
    cli_operation operation;
    precedence precedence;
} infix;

/* A spelling comes before any that it begins with. */
static const infix INFIXES[] = {
    {"||", OP_OR, OR},
    {"&&", OP_AND, AND},
    {"<=", OP_AT_MOST, COMPARISON},
    {">=", OP_AT_LEAST, COMPARISON},
    {"==", OP_EQUAL, COMPARISON},
    {"!=", OP_UNEQUAL, COMPARISON},
    {"<", OP_LESS, COMPARISON},
    {">", OP_GREATER, COMPARISON},
    {"+", OP_ADD, SUM},
    {"-", OP_SUBTRACT, SUM},
    {"*", OP_MULTIPLY, PRODUCT},
    {"/", OP_DIVIDE, PRODUCT},
};

static const struct {
    const char *name;
    double value;
} CONSTANTS[] = {{"pi", M_PI}, {"_pi", M_PI}, {"e", M_E}, {"_e", M_E}};

typedef struct parser {
    cli_formula *formula;
    const cli_source *source;
    const char *at, *end;
    int depth;
    /* A fault in the syntax is reported before a name that is unknown. */
    lehr_error syntax, naming;
} parser;

/* ---- Errors. ---- */

static bool continues_letter(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

lehr_status cli_point_at(const char *text, size_t at, const char *message, lehr_error *error) {
    size_t length = strlen(text);
    size_t first = at > EXCERPT ? at - EXCERPT : 0;
    size_t last = first + 2 * (size_t)EXCERPT < length ? first + 2 * (size_t)EXCERPT : length;
    while (first > 0 && continues_letter(text[first]))
        first--;
    while (continues_letter(text[last]))
        last++;
    char excerpt[3 * EXCERPT];
    snprintf(excerpt, sizeof excerpt, "%s%.*s%s", first ? "..." : "", (int)(last - first),
             text + first, last < length ? "..." : "");
    for (char *blank = excerpt; (blank = strpbrk(blank, "\t\n\v\f\r"));)
        *blank = ' ';
    int column = first ? 4 : 1;
    for (size_t i = first; i < at; i++)
        column += !continues_letter(text[i]);
    return lehr_fail(error, LEHR_ERROR_USAGE, "in the formula: %.750s\n  %s\n  %*s", message,
                     excerpt, column, "^");
}

/* Keeps the first fault, and gives a term that stands in for what could not be read. */
__attribute__((format(printf, 3, 4))) static cli_term fault(parser *self, const char *at,
                                                            const char *format, ...) {
    if (self->syntax.status == LEHR_OK) {
        char message[200];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
        cli_point_at(self->source->text, (size_t)(at - self->source->text), message, &self->syntax);
    }
    self->at = self->end;
    return cli_formula_constant(self->formula, NAN);
}

/* ---- Tokens. ---- */

/* The next byte that is not blank, or 0 at the end. */
static char peek(parser *self) {
    while (self->at < self->end && isspace((unsigned char)*self->at))
        self->at++;
    if (self->at == self->end)
        return 0;
    return *self->at;
}

static bool sees(parser *self, const char *spelling) {
    return peek(self) == spelling[0] && strncmp(self->at, spelling, strlen(spelling)) == 0;
}

static bool take(parser *self, const char *spelling) {
    if (!sees(self, spelling))
        return false;
    self->at += strlen(spelling);
    return true;
}

/* Names may hold letters beyond ASCII. UTF-8 begins dashes and mathematical signs with 0xe2. */
static bool in_name(char letter) {
    unsigned char byte = (unsigned char)letter;
    return byte < 0x80 ? isalnum(byte) || byte == '_' : byte != 0xe2;
}

static int name_length(const char *at) {
    int length = 0;
    while (in_name(at[length]))
        length++;
    return length;
}

static cli_term unexpected(parser *self) {
    char next = peek(self);
    const char *at = self->at;
    if (!next)
        return fault(self, at, "unexpected end");
    if (next == '=')
        return fault(self, at, "'=' has no place here");
    if (next == ',')
        return fault(self, at, "a comma outside a function; write decimals with a point");
    if (next == '%')
        return fault(self, at, "unexpected operator '%%'; write mod(a, b)");
    if (strchr("()[]", next))
        return fault(self, at, "unexpected parenthesis '%c'", next);
    if (strchr("+-*/^<>!&|?:", next))
        return fault(self, at, "unexpected operator '%c'", next);
    if (isdigit((unsigned char)next) || next == '.')
        return fault(self, at, "unexpected number");
    if (in_name(next))
        return fault(self, at, "unexpected variable '%.*s'; a product needs its *", name_length(at),
                     at);
    int length = 1;
    while (continues_letter(at[length]))
        length++;
    return fault(self, at, "unexpected token '%.*s'", length, at);
}

/* ---- Rules. ---- */

static cli_term choice(parser *self);

static bool sees_bracket(parser *self) {
    return sees(self, "(") || sees(self, "[");
}

static void close_bracket(parser *self, const char *opening) {
    if (take(self, *opening == '(' ? ")" : "]"))
        return;
    if (peek(self))
        unexpected(self);
    else
        fault(self, opening, "this parenthesis is not closed");
}

static cli_term number(parser *self) {
    const char *start = self->at;
    char *end;
    double value = strtod(start, &end);
    if (end == start)
        return unexpected(self);
    if (isinf(value))
        return fault(self, start, "this number is too large");
    self->at = end;
    return cli_formula_constant(self->formula, value);
}

static cli_term call(parser *self, const char *name, int length) {
    const cli_function *function = cli_function_named(name, (size_t)length);
    if (!function)
        return fault(self, name, "unknown function '%.*s'", length, name);
    const char *opening = self->at++;
    cli_term term = choice(self);
    int count = 1;
    for (; take(self, ","); count++)
        term = cli_formula_operate(self->formula, function->operation, term, choice(self));
    close_bracket(self, opening);
    if (function->arguments > 0 && count != function->arguments)
        return fault(self, name, "%s takes %s, not %d", function->name,
                     function->arguments == 1 ? "one argument" : "two arguments", count);
    if (function->arguments == 1)
        return cli_formula_operate(self->formula, function->operation, term, term);
    if (function->arguments == CLI_AVERAGED)
        return cli_formula_operate(self->formula, OP_DIVIDE, term,
                                   cli_formula_constant(self->formula, count));
    return term;
}

static double constant_named(const char *name) {
    for (size_t i = 0; i < sizeof CONSTANTS / sizeof *CONSTANTS; i++)
        if (strcmp(CONSTANTS[i].name, name) == 0)
            return CONSTANTS[i].value;
    return NAN;
}

/* Not inlined, which keeps its buffers out of the recursion. */
__attribute__((noinline)) static cli_term symbol(parser *self, const char *start, int length) {
    const cli_source *source = self->source;
    char *name = strndup(start, (size_t)length);
    if (!name) {
        self->formula->starved = true;
        return 0;
    }
    double constant = constant_named(name);
    lehr_error reason = {LEHR_ERROR_USAGE, "is not a constant"};
    lehr_status status = reason.status;
    cli_term term = 0;
    if (source->resolve && self->naming.status == LEHR_OK)
        status =
            source->resolve(self->formula, name, !isnan(constant), source->user, &term, &reason);
    if (status == LEHR_ERROR_USAGE && isnan(constant) && self->naming.status == LEHR_OK) {
        char message[800];
        snprintf(message, sizeof message, "'%.100s' %.650s", name, reason.message);
        cli_point_at(source->text, (size_t)(start - source->text), message, &self->naming);
    } else if (status != LEHR_OK && status != LEHR_ERROR_USAGE) {
        self->naming = reason;
    }
    free(name);
    return status == LEHR_OK ? term : cli_formula_constant(self->formula, constant);
}

static cli_term primary(parser *self) {
    char next = peek(self);
    const char *start = self->at;
    if (isdigit((unsigned char)next) || next == '.')
        return number(self);
    if (in_name(next)) {
        int length = name_length(start);
        self->at += length;
        return sees_bracket(self) ? call(self, start, length) : symbol(self, start, length);
    }
    if (!sees_bracket(self))
        return unexpected(self);
    self->at++;
    cli_term term = choice(self);
    close_bracket(self, start);
    return term;
}

static cli_term nested(parser *self, cli_term (*rule)(parser *)) {
    if (self->depth == MOST_DEPTH)
        return fault(self, self->at, "nested more than %d deep", MOST_DEPTH);
    self->depth++;
    cli_term term = rule(self);
    self->depth--;
    return term;
}

static cli_term unary(parser *self) {
    if (take(self, "+"))
        return nested(self, unary);
    bool negates = take(self, "-");
    if (negates || take(self, "!")) {
        cli_term operand = nested(self, unary);
        return cli_formula_operate(self->formula, negates ? OP_NEGATE : OP_NOT, operand, operand);
    }
    cli_term base = nested(self, primary);
    if (take(self, "^") || take(self, "**"))
        return cli_formula_operate(self->formula, OP_POW, base, nested(self, unary));
    return base;
}

static const infix *next_infix(parser *self) {
    for (size_t i = 0; i < sizeof INFIXES / sizeof *INFIXES; i++)
        if (sees(self, INFIXES[i].spelling))
            return &INFIXES[i];
    return NULL;
}

/* Takes the operators that bind more tightly than `looser`. */
static cli_term binary(parser *self, int looser) {
    cli_term left = unary(self);
    bool compared = false;
    for (const infix *next; (next = next_infix(self)) && (int)next->precedence > looser;) {
        /* C would compare the first comparison's 0 or 1, which nobody means. */
        if (compared && next->precedence == COMPARISON)
            return fault(self, self->at, "comparisons do not chain; write a < b && b < c");
        compared = next->precedence == COMPARISON;
        self->at += strlen(next->spelling);
        cli_term right = binary(self, (int)next->precedence);
        left = cli_formula_operate(self->formula, next->operation, left, right);
    }
    return left;
}

static cli_term branch(parser *self, cli_operation skip, cli_term condition) {
    cli_term step = cli_formula_begin_skip(self->formula, skip, condition);
    cli_term term = nested(self, choice);
    cli_formula_end_skip(self->formula, step);
    return term;
}

static cli_term choice(parser *self) {
    cli_term condition = binary(self, 0);
    if (!take(self, "?"))
        return condition;
    const char *question = self->at - 1;
    cli_term yes = branch(self, OP_SKIP_UNLESS, condition);
    if (!take(self, ":"))
        return peek(self) ? unexpected(self) : fault(self, question, "this ? has no :");
    cli_term no = branch(self, OP_SKIP_IF, condition);
    return cli_formula_select(self->formula, condition, yes, no);
}

lehr_status cli_parse_term(cli_formula *formula, const cli_source *source, cli_term *term,
                           lehr_error *error) {
    parser self = {.formula = formula,
                   .source = source,
                   .at = source->text + source->from,
                   .end = source->text + source->to};
    *term = peek(&self) ? choice(&self) : fault(&self, self.at, "the expression is empty");
    if (peek(&self))
        unexpected(&self);
    const lehr_error *failure = self.syntax.status != LEHR_OK ? &self.syntax : &self.naming;
    if (failure->status != LEHR_OK)
        return lehr_fail(error, failure->status, "%s", failure->message);
    return formula->starved ? lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory") : LEHR_OK;
}

lehr_status cli_parse_formula(cli_formula *formula, const cli_source *source, lehr_error *error) {
    cli_term root;
    lehr_status status = cli_parse_term(formula, source, &root, error);
    if (status == LEHR_OK && !cli_formula_finish(formula, root))
        return lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    return status;
}

size_t cli_find_outside_brackets(const char *text, size_t from, const char *signs) {
    size_t at = from;
    for (int depth = 0; text[at] && (depth > 0 || !strchr(signs, text[at])); at++)
        depth += (strchr("([", text[at]) != NULL) - (strchr(")]", text[at]) != NULL);
    return at;
}

size_t cli_find_relation(const char *text, size_t from, size_t *length) {
    size_t at = cli_find_outside_brackets(text, from, "<>=");
    *length = text[at] ? 1 + (text[at + 1] == '=') : 0;
    if (text[at] != '=' || at == from || text[at - 1] != '!')
        return at;
    *length = 2;
    return at - 1;
}
