import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Starts what `hbase master start` does in standalone mode. Arguments: a folder, ZooKeeper's port. */
final class Standalone {
  public static void main(String[] args) {
    try {
      serve(new File(args[0]), Integer.parseInt(args[1]));
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1); // HBase's threads would keep the JVM alive.
    }
  }

  private static void serve(File home, int zooKeeperPort) throws Exception {
    Configuration conf = settings(home, zooKeeperPort);
    MiniZooKeeperCluster zooKeeper = new MiniZooKeeperCluster(conf);
    zooKeeper.addClientPort(zooKeeperPort);
    if (zooKeeper.startup(new File(home, "zookeeper")) != zooKeeperPort) {
      throw new IllegalStateException("ZooKeeper cannot listen on port " + zooKeeperPort);
    }
    // Two region servers, so that a region has somewhere to move to.
    DefaultMetricsSystem.setMiniClusterMode(true);
    LocalHBaseCluster cluster = new LocalHBaseCluster(conf, 1, 2);
    cluster.startup();
    new Control(cluster).serve(new File(home, "control"));
  }

  private static Configuration settings(File home, int zooKeeperPort) {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.rootdir", new File(home, "data").toURI().toString());
    conf.set("hbase.tmp.dir", new File(home, "tmp").getPath());
    conf.set("hadoop.tmp.dir", new File(home, "tmp").getPath());
    conf.set("hbase.zookeeper.quorum", "127.0.0.1");
    conf.setInt("hbase.zookeeper.property.clientPort", zooKeeperPort);
    for (String role : new String[] {"master", "regionserver"}) {
      conf.set("hbase." + role + ".ipc.address", "127.0.0.1");
      conf.setInt("hbase." + role + ".port", 0);
      conf.setInt("hbase." + role + ".info.port", -1);
    }
    conf.set("hbase.master.hostname", "localhost");
    conf.set("hbase.unsafe.regionserver.hostname", "localhost");
    conf.setInt("hbase.master.wait.on.regionservers.mintostart", 2);
    conf.setInt("hbase.master.wait.on.regionservers.maxtostart", 2);

    // A local folder cannot sync as HDFS does.
    conf.setBoolean("hbase.unsafe.stream.capability.enforce", false);
    conf.set("hbase.wal.provider", "filesystem");

    // Tests wait for scanner leases to expire, and for regions to move.
    conf.setInt("hbase.client.scanner.timeout.period", 3000);
    conf.setInt("hbase.server.thread.wakefrequency", 200);
    conf.setInt("hbase.regionserver.msginterval", 200);
    conf.setInt("hbase.procedure.remote.dispatcher.delay.msec", 10);
    conf.setInt("hbase.client.pause", 20);
    conf.setInt("hbase.client.retries.number", 40);
    conf.set("hbase.regionserver.region.split.policy",
        "org.apache.hadoop.hbase.regionserver.ConstantSizeRegionSplitPolicy");
    return conf;
  }
}
