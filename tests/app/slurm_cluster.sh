#!/bin/sh
# A Slurm cluster in the folder $1. It runs as the first process of its own process, network and host-name namespaces,
# so nothing else can reach it, and its daemons and jobs end with it. It says "ready", and ends at a line of input.
set -eu
cd "$1"
export SLURM_CONF="$PWD/slurm.conf" PATH=/usr/sbin:/usr/bin:/sbin:/bin

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo takes the machine to have no IPv4

here="NodeHostname=localhost CPUs=2"
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo="socket=$PWD/munge.socket"
StateSaveLocation="$PWD/state"
SlurmdSpoolDir="$PWD/spool-%n"
SlurmctldPidFile="$PWD/slurmctld.pid"
SlurmdPidFile="$PWD/%n.pid"
TaskProlog="$PWD/prolog"
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
KillWait=2
GresTypes=gpu
NodeName=n1 $here Port=7001 Gres=gpu:h100:2
NodeName=n[2-5] $here Port=[7002-7005]
NodeName=n6 $here Port=7006 State=DOWN Reason="fan | power supply"
PartitionName=gpu Nodes=n[1-4,6] Default=YES
PartitionName=spare Nodes=n[1,5]
CONF
echo 'NodeName=n1 Name=gpu Type=h100 File=/dev/null,/dev/zero' >gres.conf
: >plugstack.conf

# Each node has a lock of its own, as a machine has, and whatever else the file of its name exports.
cat >prolog <<PROLOG
#!/bin/sh
echo "export GPUWB_LOCK_DIR=$PWD/lock-\$SLURMD_NODENAME"
cat "$PWD/exports-\$SLURMD_NODENAME" 2>/dev/null || true
PROLOG
chmod +x prolog

mungekey --create --keyfile="$PWD/munge.key"
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
    --seed-file="$PWD/munge.seed" --log-file="$PWD/munge.log"
mkdir state
slurmctld -D >slurmctld.log 2>&1 &
for node in n1 n2 n3 n4 n5; do
    mkdir "spool-$node"
    slurmd -D -N "$node" >"$node.log" 2>&1 &
done

tries=0
until [ "$(sinfo --noheader --Node --format='%N %T' | sort -u | grep -c ' idle$')" = 5 ]; do
    if [ $((tries += 1)) -gt 200 ]; then
        tail -n 5 ./*.log >&2
        exit 1
    fi
    sleep 0.3
done
echo ready
read -r _ || true
