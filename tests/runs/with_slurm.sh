#!/usr/bin/env bash
# Runs the Slurm tests against a private one-node cluster on loopback. Arguments go to pytest.
# Needs root and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
cd "$(dirname "$0")/../.."
cluster=$(mktemp -d)
chmod 755 "$cluster"
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$cluster"' EXIT
export SLURM_CONF=$cluster/slurm.conf
cat > "$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster
SlurmdSpoolDir=$cluster
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MpiDefault=none
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
JobRequeue=0
KillWait=2
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=test Nodes=ALL Default=YES State=UP
PartitionName=urgent Nodes=ALL State=UP PriorityTier=2
CONF
(umask 077; head -c 1024 /dev/urandom > "$cluster/munge.key")
munged --foreground --force --socket "$cluster/munge.socket" --key-file "$cluster/munge.key" \
    --pid-file "$cluster/munge.pid" --seed-file "$cluster/munge.seed" 2> "$cluster/munge.log" &
sleep 1
slurmctld -D > "$cluster/slurmctld.log" 2>&1 &
slurmd -D > "$cluster/slurmd.log" 2>&1 &
for _ in $(seq 30); do
    [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ] && break
    sleep 1
done
[ "$(sinfo --noheader --format %t)" = idle ] || { tail "$cluster"/*.log; exit 1; }
LSHAPE_TEST_SLURM=1 "${PYTEST:-.venv/bin/pytest}" -q tests/runs/test_{study,executors}.py -k test_slurm "$@"
