/* Hands independent tasks to whichever rank is free. Tasks and their outcomes are text. */
#pragma once

#include "engine/ranks.h"

typedef struct {
    /* On the first rank: the next task, or NULL if there are no more. It is asked again. */
    char *(*next)(gpointer data);
    /* On any rank, and on the first in a thread of its own: does a task, and gives its outcome. */
    char *(*work)(const char *task, gpointer data);
    /* On the first rank, in the order in which the tasks end. */
    void (*conclude)(const char *outcome, gpointer data);
    gpointer data;
} NadirDispatch;

/* Every rank must call it, so they should have met just before. */
void nadir_dispatch(const NadirRanks *ranks, const NadirDispatch *dispatch);
