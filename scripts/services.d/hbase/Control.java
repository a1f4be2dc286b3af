import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.metrics.BaseSourceImpl;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Lets tests fill tables and disturb regions through HBase's own client, without starting a JVM.
 *
 * <p>A request is a line of words with tabs between them, in which \xNN stands for a byte. After
 * "put" come lines of a row key and then each cell's name and value. The reply is "ok" and a
 * number, or else an exception.
 */
final class Control {
  private final LocalHBaseCluster cluster;
  private final Connection connection;
  private final Admin admin;

  Control(LocalHBaseCluster cluster) throws IOException {
    this.cluster = cluster;
    connection = ConnectionFactory.createConnection(cluster.getConfiguration());
    admin = connection.getAdmin();
    admin.balancerSwitch(false, true); // Regions move when a test says so.
  }

  void serve(File socket) throws IOException {
    Files.deleteIfExists(socket.toPath());
    ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    server.bind(UnixDomainSocketAddress.of(socket.toPath()));
    System.out.println("HBase is ready");
    while (true) {
      try (SocketChannel client = server.accept()) {
        String reply = answer(new BufferedReader(Channels.newReader(client, UTF_8)));
        Channels.newOutputStream(client).write(reply.getBytes(UTF_8));
      } catch (IOException clientLeft) {
        clientLeft.printStackTrace();
      }
    }
  }

  private String answer(BufferedReader request) {
    try {
      String[] words = request.readLine().split("\t", -1);
      return "ok " + switch (words[0]) {
        case "scanners" -> servers().stream().mapToLong(s -> s.getRSRpcServices().getScannersCount()).sum();
        case "sent-bytes" -> servers().stream().mapToLong(Control::sentBytes).sum();
        default -> change(words[0], TableName.valueOf(words[1]), Arrays.copyOfRange(words, 2, words.length), request);
      };
    } catch (Exception failure) {
      failure.printStackTrace();
      return failure.toString();
    }
  }

  /** Returns how many regions the table then has. */
  private int change(String command, TableName table, String[] args, BufferedReader rows) throws Exception {
    switch (command) {
      case "create" -> create(table, args[0].split(","), Arrays.copyOfRange(args, 1, args.length));
      case "put" -> put(table, rows);
      case "delete" -> delete(table, args[0]);
      case "flush" -> admin.flush(table);
      case "disable" -> admin.disableTable(table);
      case "move" -> move(table, args[0]);
      case "split" -> admin.splitRegionAsync(nameAt(table, args[0]), Bytes.toBytesBinary(args[0])).get();
      case "merge" -> admin.mergeRegionsAsync(new byte[][] {nameAt(table, args[0]), nameAt(table, args[1])}, false).get();
      case "restart-server" -> restartServer(table, args[0]);
      default -> throw new IllegalArgumentException("no command named " + command);
    }
    return admin.getRegions(table).size();
  }

  private void create(TableName table, String[] families, String[] splits) throws IOException {
    if (!Arrays.asList(admin.listNamespaces()).contains(table.getNamespaceAsString())) {
      admin.createNamespace(NamespaceDescriptor.create(table.getNamespaceAsString()).build());
    }
    TableDescriptorBuilder builder = TableDescriptorBuilder.newBuilder(table);
    for (String family : families) {
      builder.setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(family)).setMaxVersions(3).build());
    }
    if (splits.length == 0) {
      admin.createTable(builder.build());
    } else {
      admin.createTable(builder.build(), Arrays.stream(splits).map(Bytes::toBytesBinary).toArray(byte[][]::new));
    }
  }

  private void put(TableName table, BufferedReader rows) throws IOException {
    try (BufferedMutator mutator = connection.getBufferedMutator(table)) {
      for (String line; (line = rows.readLine()) != null; ) {
        String[] words = line.split("\t", -1);
        Put put = new Put(Bytes.toBytesBinary(words[0]));
        for (int i = 1; i < words.length; i += 2) {
          byte[][] name = CellUtil.parseColumn(Bytes.toBytesBinary(words[i]));
          put.addColumn(name[0], name[1], Bytes.toBytesBinary(words[i + 1]));
        }
        mutator.mutate(put);
      }
    }
  }

  private void delete(TableName table, String key) throws IOException {
    try (BufferedMutator mutator = connection.getBufferedMutator(table)) {
      mutator.mutate(new Delete(Bytes.toBytesBinary(key)));
    }
  }

  private void move(TableName table, String key) throws Exception {
    HRegionLocation from = locate(table, key);
    HRegionServer to = servers().stream().filter(s -> !s.getServerName().equals(from.getServerName())).findAny().get();
    admin.move(from.getRegion().getEncodedNameAsBytes(), to.getServerName());
    await(() -> to.getRegion(from.getRegion().getEncodedName()) != null);
  }

  /** Stops the server of a key's region and starts another. It does not wait for the regions to reopen. */
  private void restartServer(TableName table, String key) throws Exception {
    HRegionLocation location = locate(table, key);
    for (var thread : cluster.getLiveRegionServers()) {
      if (thread.getRegionServer().getServerName().equals(location.getServerName())) {
        thread.getRegionServer().stop("a test asked for it");
        thread.join();
      }
    }
    var fresh = cluster.addRegionServer();
    fresh.start();
    fresh.waitForServerOnline();
  }

  private byte[] nameAt(TableName table, String key) throws IOException {
    return locate(table, key).getRegion().getRegionName();
  }

  private HRegionLocation locate(TableName table, String key) throws IOException {
    try (RegionLocator locator = connection.getRegionLocator(table)) {
      return locator.getRegionLocation(Bytes.toBytesBinary(key), true);
    }
  }

  private List<HRegionServer> servers() {
    return cluster.getLiveRegionServers().stream().map(thread -> thread.getRegionServer()).toList();
  }

  private static long sentBytes(HRegionServer server) {
    BaseSourceImpl source = (BaseSourceImpl) server.getRpcServer().getMetrics().getMetricsSource();
    return source.getMetricsRegistry().getCounter("sentBytes", 0).value();
  }

  private static void await(Callable<Boolean> condition) throws Exception {
    for (int tries = 0; !condition.call(); tries++) {
      if (tries == 1200) {
        throw new IllegalStateException("nothing happened in a minute");
      }
      Thread.sleep(50);
    }
  }
}
