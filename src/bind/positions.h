/* Rows and groups travel as vectors of positions from 1, in which a missing value stands for none. */
#ifndef PLATEAU_BIND_POSITIONS_H
#define PLATEAU_BIND_POSITIONS_H

#include "bind/bind.h"
#include "plateau/rows.h"

/* The vector or array at this index, with 0 for none. Raises if a position exceeds the limit. */
uint32_t *bind_positions(bind_call *call, int index, size_t limit, size_t *count);

/* A plateau.Membership (see types/core/data/rows.lua) of n rows. nil is one group of them all. */
pl_membership bind_groups(bind_call *call, int index, size_t n);

void bind_push_positions(lua_State *L, size_t count, const uint32_t *positions);

#endif
