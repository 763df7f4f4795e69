/* Tables as spreadsheets, R, pandas and people write them. */
#include "base/number.h"
#include "source/formats/table.h"

#include <math.h>

typedef struct {
    const char *text, *expected;
} Case;

/* "names|row|row", or the error's message. */
static char *describe(const char *text, NadirTableKind kind)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GError) error = NULL;
    const NadirTable *table = nadir_table_parse(arena, text, "t.csv", kind, &error);
    if (table == NULL)
        return g_strdup(error->message);
    GString *out = g_string_new(NULL);
    for (int i = 0; table->names != NULL && i < table->column_count; i++)
        g_string_append_printf(out, "<%s>", table->names[i]);
    for (int i = 0; i < table->row_count * table->column_count; i++)
        g_string_append_printf(out, "%c%s", i % table->column_count == 0 ? '|' : ' ',
                               nadir_number_text(table->values[i]).text);
    return g_string_free(out, FALSE);
}

static void test_dialects(void)
{
    static const char *const texts[] = {
        "1 0.5 -2\n3 40 5e-3\n",
        "  1   0.5\t-2 \n3\t\t40 5e-3",
        "1,0.5,-2\r\n3,40,0.005\r\n",
        "1, 0.5, -2\r3, 40, 0.005\r",
        "1,\t0.5,\t-2,\n3,\t40,\t0.005,\n",
        "1;0,5;-2\r\n3;40;0,005\r\n",
        "1\t0,5\t\u22122\n3\t40\t5,0E-03\n",
        "1 0,5 -2\n3 40 0,005\n",
        "1,\"0,5\",-2\n3,40,\"0,005\"\n",
        "sep=;\nMy kernel, sharp;;\n;;\n1;0,5;-2\n;;\n3;40;0,005\n;;\n",
        "3x3 kernel,,,,\n,,,,\n,1,0.5,-2,\n,3,40,0.005,\n",
        "# a comment; with, marks\n\n1 0.5 -2\n# 9 9 9\n3 40 0.005\n\n",
        "A 3\" kernel of mine\n1 0.5 -2\n3 40 0.005\n",
        ",0,1,2\n0,1,0.5,-2\n1,3,40,0.005\n",
    };
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *found = describe(texts[i], NADIR_TABLE_COMPLETE);
        g_assert_cmpstr(found, ==, "|1 0.5 -2|3 40 0.005");
    }
}

static void test_names_and_gaps(void)
{
    static const Case cases[] = {
        {"Title\nnm,\"a, \"\"b\"\"\",2\n400,1,\n500,NA,4\n",
         "<nm><a, \"b\"><2>|400 1 nan|500 nan 4"},
        {"\"Wavelength\n(nm)\";Ель\n400;0,1\n500;#N/A\n", "<Wavelength (nm)><Ель>|400 0.1|500 nan"},
        {"\"\",\"V1\",\"V2\"\n\"1\",5,6\n\"2\",7,8\n", "<V1><V2>|5 6|7 8"},
        {"\"V1\" \"V2\"\n\"1\" 5 6\n\"2\" 7 8\n", "<V1><V2>|5 6|7 8"},
        {"nm\tdry grass\n400\t\n500\t2\n", "<nm><dry grass>|400 nan|500 2"},
        {"400,12\n410,13\n", "|400 12|410 13"},
        {"a,b\n410,12\n400,13\n", "<a><b>|410 12|400 13"},
        {"target\n0,25\n0,5\n0\n", "<target>|0.25|0.5|0"},
        {"12,05\n13,5\n", "|12.05|13.5"},
        {"7", "|7"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = describe(cases[i].text, NADIR_TABLE_GAPS);
        g_assert_cmpstr(found, ==, cases[i].expected);
    }
}

static void test_refusals(void)
{
    static const Case cases[] = {
        {"1 2 3\n4 5\n6 7 8\n", "*ragged*3 in line 1 and 2 in line 2*"},
        {"1,2,3\n\n4,5,6\n7\n", "*ragged*1 in line 4*"},
        {"1\t2\n3\t4\t5\n", "*ragged*3 in line 2 and 2 in line 1*"},
        {"1;2;3\n4;5;\n6;7;8\n", "*ragged*line 2*column 3*"},
        {"1,2,3\n4,nan,6\n", "*line 2*column 2*"},
        {"1,o,3\n4,5,6\n", "*line 1, “o” is not a number*"},
        {"1 2\n3 inf\n", "*line 2, “inf” is not a number*"},
        {"1,2,3\n4;5;6\n", "*line 1, “1,2,3” is not a number*"},
        {"1.234;0,5\n1;2\n", "*ambiguous*"},
        {"1,234\t5\n2,000\t6\n", "*ambiguous*thousands*"},
        {"12,5\n11,25\n", "*ambiguous*two columns*"},
        {"", "*no row of numbers*"},
        {"only words\n", "*no row of numbers*"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = describe(cases[i].text, NADIR_TABLE_COMPLETE);
        if (!g_pattern_match_simple(cases[i].expected, found))
            g_test_fail_printf("Case %u gave: %s", i, found);
    }
}

static void check_number_text(double value)
{
    char expected[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(expected, sizeof expected, "%.15g", value);
    if (g_ascii_strtod(expected, NULL) != value)
        g_ascii_formatd(expected, sizeof expected, "%.17g", value);
    const NadirNumberText found = nadir_number_text(value);
    g_assert_cmpstr(found.text, ==, expected);
}

/* Around each power of ten: its neighbours, short decimals, floats, and any doubles. */
static void test_numbers_are_written_as_by_printf(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int exponent = -6; exponent <= 17; exponent++) {
        const double power = pow(10, exponent);
        check_number_text(power);
        check_number_text(nextafter(power, 0));
        check_number_text(nextafter(power, INFINITY));
        for (int i = 0; i < 1000; i++) {
            const double value = g_rand_double_range(random, -10, 10) * power;
            check_number_text(value);
            check_number_text((float)value);
            check_number_text(round(value * 1000) / 1000);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/table/dialects", test_dialects);
    g_test_add_func("/table/names-and-gaps", test_names_and_gaps);
    g_test_add_func("/table/refusals", test_refusals);
    g_test_add_func("/table/numbers", test_numbers_are_written_as_by_printf);
    return g_test_run();
}
