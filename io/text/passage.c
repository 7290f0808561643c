#include "io/text/passage.h"

#include "io/text/labels.h"
#include "io/text/safe.h"

#include <inttypes.h>

enum { WIDEST_FUNCTION = 40, WIDEST_CALL = 90 };

/* One of the two calls. */
struct end {
    const char *name;
    GArray *frames;
    unsigned holder; /* the index of its frame in the function that holds both */
};

struct writer {
    const struct profile *profile;
    GString *text;
    struct end from, to;
};

static void append_function(const struct writer *writer, const char *before, const char *bytes)
{
    g_autofree char *safe = text_safe(bytes);
    g_autofree char *name = text_function_name(safe);
    g_autofree char *shortened = text_shorten(name, WIDEST_FUNCTION);
    g_string_append_printf(writer->text, "%s%s", before, shortened);
}

static void append_place(const struct writer *writer, const char *before, struct frame frame)
{
    g_autoptr(GString) place = g_string_new(before);
    label_frame_place(place, writer->profile, frame);
    text_append_safe(writer->text, place->str);
}

static void append_frame(const struct writer *writer, const char *before, struct frame frame)
{
    append_function(writer, before, frame.source.function);
    if (frame.source.line || !frame_is_named(frame))
        append_place(writer, frame_is_named(frame) ? " " : "", frame);
}

static struct frame holder_of(const struct end *end)
{
    return frame_at(end->frames, end->holder);
}

/* Goes inwards for as long as the two calls are in one function. False if they never are. */
static bool find_holder(struct end *from, struct end *to)
{
    from->holder = from->frames->len;
    to->holder = to->frames->len;
    while (from->holder && to->holder && frames_compare(holder_of(from), holder_of(to)) == 0 &&
           frames_share_function(frame_at(from->frames, from->holder - 1),
                                 frame_at(to->frames, to->holder - 1))) {
        from->holder--;
        to->holder--;
    }
    return from->holder < from->frames->len;
}

/* From `first` outwards, the frame that tells most: a named one of the user's, or else any named
 * one, or else any of the user's. The length if there is none. */
static unsigned find_landmark(const GArray *frames, unsigned first)
{
    unsigned own = frames_find_own(frames, first);
    if (frame_is_named(frame_at(frames, own)))
        return own;
    for (unsigned i = first; i < frames->len; i++)
        if (frame_is_named(frame_at(frames, i)))
            return i;
    return own;
}

/* Calls do not tell whether a loop is in the function that makes them, or around its own call. */
static void append_outer_loop(const struct writer *writer, const char *before, unsigned inner)
{
    const GArray *frames = writer->to.frames;
    unsigned caller = find_landmark(frames, inner + 1);
    if (caller >= frames->len)
        return;
    append_frame(writer, before, frame_at(frames, caller));
    if (frame_at(frames, frames_find_own(frames, caller + 1)).source.line)
        g_string_append(writer->text, " or further out");
}

static void describe_loop(const struct writer *writer)
{
    const GArray *frames = writer->to.frames;
    unsigned inner = find_landmark(frames, 0);
    inner = inner < frames->len ? inner : 0;
    append_frame(writer, "in the loop around ", frame_at(frames, inner));
    append_outer_loop(writer, ", or in that around ", inner);
}

static void append_lines(const struct writer *writer, struct frame from, struct frame to)
{
    if (from.source.line <= to.source.line) {
        append_place(writer, ", ", from);
        if (from.source.line < to.source.line)
            g_string_append_printf(writer->text, "-%" PRIu32, to.source.line);
    } else {
        append_place(writer, ", from ", from);
        append_place(writer, " round a loop to ", to);
    }
}

/* What the holder calls at this end: the outermost function that has a name. The user can look up
 * an offset in a program of their own. */
static void append_callee(const struct writer *writer, const char *before, const struct end *end)
{
    const char *callee = end->name;
    for (unsigned i = 0; i < end->holder; i++)
        if (frame_is_named(frame_at(end->frames, i)))
            callee = frame_at(end->frames, i).source.function;
    append_function(writer, before, callee);
    if (holder_of(end).source.is_own && !frame_is_named(holder_of(end)))
        append_place(writer, " at ", holder_of(end));
}

/* The code includes the rest of the function that made the first call, and the start of the one
 * that makes the second. */
static void append_inner_ends(const struct writer *writer)
{
    const char *const words[][2] = {{"; it starts at ", "; it starts at "},
                                    {"; it ends at ", " and ends at "}};
    const struct end *const ends[] = {&writer->from, &writer->to};
    bool has_one = false;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        unsigned own = frames_find_own(ends[i]->frames, 0);
        struct frame frame = frame_at(ends[i]->frames, own);
        if (own < ends[i]->holder && frame.source.line) {
            append_frame(writer, words[i][has_one], frame);
            has_one = true;
        }
    }
}

static const char *name_of(const struct profile *profile, struct frame frame)
{
    if (frame_is_named(frame))
        return frame.source.function;
    uint32_t module = frame.site->module;
    return module == NONE ? "unknown code" : basename(profile->modules[module].path);
}

static void describe_holder(const struct writer *writer)
{
    struct frame from = holder_of(&writer->from), to = holder_of(&writer->to);
    const GArray *frames = writer->to.frames;
    struct frame above = frame_at(frames, find_landmark(frames, writer->to.holder + 1));
    append_function(writer, "in ", name_of(writer->profile, to));
    if (passage_has_lines(from, to)) {
        append_lines(writer, from, to);
    } else {
        append_callee(writer, ", from ", &writer->from);
        append_callee(writer, " to ", &writer->to);
    }
    if (!to.source.is_own && frame_is_named(above) && (above.source.is_own || !frame_is_named(to)))
        append_frame(writer, ", under ", above);
    else if (passage_has_lines(from, to) && from.source.line > to.source.line)
        append_outer_loop(writer, ", or in the loop around ", writer->to.holder);
    append_inner_ends(writer);
}

static void describe_start(const struct writer *writer, const struct node *previous, bool is_last)
{
    g_autoptr(GString) call = g_string_new(NULL);
    label_call(call, writer->profile, previous);
    g_autofree char *shortened = text_shorten(call->str, WIDEST_CALL);
    g_string_printf(writer->text, "after %s%s", is_last ? "the last call, " : "", shortened);
}

static struct end end_of(const struct profile *profile, const struct node *node)
{
    if (!node)
        return (struct end){.frames = g_array_new(FALSE, FALSE, sizeof(struct frame))};
    return (struct end){.name = call_of(profile, node)->name, .frames = frames_of(profile, node)};
}

struct passage passage_between(const struct profile *profile, const struct node *previous,
                               const struct node *next)
{
    struct writer writer = {profile, g_string_new(NULL), end_of(profile, previous),
                            end_of(profile, next)};
    struct end *from = &writer.from, *to = &writer.to;
    struct passage passage = {0};
    if (!find_holder(from, to)) {
        describe_start(&writer, previous, !next);
    } else if (!from->holder && !to->holder && strcmp(from->name, to->name) == 0 &&
               frames_compare(holder_of(from), holder_of(to)) == 0) {
        describe_loop(&writer);
    } else {
        describe_holder(&writer);
        passage.from = holder_of(from);
        passage.to = holder_of(to);
    }
    passage.text = g_string_free(writer.text, FALSE);
    g_array_unref(from->frames);
    g_array_unref(to->frames);
    return passage;
}
