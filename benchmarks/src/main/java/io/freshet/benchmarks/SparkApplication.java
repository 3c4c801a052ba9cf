package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs {@code benchmarks/spark/sides.py} on the Spark of {@code SPARK_HOME}, and collects its runs. */
final class SparkApplication {
    private static final Pattern CORE_JAR = Pattern.compile("spark-core_(.+?)-(.+)\\.jar");
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path project = FlinkContender.findProject();
    private final String scala;
    private final String version;

    /** Checks the table of a run. */
    interface Check {
        void check(String side, String metadataLocation) throws IOException;
    }

    SparkApplication() throws IOException {
        String home = System.getenv("SPARK_HOME");
        if (home == null || !Files.isDirectory(Path.of(home, "jars"))) {
            throw new IOException("this benchmark needs SPARK_HOME to hold Spark 3.5 or 4.1");
        }
        try (Stream<Path> jars = Files.list(Path.of(home, "jars"))) {
            Matcher core = jars.map(jar -> CORE_JAR.matcher(jar.getFileName().toString()))
                    .filter(Matcher::matches)
                    .findFirst()
                    .orElseThrow(() -> new IOException("SPARK_HOME (" + home + ") holds no Spark"));
            scala = core.group(1);
            version = core.group(2);
        }
    }

    String version() {
        return version;
    }

    /** The jars of Spark's own Kafka connector, for {@code --jars}. */
    String kafkaJars(Path folder) throws IOException, InterruptedException {
        Path list = folder.resolve("kafka-jars");
        Process maven = new ProcessBuilder(
                        project.resolve("mvnw").toString(),
                        "--quiet",
                        "--batch-mode",
                        "--file=" + project.resolve("benchmarks/spark"),
                        "-Dscala.line=" + scala,
                        "-Dspark.version=" + (version.startsWith("3.") ? "3.5.5" : "4.1.4"),
                        "-Dmdep.pathSeparator=,",
                        "-Dmdep.outputFile=" + list,
                        "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath")
                .redirectErrorStream(true)
                .start();
        maven.getInputStream().transferTo(System.err);
        if (maven.waitFor() != 0) {
            throw new IOException("cannot fetch Spark's Kafka connector");
        }
        return Files.readString(list).strip();
    }

    /** The timed runs, by side. */
    Map<String, List<JsonNode>> run(Path folder, List<String> sparkOptions, Map<String, Object> work, Check check)
            throws IOException, InterruptedException {
        Path description = Files.createDirectories(folder).resolve("work.json");
        JSON.writeValue(
                description.toFile(),
                ImmutableMap.builder()
                        .putAll(work)
                        .put("folder", folder.toString())
                        .buildOrThrow());
        List<String> command =
                new ArrayList<>(List.of(project.resolve("freshet").toString(), "spark-submit"));
        command.addAll(sparkOptions);
        command.addAll(List.of(project.resolve("benchmarks/spark/sides.py").toString(), description.toString()));
        Path log = folder.resolve("spark.log");
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectError(Redirect.to(log.toFile()));
        builder.environment().remove("CLASSPATH");
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        Process spark = builder.start();
        try {
            Map<String, List<JsonNode>> runs = collect(spark, check);
            if (spark.waitFor() != 0) {
                List<String> lines = Files.readAllLines(log);
                lines.subList(Math.max(0, lines.size() - 20), lines.size()).forEach(System.err::println);
                throw new IOException("Spark stopped with exit status " + spark.exitValue());
            }
            return runs;
        } finally {
            spark.descendants().forEach(ProcessHandle::destroyForcibly);
            spark.destroyForcibly();
        }
    }

    private static Map<String, List<JsonNode>> collect(Process spark, Check check) throws IOException {
        Map<String, List<JsonNode>> runs = new LinkedHashMap<>();
        BufferedReader output = spark.inputReader(UTF_8);
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (!line.startsWith("run ")) {
                System.err.println(line);
                continue;
            }
            JsonNode run = JSON.readTree(line.substring("run ".length()));
            String side = run.path("side").asText();
            boolean timed = run.path("timed").asBoolean();
            System.err.printf(
                    Locale.ROOT,
                    "%-8s %-26s %7.2f s%n",
                    timed ? "run" : "warm-up",
                    side,
                    run.path("seconds").asDouble());
            if (run.has("table")) {
                check.check(side, run.path("table").asText());
                Files.createFile(Path.of(run.path("checked").asText()));
            }
            if (timed) {
                runs.computeIfAbsent(side, unused -> new ArrayList<>()).add(run);
            }
        }
        return runs;
    }
}
