/* A parser by precedence climbing, which writes instructions as it goes. */
#include "modules/math/expression.h"

#include "base/error.h"

enum {
    CONTEXT_CHARACTERS = 24 /* on each side of the position of an error */
};

/* From the loosest to the tightest. Bits bind as in Python, so "QA & 8 != 0" means what it says. */
typedef enum {
    CONDITIONAL,
    LOGICAL_OR,
    LOGICAL_AND,
    COMPARISON,
    BIT_OR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    UNARY,
    POWER,
} Precedence;

typedef struct {
    const char *symbol;
    Precedence precedence;
    NadirMathOperation operation;
} Operator;

/* A symbol comes before any that it begins with. Some are there for formulas pasted from a paper.
 */
static const Operator operators[] = {
    {"?", CONDITIONAL, NADIR_MATH_CHOOSE},
    {"||", LOGICAL_OR, NADIR_MATH_OR},
    {"or", LOGICAL_OR, NADIR_MATH_OR},
    {"&&", LOGICAL_AND, NADIR_MATH_AND},
    {"and", LOGICAL_AND, NADIR_MATH_AND},
    {">>", SHIFT, NADIR_MATH_SHIFT},
    {"<=", COMPARISON, NADIR_MATH_AT_MOST},
    {"≤", COMPARISON, NADIR_MATH_AT_MOST},
    {">=", COMPARISON, NADIR_MATH_AT_LEAST},
    {"≥", COMPARISON, NADIR_MATH_AT_LEAST},
    {"<", COMPARISON, NADIR_MATH_LESS},
    {">", COMPARISON, NADIR_MATH_GREATER},
    {"==", COMPARISON, NADIR_MATH_EQUAL},
    {"!=", COMPARISON, NADIR_MATH_UNEQUAL},
    {"|", BIT_OR, NADIR_MATH_BIT_OR},
    {"&", BIT_AND, NADIR_MATH_BIT_AND},
    {"+", SUM, NADIR_MATH_ADD},
    {"-", SUM, NADIR_MATH_SUBTRACT},
    {"−", SUM, NADIR_MATH_SUBTRACT},
    {"**", POWER, NADIR_MATH_POWER},
    {"^", POWER, NADIR_MATH_POWER},
    {"*", PRODUCT, NADIR_MATH_MULTIPLY},
    {"×", PRODUCT, NADIR_MATH_MULTIPLY},
    {"/", PRODUCT, NADIR_MATH_DIVIDE},
    {"%", PRODUCT, NADIR_MATH_MODULO},
};

#define DESCRIBE(constant, name, operands, value) {name, operands},
static const struct {
    const char *name;
    int operands;
} operations[NADIR_MATH_END + 1] = {NADIR_MATH_OPERATIONS(DESCRIBE)};

typedef struct {
    NadirExpression *expression;
    const char *next; /* never at a space */
    int depth, stack;
    GError **error;
} Parser;

static gboolean parse(Parser *parser, Precedence loosest);

void nadir_expression_locate_error(const NadirExpression *expression, int offset, GError **error)
{
    const char *text = expression->text;
    long position = g_utf8_pointer_to_offset(text, text + offset);
    long length = g_utf8_strlen(text, -1);
    long first = MAX(position - CONTEXT_CHARACTERS, 0);
    long end = MIN(position + CONTEXT_CHARACTERS, length);
    g_autofree char *before = g_utf8_substring(text, first, position);
    g_autofree char *after = g_utf8_substring(text, position, end);
    g_autofree char *context =
        g_strconcat(first > 0 ? "…" : "", before, "▸", after, end < length ? "…" : "", NULL);
    g_prefix_error(error, _("At character %ld, “%s”: "), position + 1,
                   g_strdelimit(context, "\t\r\n", ' '));
}

static gboolean locate(const Parser *parser, const char *position)
{
    const NadirExpression *expression = parser->expression;
    nadir_expression_locate_error(expression, (int)(position - expression->text), parser->error);
    return FALSE;
}

#define fail_at(parser, position, ...)                                                             \
    (g_set_error((parser)->error, NADIR_ERROR, NADIR_ERROR_USAGE, __VA_ARGS__),                    \
     locate(parser, position))

static gboolean fail_too_deep(const Parser *parser)
{
    return fail_at(parser, parser->next, _("The expression is nested too deeply."));
}

static void move_to(Parser *parser, const char *position)
{
    while (g_unichar_isspace(g_utf8_get_char(position)))
        position = g_utf8_next_char(position);
    parser->next = position;
}

static const char *end_of_name(const char *position)
{
    while (*position == '_' || g_unichar_isalnum(g_utf8_get_char(position)))
        position = g_utf8_next_char(position);
    return position;
}

static gboolean is_next(const Parser *parser, const char *symbol)
{
    size_t length = strlen(symbol);
    return g_ascii_strncasecmp(parser->next, symbol, length) == 0 &&
           (!g_ascii_isalpha(*symbol) || end_of_name(parser->next) == parser->next + length);
}

static gboolean accept(Parser *parser, const char *symbol)
{
    if (!is_next(parser, symbol))
        return FALSE;
    move_to(parser, parser->next + strlen(symbol));
    return TRUE;
}

/* For what follows a whole value. The symbol "" is the end of the text. */
static gboolean expect(Parser *parser, const char *symbol)
{
    const char *position = parser->next;
    if (*symbol == '\0' ? *position == '\0' : accept(parser, symbol))
        return TRUE;
    if (*position == ',' && g_ascii_isdigit(position[1]))
        return fail_at(parser, position, _("Write numbers with a decimal point."));
    if (*position == '=')
        return fail_at(parser, position, _("Compare with “==”."));
    if (*symbol != '\0')
        return fail_at(parser, position, _("An operator or “%s” is missing."), symbol);
    return *position == ')' ? fail_at(parser, position, _("This bracket closes nothing."))
                            : fail_at(parser, position, _("An operator is missing."));
}

static gboolean emit(Parser *parser, NadirMathInstruction instruction)
{
    instruction.slot = parser->stack - operations[instruction.operation].operands;
    if (instruction.slot == NADIR_MATH_STACK)
        return fail_too_deep(parser);
    parser->stack = instruction.slot + 1;

    /* A square is by far the commonest power, and needs no call. */
    GArray *program = parser->expression->program;
    if (instruction.operation == NADIR_MATH_POWER &&
        g_array_index(program, NadirMathInstruction, program->len - 1).number == 2) {
        g_array_set_size(program, program->len - 1);
        instruction.operation = NADIR_MATH_SQUARE;
    }
    g_array_append_val(program, instruction);
    return TRUE;
}

static gboolean emit_operation(Parser *parser, NadirMathOperation operation)
{
    return emit(parser, (NadirMathInstruction){.operation = operation});
}

static gboolean emit_number(Parser *parser, float number)
{
    return emit(parser, (NadirMathInstruction){.operation = NADIR_MATH_NUMBER, .number = number});
}

/* Takes `first`, which ends at `end`. If a dot and a band follow, it is a layer. */
static char *complete_name(Parser *parser, char *first, const char *end)
{
    const char *last = end;
    g_autofree char *name = first;
    if (*end == '.' && end[1] == '[' && strchr(end, ']') != NULL)
        last = strchr(end, ']') + 1;
    else if (*end == '.' && end_of_name(end + 1) > end + 1)
        last = end_of_name(end + 1);
    move_to(parser, last);
    if (last == end)
        return g_steal_pointer(&name);
    const int bracket_length = end[1] == '[' ? 1 : 0;
    const char *band = end + 1 + bracket_length;
    return g_strdup_printf("%s.%.*s", name, (int)(last - band) - bracket_length, band);
}

static gboolean emit_band(Parser *parser, const char *name, const char *position)
{
    GArray *bands = parser->expression->bands;
    guint input = 0;
    while (input < bands->len &&
           g_ascii_strcasecmp(g_array_index(bands, NadirExpressionBand, input).name, name) != 0)
        input++;
    if (input == bands->len) {
        NadirExpressionBand band = {.name = g_strdup(name),
                                    .offset = (int)(position - parser->expression->text)};
        g_array_append_val(bands, band);
    }
    return emit(parser, (NadirMathInstruction){.operation = NADIR_MATH_BAND, .input = (int)input});
}

static gboolean parse_number(Parser *parser)
{
    const char *position = parser->next;
    char *end;
    double number = g_ascii_strtod(position, &end);
    if (number > G_MAXFLOAT)
        return fail_at(parser, position, _("The number is too large."));
    move_to(parser, end);
    return emit_number(parser, (float)number);
}

static gboolean parse_quoted_band(Parser *parser)
{
    const char *position = parser->next;
    const char *end = strchr(position + 1, *position == '[' ? ']' : *position);
    if (end == NULL)
        return fail_at(parser, position, _("This band's name is not closed."));
    g_autofree char *name =
        complete_name(parser, g_strndup(position + 1, end - position - 1), end + 1);
    return emit_band(parser, name, position);
}

/* After the opening bracket. A minimum or a maximum takes any number of arguments. */
static gboolean parse_call(Parser *parser, const char *name, const char *position)
{
    NadirMathOperation operation = 0;
    while (operation < NADIR_MATH_BAND && g_ascii_strcasecmp(operations[operation].name, name) != 0)
        operation++;
    if (operation == NADIR_MATH_BAND)
        return fail_at(parser, position, _("There is no function “%s”."), name);

    gboolean takes_many = operation == NADIR_MATH_MINIMUM || operation == NADIR_MATH_MAXIMUM;
    int count = 0;
    int wanted = operations[operation].operands;
    do {
        if (takes_many && count == wanted) {
            emit_operation(parser, operation);
            count--;
        }
        if (!parse(parser, CONDITIONAL))
            return FALSE;
        count++;
    } while (accept(parser, ","));
    if (!expect(parser, ")"))
        return FALSE;
    if (count != wanted)
        return fail_at(parser, position,
                       g_dngettext(GETTEXT_PACKAGE, "“%s” takes %d argument, not %d.",
                                   "“%s” takes %d arguments, not %d.", wanted),
                       name, wanted, count);
    return emit_operation(parser, operation);
}

static gboolean parse_name(Parser *parser)
{
    const char *position = parser->next;
    const char *end = end_of_name(position + (*position == '@'));
    if (end == position)
        return fail_at(parser, position, _("A number, a band or a bracket is missing."));
    g_autofree char *name = complete_name(parser, g_strndup(position, end - position), end);
    return accept(parser, "(") ? parse_call(parser, name, position)
                               : emit_band(parser, name, position);
}

static gboolean parse_operand(Parser *parser)
{
    if (accept(parser, "("))
        return parse(parser, CONDITIONAL) && expect(parser, ")");
    if (accept(parser, "+"))
        return parse(parser, UNARY);
    if (accept(parser, "-") || accept(parser, "−"))
        return parse(parser, UNARY) && emit_operation(parser, NADIR_MATH_NEGATE);
    if (accept(parser, "!"))
        return parse(parser, UNARY) && emit_operation(parser, NADIR_MATH_NOT);
    if (accept(parser, "not"))
        return parse(parser, COMPARISON) && emit_operation(parser, NADIR_MATH_NOT);
    if (accept(parser, "pi"))
        return emit_number(parser, (float)G_PI);
    if (accept(parser, "nodata") || accept(parser, "nan"))
        return emit_number(parser, NAN);

    const char *next = parser->next;
    if (g_ascii_isdigit(next[0]) || (next[0] == '.' && g_ascii_isdigit(next[1])))
        return parse_number(parser);
    return *next == '"' || *next == '\'' || *next == '[' ? parse_quoted_band(parser)
                                                         : parse_name(parser);
}

static const Operator *find_operator(const Parser *parser)
{
    for (guint i = 0; i < G_N_ELEMENTS(operators); i++)
        if (is_next(parser, operators[i].symbol))
            return &operators[i];
    return NULL;
}

static gboolean parse_right_side(Parser *parser, Precedence precedence)
{
    if (precedence == CONDITIONAL)
        return parse(parser, CONDITIONAL) && expect(parser, ":") && parse(parser, CONDITIONAL);
    return parse(parser, precedence == POWER ? UNARY : precedence + 1);
}

/* An operand, and all operators after it that bind at least as tightly as `loosest`. */
static gboolean parse(Parser *parser, Precedence loosest)
{
    if (parser->depth > NADIR_EXPRESSION_DEPTH)
        return fail_too_deep(parser);
    parser->depth++;
    if (!parse_operand(parser))
        return FALSE;

    Precedence last = POWER;
    const Operator *next = find_operator(parser);
    while (next != NULL && next->precedence >= loosest) {
        if (next->precedence == COMPARISON && last == COMPARISON)
            return fail_at(parser, parser->next, _("Join two comparisons with “&&”."));
        accept(parser, next->symbol);
        if (!parse_right_side(parser, next->precedence) || !emit_operation(parser, next->operation))
            return FALSE;
        last = next->precedence;
        next = find_operator(parser);
    }
    parser->depth--;
    return TRUE;
}

static gboolean check_text(const char *text, GError **error)
{
    if (strlen(text) > NADIR_EXPRESSION_LENGTH)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("An expression has at most %d bytes."),
                          NADIR_EXPRESSION_LENGTH);
    return g_utf8_validate(text, -1, NULL) ||
           nadir_fail(error, NADIR_ERROR_USAGE, _("The expression is not UTF-8 text."));
}

NadirExpression *nadir_expression_parse(const char *text, GError **error)
{
    if (!check_text(text, error))
        return NULL;
    g_autoptr(NadirExpression) expression = g_new(NadirExpression, 1);
    *expression =
        (NadirExpression){.text = g_strdup(text),
                          .program = g_array_new(FALSE, FALSE, sizeof(NadirMathInstruction)),
                          .bands = g_array_new(FALSE, FALSE, sizeof(NadirExpressionBand))};
    Parser parser = {.expression = expression, .error = error};
    move_to(&parser, expression->text);
    if (*parser.next != '\0' && !(parse(&parser, CONDITIONAL) && expect(&parser, "") &&
                                  emit_operation(&parser, NADIR_MATH_END)))
        return NULL;
    return g_steal_pointer(&expression);
}

void nadir_expression_free(NadirExpression *expression)
{
    for (guint i = 0; i < expression->bands->len; i++)
        g_free(g_array_index(expression->bands, NadirExpressionBand, i).name);
    g_array_unref(expression->bands);
    g_array_unref(expression->program);
    g_free(expression->text);
    g_free(expression);
}
