#include "core/record/energy.h"

#include "core/clock.h"
#include "core/compiler.h"
#include "core/phrase.h"
#include "core/prefix.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define CRAY_METER "/sys/cray/pm_counters/energy"
#define POWERCAP "/sys/class/powercap"
#define ZONE_PREFIX "intel-rapl:" /* on AMD's processors too */

/* No processor, and no processor's memory, draws more than MOST_WATTS. */
enum { MOST_COUNTERS = 32, MOST_WATTS = 1000, TEXT_SIZE = 64, MICROJOULES = 1000000 };

static struct counter {
    char path[PATH_MAX];
    uint64_t range; /* it wraps after this many microjoules; 0 if it counts joules, and does not */
    uint64_t latest;
} counters[MOST_COUNTERS];
static unsigned counter_count;
static uint64_t used = NO_ENERGY, latest_time;

static bool read_text(const char *path, char text[TEXT_SIZE])
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, text, TEXT_SIZE - 1);
    close(file);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

static bool read_number(const char *path, uint64_t *number)
{
    char text[TEXT_SIZE];
    if (!read_text(path, text))
        return false;
    struct phrase digits = phrase_trim(phrase_of(text));
    *number = 0;
    return phrase_take_digits(&digits, number) > 0;
}

static bool name_in_zone(char path[PATH_MAX], const char *folder, const char *zone,
                         const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s/%s", folder, zone, name) < PATH_MAX;
}

/* The other zones are parts of a package, or overlap all of them. */
static bool is_counted(const char *folder, const char *zone)
{
    char path[PATH_MAX], name[TEXT_SIZE];
    return has_prefix(zone, ZONE_PREFIX) && name_in_zone(path, folder, zone, "name") &&
           read_text(path, name) && (has_prefix(name, "package") || has_prefix(name, "dram"));
}

static bool add_zone(const char *folder, const char *zone)
{
    if (counter_count == MOST_COUNTERS)
        return false;
    struct counter *counter = &counters[counter_count++];
    return name_in_zone(counter->path, folder, zone, "max_energy_range_uj") &&
           read_number(counter->path, &counter->range) && counter->range > 0 &&
           name_in_zone(counter->path, folder, zone, "energy_uj") &&
           read_number(counter->path, &counter->latest);
}

static bool add_file(const char *path)
{
    struct counter *counter = &counters[counter_count++];
    snprintf(counter->path, sizeof counter->path, "%s", path);
    counter->range = 0;
    return read_number(path, &counter->latest);
}

static bool open_meter(const char *path)
{
    counter_count = 0;
    DIR *zones = opendir(path);
    if (!zones)
        return add_file(path);
    bool whole = true;
    for (const struct dirent *zone; whole && (zone = readdir(zones));)
        whole = !is_counted(path, zone->d_name) || add_zone(path, zone->d_name);
    closedir(zones);
    return whole && counter_count > 0;
}

bool energy_start(const char *meter)
{
    int saved_errno = errno;
    bool found = *meter ? open_meter(meter) : open_meter(CRAY_METER) || open_meter(POWERCAP);
    used = found ? 0 : NO_ENERGY;
    latest_time = clock_nanoseconds(CLOCK_BOOTTIME);
    errno = saved_errno;
    return found;
}

static bool add_growth(struct counter *counter, uint64_t nanoseconds)
{
    uint64_t before = counter->latest;
    if (!read_number(counter->path, &counter->latest))
        return false;
    uint64_t now = counter->latest, range = counter->range;
    if (!range) {
        used += (now - before) * MICROJOULES;
        return now >= before;
    }
    used += now >= before ? now - before : now + (range - before);
    return nanoseconds / 1000 * MOST_WATTS < range;
}

static void look(void)
{
    int saved_errno = errno;
    uint64_t now = clock_nanoseconds(CLOCK_BOOTTIME);
    for (unsigned i = 0; used != NO_ENERGY && i < counter_count; i++)
        if (!add_growth(&counters[i], now - latest_time))
            used = NO_ENERGY;
    latest_time = now;
    errno = saved_errno;
}

void energy_glance(void)
{
    enum { LEAST_NANOSECONDS = 1000000000 };
    if (used != NO_ENERGY && counters[0].range &&
        clock_nanoseconds(CLOCK_BOOTTIME) - latest_time >= LEAST_NANOSECONDS)
        look();
}

uint64_t energy_used(void)
{
    look();
    /* A meter that stood still has measured nothing. */
    return used ? used : NO_ENERGY;
}

const char *energy_source(void)
{
    return counters[0].range ? "processors and memory" : "host";
}
