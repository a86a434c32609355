#!/bin/bash
#SBATCH --job-name=lehr
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Usage: sbatch requeue.sh maxcut graph.txt --steps 1e16
#
# Two minutes before the limit Slurm signals the job step. lehr saves and exits with 75, and the job
# goes back in the queue, where it keeps its number and so finds its checkpoint.
job=$SLURM_JOB_ID
if [ -n "$SLURM_ARRAY_JOB_ID" ]; then
    job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID # one task's own number stands for the whole array
fi
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" lehr "$@" \
    --checkpoint "lehr-$job.checkpoint" --output "lehr-$job.json"
status=$?
if [ $status -eq 75 ]; then
    scontrol requeue "$job"
fi
exit $status
