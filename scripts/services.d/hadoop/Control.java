import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.tools.DFSAdmin;
import org.apache.hadoop.hdfs.tools.DFSHAAdmin;
import org.apache.hadoop.hdfs.tools.DFSck;
import org.apache.hadoop.hdfs.tools.ECAdmin;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Lets tests stop a DataNode, and run Hadoop's own tools as the superuser without starting a JVM.
 *
 * <p>A request is a command's words with NUL between them. The reply is the exit status, NUL,
 * the standard error, NUL, and the standard output.
 */
final class Control {
  private final Cluster cluster;

  Control(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Answers one request at a time, since the tools print to System.out. */
  void serve(File socket) throws IOException {
    Files.deleteIfExists(socket.toPath());
    ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    server.bind(UnixDomainSocketAddress.of(socket.toPath()));
    System.out.println("cluster is ready");
    while (true) {
      try (SocketChannel client = server.accept()) {
        String request = new String(Channels.newInputStream(client).readAllBytes(), UTF_8);
        answer(request.split("\0", -1), Channels.newOutputStream(client));
      } catch (IOException clientLeft) {
        clientLeft.printStackTrace();
      }
    }
  }

  private void answer(String[] words, OutputStream reply) throws IOException {
    PrintStream stdout = System.out, stderr = System.err;
    ByteArrayOutputStream out = new ByteArrayOutputStream(), err = new ByteArrayOutputStream();
    int status = 1;
    try {
      System.setOut(new PrintStream(out, true, UTF_8));
      System.setErr(new PrintStream(err, true, UTF_8));
      status = run(words[0], Arrays.copyOfRange(words, 1, words.length));
    } catch (Exception | LinkageError failure) {
      failure.printStackTrace();
    } finally {
      System.setOut(stdout);
      System.setErr(stderr);
    }
    reply.write((status + "\0" + err.toString(UTF_8) + "\0").getBytes(UTF_8));
    out.writeTo(reply);
  }

  private int run(String command, String[] args) throws Exception {
    switch (command) {
      case "stop-datanode" -> cluster.stopDataNode(Integer.parseInt(args[0]));
      case "start-datanode" -> cluster.startDataNode(Integer.parseInt(args[0]));
      default -> {
        Configuration conf = new HdfsConfiguration();
        // A cached client would keep the -D settings of an earlier command.
        conf.setBoolean("fs.hdfs.impl.disable.cache", true);
        return ToolRunner.run(conf, tool(command, conf), args);
      }
    }
    return 0;
  }

  private static Tool tool(String name, Configuration conf) throws IOException {
    return switch (name) {
      case "fs" -> new FsShell(conf);
      case "fsck" -> new DFSck(conf);
      case "dfsadmin" -> new DFSAdmin(conf);
      case "haadmin" -> new DFSHAAdmin();
      case "ec" -> new ECAdmin(conf);
      default -> throw new IllegalArgumentException("no command named " + name);
    };
  }
}
