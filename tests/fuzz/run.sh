#!/bin/bash
# Usage: run.sh HARNESS TARGET FOLDER SECONDS
# Fuzzes in rounds until the target has had so many seconds of CPU time, however busy the machine is.
# Leaks are sought when a round ends: after each input, Lua's garbage would set off a slow and futile search.
set -u
harness=$1 folder=$3 wanted=$4 used=0
export FUZZ_TARGET=$2 FUZZ_CORPUS=$folder/corpus OPENBLAS_NUM_THREADS=1
# librdata asks for whatever a damaged length says, which ASan would take seconds to map.
[ "$2" != r_data ] || export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=64
export LSAN_OPTIONS=suppressions=$PWD/tests/c/leaks.supp:print_suppressions=0
TIMEFORMAT='%0U + %0S'
mkdir -p "$FUZZ_CORPUS"
while ((used < wanted)); do
    round=$((wanted - used < 300 ? wanted - used + 1 : 300))
    spent=$({ time "$harness" -max_total_time=$round -max_len=8192 -timeout=120 -print_funcs=0 -detect_leaks=0 \
        -artifact_prefix="$folder/" "$FUZZ_CORPUS" >"$folder/log" 2>&1; } 2>&1) || { tail -n 40 "$folder/log"; exit 1; }
    used=$((used + spent))
    echo "$FUZZ_TARGET: no finding in $used s of CPU time; last round: $(tail -n 1 "$folder/log")"
done
