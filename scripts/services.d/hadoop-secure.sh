# shellcheck shell=bash
# A second Hadoop cluster, secured by Kerberos, with a KDC of its own. It can run beside the first.
# SWITCHYARD_HADOOP_SECURE names its home: bin/hadoop, etc/hadoop, krb5.conf, and for the user alice,
# alice.keytab and the ticket cache alice.ticket.
# shellcheck disable=SC2154 # scripts/services sets state and scripts.

# shellcheck source=scripts/lib/hadoop-cluster.sh
source "$scripts/lib/hadoop-cluster.sh"

up() {
	install_hadoop
	start_cluster vault secure
	export_line SWITCHYARD_HADOOP_SECURE "$state"
}
