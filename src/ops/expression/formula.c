// By recursive descent. Each function reads one part of the grammar, and gives its value's number:
//
//     formula     assignment, any number of times, with optional semicolons
//     assignment  name = comparison
//     comparison  sum, or two with < <= > >= == != between
//     sum         products with + or - between
//     product     factors with * or / between
//     factor      -factor, +factor, (comparison), number, name, or name(comparison, ...)
#include "ops/expression/formula.h"

#include "ops/common/functions.h"
#include "platform/c_locale.h"

#include <float.h>
#include <math.h>

enum { MOST_NAMES = 64, MOST_NESTING = 32, NO_VALUE = -1 };

#define DIGITS "0123456789"

// A part of the source.
typedef struct word {
    const char *start;
    int length;
} word;

typedef struct parser {
    const char *source, *next;
    parsed_formula *out;
    word names[MOST_NAMES];
    int values[MOST_NAMES];
    int name_count, nesting;
} parser;

static ocellus_status at_column(const parser *in, const char *place, ocellus_status status) {
    return FAIL(status, "formula, column %d: %s", (int)(place - in->source) + 1,
                ocellus_last_error());
}

#define REFUSE(in, place, ...) at_column(in, place, INVALID(__VA_ARGS__))

static ocellus_status refuse_next(const parser *in, const char *expected) {
    if (*in->next == '\0')
        return REFUSE(in, in->next, "expected %s, but the formula ends", expected);
    return REFUSE(in, in->next, "expected %s, but found \"%.12s\"", expected, in->next);
}

static void advance(parser *in, size_t length) {
    in->next += length;
    while (*in->next == ' ')
        in->next++;
}

static bool take(parser *in, const char *symbol) {
    bool is_next = in->next[0] == symbol[0] && (!symbol[1] || in->next[1] == symbol[1]);
    if (is_next)
        advance(in, strlen(symbol));
    return is_next;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

// It is empty if no name is next.
static word take_name(parser *in) {
    word name = {in->next, 0};
    while (is_letter(name.start[name.length]) ||
           (name.length > 0 && is_digit(name.start[name.length])))
        name.length++;
    advance(in, (size_t)name.length);
    return name;
}

static bool is_same(word a, word b) {
    for (int i = 0; i < a.length && a.length == b.length; i++)
        if (ascii_lower(a.start[i]) != ascii_lower(b.start[i]))
            return false;
    return a.length == b.length;
}

static bool is_named(word name, const char *known) {
    return is_same(name, (word){known, (int)strlen(known)});
}

static ocellus_status add_step(parser *in, int operation, int left, int right, int *value) {
    if (in->out->step_count == MOST_STEPS)
        return REFUSE(in, in->next, "there are more than the limit of %d operations", MOST_STEPS);
    in->out->steps[in->out->step_count] = (formula_step){operation, left, right};
    *value = FIRST_RESULT + in->out->step_count++;
    return OCELLUS_OK;
}

static ocellus_status add_number(parser *in, const char *place, float number, int *value) {
    parsed_formula *out = in->out;
    int i = 0;
    while (i < out->number_count && out->numbers[i] != number)
        i++;
    if (i == MOST_NUMBERS)
        return REFUSE(in, place, "there are more than the limit of %d numbers", MOST_NUMBERS);
    out->numbers[i] = number;
    out->number_count += i == out->number_count;
    *value = FIRST_NUMBER + i;
    return OCELLUS_OK;
}

static ocellus_status read_number(parser *in, int *value) {
    const char *start = in->next;
    char *end = NULL;
    double number = c_locale_strtod(start, &end);
    size_t length = (size_t)(end - start);
    if (length == 0 || length > strspn(start, DIGITS ".eE+-") || is_letter(*end) || *end == '.')
        return refuse_next(in, "a decimal number");
    if (number > FLT_MAX && isinf((float)fmin(number, 0x1p128)))
        return REFUSE(in, start, "%.*s is beyond the range of f32", (int)length, start);
    advance(in, length);
    return add_number(in, start, (float)number, value);
}

// Tells which field a name such as x3 is, by its letter and its index. Any other has no letter.
static ocellus_status find_field(const parser *in, word name, char *letter, int *index) {
    int first = ascii_lower(name.start[0]);
    int count = first == 'x' ? INPUTS : first == 's' ? SCALARS : first == 'y' ? OUTPUTS : 0;
    *letter = '\0';
    if (count == 0 || name.length < 2 || (int)strspn(name.start + 1, DIGITS) < name.length - 1)
        return OCELLUS_OK;
    *letter = (char)first;
    *index = name.start[1] - '0';
    if (name.length == 2 && *index < count)
        return OCELLUS_OK;
    return REFUSE(in, name.start, "there is no %.*s, but only %c0 to %c%d", name.length, name.start,
                  first, first, count - 1);
}

// The count of names if it is none of them.
static int find_name(const parser *in, word name) {
    int i = 0;
    while (i < in->name_count && !is_same(name, in->names[i]))
        i++;
    return i;
}

static ocellus_status look_up(parser *in, word name, int *value) {
    char letter = '\0';
    int index = 0;
    TRY(find_field(in, name, &letter, &index));
    int place = find_name(in, name);
    if (letter == 'x')
        in->out->inputs |= BIT(index);
    if (letter == 'x' || letter == 's')
        *value = (letter == 'x' ? X0 : FIRST_SCALAR) + index;
    else if (place < in->name_count)
        *value = in->values[place];
    else if (is_named(name, "inf"))
        return add_number(in, name.start, INFINITY, value);
    else
        return REFUSE(in, name.start, "%.*s has not been set", name.length, name.start);
    return OCELLUS_OK;
}

typedef struct function {
    const char *name;
    int operation, arguments;
} function;

enum { CLAMP = ROUND + 1 }; // It becomes two operations.

static const function functions[] = {
    {"where", WHERE, 3}, {"min", LESSER, 2}, {"max", GREATER, 2}, {"clamp", CLAMP, 3},
    {"pow", POWER, 2},   {"sin", SINE, 1},   {"cos", COSINE, 1},  {"erf", ERROR_FUNCTION, 1},
    {"floor", FLOOR, 1}, {"round", ROUND, 1}};

static ocellus_status find_function(const parser *in, word name, function *found) {
    enum { UNARY_COUNT = OCELLUS_UNARY_NEGATE, COUNT = UNARY_COUNT + COUNT_OF(functions) };
    _Static_assert((int)ADD == UNARY_COUNT + 1, "the operations follow the unary functions");
    function all[COUNT];
    for (int i = 0; i < COUNT; i++) {
        all[i] =
            i < UNARY_COUNT ? (function){unary_words[i + 1], i + 1, 1} : functions[i - UNARY_COUNT];
        *found = all[i];
        if (is_named(name, found->name))
            return OCELLUS_OK;
    }
    text known = {0};
    for (int i = 0; i < COUNT; i++)
        text_add_item(&known, all[i].name);
    return REFUSE(in, name.start, "%.*s is no function; expected one of %s", name.length,
                  name.start, known.chars);
}

static ocellus_status apply_function(parser *in, function called, const int *given, int *value) {
    if (called.operation == WHERE) {
        TRY(add_step(in, OCELLUS_UNARY_NONE, given[0], given[0], value));
        return add_step(in, WHERE, given[1], given[2], value);
    }
    if (called.operation == CLAMP) {
        TRY(add_step(in, GREATER, given[0], given[1], value));
        return add_step(in, LESSER, *value, given[2], value);
    }
    // A square is common, and pow takes many times as long as a product.
    bool is_square = called.operation == POWER && given[1] >= FIRST_NUMBER &&
                     given[1] < FIRST_RESULT && in->out->numbers[given[1] - FIRST_NUMBER] == 2;
    return is_square ? add_step(in, MULTIPLY, given[0], given[0], value)
                     : add_step(in, called.operation, given[0], given[called.arguments - 1], value);
}

static ocellus_status read_comparison(parser *in, int *value);
static ocellus_status read_factor(parser *in, int *value);

// The opening parenthesis has been taken.
static ocellus_status read_call(parser *in, word name, int *value) {
    function called;
    TRY(find_function(in, name, &called));
    int given[3] = {0};
    int count = 0;
    do
        TRY(read_comparison(in, &given[smaller(count++, COUNT_OF(given) - 1)]));
    while (take(in, ","));
    if (!take(in, ")"))
        return refuse_next(in, "an operator, a comma or )");
    if (count != called.arguments)
        return REFUSE(in, name.start, "%s takes %d argument%s, but has %d", called.name,
                      called.arguments, called.arguments > 1 ? "s" : "", count);
    return apply_function(in, called, given, value);
}

static ocellus_status read_nested_factor(parser *in, int *value) {
    if (take(in, "+"))
        return read_factor(in, value);
    if (take(in, "-")) {
        TRY(read_factor(in, value));
        return add_step(in, OCELLUS_UNARY_NEGATE, *value, *value, value);
    }
    if (take(in, "(")) {
        TRY(read_comparison(in, value));
        return take(in, ")") ? OCELLUS_OK : refuse_next(in, "an operator or )");
    }
    if (is_digit(*in->next) || *in->next == '.')
        return read_number(in, value);
    word name = take_name(in);
    if (name.length == 0)
        return refuse_next(in, "a number, a name or (");
    return take(in, "(") ? read_call(in, name, value) : look_up(in, name, value);
}

static ocellus_status read_factor(parser *in, int *value) {
    if (in->nesting++ > MOST_NESTING)
        return REFUSE(in, in->next, "it is nested deeper than the limit of %d", MOST_NESTING);
    TRY(read_nested_factor(in, value));
    in->nesting--;
    return OCELLUS_OK;
}

static ocellus_status read_product(parser *in, int *value) {
    TRY(read_factor(in, value));
    for (char symbol; symbol = *in->next, take(in, "*") || take(in, "/");) {
        int right = 0;
        TRY(read_factor(in, &right));
        TRY(add_step(in, symbol == '*' ? MULTIPLY : DIVIDE, *value, right, value));
    }
    return OCELLUS_OK;
}

static ocellus_status read_sum(parser *in, int *value) {
    TRY(read_product(in, value));
    for (char symbol; symbol = *in->next, take(in, "+") || take(in, "-");) {
        int right = 0;
        TRY(read_product(in, &right));
        TRY(add_step(in, symbol == '+' ? ADD : SUBTRACT, *value, right, value));
    }
    return OCELLUS_OK;
}

static ocellus_status read_comparison(parser *in, int *value) {
    static const struct {
        const char *symbol;
        int operation;
    } relations[] = {{"<=", AT_MOST}, {">=", AT_MOST}, {"<", LESS},
                     {">", LESS},     {"==", EQUAL},   {"!=", UNEQUAL}};
    TRY(read_sum(in, value));
    for (int i = 0; i < COUNT_OF(relations); i++) {
        if (!take(in, relations[i].symbol))
            continue;
        int right = 0;
        TRY(read_sum(in, &right));
        if (*in->next && strchr("<>=!", *in->next))
            return REFUSE(in, in->next, "comparisons do not chain; multiply two of them");
        return relations[i].symbol[0] == '>'
                   ? add_step(in, relations[i].operation, right, *value, value)
                   : add_step(in, relations[i].operation, *value, right, value);
    }
    return OCELLUS_OK;
}

static ocellus_status read_assignment(parser *in) {
    word name = take_name(in);
    if (name.length == 0)
        return refuse_next(in,
                           in->name_count > 0 ? "an operator, or a name to set" : "a name to set");
    if (!take(in, "="))
        return REFUSE(in, name.start, "expected %s= after %.*s",
                      in->name_count > 0 ? "an operator before or " : "", name.length, name.start);
    char letter = '\0';
    int index = 0;
    TRY(find_field(in, name, &letter, &index));
    if (letter == 'x' || letter == 's')
        return REFUSE(in, name.start, "%.*s can only be read", name.length, name.start);
    int value = 0;
    TRY(read_comparison(in, &value));
    int place = find_name(in, name);
    if (place == MOST_NAMES)
        return REFUSE(in, name.start, "there are more than the limit of %d names", MOST_NAMES);
    in->names[place] = name;
    in->values[place] = value;
    in->name_count += place == in->name_count;
    if (letter == 'y') {
        in->out->results[index] = value;
        in->out->output_count = (int)larger(in->out->output_count, index + 1);
    }
    return OCELLUS_OK;
}

ocellus_status formula_parse(const char *source, parsed_formula *out) {
    *out = (parsed_formula){.results = {NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE}, .output_count = 1};
    parser in = {source, source, out};
    advance(&in, 0);
    while (*in.next)
        if (!take(&in, ";"))
            TRY(read_assignment(&in));
    for (int i = 0; i < out->output_count; i++)
        if (out->results[i] == NO_VALUE)
            return INVALID("formula does not set y%d", i);
    return OCELLUS_OK;
}
