package io.freshet.testing;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Other people's catalogs, each in a process of its own on loopback. Each method gives Freshet's options for one. */
public final class CatalogServers {
    private static final String LOOPBACK = "127.0.0.1";
    private static final Duration START_LIMIT = Duration.ofMinutes(3);
    private static final List<String> QUICK_JVM = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m");
    private static final Path JDKS = Path.of("/usr/lib/jvm");

    private static final Provider<Map<String, String>> NESSIE = provider("Nessie", CatalogServers::startNessie);
    private static final Provider<Map<String, String>> HIVE = provider("Hive's metastore", CatalogServers::startHive);
    private static final Provider<Map<String, String>> GLUE = provider("moto", CatalogServers::startGlue);

    private CatalogServers() {}

    /** Nessie's Iceberg REST service, with its files in MinIO. */
    public static Map<String, String> nessie() {
        return NESSIE.get();
    }

    /** The Hive 2.3.10 metastore that comes with Spark, on Derby, with its files on local disk. */
    public static Map<String, String> hive() {
        return HIVE.get();
    }

    /** moto's mock of Glue, with its files in MinIO. */
    public static Map<String, String> glue() {
        return GLUE.get();
    }

    private static Provider<Map<String, String>> provider(String name, Callable<Map<String, String>> start) {
        return new Provider<>(name, new Provider.Policy(System.getenv(), () -> false), start, start);
    }

    private static Map<String, String> startNessie() throws IOException, MissingServiceException {
        S3Service s3 = Services.s3();
        int port = freePort();
        String storage = "-Dnessie.catalog.service.s3.default-options.";
        List<String> command = new ArrayList<>(List.of(newerJava()));
        command.addAll(QUICK_JVM);
        command.addAll(List.of(
                "-Dquarkus.http.host=" + LOOPBACK,
                "-Dquarkus.http.port=" + port,
                "-Dquarkus.management.host=" + LOOPBACK,
                "-Dquarkus.management.port=" + freePort(),
                "-Dquarkus.otel.sdk.disabled=true",
                "-Dnessie.catalog.default-warehouse=lake",
                "-Dnessie.catalog.warehouses.lake.location=" + s3.createBucket() + "/lake",
                storage + "endpoint=" + s3.endpoint(),
                storage + "region=" + S3Service.REGION,
                storage + "path-style-access=true",
                storage + "request-signing-enabled=false",
                storage + "access-key=urn:nessie-secret:quarkus:keys",
                "-Dkeys.name=" + S3Service.ACCESS_KEY,
                "-Dkeys.secret=" + S3Service.SECRET_KEY,
                "-jar",
                nessieJar().toString()));
        serve("nessie", command, port);
        return with(
                s3.options(), "catalog.type", "rest", "catalog.uri", "http://" + LOOPBACK + ":" + port + "/iceberg");
    }

    private static Map<String, String> startHive() throws IOException {
        Path warehouse = Teardown.temporaryFolder("hive-warehouse");
        int port = freePort();
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(QUICK_JVM);
        command.addAll(List.of(
                "-Djavax.jdo.option.ConnectionURL=jdbc:derby:memory:metastore;create=true",
                "-Ddatanucleus.schema.autoCreateAll=true",
                "-Ddatanucleus.connectionPoolingType=HikariCP",
                "-Dhive.metastore.schema.verification=false",
                "-Dhive.metastore.warehouse.dir=" + warehouse,
                "-cp",
                Services.spark41().home() + "/jars/*",
                Path.of("src/test/resources/catalog/Metastore.java")
                        .toAbsolutePath()
                        .toString(),
                Integer.toString(port)));
        serve("hive", command, port);
        return with(Map.of(), "catalog.type", "hive", "catalog.uri", "thrift://" + LOOPBACK + ":" + port);
    }

    private static Map<String, String> startGlue() throws IOException, MissingServiceException {
        Path moto = Programs.findOrInstall("moto_server", List.of("--help"), "moto", "moto");
        int port = freePort();
        serve("moto", List.of(moto.toString(), "-H", LOOPBACK, "-p", Integer.toString(port)), port);
        return with(
                Services.s3().options(),
                "catalog.type",
                "glue",
                "glue.endpoint",
                "http://" + LOOPBACK + ":" + port,
                "warehouse.path",
                Services.s3().createBucket() + "/glue");
    }

    /** Nessie needs Java 21. */
    private static String newerJava() throws IOException, MissingServiceException {
        if (Runtime.version().feature() >= 21) {
            return System.getProperty("java.home") + "/bin/java";
        }
        try (Stream<Path> homes = Files.isDirectory(JDKS) ? Files.list(JDKS) : Stream.empty()) {
            Optional<Path> installed = homes.filter(home -> home.toString().matches(".*-2[1-9](-.*)?"))
                    .map(home -> home.resolve("bin/java"))
                    .filter(Files::isExecutable)
                    .findFirst();
            return installed
                    .orElseThrow(() -> new MissingServiceException("install a JDK 21 or later under " + JDKS))
                    .toString();
        }
    }

    private static Path nessieJar() throws IOException {
        Path jar = Path.of(
                System.getProperty("user.home"),
                ".m2/repository/org/projectnessie/nessie/nessie-quarkus/0.99.0/nessie-quarkus-0.99.0-runner.jar");
        Path copy = SparkInstallation.PROJECT
                .resolve("integration-tests/target/nessie")
                .resolve(jar.getFileName());
        if (Files.exists(jar)) {
            return jar;
        }
        Programs.run(
                List.of(
                        SparkInstallation.PROJECT.resolve("mvnw").toString(),
                        "--quiet",
                        "--non-recursive",
                        "--file=" + SparkInstallation.PROJECT,
                        "dependency:copy",
                        "-Dartifact=org.projectnessie.nessie:nessie-quarkus:0.99.0:jar:runner",
                        "-DoutputDirectory=" + copy.getParent()),
                Map.of(),
                Duration.ofMinutes(10));
        return copy;
    }

    private static void serve(String name, List<String> command, int port) throws IOException {
        Path folder = Teardown.temporaryFolder(name);
        Path log = folder.resolve("log");
        Process process = Programs.builder(command, S3Service.environment("http://" + LOOPBACK + ":0"))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Teardown.<AutoCloseable>atExit(() -> process.destroyForcibly().waitFor());
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        while (true) {
            try {
                new Socket(LOOPBACK, port).close();
                return;
            } catch (IOException e) {
                if (!process.isAlive() || System.nanoTime() > deadline) {
                    throw new IOException("it did not come up: " + Files.readString(log), e);
                }
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
            }
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK))) {
            return free.getLocalPort();
        }
    }

    private static Map<String, String> with(Map<String, String> base, String... namesAndValues) {
        Map<String, String> options = new HashMap<>(base);
        for (int index = 0; index < namesAndValues.length; index += 2) {
            options.put(namesAndValues[index], namesAndValues[index + 1]);
        }
        return Map.copyOf(options);
    }
}
