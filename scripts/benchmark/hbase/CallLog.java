import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/** HBase's own client on a table of calls. Arguments: ZOOKEEPER TABLE, then load FILE, scan or drop. */
final class CallLog {
  private static final int REGIONS = 6;
  private static final byte[] FAMILY = Bytes.toBytes("f1"), DURATION = Bytes.toBytes("duration");

  public static void main(String[] args) throws IOException {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", args[0]);
    TableName table = TableName.valueOf(args[1]);
    try (Connection connection = ConnectionFactory.createConnection(conf); Admin admin = connection.getAdmin()) {
      switch (args[2]) {
        case "load" -> {
          create(admin, table);
          load(connection, table, Path.of(args[3]));
          // Region by region, because a flush of the whole table can hang.
          for (RegionInfo region : admin.getRegions(table)) {
            admin.flushRegion(region.getRegionName());
          }
        }
        case "scan" -> scan(connection, table);
        case "drop" -> {
          admin.disableTable(table);
          admin.deleteTable(table);
        }
        default -> throw new IllegalArgumentException("no command named " + args[2]);
      }
    }
  }

  private static void create(Admin admin, TableName table) throws IOException {
    byte[][] splits = new byte[REGIONS - 1][];
    for (int i = 1; i < REGIONS; i++) {
      splits[i - 1] = Bytes.toBytes("0" + i);
    }
    admin.createTable(
        TableDescriptorBuilder.newBuilder(table).setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY)).build(), splits);
  }

  /** Stores each call of a file, and its mirror. */
  private static void load(Connection connection, TableName table, Path file) throws IOException {
    try (BufferedMutator rows = connection.getBufferedMutator(table); BufferedReader lines = Files.newBufferedReader(file)) {
      for (String line; (line = lines.readLine()) != null; ) {
        String[] call = line.split("\t");
        String time = call[2].replace("-", "").replace(" ", "").replace(":", "");
        rows.mutate(row(call[0], call[1], time, "1", call[3]));
        rows.mutate(row(call[1], call[0], time, "0", call[3]));
      }
    }
  }

  private static Put row(String phone, String other, String time, String flag, String seconds) {
    String salt = "0" + Math.floorMod((phone + time.substring(0, 6)).hashCode(), REGIONS);
    return new Put(Bytes.toBytes(String.join("_", salt, phone, time, other, flag, seconds)))
        .setDurability(Durability.SKIP_WAL)
        .addColumn(FAMILY, Bytes.toBytes("call1"), Bytes.toBytes(phone))
        .addColumn(FAMILY, Bytes.toBytes("call2"), Bytes.toBytes(other))
        .addColumn(FAMILY, Bytes.toBytes("build_time"), Bytes.toBytes(time))
        .addColumn(FAMILY, Bytes.toBytes("flag"), Bytes.toBytes(flag))
        .addColumn(FAMILY, DURATION, Bytes.toBytes(seconds));
  }

  /** Fetches the one cell that the job uses. The time leaves out starting the JVM and connecting. */
  private static void scan(Connection connection, TableName name) throws IOException {
    connection.getRegionLocator(name).getAllRegionLocations();
    long rows = 0, start = System.nanoTime();
    try (Table table = connection.getTable(name);
        ResultScanner results = table.getScanner(new Scan().addColumn(FAMILY, DURATION).setCacheBlocks(false))) {
      for (Result ignored : results) {
        rows++;
      }
    }
    System.out.printf("scanned %d rows in %d ns%n", rows, System.nanoTime() - start);
  }
}
