# shellcheck shell=bash
# Apache Hadoop from Maven: HDFS with two NameNodes and three DataNodes, YARN, and a history server.
# SWITCHYARD_HADOOP names its home, where cluster.log and the containers' logs/ are.
# shellcheck disable=SC2154 # scripts/services sets state and scripts.

# shellcheck source=scripts/lib/hadoop-cluster.sh
source "$scripts/lib/hadoop-cluster.sh"

up() {
	install_hadoop
	start_cluster yard
	share_classes
	export_line SWITCHYARD_HADOOP "$state"
	export_line HADOOP_CONF_DIR "$state/etc/hadoop"
	export_line HADOOP_STREAMING_JAR "$state/hadoop-streaming.jar"
	export_path "$state/bin"
}
