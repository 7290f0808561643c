#include "io/rank_walk.h"

#include "io/text/progress.h"

struct rank_walk rank_walk_some(struct profile_file *file, uint32_t first, uint32_t count,
                                unsigned parts)
{
    return (struct rank_walk){.parts = parts, .file = file, .first = first, .count = count};
}

struct rank_walk rank_walk_all(struct profile_file *file, unsigned parts)
{
    return rank_walk_some(file, 0, profile_file_profile(file)->rank_count, parts);
}

bool rank_walk_next(struct rank_walk *walk)
{
    if (walk->status || walk->done == walk->count)
        return false;
    progress_show("Reading ranks", walk->done, walk->count);
    walk->status =
        profile_file_read_rank(walk->file, walk->first + walk->done++, walk->parts, &walk->rank);
    return !walk->status;
}

enum status rank_walk_end(struct rank_walk *walk)
{
    progress_end();
    rank_clear(&walk->rank);
    return walk->status;
}
