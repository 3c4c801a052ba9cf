package io.freshet.faults;

import com.sun.tools.attach.VirtualMachine;
import io.freshet.shell.Shell;
import io.freshet.testing.Services;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Measures from outside what a process and its deployment hold. It needs Linux, and a heap that is resident in full. */
final class Gauges implements AutoCloseable {
    private static final int HEAP_MEBIBYTES = 256;
    private static final double MEBIBYTE = 1 << 20;

    static final List<String> JVM_OPTIONS = List.of(
            "-Xms" + HEAP_MEBIBYTES + "m",
            "-Xmx" + HEAP_MEBIBYTES + "m",
            "-XX:+AlwaysPreTouch",
            "-XX:MarkSweepAlwaysCompactCount=1",
            "-Djava.rmi.server.hostname=127.0.0.1");

    /** What must level off, and by how much it may differ from one period to the next, besides a tenth. */
    enum Gauge {
        HEAP_MIB(1),
        NATIVE_MIB(0),
        THREADS(2),
        OPEN_FILES(2),
        DISK_MIB(0.1),
        DISK_FILES(10),
        METADATA_MIB(0.1);

        final double slack;

        Gauge(double slack) {
            this.slack = slack;
        }
    }

    private final Stack stack;
    private final Path home;
    private final Path process;
    private final JMXConnector jmx;
    private final MemoryMXBean memory;

    Gauges(Stack stack, Shell shell, Path home) throws Exception {
        this.stack = stack;
        this.home = home;
        process = Path.of("/proc/" + shell.pid());
        VirtualMachine machine = VirtualMachine.attach(Long.toString(shell.pid()));
        jmx = JMXConnectorFactory.connect(new JMXServiceURL(machine.startLocalManagementAgent()));
        machine.detach();
        memory = ManagementFactory.getPlatformMXBean(jmx.getMBeanServerConnection(), MemoryMXBean.class);
    }

    Map<Gauge, Double> read() throws IOException {
        Map<Gauge, Double> values = new EnumMap<>(Gauge.class);
        // Counted before the collection, which would close what has been left open.
        values.put(Gauge.OPEN_FILES, (double) process.resolve("fd").toFile().list().length);
        values.put(Gauge.THREADS, status("Threads"));
        values.put(Gauge.NATIVE_MIB, status("VmRSS") / 1024 - HEAP_MEBIBYTES);
        memory.gc();
        values.put(Gauge.HEAP_MIB, memory.getHeapMemoryUsage().getUsed() / MEBIBYTE);

        String bucket = URI.create(Services.restCatalog().warehouse()).getHost();
        List<S3Object> objects =
                Services.s3().client().listObjectsV2Paginator(request -> request.bucket(bucket)).contents().stream()
                        .filter(object -> object.key().contains(stack.name))
                        .toList();
        try (Stream<Path> local = Files.walk(home)) {
            long localBytes = local.mapToLong(file -> file.toFile().length()).sum();
            values.put(Gauge.DISK_MIB, localBytes / MEBIBYTE + mebibytes(objects, key -> !key.contains("/metadata/")));
        }
        values.put(Gauge.DISK_FILES, (double) objects.size());
        values.put(Gauge.METADATA_MIB, mebibytes(objects, key -> key.contains("/metadata/")));
        return values;
    }

    private static double mebibytes(List<S3Object> objects, Predicate<String> keys) {
        return objects.stream()
                        .filter(object -> keys.test(object.key()))
                        .mapToLong(S3Object::size)
                        .sum()
                / MEBIBYTE;
    }

    private double status(String name) throws IOException {
        return Files.readAllLines(process.resolve("status")).stream()
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> Double.valueOf(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() throws IOException {
        jmx.close();
    }
}
