# shellcheck shell=bash
# Standalone Apache HBase from Maven: ZooKeeper, a master and two region servers in one JVM.
# SWITCHYARD_HBASE names its home, where server.log is, and SWITCHYARD_ZOOKEEPER its address.
# shellcheck disable=SC2154 # scripts/services sets cache, state and scripts.

sources=$scripts/services.d/hbase

compile_launcher() {
	mkdir -p "$1" && cp "$sources/log4j.properties" "$1" &&
		quietly javac -proc:none -cp "$jars/*" -d "$1" "$sources"/*.java
}

# write_java_arguments LAUNCHER writes what the server and any Java client need, for `java @FILE`.
write_java_arguments() {
	echo "127.0.0.1 localhost $HOSTNAME" >"$state/hosts"
	printf '"%s"\n' --add-opens=java.base/{java.lang,java.lang.reflect,java.nio,java.util,java.util.concurrent}=ALL-UNNAMED \
		--add-opens=java.base/{sun.nio.ch,jdk.internal.misc,jdk.internal.ref}=ALL-UNNAMED \
		-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true \
		-Djava.net.preferIPv4Stack=true "-Djdk.net.hosts.file=$state/hosts" -XX:-UsePerfData \
		-cp "$jars/*:$1" >"$state/java-arguments"
}

up() {
	local jars launcher
	need_debian javac default-jdk-headless
	jars=$(maven_jars "$sources/hbase.xml")
	launcher=$(cached "$cache/hbase/launcher-$(cat "$sources"/* | digest)" compile_launcher)
	write_java_arguments "$launcher"
	start server java "@$state/java-arguments" -Xms1g -Xmx2g -XX:+UseParallelGC Standalone "$state" "$(port zookeeper)"
	wait_until server 180 logged server 'HBase is ready'
	export_line SWITCHYARD_HBASE "$state"
	export_line SWITCHYARD_ZOOKEEPER "127.0.0.1:$(port zookeeper)"
}

# The data is about to be deleted, so a clean shutdown would only take longer.
down() { stop_all KILL; }
