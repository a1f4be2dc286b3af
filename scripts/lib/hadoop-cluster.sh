# shellcheck shell=bash
# What the hadoop and hadoop-secure services have in common. $state is laid out as a HADOOP_HOME.
# shellcheck disable=SC2154 # scripts/services sets cache, state and scripts.

sources=$scripts/services.d/hadoop

# install_hadoop sets java, jars, launcher, archive and java_options.
install_hadoop() {
	need_debian javac default-jdk-headless
	java=$(realpath "$(command -v java)")
	# Hadoop 3.4 calls Subject.getSubject, which fails from Java 23 on.
	[[ $("$java" --version) =~ ^[a-z]+\ (1[7-9]|2[0-2]) ]] || die "Hadoop needs a JDK from 17 to 22 first on PATH"
	jars=$(maven_jars "$sources/hadoop.xml")
	launcher=$(cached "$cache/hadoop/launcher-$(cat "$sources"/*.java | digest)" compile_launcher)
	archive=$cache/hadoop/classes-$({ "$java" --version && stat -c '%n %Y' "$jars"/*.jar; } | digest).jsa
	java_options=(
		"-XX:SharedArchiveFile=$archive" -Xlog:disable -XX:-UsePerfData
		-Djava.net.preferIPv4Stack=true "-Djdk.net.hosts.file=$state/hosts"
	)
}

compile_launcher() {
	# The HDFS daemons insist on folders for their web pages, which the jars lack.
	mkdir -p "$1"/webapps/{hdfs,datanode,static} &&
		quietly javac -proc:none -cp "$jars/*" -d "$1" "$sources"/*.java &&
		printf '%s\n' 'Premain-Class: Agent' 'Can-Redefine-Classes: true' >"$1/manifest" &&
		(cd "$1" && jar -c -f agent.jar -m manifest Agent*.class)
}

# start_cluster NAMESERVICE [secure] starts the daemons, unless they are running.
# shellcheck disable=SC2034 # The settings name these variables.
start_cluster() {
	running cluster && return
	local nameservice=$1 secure=${2:-} settings=("$sources/cluster.conf") arguments=("$state") task_options=()
	local agent=-javaagent:$launcher/agent.jar=$secure
	local daemon_options=("$agent" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --add-opens=java.base/java.lang=ALL-UNNAMED)
	if [[ $secure ]]; then
		settings+=("$sources/secure.conf")
		arguments+=("$(port kdc)")
		java_options+=("-Djava.security.krb5.conf=$state/krb5.conf")
		task_options=("$agent")
	fi
	write_home
	write_settings "${settings[@]}"
	# Containers inherit these variables, and no others of the caller's.
	start cluster env -i "JAVA_HOME=${java%/bin/java}" "HADOOP_HOME=$state" "HADOOP_CONF_DIR=$state/etc/hadoop" \
		"PATH=$state/bin:$PATH" LANG=C.UTF-8 \
		"$java" "${java_options[@]}" "${daemon_options[@]}" -Xms256m -Xmx1g \
		"-Dlog4j.configuration=file:$state/etc/hadoop/log4j.properties" \
		-cp "$jars/*:$state/etc/hadoop:$launcher" Cluster "${arguments[@]}"
	wait_until cluster 300 logged cluster 'cluster is ready'
}

write_home() {
	local name
	mkdir -p "$state"/{bin,etc/hadoop}
	for name in hadoop hdfs mapred yarn; do cp "$sources/command" "$state/bin/$name"; done
	cp "$sources/log4j.properties" "$state/etc/hadoop"
	ln -sf "$jars"/hadoop-streaming-*.jar "$state/hadoop-streaming.jar"
	declare -p java jars java_options >"$state/etc/hadoop/hadoop-env.sh"
	echo "127.0.0.1 localhost $HOSTNAME" >"$state/hosts"
}

# write_settings FILE... turns the sections of the files into Hadoop's XML.
write_settings() {
	local line name file
	local -A properties
	while read -r line; do
		while [[ $line =~ @([a-z0-9_]+)@ ]]; do
			name=${BASH_REMATCH[1]}
			line=${line//"@$name@"/"$(setting_value "$name")"}
		done
		case $line in
		'['*) file=${line//[][]/} ;;
		*) properties[$file]+="  <property><name>${line%%=*}</name><value>${line#*=}</value></property>"$'\n' ;;
		esac
	done < <(grep -hvE '^(#|$)' "$@")
	for file in "${!properties[@]}"; do
		printf '<configuration>\n%s</configuration>\n' "${properties[$file]}" >"$state/etc/hadoop/$file"
	done
}

# setting_value NAME prints a port for a name that ends in _port, or else the variable of that name.
setting_value() {
	local -n words=$1
	if [[ $1 == *_port ]]; then port "${1%_port}"; else echo "${words[*]}"; fi
}

# share_classes archives the classes that one small job loads, so that every JVM starts sooner.
share_classes() {
	[[ -e $archive ]] && return
	say "running a first job to speed up Hadoop's JVMs"
	local lists=$state/class-lists record='-XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList'
	mkdir -p "$lists"
	HADOOP_CONF_DIR='' HADOOP_CLIENT_OPTS=$record=$lists/client quietly "$state/bin/hadoop" jar "$state/hadoop-streaming.jar" \
		-D "yarn.app.mapreduce.am.command-opts=$record=$lists/master" -D mapreduce.job.maps=1 \
		-D "mapreduce.map.java.opts=$record=$lists/map" -D "mapreduce.reduce.java.opts=$record=$lists/reduce" \
		-input "file://$state/hosts" -output "/tmp/first-job-$$" -mapper cat -reducer cat || die "the first job failed"
	# The master may still be writing its list, whose last line could be cut.
	sed -s '$d; s/ id: .*//' "$lists"/* | awk '!seen[$0]++' >"$lists.all"
	quietly "$java" -Xshare:dump "-XX:SharedClassListFile=$lists.all" "-XX:SharedArchiveFile=$archive.$$" -cp "$jars/*" ||
		die "cannot archive Hadoop's classes"
	mv "$archive.$$" "$archive"
}

# Containers run in sessions of their own, and YARN leaves their ids in these files.
down() {
	local file pid
	stop_all KILL
	while read -r file; do
		pid=$(<"$file")
		if [[ $(readlink "/proc/$pid/cwd") == "$state"/* ]]; then kill -KILL -- "-$pid" || true; fi
	done < <(find "$state" -path '*/nmPrivate/*' -name 'container_*.pid')
}
