#include "tools/viewer/views/summary.h"

#include "io/text/labels.h"
#include "io/text/units.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/listing.h"
#include "tools/viewer/views/views.h"

void summary_print_warnings(const struct profile *profile, const struct page *page)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < profile->warning_count; i++) {
        label_warning(g_string_truncate(text, 0), &profile->warnings[i]);
        page_styled(page, STYLE_WARNING, "pmpiprof: warning: %s", text->str);
    }
}

enum status summary_print(struct profile_file *file, const char *name, const struct page *page)
{
    const struct profile *profile = profile_file_profile(file);
    page_styled(page, STYLE_STRONG, "pmpiprof: %s, %s", name,
                units_counted(profile->rank_count, "rank").text);
    listing_print_paths(profile, 20, page);
    summary_print_warnings(profile, page);
    return STATUS_OK;
}

int summary_main(int argc, char **argv)
{
    const struct usage usage = {"PROFILE", 1, 1, "Where the time went.", NULL, NULL};
    const struct page page = page_of(stdout);
    struct profile_file *file;
    enum status status = command_parse(&usage, &argc, argv);
    if (!status)
        status = command_open(argv[1], &file);
    if (!status) {
        status = summary_print(file, argv[1], &page);
        profile_file_close(file);
    }
    return command_exit(status);
}
