import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.client.KrbClient;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;

/**
 * The KDC of hadoop-minikdc, Apache Kerby. It writes krb5.conf, the daemons' hadoop.keytab, and
 * for the user alice a keytab and a ticket cache, as kinit would leave it.
 */
final class Kdc {
  private static final String REALM = "SWITCHYARD.TEST";
  private static final String USER = "alice@" + REALM;

  static void start(File state, int port) throws IOException, KrbException {
    SimpleKdcServer kdc = new SimpleKdcServer();
    kdc.setWorkDir(state);
    kdc.setKdcRealm(REALM);
    kdc.setKdcHost("localhost");
    kdc.setAllowUdp(false);
    kdc.setKdcTcpPort(port);
    kdc.init();
    kdc.start();
    createPrincipals(kdc, new File(state, "hadoop.keytab"), "hadoop/localhost@" + REALM, "HTTP/localhost@" + REALM);
    createPrincipals(kdc, new File(state, "alice.keytab"), USER);

    KrbClient client = kdc.getKrbClient();
    kinit(client, state);
    Executors.newSingleThreadScheduledExecutor().scheduleAtFixedRate(() -> kinit(client, state), 1, 1, TimeUnit.HOURS);
  }

  private static void createPrincipals(SimpleKdcServer kdc, File keytab, String... names)
      throws IOException, KrbException {
    Files.deleteIfExists(keytab.toPath());
    for (String name : names) {
      kdc.createPrincipal(name);
      kdc.exportPrincipal(name, keytab);
    }
  }

  private static void kinit(KrbClient client, File state) {
    File fresh = new File(state, "alice.ticket.new");
    try {
      client.storeTicket(client.requestTgt(USER, new File(state, "alice.keytab")), fresh);
      Files.move(fresh.toPath(), new File(state, "alice.ticket").toPath(), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException | KrbException failure) {
      throw new IllegalStateException("cannot get a ticket for " + USER, failure);
    }
  }
}
