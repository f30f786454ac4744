#!/usr/bin/env bash
# Runs the random histories and then the whole sweep, each split over the cores.
# Usage: [SWEEP=no] soak.sh <test binary> <histories> [seed]
set -euo pipefail

binary=$1 histories=$2 seed=${3:-$(date +%s)}
workers=$(getconf _NPROCESSORS_ONLN)
pids=()
trap 'kill ${pids[@]+"${pids[@]}"} 2>/dev/null || true' EXIT

start() {
	GOMAXPROCS=1 "$binary" -ginkgo.no-color -ginkgo.fail-on-empty -ginkgo.timeout=24h -progress=250 "$@" &
	pids+=($!)
}

finish() {
	local pid status=0
	for pid in ${pids[@]+"${pids[@]}"}; do wait "$pid" || status=1; done
	pids=()
	return $status
}

echo "$histories histories on $workers cores; SEED=$seed repeats them"
for ((i = 0; i < workers && i < histories; i++)); do
	# rapid counts up from its seed, so the workers start far apart.
	start -ginkgo.focus=histories -rapid.checks=$(((histories + workers - 1 - i) / workers)) -rapid.seed=$((seed + i * 10 ** 15))
done
finish

if [[ ${SWEEP:-yes} != no ]]; then
	echo "The whole sweep on $workers cores"
	for ((i = 0; i < workers; i++)); do
		start -ginkgo.focus=sweep -sweep.every="$workers" -sweep.first=$i
	done
	finish
fi
echo "All passed"
