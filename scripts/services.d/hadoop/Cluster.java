import java.io.File;
import java.io.IOException;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/**
 * Runs Hadoop's daemons in one JVM: two NameNodes of one nameservice, three DataNodes, a
 * ResourceManager, a NodeManager and a history server. Containers are processes of their own.
 *
 * <p>Usage: Cluster STATE_DIR [KDC_PORT]
 */
public final class Cluster {
  private final File state;
  private final DataNode[] dataNodes = new DataNode[3];
  private NameNode firstNameNode;

  private Cluster(File state) {
    this.state = state;
  }

  public static void main(String[] args) {
    File state = new File(args[0]);
    try {
      if (args.length > 1) {
        Kdc.start(state, Integer.parseInt(args[1]));
      }
      DefaultMetricsSystem.setMiniClusterMode(true);
      Cluster cluster = new Cluster(state);
      cluster.startHdfs();
      cluster.startYarn();
      new Control(cluster).serve(new File(state, "control"));
    } catch (Throwable failure) {
      // The daemons that did start would keep the JVM alive.
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private void startHdfs() throws Exception {
    if (!new File(state, "nn2").exists()) {
      NameNode.format(nameNodeConf("nn1"));
      FileUtils.copyDirectory(new File(state, "nn1"), new File(state, "nn2"));
    }
    firstNameNode = new NameNode(nameNodeConf("nn1"));
    new NameNode(nameNodeConf("nn2"));
    firstNameNode.getRpcServer().transitionToActive(new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER));
    for (int i = 0; i < dataNodes.length; i++) {
      startDataNode(i);
    }
    while (firstNameNode.isInSafeMode()) {
      Thread.sleep(50);
    }

    FileSystem hdfs = FileSystem.get(new HdfsConfiguration());
    for (String shared : new String[] {"/tmp", "/user", "/staging", "/staging/history"}) {
      FileSystem.mkdirs(hdfs, new Path(shared), new FsPermission((short) 01777));
    }
    firstNameNode.getRpcServer().enableErasureCodingPolicy("XOR-2-1-1024k");
  }

  private Configuration nameNodeConf(String id) {
    Configuration conf = new HdfsConfiguration();
    conf.set("dfs.nameservice.id", conf.get("dfs.nameservices"));
    conf.set("dfs.ha.namenode.id", id);
    conf.set("dfs.namenode.name.dir", new File(state, id).toURI().toString());
    return conf;
  }

  /** Returns once the DataNode is registered. It keeps its blocks and port through a restart. */
  void startDataNode(int index) throws IOException, InterruptedException {
    if (dataNodes[index] != null) {
      return;
    }
    Configuration conf = new HdfsConfiguration();
    conf.set("dfs.datanode.data.dir", new File(state, "dn" + index).toURI().toString());
    conf.set("dfs.datanode.address", conf.getTrimmedStrings("test.datanode.addresses")[index]);
    dataNodes[index] = DataNode.createDataNode(new String[0], conf);
    while (!dataNodes[index].isDatanodeFullyStarted(true)) {
      Thread.sleep(50);
    }
  }

  /** The NameNodes are not told: as with a real loss, they go on offering the node for minutes. */
  void stopDataNode(int index) {
    if (dataNodes[index] != null) {
      dataNodes[index].shutdown();
      dataNodes[index] = null;
    }
  }

  private void startYarn() {
    for (Service daemon : new Service[] {new ResourceManager(), new NodeManager(), new JobHistoryServer()}) {
      daemon.init(new YarnConfiguration(new JobConf()));
      daemon.start();
    }
  }
}
