/* Around the calls that start MPI or end a session, recorded or not. One language's wrapper may
 * run inside another's; only the outer one acts, once its node has ended. */
#pragma once

#include "reduce/pmpi.h"

void startup_before_init(void);
void startup_after_init(int result);

#ifdef MPI_SESSION_NULL
void startup_before_session_init(void);
void startup_after_session_init(int result, MPI_Session session);
void startup_before_session_finalize(MPI_Session session);
void startup_after_session_finalize(int result);
#endif

/* MPI_Pcontrol: 0 pauses and 1 resumes. Other levels are for other tools. */
void startup_control(int level);
