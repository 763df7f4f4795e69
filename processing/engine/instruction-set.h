/* The builds of the CPU kernels, of which one is chosen at run time. */
#pragma once

#include "engine/task.h"

typedef struct {
    const char *name;
    bool (*is_supported)(void);
    const NadirKernel *const *kernels; /* tables, up to a NULL */
} NadirInstructionSet;

/* From the plainest to the widest, up to one without a name. */
extern const NadirInstructionSet nadir_instruction_sets[];

/* The widest that this CPU runs, going no further than the environment's NADIR_ISA. */
const NadirInstructionSet *nadir_instruction_set_best(void);
