import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import javassist.CannotCompileException;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.expr.ExprEditor;
import javassist.expr.MethodCall;

/** Makes the two changes that a private test cluster needs and Hadoop has no setting for. */
public final class Agent {
  public static void premain(String option, Instrumentation jvm) throws Exception {
    bindToLoopback(jvm);
    if ("secure".equals(option)) {
      skipOwnerChecks(jvm);
    }
  }

  /** The application master and the shuffle server always listen on every interface. */
  private static void bindToLoopback(Instrumentation jvm) throws Exception {
    CtClass net = ClassPool.getDefault().get("sun.nio.ch.Net");
    net.getMethod("bind", "(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)V")
        .insertBefore("if ($3.isAnyLocalAddress()) $3 = java.net.InetAddress.getLoopbackAddress();");
    jvm.redefineClasses(new ClassDefinition(Class.forName(net.getName()), net.toBytecode()));
  }

  /**
   * With Kerberos on, Hadoop checks who owns a task's local files through libhadoop, which Maven
   * does not carry. Here one account owns them all. Logins, tokens and permissions are untouched.
   */
  private static void skipOwnerChecks(Instrumentation jvm) throws Exception {
    CtClass io = ClassPool.getDefault().get("org.apache.hadoop.io.SecureIOUtils");
    io.instrument(new ExprEditor() {
      @Override
      public void edit(MethodCall call) throws CannotCompileException {
        if (call.getMethodName().equals("isSecurityEnabled")) {
          call.replace("$_ = false;");
        }
      }
    });
    Class<?> uninitialized = Class.forName(io.getName(), false, ClassLoader.getSystemClassLoader());
    jvm.redefineClasses(new ClassDefinition(uninitialized, io.toBytecode()));
  }
}
