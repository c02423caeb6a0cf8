#!/bin/sh
# Runs one shard of a sweep in each task of a Slurm array. Everything after the
# script's name goes to `fedpriv sweep`:
#
#   sbatch --array=1-8 deploy/sweep.sbatch --config sweep.yaml --out /shared/noise
#
# fedpriv must be on the PATH. The last task to finish writes the report. To
# resume, submit the same line again. See docs/sweeps.md.
#
#SBATCH --job-name=fedpriv-sweep
#SBATCH --array=1-4
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --output=fedpriv-sweep-%A_%a.log
set -eu

# A range with gaps would number the shards wrongly, and leave cells undone.
if [ "$((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1))" -ne "$SLURM_ARRAY_TASK_COUNT" ]; then
	echo "give --array one whole range, such as 1-8" >&2
	exit 2
fi

export GOMAXPROCS="$SLURM_CPUS_PER_TASK"
exec fedpriv sweep --shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT" "$@"
