#include "core/settings.h"
#include "core/spelling.h"

#include <errno.h>
#include <pwd.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static struct settings settings;
static struct settings_problems problems;

#define MARK "\xef\xbb\xbf"
#define LOAD(...) load((char *[]){__VA_ARGS__, NULL})

static void load(char **variables)
{
    char **saved = environ;
    environ = variables;
    settings_load(&settings, &problems);
    environ = saved;
}

static void apply(const char *text)
{
    char *config;
    assert_true(asprintf(&config, "PMPIPROF_CONFIG=%s", text) > 0);
    LOAD("HOME=/", config);
    free(config);
}

static void assert_only_problem(const char *text)
{
    assert_int_equal(problems.count, 1);
    assert_string_equal(problems.text[0], text);
}

static void assert_defaults(void)
{
    static struct settings defaults;
    settings_reset(&defaults);
    assert_memory_equal(&settings, &defaults, sizeof settings);
}

static void every_row_accepts_its_default(void **state)
{
    (void)state;
    for (size_t i = 0; i < settings_count; i++) {
        const struct setting *row = &settings_table[i];
        assert_int_equal(settings_set(&settings, row->name, row->fallback), STATUS_OK);
        assert_ptr_equal(setting_find(row->name, strlen(row->name)), row);
        assert_true(row->fallback[0] || row->unset);
        char description[SETTING_DESCRIPTION_SIZE];
        assert_true(strlen(setting_describe(row, description)) < sizeof description - 1);
    }
    LOAD("HOME=/");
    assert_true(settings.enable);
    assert_false(settings.quiet);
    assert_int_equal(settings.callers, 1);
}

static void a_variable_beats_the_string_in_either_order(void **state)
{
    (void)state;
    LOAD("PMPIPROF_CALLERS=3", "PMPIPROF_CONFIG=callers=2,quiet");
    assert_int_equal(settings.callers, 3);
    assert_true(settings.quiet);
    LOAD("PMPIPROF_CONFIG=callers=2", "PMPIPROF_CALLERS=3", "pmpiprof_callers=4");
    assert_int_equal(settings.callers, 3);
    LOAD("PMPIPROF_CONFIG=callers=2", "PMPIPROF_CALLERS= ");
    assert_int_equal(settings.callers, 2);
    assert_int_equal(problems.count, 0);
}

static void keywords_are_read_as_people_type_them(void **state)
{
    (void)state;
    LOAD("PMPIPROF_QUIET= Yes\r\n", "Pmpiprof_Enable=OFF", "PMPIPROF_MAX_NODES=\t50,000 ",
         "PMPIPROF_OUTPUT= My Run ");
    assert_int_equal(problems.count, 0);
    assert_true(settings.quiet);
    assert_false(settings.enable);
    assert_int_equal(settings.max_nodes, 50000);
    assert_string_equal(settings.output, " My Run ");
}

static void a_string_has_commas_lines_and_quotes(void **state)
{
    (void)state;
    apply(" QUIET ,, Report-Ranks = 0-3, 17\r\noutput=\" a,'b' \" \n\nmax_nodes=1,000,callers=2,");
    assert_int_equal(problems.count, 0);
    assert_true(settings.quiet);
    assert_string_equal(settings.report_ranks, "0-3, 17");
    assert_string_equal(settings.output, " a,'b' ");
    assert_int_equal(settings.max_nodes, 1000);
    assert_int_equal(settings.callers, 2);
}

static void a_comment_runs_to_the_end_of_its_line(void **state)
{
    (void)state;
    apply("# was: quiet, enable=off\noutput=run#1 # it's, enable=off\r\nquiet\t# a=b\n"
          "live_dir='a #b' # c,\ncallers=2,# was: callers=3");
    assert_int_equal(problems.count, 0);
    assert_true(settings.enable && settings.quiet);
    assert_string_equal(settings.output, "run#1");
    assert_string_equal(settings.live_dir, "a #b");
    assert_int_equal(settings.callers, 2);
}

static void a_bad_item_spares_the_others(void **state)
{
    (void)state;
    apply("callers=2,quite,output=run,quite");
    assert_only_problem(
        "an item of PMPIPROF_CONFIG is ignored: there is no setting 'quite' (did you "
        "mean 'quiet'?)");
    assert_int_equal(settings.callers, 2);
    assert_string_equal(settings.output, "run");
}

static void each_mistake_is_named_and_changes_nothing(void **state)
{
    (void)state;
    static char *const mistakes[][2] = {
        {"PMPIPROF_OUPTUT=x", "PMPIPROF_OUPTUT is ignored: there is no such setting (did you mean "
                              "PMPIPROF_OUTPUT?)"},
        {"PMPIPROF_CONFG=x", "did you mean PMPIPROF_CONFIG?"},
        {"PMPIPROF_ALONE=on", "did you mean the flag pmpiprof --alone?"},
        {"PMPIPROF_ENABLE=of", "enable takes on or off, not 'of' (did you mean 'off'?)"},
        {"PMPIPROF_FORWARD=VTune", "did you mean 'itt'?"},
        {"PMPIPROF_FORWARD=nsight-systems", "did you mean 'nvtx'?"},
        {"PMPIPROF_FORWARD=rocprofv3", "did you mean 'roctx'?"},
        {"PMPIPROF_FORWARD=calliper", "did you mean 'caliper'?"},
        {"PMPIPROF_QUIET=\033[2J", "not '\\x1b[2J'"},
        {"PMPIPROF_CALLERS=0", "callers takes a whole number from 1 to 16, not '0'"},
        {"PMPIPROF_CALLERS=17", "not '17'"},
        {"PMPIPROF_CALLERS=-2", "not '-2'"},
        {"PMPIPROF_CALLERS=18446744073709551618", "not '18446744073709551618'"},
        {"PMPIPROF_MAX_NODES=1,5", "not '1,5'"},
        {"PMPIPROF_MAX_NODES=1.000", "not '1.000'"},
        {"PMPIPROF_REPORT_RANKS=3-1", "takes all, none or a list such as 0-3,17, not '3-1'"},
        {"PMPIPROF_REPORT_RANKS=0-8:0", "not '0-8:0'"},
        {"PMPIPROF_CONFIG=output", "output needs a value, as in output=VALUE"},
        {"PMPIPROF_CONFIG=output='a", "'a has no closing quote"},
        {"PMPIPROF_CONFIG=output='a'b", "'a'b needs a comma after its closing quote"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        LOAD(mistakes[i][0]);
        if (problems.count != 1 || !strstr(problems.text[0], mistakes[i][1]))
            fail_msg("%s gave %d: %s", mistakes[i][0], problems.count, problems.text[0]);
        assert_defaults();
    }
}

static void variables_of_module_systems_are_no_mistake(void **state)
{
    (void)state;
    LOAD("PMPIPROF_ROOT=/opt/p", "pmpiprof_DIR=/opt/p", "PMPIPROFILE=1", "PMPIPROF_QUIET");
    assert_int_equal(problems.count, 0);
    assert_defaults();
}

static void a_path_past_the_limit_is_refused_whole(void **state)
{
    (void)state;
    char path[PATH_MAX + 1] = "";
    memset(path, 'x', PATH_MAX);
    settings_reset(&settings);
    assert_int_equal(settings_set(&settings, "output", path), STATUS_BAD_INPUT);
    assert_string_equal(status_message(), "output takes at most 4095 bytes, not 4096");
    assert_defaults();
    assert_int_equal(settings_set(&settings, "output", path + 1), STATUS_OK);
    assert_string_equal(settings.output, path + 1);
}

static void too_many_problems_end_with_a_note(void **state)
{
    (void)state;
    char text[400] = "";
    for (int i = 0; i < 40; i++)
        snprintf(strchr(text, '\0'), 16, "x%d,", i);
    apply(text);
    assert_int_equal(problems.count, COUNT_OF(problems.text));
    assert_non_null(strstr(problems.text[problems.count - 1], "more settings are ignored"));
}

static void lists_choose_ranks(void **state)
{
    (void)state;
    for (int rank = 0; rank < 100; rank++)
        assert_int_equal(settings_chooses_rank("0-2, 17 64 - 99 : 16", rank),
                         rank <= 2 || rank == 17 || rank == 64 || rank == 80 || rank == 96);
    assert_true(settings_chooses_rank("", 1023));
    assert_false(settings_chooses_rank("", 1024));
    assert_true(settings_chooses_rank(" ALL", INT_MAX));
    assert_false(settings_chooses_rank("None", 0));
}

static void copy_setting(const char *name, const char *value, void *copy)
{
    assert_int_equal(settings_set(copy, name, value), STATUS_OK);
}

/* Strings of random pieces, most of them malformed. */
static void any_string_gives_settings_that_can_be_written_back(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "quiet", "output=", "callers=", "report_ranks=", "=",    ",", "\n", "\"", "'", " ",
        "1",     "-",       ":",        "off",           "\xff", "#"};
    static struct settings copy;
    srand(1);
    for (int trial = 0; trial < 3000; trial++) {
        char text[256] = "";
        char *end = text;
        for (int count = rand() % 12; count > 0; count--)
            end = stpcpy(end, pieces[(size_t)rand() % COUNT_OF(pieces)]);
        errno = EDOM;
        apply(text);
        assert_int_equal(errno, EDOM);
        settings_each(&settings, copy_setting, &copy);
        assert_memory_equal(&settings, &copy, sizeof copy);
    }
}

static void alone_knows_the_process_that_was_started(void **state)
{
    (void)state;
    bool very_process;
    unsetenv(SETTINGS_ALONE_VARIABLE);
    assert_false(settings_alone(&very_process));
    for (int other = 0; other <= 1; other++) {
        char process[32];
        snprintf(process, sizeof process, "%d", getpid() + other);
        setenv(SETTINGS_ALONE_VARIABLE, process, 1);
        assert_true(settings_alone(&very_process));
        assert_int_equal(very_process, !other);
    }
}

static void the_nearest_spelling_is_the_one_meant(void **state)
{
    (void)state;
    const char *const words[] = {"sample", "sample_rate", "output", "report_ranks", "tree"};
    const char *const slips[][2] = {{"smaple", "sample"},      {"SAMPLE-RAT", "sample_rate"},
                                    {"out", "output"},         {"output_folder", "output"},
                                    {"ranks", "report_ranks"}, {"tre", "tree"}};
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        assert_string_equal(spelling_nearest(slips[i][0], words, COUNT_OF(words)), slips[i][1]);
    assert_null(spelling_nearest("x", words, 0));
}

static void a_byte_order_mark_is_no_part_of_an_item(void **state)
{
    (void)state;
    LOAD("PMPIPROF_CONFIG=" MARK "callers=2\r\n" MARK "# the next file\n" MARK "quiet",
         "PMPIPROF_OUTPUT=" MARK "run");
    assert_int_equal(problems.count, 0);
    assert_int_equal(settings.callers, 2);
    assert_true(settings.quiet);
    assert_string_equal(settings.output, "run");
}

static void the_start_of_every_path_is_expanded(void **state)
{
    (void)state;
    LOAD("HOME=/home/a", "SCRATCH=/s", "PMPIPROF_LIVE_DIR=~",
         "PMPIPROF_CONFIG=output=~/run, report_to='$SCRATCH/a b', caliper_library=${SCRATCH}/c.so");
    assert_int_equal(problems.count, 0);
    assert_string_equal(settings.output, "/home/a/run");
    assert_string_equal(settings.live_dir, "/home/a");
    assert_string_equal(settings.report_to, "/s/a b");
    assert_string_equal(settings.caliper_library, "/s/c.so");

    char expected[PATH_MAX];
    snprintf(expected, sizeof expected, "%s/run", getpwnam("root")->pw_dir);
    assert_int_equal(settings_set(&settings, "output", "~root/run"), STATUS_OK);
    assert_string_equal(settings.output, expected);
    const char *const as_written[] = {"./~/run", "a/~",     "run~",   "$",
                                      "$a-b/c",  "a/$HOME", "a\\$(b)"};
    for (size_t i = 0; i < COUNT_OF(as_written); i++) {
        assert_int_equal(settings_set(&settings, "output", as_written[i]), STATUS_OK);
        assert_string_equal(settings.output, as_written[i]);
    }
}

static void a_string_has_variables_anywhere_in_a_path_and_expands_them_once(void **state)
{
    (void)state;
    char *const cases[][2] = {
        {"PMPIPROF_CONFIG=output=run-$JOB", "run-77"},
        {"PMPIPROF_CONFIG=output=$SCRATCH/run-$JOB.$JOB,quiet", "/s/run-77.77"},
        {"PMPIPROF_CONFIG= Output = '${JOB}_run'", "77_run"},
        {"PMPIPROF_CONFIG=output=~/$JOB", "/home/a/77"},
        {"PMPIPROF_CONFIG=output=a$/b\\$JOB\\`\\c$", "a$/b$JOB`\\c$"},
        {"PMPIPROF_CONFIG=output=\\$JOB/a", "./$JOB/a"},
        {"PMPIPROF_CONFIG=output=$ODD/$ODD", "./$JOB/$JOB"},
        {"PMPIPROF_OUTPUT=$ODD/run-$JOB", "./$JOB/run-$JOB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        LOAD("HOME=/home/a", "SCRATCH=/s", "JOB=77", "ODD=$JOB", cases[i][0]);
        assert_int_equal(problems.count, 0);
        assert_string_equal(settings.output, cases[i][1]);
        assert_int_equal(settings_set(&settings, "live_dir", settings.output), STATUS_OK);
        assert_string_equal(settings.live_dir, cases[i][1]);
    }
}

static void a_path_that_cannot_be_expanded_is_refused_with_the_cause(void **state)
{
    (void)state;
    char *const cases[][2] = {
        {"PMPIPROF_OUTPUT=~/run", "output cannot expand '~': HOME is not set."},
        {"PMPIPROF_CONFIG=output=$WORK/run", "cannot expand '$WORK': WORK is not set."},
        {"PMPIPROF_OUTPUT=~no one/run", "cannot expand '~no one': there is no such user"},
        {"PMPIPROF_CONFIG=output=run-$JOB/a", "output cannot expand '$JOB': JOB is not set."},
        {"PMPIPROF_CONFIG=output=run-${BLANK}", "'${BLANK}': BLANK is empty."},
        {"PMPIPROF_CONFIG=output=${NOPE:-x}/run", "'${NOPE:-x}/run': only $NAME and ${NAME}"},
        {"PMPIPROF_CONFIG=output=run-${JOB", "'${JOB': only $NAME and ${NAME}"},
        {"PMPIPROF_CONFIG=output=run-$$", "'$$': only $NAME and ${NAME}"},
        {"PMPIPROF_CONFIG=output=$(pwd)/run", "'$(pwd)/run': no command is run."},
        {"PMPIPROF_CONFIG=output=`pwd`/run", "'`pwd`/run': no command is run."},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        LOAD("BLANK=", cases[i][0]);
        assert_int_equal(problems.count, 1);
        assert_non_null(strstr(problems.text[0], cases[i][1]));
        assert_defaults();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_accepts_its_default),
        cmocka_unit_test(a_variable_beats_the_string_in_either_order),
        cmocka_unit_test(keywords_are_read_as_people_type_them),
        cmocka_unit_test(a_string_has_commas_lines_and_quotes),
        cmocka_unit_test(a_comment_runs_to_the_end_of_its_line),
        cmocka_unit_test(a_bad_item_spares_the_others),
        cmocka_unit_test(each_mistake_is_named_and_changes_nothing),
        cmocka_unit_test(variables_of_module_systems_are_no_mistake),
        cmocka_unit_test(a_path_past_the_limit_is_refused_whole),
        cmocka_unit_test(a_byte_order_mark_is_no_part_of_an_item),
        cmocka_unit_test(the_start_of_every_path_is_expanded),
        cmocka_unit_test(a_string_has_variables_anywhere_in_a_path_and_expands_them_once),
        cmocka_unit_test(a_path_that_cannot_be_expanded_is_refused_with_the_cause),
        cmocka_unit_test(too_many_problems_end_with_a_note),
        cmocka_unit_test(lists_choose_ranks),
        cmocka_unit_test(any_string_gives_settings_that_can_be_written_back),
        cmocka_unit_test(alone_knows_the_process_that_was_started),
        cmocka_unit_test(the_nearest_spelling_is_the_one_meant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
