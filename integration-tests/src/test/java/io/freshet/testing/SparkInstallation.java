package io.freshet.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** conda-forge's build of one version of Spark, with Iceberg's runtime for it. */
public record SparkInstallation(String version, Path python, Path home, Path icebergRuntime) {
    public static final Path PROJECT = Path.of("..").toAbsolutePath().normalize();
    public static final Path FRESHET_JAR = PROJECT.resolve("spark-streaming-extension/target/bundle/freshet-spark.jar");

    private static final String ICEBERG = "1.11.0";
    private static final String JVM_OPTIONS =
            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djline.terminal=none -Dlog4j2.configurationFile="
                    + PROJECT.resolve("integration-tests/src/test/resources/spark/log4j2.properties");

    static SparkInstallation local(String version, String scala) throws IOException, MissingServiceException {
        String find =
                "import importlib.metadata as m; d = m.distribution('pyspark'); assert d.version == '%s'; print(d.locate_file('pyspark'))"
                        .formatted(version);
        Path python = Programs.findOrInstall(
                "python3", List.of("-c", find), "pyspark-" + version, "pyspark=" + version, "python=3.11");
        Path home = Path.of(Programs.run(List.of(python.toString(), "-c", find), Map.of(), Duration.ofMinutes(1))
                .strip());
        String line = version.substring(0, version.lastIndexOf('.'));
        return new SparkInstallation(version, python, home, icebergJar("iceberg-spark-runtime-" + line + "_" + scala));
    }

    /** What Iceberg's runtime needs for S3. */
    public static Path awsBundle() throws IOException {
        return icebergJar("iceberg-aws-bundle");
    }

    private static Path icebergJar(String artifact) throws IOException {
        Path folder = PROJECT.resolve("integration-tests/target/spark");
        Path jar = folder.resolve(artifact + "-" + ICEBERG + ".jar");
        if (!Files.exists(jar)) {
            Programs.run(
                    List.of(
                            PROJECT.resolve("mvnw").toString(),
                            "--quiet",
                            "--non-recursive",
                            "--file=" + PROJECT,
                            "dependency:copy",
                            "-Dartifact=org.apache.iceberg:" + artifact + ":" + ICEBERG,
                            "-DoutputDirectory=" + folder),
                    Map.of(),
                    Duration.ofMinutes(10));
        }
        return jar;
    }

    /** The arguments that a user gives to add Freshet to Spark. */
    public List<String> withFreshet() {
        return List.of(
                "--jars",
                FRESHET_JAR + "," + icebergRuntime,
                "--conf",
                "spark.sql.extensions=io.freshet.spark.FreshetExtensions");
    }

    /**
     * A program that takes the options of {@code spark-submit}, which keeps to loopback and to a folder.
     *
     * @param executors how many executor JVMs it has; with none, it has two threads
     */
    public ProcessBuilder command(List<String> program, Path folder, int executors, List<String> arguments) {
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of("--master", executors == 0 ? "local[2]" : "local-cluster[" + executors + ",1,1024]"));
        command.addAll(List.of("--driver-java-options", JVM_OPTIONS));
        Stream.of(
                        "spark.executor.extraJavaOptions=" + JVM_OPTIONS,
                        "spark.ui.enabled=false",
                        "spark.ui.showConsoleProgress=false",
                        "spark.sql.catalogImplementation=in-memory",
                        "spark.sql.shuffle.partitions=2",
                        "spark.sql.session.timeZone=UTC",
                        "spark.local.dir=" + folder.resolve("local"))
                .forEach(setting -> command.addAll(List.of("--conf", setting)));
        command.addAll(arguments);
        Map<String, String> environment = new HashMap<>(S3Service.environment("http://127.0.0.1:0"));
        environment.put("SPARK_HOME", home.toString());
        environment.put("FRESHET_SPARK_JAR", FRESHET_JAR.toString());
        environment.put("SPARK_LOCAL_IP", "127.0.0.1");
        environment.put("SPARK_SCALA_VERSION", version.startsWith("3") ? "2.12" : "2.13");
        environment.put("PYSPARK_PYTHON", python.toString());
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        return Programs.builder(command, environment).directory(folder.toFile());
    }

    public List<String> program(String name) {
        return List.of(home.resolve("bin").resolve(name).toString());
    }

    @Override
    public String toString() {
        return "Spark " + version;
    }
}
