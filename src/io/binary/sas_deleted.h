/* SAS only marks the rows that it deletes, and ReadStat does not know the marks. */
#ifndef PLATEAU_SAS_DELETED_H
#define PLATEAU_SAS_DELETED_H

#include "plateau/arena.h"

typedef struct {
    size_t count; /* in all */
    size_t rows;  /* that ReadStat will give */
    bool *marked; /* which of those are deleted; NULL if none is */
} pl_sas_deleted;

/* Finds the deleted rows of a .sas7bdat file. Compressed ones would stop ReadStat, so they are hidden from it in the
 * file's bytes. Returns false if the marks are not as many as the file declares, or there is no memory. */
bool pl_sas_find_deleted(pl_arena *arena, char *file, size_t size, pl_sas_deleted *deleted);

#endif
